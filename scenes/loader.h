/* The state of one gn_scene_load, shared by load.c and load_objects.c. */
#pragma once

#include "scenes/format.h"
#include "scenes/model.h"

/* A model or shape: read once, and placed any number of times. */
typedef struct gn_source {
    gn_model model;
    size_t first_material, material_count; /* its own run of the scene's materials */
    /* The latest entry that overrode them, and how far their copies' ids are from theirs. */
    const json_t *style;
    gn_id style_shift;
} gn_source;

typedef struct gn_loader {
    gn_scene *scene;
    gn_load_desc options; /* `folders` are those of the document */
    gn_error *err;        /* never NULL */
    char *prefix;         /* goes in front of relative paths: empty, or ends in a slash */
    bool bare;            /* the document was made up around one model */
    bool model_lights;    /* the document lists none, so the models keep theirs */

    GN_ARRAY(gn_source) sources;
    json_t *source_numbers;  /* an object that serves as a hash table */
    GN_ARRAY(gn_part) parts; /* scratch */
} gn_loader;

/* A pattern or an image file, read once. */
gn_id gn_loader_texture(gn_loader *loader, const char *name);

/* Adds one entry of "objects" to the scene. */
bool gn_loader_add_object(gn_loader *loader, json_t *json);
