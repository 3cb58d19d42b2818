/* The inside of a rig, for the reader that builds one. It follows glTF 2.0, sections 3.5 to 3.11.
 */
#pragma once

#include "base/allocations.h"
#include "scenes/animation/rig.h"

typedef struct gn_node {
    struct gn_node *parent;
    double translation[3], rotation[4], scale[3];
    bool has_matrix; /* `matrix` replaces the translation, rotation and scale */
    gn_transform matrix;
    double *weights; /* of its mesh's morph targets */
    size_t weight_count;
    bool weights_animated;
    bool moves;         /* it or an ancestor is animated */
    gn_transform world; /* in the model's space, as last evaluated */
} gn_node;

typedef enum gn_interpolation { GN_LINEAR, GN_STEP, GN_CUBIC_SPLINE } gn_interpolation;

/* The keyframes of one property of a node. */
typedef struct gn_channel {
    double *target; /* `width` numbers of a node */
    size_t width;
    bool rotation; /* a unit quaternion, xyzw */
    gn_interpolation interpolation;
    size_t key_count;
    const float *times;  /* in seconds, ascending */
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
    gn_transform local;  /* from the object's space to the node's */
} gn_mount;

/* A camera on a node, looking along its -Z. */
typedef struct gn_camera_mount {
    const gn_node *node;
    double fov, ortho_height, target_distance;
} gn_camera_mount;

struct gn_rig {
    gn_node *nodes;
    GN_ARRAY(size_t) order; /* of the nodes, parents first */
    gn_skin *skins;
    size_t skin_count;
    GN_ARRAY(gn_channel) channels;

    GN_ARRAY(gn_deformer) deformers; /* in the order of their meshes */
    /* These three have the order of the model's lists. */
    GN_ARRAY(gn_mount) objects;
    GN_ARRAY(size_t) lights; /* the index of each light's node */
    GN_ARRAY(gn_camera_mount) cameras;

    GN_ARRAY(gn_placement) placements;
    gn_allocations allocations; /* the memory that the fields above point into */
    double duration;            /* in seconds */
    double posed_at;            /* the time that the scene shows it at */
};

/* Sets its target to the value at `seconds`; the first and last keys hold beyond their times. */
void gn_channel_apply(const gn_channel *channel, double seconds);

/* Brings the nodes and joints to `seconds`. */
void gn_rig_evaluate(gn_rig *rig, double seconds);

/* Scales, then rotates by a quaternion (xyzw), then translates. */
gn_transform gn_compose(const double translation[3], const double rotation[4],
                        const double scale[3]);

/* In the model's space, as last evaluated. */
gn_transform gn_mount_transform(const gn_mount *mount);
gn_camera gn_mount_camera(const gn_camera_mount *mount);

/* Stands the light at the node, shining along its -Z. */
void gn_light_follow(gn_light *light, const gn_transform *world);

/* What moves a skinned vertex that has no weights. A whole primitive without them stays on its
 * node, and a single vertex stays with the rest. */
static inline const gn_transform *gn_deformer_fallback(const gn_deformer *d)
{
    return d->influence_count ? &d->skin->joints[0].matrix : &d->node->world;
}

/* The floats per vertex that gn_deformer_apply needs. */
enum { GN_POSED_FLOATS = 3 + 3 + 4 };

/* Poses the vertices into `scratch`, points the positions, normals and tangents of `pose` there,
 * and sets its origin. The rig has been evaluated. */
void gn_deformer_apply(const gn_deformer *deformer, float *scratch, gn_mesh_desc *pose,
                       gn_team *team);
