/* Loads a model file, and looks into the result. */
#pragma once

#include "formats/text.h"
#include "tests/check.h"

#define TRIANGLE "v 0 0 0\nv 1 0 0\nv 0 1 0\n"
#define PLY_XYZ "property float x\nproperty float y\nproperty float z\n"
#define PLY_FACES "property list uchar int vertex_indices\n"
#define PLY_TRIANGLE                                                                               \
    "ply\nformat ascii 1.0\nelement vertex 3\n" PLY_XYZ "element face 1\n" PLY_FACES "end_"        \
    "header\n"
#define STL_FACET                                                                                  \
    "facet normal 0 0 0\nouter loop\nvertex 0 0 0\nvertex 1 0 0\nvertex 0 1 "                      \
    "0\nendloop\nendfacet\n"

/* The last load, which the next one releases. */
static struct {
    gn_scene *scene;
    gn_model model;
    gn_error err;
    int warnings;
} last;

static inline int release_last(void **state)
{
    (void)state;
    gn_model_release(&last.model);
    gn_scene_destroy(last.scene);
    memset(&last, 0, sizeof last);
    return 0;
}

static inline void count_warning(void *user, const char *message)
{
    (void)user, (void)message;
    last.warnings++;
}

static inline bool try_load(gn_load_desc desc)
{
    release_last(NULL);
    last.scene = gn_scene_create(NULL);
    desc.warn = count_warning;
    return gn_model_load(&last.model, last.scene, &desc, NULL, &last.err);
}

static inline void load_bytes(const char *path, const void *bytes, size_t size)
{
    check_write_bytes(path, bytes, size);
    if (!try_load((gn_load_desc){.path = path}))
        fail_msg("%s", last.err.message);
}

static inline void load(const char *path, const char *text)
{
    load_bytes(path, text, strlen(text));
}

static inline const gn_mesh *mesh_of(size_t part)
{
    assert_true(part < last.model.parts.count);
    return &last.scene->meshes.items[last.model.parts.items[part].mesh - 1];
}

static inline const gn_material *material_of(size_t part)
{
    assert_true(part < last.model.parts.count);
    return &last.scene->materials.items[last.model.parts.items[part].material - 1];
}

static inline void check_floats(const float *found, const float *wanted, size_t count)
{
    for (size_t i = 0; i < count; i++)
        assert_near(found[i], wanted[i], 1e-4);
}

#define CHECK_FLOATS(found, ...)                                                                   \
    check_floats(found, (float[]){__VA_ARGS__}, GN_COUNT(((float[]){__VA_ARGS__})))

/* The first vertex of the first part at a position. */
static inline size_t vertex_at(float x, float y, float z)
{
    const gn_geometry *g = &mesh_of(0)->geometry;
    size_t v = 0;
    while (v < g->vertex_count && !(g->positions[3 * v] == x && g->positions[3 * v + 1] == y &&
                                    g->positions[3 * v + 2] == z))
        v++;
    assert_true(v < g->vertex_count);
    return v;
}

/* Of all parts: the area facing +Z, which has to be all there is in that direction. */
static inline double front_area(void)
{
    double area = 0;
    for (size_t part = 0; part < last.model.parts.count; part++) {
        const gn_geometry *g = &mesh_of(part)->geometry;
        for (size_t t = 0; t < g->triangle_count; t++) {
            const uint32_t c = g->corners[t], vertices[3] = {c & 0xFF, c >> 8 & 0xFF, c >> 16};
            const double own = gn_face_vector(g->positions + 3 * (size_t)g->bases[t], vertices).z;
            assert_true(own >= 0);
            area += own / 2;
        }
    }
    return area;
}

/* An uncompressed TGA of two red texels. */
static inline void write_image(const char *path, uint8_t first_alpha, uint8_t second_alpha)
{
    const uint8_t bytes[26] = {[2] = 2,    [12] = 2,    [14] = 1,   [16] = 32,   [17] = 8,
                               [20] = 255, first_alpha, [24] = 255, second_alpha};
    check_write_bytes(path, bytes, sizeof bytes);
}

typedef struct buffer {
    uint8_t bytes[1024];
    size_t size;
} buffer;

static inline void put(buffer *b, uint64_t bits, size_t size, bool big_endian)
{
    for (size_t i = 0; i < size; i++)
        b->bytes[b->size++] = (uint8_t)(bits >> 8 * (big_endian ? size - 1 - i : i));
}
