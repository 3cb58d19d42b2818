/* What the reader of a model format is given. A reader adds meshes and materials to the scene and
 * objects to the model. When it fails it releases only its own scratch. */
#pragma once

#include "base/allocations.h"
#include "base/error.h"
#include "formats/allowed_folders.h"
#include "formats/file.h"
#include "formats/model.h"
#include "scenes/mesh/file_order.h"

/* An image in a file, or else in memory that lasts until gn_reader_finish. */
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
    gn_error *err;   /* never NULL */
    size_t bad_mesh; /* the place in the queue, from 1, of the mesh that `err` is about; or 0 */

    /* The rest is private to the functions below. */
    gn_allowed_folders allowed;
    const char *name; /* of the model as the user gave it, also while reading a converted copy */
    struct {
        GN_ARRAY(gn_mesh_desc) descs;
        GN_ARRAY(struct gn_queued_mesh) entries; /* one for each of those */
        gn_allocations blocks;
    } meshes;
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

/* The id of a mesh that is built later, with the options' crease angle and point radius if it has
 * none; 0 when memory runs out. Its arrays must last until then. This empties `file_order`. */
gn_id gn_reader_mesh(gn_reader *reader, const gn_mesh_desc *desc, bool deformable,
                     gn_file_order *file_order);
gn_id gn_reader_next_mesh(const gn_reader *reader);

/* Takes over an array of a queued mesh, or NULL. If memory runs out, it is freed at once. */
bool gn_reader_keep(gn_reader *reader, void *block);

/* Once the model has its parts, builds the queued meshes and meanwhile decodes the queued textures.
 * A reader calls it only if it needs the results, or if they come from memory of its own. */
bool gn_reader_finish(gn_reader *reader);

/* The half of that which leaves the materials and textures alone. */
bool gn_reader_build_meshes(gn_reader *reader);
void gn_reader_release_meshes(gn_reader *reader);
void gn_reader_release_textures(gn_reader *reader);

/* For formats that do not say how a colour map's alpha is meant: makes the material a cut-out if
 * that alpha is mostly clear or solid. The textures have been decoded. */
void gn_choose_cutout(const gn_scene *scene, gn_material *material);

/* Adds an object to the model. Without a name it takes the file's; the default transform is the
 * identity. */
bool gn_reader_add_object(gn_reader *reader, const gn_object_desc *desc);
