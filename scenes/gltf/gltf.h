/* What the parts of the glTF reader share. Sections are those of the glTF 2.0 specification.
 *
 * The first failure sticks: it sets `failed`, and calls go on returning harmless defaults. So code
 * reads a run of fields and checks once, before it relies on them. Buffers, accessors and
 * materials are read when first needed; what no drawn node needs costs nothing. */
#pragma once

#include "scenes/reader.h"
#include "scenes/rig_data.h"

#include <jansson.h>

typedef struct gn_gltf gn_gltf;

/* A JSON value, which may be absent, and its place for messages, as in "meshes[3]". */
typedef struct gn_item {
    gn_gltf *gltf;
    const json_t *json;
    const char *list;
    size_t index;
} gn_item;

/* An accessor's elements, tightly packed. NULL after a failure or for an absent accessor. */
typedef struct gn_floats {
    const float *data;
    size_t count, width;
    bool lasting;
} gn_floats;

typedef struct gn_gltf_material {
    gn_id id;
    size_t uv_sets[2], uv_set_count; /* the TEXCOORD_n that its maps read */
    bool normal_mapped;
} gn_gltf_material;

struct gn_gltf {
    gn_reader *reader;
    gn_item root;
    gn_bytes binary_chunk;
    bool failed;

    gn_rig *rig; /* built for every file, and kept if an animation plays */

    /* What has been read so far, by its index in the file. */
    gn_bytes *buffers, *views, *images;
    gn_floats *accessors;
    gn_gltf_material *materials; /* after the default one */

    /* Meshes wait here, to be built together. */
    GN_ARRAY(gn_mesh_desc) mesh_descs;
    GN_ARRAY(bool) mesh_deformable;
    GN_ARRAY(gn_item) mesh_places;
    json_t *mesh_ids; /* maps a primitive's geometry to its mesh */

    GN_ARRAY(gn_file) files;
    json_t *file_indices; /* maps a resolved path to its place in `files` */
    gn_blocks scratch;
    size_t budget; /* bytes that the file may still make us spend; see gn_gltf_charge */
};

/* ---- item.c: JSON, failures and memory ------------------------------------------------------ */

__attribute__((format(printf, 3, 4))) void gn_item_fail(gn_item item, gn_status status,
                                                        const char *format, ...);
#define GN_ITEM_FAIL(item, ...) (gn_item_fail(item, GN_ERR_INPUT, __VA_ARGS__), false)

/* Passes on the result of a call that sets the reader's error itself. */
bool gn_item_check(gn_item item, bool ok);

/* Passes on the result of an allocation. */
bool gn_gltf_allocated(gn_gltf *gltf, bool ok);

/* Absent members give the fallback, or an absent item. One of the wrong type fails. */
gn_item gn_item_object(gn_item item, const char *key);
gn_item gn_item_array(gn_item item, const char *key);
gn_item gn_item_extension(gn_item item, const char *name);
const char *gn_item_text(gn_item item, const char *key, const char *fallback);
bool gn_item_flag(gn_item item, const char *key);
double gn_item_number(gn_item item, const char *key, double fallback);
size_t gn_item_size(gn_item item, const char *key, size_t fallback);
bool gn_item_numbers(gn_item item, const char *key, double *out, size_t count); /* whether there */

#define GN_REQUIRED SIZE_MAX /* as the fallback of gn_item_size */

/* The index of `key`'s text among `names`, which end in NULL. Absent, it is the first. */
int gn_item_choice(gn_item item, const char *key, const char *const *names);

bool gn_item_has(gn_item item, const char *key);
size_t gn_item_count(gn_item array);
gn_item gn_item_at(gn_item array, size_t index);

/* One of the root's arrays. Its entries are places of their own. */
gn_item gn_gltf_list(gn_gltf *gltf, const char *name);
gn_item gn_list_entry(gn_item list, size_t index);

/* The entry of `list` whose index is `reference`'s value, or `item`'s member `key`. */
gn_item gn_list_follow(gn_item list, gn_item reference);
gn_item gn_item_follow(gn_item item, const char *key, const char *list);
gn_item gn_item_require(gn_item item, const char *key, const char *list);

/* Accessors without data and data used over and over let a small file demand any amount of memory.
 * So work is charged before it is done, to a budget that grows with the bytes actually read. */
void gn_gltf_credit(gn_gltf *gltf, size_t bytes_read);
bool gn_gltf_charge(gn_item place, size_t count, size_t size);

/* Charged and zeroed. It lasts until the file is read, or as long as the rig. */
void *gn_gltf_alloc(gn_item place, size_t count, size_t size);
void *gn_gltf_alloc_lasting(gn_item place, size_t count, size_t size);

/* ---- buffer.c ------------------------------------------------------------------------------- */

/* The content of a data URI; for any other, no bytes, and `*path` is the file that it names. */
gn_bytes gn_gltf_uri(gn_item place, const char *uri, const char **path);

/* Decompressed if need be. */
gn_bytes gn_gltf_view(gn_item view);

/* ---- accessor.c ----------------------------------------------------------------------------- */

/* Fails unless an element has `width` components; 0 takes any. Lasting ones belong to the rig. */
gn_floats gn_gltf_floats(gn_item accessor, size_t width, bool lasting);

/* The same, and every value is finite. */
gn_floats gn_gltf_finite_floats(gn_item accessor, size_t width, bool lasting);

/* A copy of its own on every call. */
uint32_t *gn_gltf_indices(gn_item accessor, size_t *count);

/* ---- The rest ------------------------------------------------------------------------------- */

/* Of a primitive. */
const gn_gltf_material *gn_gltf_read_material(gn_item primitive);

typedef GN_ARRAY(gn_part) gn_parts;

/* Queues the primitives of a node's mesh and lists them in `parts`. The rig has been evaluated. */
void gn_gltf_read_mesh(gn_item node, gn_parts *parts);
void gn_gltf_build_meshes(gn_gltf *gltf);

/* Fills in `deformer` for a primitive, whose vertices it holds from `first` on. */
void gn_gltf_read_deformer(gn_item node, gn_item primitive, size_t first, gn_deformer *deformer);

/* A primitive's or morph target's attribute, from vertex `first` on; at least `count` follow. */
const float *gn_gltf_attribute(gn_item attributes, const char *name, size_t width, size_t first,
                               size_t count, bool lasting);

gn_transform gn_gltf_matrix(const double columns[16]);

void gn_gltf_read_nodes(gn_gltf *gltf);
void gn_gltf_read_skins(gn_gltf *gltf);
void gn_gltf_read_animation(gn_gltf *gltf);
void gn_gltf_read_scene(gn_gltf *gltf);
