/* What the reader of a model format is given. A reader adds meshes and materials to the scene and
 * objects to the model. When it fails it releases only its own scratch. */
#pragma once

#include "base/error.h"
#include "formats/allowed_folders.h"
#include "formats/file.h"
#include "formats/model.h"

/* An image in a file, or else in memory that lasts until gn_reader_finish_textures. */
typedef struct gn_image_source {
    const char *name; /* as the model spells it; for bytes, what to call them in a message */
    gn_bytes bytes;
} gn_image_source;

typedef struct gn_texture_request {
    gn_image_source image; /* may be absent if there is a `second_name`, and then counts as white */
    /* A second file that gives the opacity: its alpha if it has any, or else its grey. If it is the
     * first file again, only that file's own alpha counts. */
    const char *second_name;
    gn_bytes second_bytes; /* if the second image is in memory */
    const gn_file *from;   /* the file that holds the names; default: the model */
    bool linear;
    /* Packs the two files as GN_MAP_METAL_ROUGHNESS instead: `image` gives the roughness and the
     * second file the metallic value. Either counts as white if it is not named. */
    bool metal_roughness;
    bool glossiness; /* with that: `image` gives 1 - roughness */
    /* A normal map that may be a height map instead, as MTL's bump maps are. If it is grey, it is
     * turned into normals. */
    bool maybe_heights;
    /* For a colour map that does not multiply these colours but stands in for them. They still
     * apply if `image` turns out to be missing. */
    bool replaces_vertex_colors, replaces_base_color;
} gn_texture_request;

typedef struct gn_reader {
    gn_file file; /* the model */
    const gn_load_desc *options;
    const char *usual_variant; /* see gn_model_load */
    gn_scene *scene;           /* its `team` is there for parallel loops */
    gn_model *model;
    gn_error *err; /* never NULL */

    /* The rest is private to the functions below. */
    gn_allowed_folders allowed;
    const char *name; /* of the model as the user gave it, also while reading a converted copy */
    GN_ARRAY(struct gn_queued_texture) queue;
    struct json_t *queued; /* maps a request to its texture */
    struct json_t *noted;  /* its keys are the paths that have been added to the scene's files */
} gn_reader;

/* For `return GN_READER_FAIL(reader, "line %d: ...", line)`. */
#define GN_READER_FAIL(reader, ...) GN_FAIL((reader)->err, GN_ERR_INPUT, __VA_ARGS__)

/* Warns, with the model's name in front. Under `strict` it fails instead. */
__attribute__((format(printf, 2, 3))) bool gn_reader_warn(gn_reader *reader, const char *format,
                                                          ...);

/* Opens the file that `from` calls `name`, if the model may read it. A `from` of NULL is the model
 * itself. The message of a failure names the file. GN_ERR_INPUT means that the file is missing or
 * outside the allowed folders, so that the reader may warn and go on. */
bool gn_reader_open(gn_reader *reader, const gn_file *from, const char *name, gn_file *file,
                    gn_error *err);

/* Adds a file that `from` names, though it may never be opened, to the scene's list of files. One
 * that is missing or out of bounds is passed over; only running out of memory fails. */
bool gn_reader_note_file(gn_reader *reader, const gn_file *from, const char *name);

/* The id of a texture that is decoded later, if a material of the model's parts uses it; 0 when
 * memory runs out. Equal requests share one. An image that turns out missing or of an unknown
 * format is a warning, and the materials do without it. A corrupt one is an error. */
gn_id gn_reader_texture(gn_reader *reader, const gn_texture_request *request);

/* Work that leaves the scene's materials and textures alone. It may use the scene's team. */
typedef bool gn_reader_task(void *context);

/* Decodes the queue in parallel, once the model has its parts. Their meshes may still be built
 * `meanwhile`, which is optional. A reader need not call it if its images are files. */
bool gn_reader_finish_textures(gn_reader *reader, gn_reader_task *meanwhile, void *context);
void gn_reader_release_textures(gn_reader *reader);

/* For formats that do not say how a colour map's alpha is meant: makes the material a cut-out if
 * that alpha is mostly clear or solid. The textures have been decoded. */
void gn_choose_cutout(const gn_scene *scene, gn_material *material);

/* Builds meshes in parallel and adds them to the scene, with the options' crease angle and point
 * radius where they have none. Returns the first of their consecutive ids, or else 0 with the index
 * of the first bad one in `*failed`. `deformable` may be NULL for none. */
gn_id gn_reader_add_meshes(gn_reader *reader, const gn_mesh_desc *descs, const bool *deformable,
                           size_t count, size_t *failed);

/* Adds an object to the model. Without a name it takes the file's; the default transform is the
 * identity. */
bool gn_reader_add_object(gn_reader *reader, const gn_object_desc *desc);
