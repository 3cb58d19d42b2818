/* What the reader of a model format is given. A reader adds meshes and materials to the scene and
 * objects to the model. When it fails it releases only its own scratch. */
#pragma once

#include "base/error.h"
#include "scenes/file.h"
#include "scenes/model.h"
#include "scenes/sandbox.h"

/* An image in a file, or else in memory that lasts until gn_reader_finish_textures. */
typedef struct gn_image_source {
    const char *name; /* as the model spells it; for bytes, what to call them in a message */
    gn_bytes bytes;
} gn_image_source;

typedef struct gn_texture_request {
    gn_image_source image; /* may be absent if there is an `alpha_name`: the colour is white */
    /* A second file that gives the opacity: its alpha if it has any, or else its grey. */
    const char *alpha_name;
    const gn_file *from; /* the file that holds the names; default: the model */
    bool linear;
    /* A normal map that may be a height map instead, as MTL's bump maps are. If it is grey, it is
     * turned into normals. */
    bool maybe_heights;
} gn_texture_request;

typedef struct gn_reader {
    gn_file file; /* the model */
    const gn_load_desc *options;
    gn_scene *scene; /* its `team` is there for parallel loops */
    gn_model *model;
    gn_error *err; /* never NULL */

    /* The rest is private to the functions below. */
    gn_sandbox sandbox;
    const char *name; /* of the model as the user gave it, also while reading a converted copy */
    GN_ARRAY(struct gn_queued_texture) queue;
    struct json_t *queued; /* maps a request to its texture */
} gn_reader;

/* A message names the place and the cause, as in "line 3: ...". The caller puts the model's name
 * in front. It also decodes the queued textures, and refuses a model without objects. */
bool gn_read_gltf(gn_reader *reader);
bool gn_read_obj(gn_reader *reader);
bool gn_read_stl(gn_reader *reader);
bool gn_read_ply(gn_reader *reader);

/* For `return GN_READER_FAIL(reader, "line %d: ...", line)`. */
#define GN_READER_FAIL(reader, ...) GN_FAIL((reader)->err, GN_ERR_INPUT, __VA_ARGS__)

/* Warns, with the model's name in front. Under `strict` it fails instead. */
__attribute__((format(printf, 2, 3))) bool gn_reader_warn(gn_reader *reader, const char *format,
                                                          ...);

/* Opens a file that `from`, or the model for NULL, names, if the model may read it. The message of
 * a failure names the file; GN_ERR_INPUT means that it is missing or out of bounds, so that the
 * reader may warn and go on. */
bool gn_reader_open(gn_reader *reader, const gn_file *from, const char *name, gn_file *file,
                    gn_error *err);

/* The id of a texture that is decoded later, if a material of the model's parts uses it; 0 when
 * memory runs out. Equal requests share one. An image that turns out missing or of an unknown
 * format is a warning, and the materials do without it. A corrupt one is an error. */
gn_id gn_reader_texture(gn_reader *reader, const gn_texture_request *request);

/* Decodes the queue in parallel. A reader calls it only if its images are in memory of its own. */
bool gn_reader_finish_textures(gn_reader *reader);
void gn_reader_release_textures(gn_reader *reader);

/* Builds meshes side by side and adds them to the scene, with the options' crease angle and point
 * radius where they have none. Returns the first of their consecutive ids, or else 0 with the index
 * of the first bad one in `*failed`. `deformable` may be NULL for none. */
gn_id gn_reader_add_meshes(gn_reader *reader, const gn_mesh_desc *descs, const bool *deformable,
                           size_t count, size_t *failed);

/* Adds an object to the model. Without a name it takes the file's; the default transform is the
 * identity. */
bool gn_reader_add_object(gn_reader *reader, const gn_object_desc *desc);
