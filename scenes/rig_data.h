/* The inside of a rig, for the reader that builds one. It follows glTF 2.0, sections 3.5 to 3.11.
 */
#pragma once

#include "scenes/rig.h"

typedef struct gn_node {
    struct gn_node *parent;
    double translation[3], rotation[4], scale[3];
    bool has_matrix; /* instead of those three */
    gn_transform matrix;
    double *weights; /* of its mesh's morph targets */
    size_t weight_count;
    bool weights_animated;
    bool moves;         /* it or an ancestor is animated */
    gn_transform world; /* in the model's space, as last evaluated */
} gn_node;

typedef enum gn_interpolation { GN_LINEAR, GN_STEP, GN_CUBIC_SPLINE } gn_interpolation;

typedef struct gn_channel {
    double *target; /* `width` numbers of a node */
    size_t width;
    bool rotation; /* a unit quaternion, xyzw */
    gn_interpolation interpolation;
    size_t key_count;
    const float *times;  /* ascending */
    const float *values; /* per key; a spline has an in-tangent, a value and an out-tangent */
} gn_channel;

typedef struct gn_joint {
    const gn_node *node;
    gn_transform inverse_bind;
    gn_transform matrix; /* from the bind pose to the model's space, as last evaluated */
} gn_joint;

typedef struct gn_skin {
    gn_joint *joints;
    size_t joint_count;
} gn_skin;

/* Offsets, xyz per vertex. Any may be NULL. */
typedef struct gn_morph {
    const float *positions, *normals, *tangents;
} gn_morph;

/* Four of each per vertex. A joint is in range wherever its weight is not 0. */
typedef struct gn_influences {
    const float *joints, *weights;
} gn_influences;

/* One mesh that a skin or morphs reshape. */
typedef struct gn_deformer {
    gn_id mesh;
    size_t vertex_count;
    const float *positions, *normals, *tangents; /* at rest */
    const gn_node *node;
    const gn_morph *morphs; /* one for each of the node's weights */
    const gn_skin *skin;
    const gn_influences *influences;
    size_t influence_count;
    /* Skinned vertices land in the model's space. Under a mirroring node they are mirrored back in
     * x, and their object mirrors them again, which keeps the outside outside. */
    bool mirrored;
} gn_deformer;

/* An object on a node. */
typedef struct gn_mount {
    const gn_node *node; /* NULL for a skinned object, which only its joints move */
    gn_transform local;
} gn_mount;

typedef struct gn_camera_mount {
    const gn_node *node;
    double fov, ortho_height, target_distance;
} gn_camera_mount;

typedef GN_ARRAY(void *) gn_blocks;

struct gn_rig {
    gn_node *nodes;
    GN_ARRAY(size_t) order; /* of the nodes, parents first */
    gn_skin *skins;
    size_t skin_count;
    GN_ARRAY(gn_channel) channels;

    GN_ARRAY(gn_deformer) deformers;
    /* These three have the order of the model's lists. */
    GN_ARRAY(gn_mount) objects;
    GN_ARRAY(size_t) lights; /* their nodes */
    GN_ARRAY(gn_camera_mount) cameras;

    GN_ARRAY(gn_placement) placements;
    gn_blocks blocks; /* all that the above point to */
    double duration;
};

void gn_blocks_release(gn_blocks *blocks);

/* Sets its target to the value at `seconds`; the first and last keys hold beyond their times. */
void gn_channel_apply(const gn_channel *channel, double seconds);

/* Brings the nodes and joints to `seconds`. */
void gn_rig_evaluate(gn_rig *rig, double seconds);

gn_transform gn_compose(const double translation[3], const double rotation[4],
                        const double scale[3]);
gn_transform gn_mount_transform(const gn_mount *mount);
gn_camera gn_mount_camera(const gn_camera_mount *mount);

/* Stands the light at the node, shining along its -Z. */
void gn_light_follow(gn_light *light, const gn_transform *world);

/* The floats per vertex that gn_deformer_apply needs. */
enum { GN_POSED_FLOATS = 3 + 3 + 4 };

/* Poses the vertices into `scratch`, and points the positions, normals and tangents of `pose`
 * there. The rig has been evaluated. */
void gn_deformer_apply(const gn_deformer *deformer, float *scratch, gn_mesh_desc *pose,
                       gn_team *team);
