/* What the parts of the glTF reader share. Section numbers refer to the glTF 2.0 specification.
 *
 * The first failure sticks: it sets `failed`, and calls go on returning harmless defaults. So code
 * reads a run of fields and checks once, before it relies on them. Buffers, accessors and
 * materials are read when first needed; what no drawn node needs costs nothing. */
#pragma once

#include "base/scalar.h"
#include "formats/draco/decoder.h"
#include "formats/reader.h"
#include "scenes/animation/rig_data.h"

#include <jansson.h>

typedef struct gn_gltf gn_gltf;

/* A JSON value, and its place in the document for messages. */
typedef struct gn_gltf_value {
    gn_gltf *gltf;
    const json_t *json; /* NULL if the value is absent */
    const char *list;   /* the value lies within list[index], as in "meshes[3]"; NULL at the root */
    size_t index;
} gn_gltf_value;

/* An accessor's elements, tightly packed. */
typedef struct gn_gltf_floats {
    const float *data; /* NULL after a failure or for an absent accessor */
    size_t count;      /* elements */
    size_t width;      /* floats per element */
    bool persistent;   /* the rig owns `data`, so it outlives the reader */
} gn_gltf_floats;

/* A material that has been added to the scene, and the vertex attributes that it needs. */
typedef struct gn_gltf_material {
    gn_id id;
    size_t uv_sets[2], uv_set_count; /* the n of each TEXCOORD_n that its maps read */
    bool uses_tangents;
    bool classic; /* from a converted model; see classic.c */
} gn_gltf_material;

/* The state of reading one file. */
struct gn_gltf {
    gn_reader *reader;
    gn_gltf_value root;
    gn_bytes binary_chunk;            /* of a GLB file */
    GN_ARRAY(gn_bytes) base64_pieces; /* in the file; see document.c */
    bool failed;

    gn_rig *rig; /* built for every file, and kept if an animation plays */

    /* What has been read so far, by its index in the file. */
    gn_bytes *buffers, *views, *images;
    bool *images_queued;
    gn_gltf_floats *accessors;
    gn_gltf_material *materials; /* [0] is the default material, so indices are one higher */

    size_t variant; /* the one whose materials are read, counted from 1; 0 for none */

    bool draco_required;
    struct gn_gltf_draco_stream *draco_streams; /* one for each buffer view; NULL without Draco */
    size_t draco_stream_count;

    GN_ARRAY(gn_gltf_value) mesh_primitives; /* of each queued mesh, for messages */
    uint32_t *triangles_before; /* each of the file's meshes; counted when first needed */
    json_t *mesh_ids;           /* maps a primitive's accessors to its mesh's id */

    GN_ARRAY(gn_file) files; /* the external buffers that are open */
    json_t *file_indices;    /* maps a resolved path to its index in `files` */
    gn_allocations scratch;  /* allocations that are freed once the file is read */
    size_t bytes_read;       /* of the model and its external buffers */
    size_t budget;           /* bytes that may still be charged; see gn_gltf_charge */
};

/* ---- document.c ----------------------------------------------------------------------------- */

#define GN_BASE64_DIGITS "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/"

/* `text` lies in the reader's file. NULL after a failure. */
json_t *gn_gltf_parse(gn_gltf *gltf, gn_bytes text);

/* The base64 that the parser has replaced by `mark`, after a data URI's comma; none if it has not.
 */
gn_bytes gn_gltf_cut_base64(const gn_gltf *gltf, const char *mark);

/* ---- value.c: the JSON document, and failures ----------------------------------------------- */

/* Sets the reader's error, with the place of `value` in front, unless something failed earlier. */
__attribute__((format(printf, 3, 4))) void gn_gltf_fail(gn_gltf_value value, gn_status status,
                                                        const char *format, ...);
#define GN_GLTF_FAIL(value, ...) (gn_gltf_fail(value, GN_ERR_INPUT, __VA_ARGS__), false)

/* Records and returns the result of a call that sets the reader's error itself. */
bool gn_gltf_check(gn_gltf_value value, bool ok);

/* Records and returns the result of an allocation. */
bool gn_gltf_allocated(gn_gltf *gltf, bool ok);

/* The members of an object. An absent member gives the fallback, false or an absent value. A member
 * of the wrong type fails. */
gn_gltf_value gn_gltf_object(gn_gltf_value value, const char *key);
gn_gltf_value gn_gltf_array(gn_gltf_value value, const char *key);
gn_gltf_value gn_gltf_extension(gn_gltf_value value, const char *name);
const char *gn_gltf_string(gn_gltf_value value, const char *key, const char *fallback);
bool gn_gltf_bool(gn_gltf_value value, const char *key);
double gn_gltf_number(gn_gltf_value value, const char *key, double fallback);
size_t gn_gltf_size(gn_gltf_value value, const char *key, size_t fallback);

/* As the fallback of gn_gltf_size, this makes an absent member fail. */
#define GN_GLTF_REQUIRED SIZE_MAX

/* Reads an array of exactly `count` numbers. If it is absent, returns false and leaves `out`. */
bool gn_gltf_numbers(gn_gltf_value value, const char *key, double *out, size_t count);

/* The index of a string member among `names`, which end in NULL. An absent member gives 0. */
int gn_gltf_enum(gn_gltf_value value, const char *key, const char *const *names);

bool gn_gltf_has(gn_gltf_value value, const char *key);

/* 0 after a failure, which ends every loop over an array. */
size_t gn_gltf_count(gn_gltf_value array);
gn_gltf_value gn_gltf_at(gn_gltf_value array, size_t index);

/* A list is one of the root's arrays of objects, such as "meshes". Messages name its entries. */
gn_gltf_value gn_gltf_list(gn_gltf *gltf, const char *name);
gn_gltf_value gn_gltf_entry(gn_gltf_value list, size_t index);

/* The entry of `list` whose index is the number `reference`; absent if `reference` is. */
gn_gltf_value gn_gltf_resolve(gn_gltf_value list, gn_gltf_value reference);

/* The entry of `list` whose index is the member `key`. gn_gltf_require fails without the member. */
gn_gltf_value gn_gltf_follow(gn_gltf_value value, const char *key, const char *list);
gn_gltf_value gn_gltf_require(gn_gltf_value value, const char *key, const char *list);

/* ---- memory.c ------------------------------------------------------------------------------- */

/* Accessors without data and data used over and over let a small file demand any amount of memory.
 * So work is charged before it is done, to a budget that grows with the bytes actually read. A
 * failure is reported at `place`. */
void gn_gltf_credit(gn_gltf *gltf, size_t bytes_read);
bool gn_gltf_charge(gn_gltf_value place, size_t count, size_t size);

/* Zeroed memory, charged to the budget; NULL after a failure. It is freed once the file is read,
 * or if persistent, with the rig. */
void *gn_gltf_alloc(gn_gltf_value place, size_t count, size_t size);
void *gn_gltf_alloc_persistent(gn_gltf_value place, size_t count, size_t size);

/* ---- uri.c, buffer.c, meshopt.c: bytes ------------------------------------------------------ */

/* The content of a data URI. Any other URI gives no bytes, and in `*path` the file that it names.
 */
gn_bytes gn_gltf_read_uri(gn_gltf_value place, const char *uri, const char **path);

/* The bytes of a buffer view, decompressed if need be. */
gn_bytes gn_gltf_read_view(gn_gltf_value view);

/* Decompresses `packed` as the extension object `meshopt` describes. */
gn_bytes gn_gltf_decode_meshopt(gn_gltf_value meshopt, gn_bytes packed);

/* Adds the buffers and images that nothing drawn needs to the scene's list of files. They are part
 * of the model all the same, and no output may replace them. */
void gn_gltf_note_unread_files(gn_gltf *gltf);

/* ---- draco.c -------------------------------------------------------------------------------- */

/* A primitive's extension object. It is absent too if the primitive has uncompressed data. */
gn_gltf_value gn_gltf_draco_extension(gn_gltf_value primitive);

/* Decodes the primitives of the nodes that are flagged in `shown`. */
void gn_gltf_decode_draco(gn_gltf *gltf, const bool *shown);

/* Gives a decoded primitive's accessors their data. NULL if the primitive is not compressed. */
const gn_draco_geometry *gn_gltf_read_draco(gn_gltf_value primitive);

void gn_gltf_release_draco(gn_gltf *gltf);

/* ---- accessor.c ----------------------------------------------------------------------------- */

/* Fails unless an element has `width` components; a `width` of 0 accepts any number. */
gn_gltf_floats gn_gltf_read_floats(gn_gltf_value accessor, size_t width, bool persistent);

/* Like gn_gltf_read_floats, but fails at a NaN or an infinity. */
gn_gltf_floats gn_gltf_read_finite_floats(gn_gltf_value accessor, size_t width, bool persistent);

/* Every call makes a new copy, which the caller may change. */
uint32_t *gn_gltf_read_indices(gn_gltf_value accessor, size_t *count);

/* A primitive's or morph target's attribute for `count` vertices from `first` on, or NULL. */
const float *gn_gltf_read_attribute(gn_gltf_value attributes, const char *name, size_t width,
                                    size_t first, size_t count, bool persistent);

/* ---- material.c, texture.c ------------------------------------------------------------------ */

/* The material of a primitive, which is added to the scene on first use. */
const gn_gltf_material *gn_gltf_read_material(gn_gltf_value primitive);

/* A material while it is being read. */
typedef struct gn_gltf_material_builder {
    gn_material material;
    gn_gltf_material *result;
} gn_gltf_material_builder;

/* Sets one of the material's maps from the textureInfo in the member `key` of `owner`. Returns the
 * textureInfo, which may hold a scale or a strength. */
gn_gltf_value gn_gltf_read_map(gn_gltf_material_builder *builder, gn_map map, gn_gltf_value owner,
                               const char *key);

/* Sets a map from two textureInfos, either of which may be absent, that are combined as `request`
 * says. The first one present gives the UVs and the sampler. */
void gn_gltf_read_map_pair(gn_gltf_material_builder *builder, gn_map map, gn_gltf_value info,
                           gn_gltf_value second_info, gn_texture_request request);

/* ---- variants.c ----------------------------------------------------------------------------- */

/* Lists the variants in the model, and chooses the one that the load asks for, if it is there. */
void gn_gltf_read_variants(gn_gltf *gltf);

/* The material that a primitive has in the chosen variant; absent for the default material. */
gn_gltf_value gn_gltf_variant_material(gn_gltf_value primitive);

/* ---- classic.c ------------------------------------------------------------------------------ */

void gn_gltf_read_classic(gn_gltf_material_builder *builder, gn_gltf_value classic);

/* Settles the alpha modes, once the textures are decoded. */
void gn_gltf_finish_classic(gn_gltf *gltf);

/* ---- mesh.c, skin.c ------------------------------------------------------------------------- */

typedef GN_ARRAY(gn_part) gn_gltf_parts;

/* Queues the primitives of a node's mesh and lists them in `parts`. The rig has been evaluated. */
void gn_gltf_read_mesh(gn_gltf_value node, gn_gltf_parts *parts);

/* Has the reader build the queued meshes and decode the textures. */
void gn_gltf_finish_queues(gn_gltf *gltf);

/* Adds a primitive's morph targets and skin to `deformer`, whose vertices are the primitive's from
 * `first` on. */
void gn_gltf_read_deformer(gn_gltf_value node, gn_gltf_value primitive, size_t first,
                           gn_deformer *deformer);

/* ---- The document, in the order of reading -------------------------------------------------- */

void gn_gltf_check_requirements(gn_gltf *gltf);
void gn_gltf_read_nodes(gn_gltf *gltf);
void gn_gltf_read_skins(gn_gltf *gltf);
void gn_gltf_read_animation(gn_gltf *gltf);
void gn_gltf_read_scene(gn_gltf *gltf);

/* Adds the light that the node `source` carries, if any, to the model. */
void gn_gltf_read_light(gn_gltf_value source);

/* Adds the cameras of the nodes that are flagged in `shown`. The meshes have been built. */
void gn_gltf_read_cameras(gn_gltf *gltf, const bool *shown);

/* ---- From glTF's conventions to gnomon's ---------------------------------------------------- */

/* From a column-major 4x4 matrix, whose last row is ignored. */
gn_transform gn_gltf_matrix(const double columns[16]);

static inline double gn_gltf_degrees(double radians)
{
    return radians * (180 / GN_PI);
}
