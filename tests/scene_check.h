/* Assertions and helpers for the tests of scenes. */
#pragma once

#include "tests/check.h"

#include "base/vec.h"
#include "scenes/scene.h"
#include "scenes/source.h"

#define assert_vec3(actual, x, y, z)                                                               \
    assert_near(gn_length(gn_sub(actual, (gn_vec3){x, y, z})), 0, 1e-6)

/* Writes JSON whose quotes are given as apostrophes. */
static inline void write_json(const char *path, const char *text)
{
    char *json = gn_copy_text(text);
    for (char *quote = json; (quote = strchr(quote, '\''));)
        *quote = '"';
    check_write(path, json);
    free(json);
}

static inline gn_scene *load_with(const gn_load_desc *desc)
{
    gn_error err;
    gn_scene *scene = gn_scene_load(desc, &err);
    if (!scene) {
        fail_msg("%s", err.message);
        abort();
    }
    return scene;
}

static inline gn_scene *load_json(const char *text)
{
    write_json("scene.json", text);
    return load_with(&(gn_load_desc){.path = "scene.json"});
}

/* A tetrahedron with its right angle at the origin and legs of 1, 2 and 3 along X, Y and Z. */
#define CORNER_OBJ "v 0 0 0\nv 1 0 0\nv 0 2 0\nv 0 0 3\nf 1 3 2\nf 1 2 4\nf 1 4 3\nf 2 3 4\n"
