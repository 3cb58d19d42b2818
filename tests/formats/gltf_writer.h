/* Writes small glTF files for tests. JSON is given with single quotes. */
#pragma once

#include "scenes/scene.h"
#include "tests/check.h"

enum { I8 = 5120, U8, I16, U16, U32 = 5125, F32 };

typedef struct document {
    char accessors[4096], views[4096], json[65536];
    uint8_t buffer[4096];
    size_t size;
    int accessor_count, view_count;
} document;

#define APPEND(text, ...) snprintf((text) + strlen(text), sizeof(text) - strlen(text), __VA_ARGS__)

/* The bytes and size of an array literal. */
#define DATA(type, ...) (const type[]){__VA_ARGS__}, sizeof((const type[]){__VA_ARGS__})

/* `more` is further members, each with a comma in front. */
static inline int add_view(document *d, const void *data, size_t size, const char *more)
{
    APPEND(d->views, "%s{'buffer':0,'byteOffset':%zu,'byteLength':%zu%s}", d->view_count ? "," : "",
           d->size, size, more);
    memcpy(d->buffer + d->size, data, size);
    d->size += (size + 3) / 4 * 4;
    return d->view_count++;
}

static inline void add_accessor(document *d, const char *members)
{
    APPEND(d->accessors, "%s{%s}", d->accessor_count++ ? "," : "", members);
}

/* An accessor with a view of its own. */
static inline void add_data(document *d, int type, size_t width, const void *data, size_t size,
                            const char *more)
{
    static const char *const names[17] = {"", "SCALAR", "VEC2", "VEC3", "VEC4", [16] = "MAT4"};
    static const size_t sizes[] = {1, 1, 2, 2, 0, 4, 4};
    char members[512];
    snprintf(
        members, sizeof members, "'bufferView':%d,'componentType':%d,'type':'%s','count':%zu%s",
        add_view(d, data, size, ""), type, names[width], size / width / sizes[type - I8], more);
    add_accessor(d, members);
}

static inline void add_floats(document *d, size_t width, const void *data, size_t size)
{
    add_data(d, F32, width, data, size, "");
}

/* Accessor 0 is a triangle with its corners at the origin, x = 1 and y = 1. */
static inline document *triangle(void)
{
    static document d;
    memset(&d, 0, sizeof d);
    add_floats(&d, 3, DATA(float, 0, 0, 0, 1, 0, 0, 0, 1, 0));
    return &d;
}

#define MESH "'meshes':[{'primitives':[{'attributes':{'POSITION':0}}]}]"
#define NODE "'nodes':[{'mesh':0}]"
#define PRIMITIVE(members) NODE ",'meshes':[{'primitives':[{" members "}]}]"

/* Without a `uri` the buffer is a GLB's. */
static inline const char *write_json(document *d, const char *body, const char *uri)
{
    const int length = snprintf(
        d->json, sizeof d->json,
        "{'asset':{'version':'2.0'},'buffers':[{%s%s%s'byteLength':%zu}],'bufferViews':[%s],"
        "'accessors':[%s],%s}",
        uri ? "'uri':'" : "", uri ? uri : "", uri ? "'," : "", d->size, d->views, d->accessors,
        body);
    assert_in_range(length, 0, sizeof d->json - 1);
    for (char *quote = strchr(d->json, '\''); quote; quote = strchr(quote, '\''))
        *quote = '"';
    return d->json;
}

static inline gn_load_desc write_glb(document *d, const char *body)
{
    static uint8_t glb[sizeof *d];
    const size_t length = strlen(write_json(d, body, NULL));
    const uint32_t padded = (uint32_t)(length + 3) / 4 * 4;
    const uint32_t head[] = {0x46546c67, 2, 28 + padded + (uint32_t)d->size, padded, 0x4e4f534a};
    const uint32_t chunk[] = {(uint32_t)d->size, 0x004e4942};
    memcpy(glb, head, sizeof head);
    memset(glb + 20, ' ', padded);
    memcpy(glb + 20, d->json, length);
    memcpy(glb + 20 + padded, chunk, sizeof chunk);
    memcpy(glb + 28 + padded, d->buffer, d->size);
    return (gn_load_desc){.path = "test.glb", .data = glb, .size = head[2], .no_ground = true};
}

static inline gn_scene *load_desc(gn_load_desc desc)
{
    gn_error err;
    gn_scene *scene = gn_scene_load(&desc, &err);
    if (!scene)
        fail_msg("%s", err.message);
    return scene;
}

static inline gn_scene *load(document *d, const char *body)
{
    return load_desc(write_glb(d, body));
}

static inline void expect_refusal(gn_load_desc desc, gn_status status, const char *words)
{
    gn_error err;
    if (gn_scene_load(&desc, &err))
        fail_msg("loaded, instead of \"%s\"", words);
    if (!strstr(err.message, words) || !strstr(err.message, desc.path) || err.status != status)
        fail_msg("status %d, \"%s\", instead of %d, \"%s\"", err.status, err.message, status,
                 words);
}

static inline void expect_vec3(gn_vec3 v, double x, double y, double z)
{
    assert_near(v.x, x, 1e-5);
    assert_near(v.y, y, 1e-5);
    assert_near(v.z, z, 1e-5);
}

static inline gn_box object_box(const gn_scene *scene, gn_id object)
{
    gn_object_info info;
    assert_true(gn_scene_get_object(scene, object, &info, NULL));
    return info.box;
}

static inline const gn_material *first_material(const gn_scene *scene)
{
    return &scene->materials.items[scene->parts.items[0].material - 1];
}

/* One opaque texel of (30, 20, 10), as a TGA. */
#define TGA_TEXEL DATA(uint8_t, 0, 0, 2, 0, 0, 0, 0, 0, 0, 0, 0, 0, 1, 0, 1, 0, 24, 0, 10, 20, 30)
