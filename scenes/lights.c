#include "scenes/lights.h"

#include "base/error.h"
#include "base/vec.h"
#include "scenes/animation/timeline.h"
#include "scenes/fields.h"
#include "scenes/settings.h"
#include "scenes/shapes/shapes.h"

#include <float.h>
#include <string.h>

#define GN_STRUCT gn_light
static const gn_record_field light_fields[] = {
    GN_FIELD("type", type, CHOICE, "The kind of light", GN_ONE_OF("directional", "spot", "point")),
    GN_FIELD("color", color, RGB, "Default white", GN_NOT_NEGATIVE),
    GN_FIELD("intensity", intensity, FLOAT, "Multiplies the colour; default 1", GN_NOT_NEGATIVE),
    GN_FIELD("position", position, VEC3, "Of a spot or point light", GN_ANY_NUMBER),
    GN_FIELD("direction", direction, VEC3, "The way the light travels; default down",
             GN_ANY_NUMBER),
    GN_FIELD("inner_angle", inner_angle, DOUBLE, "Where a spot starts to fade", GN_RANGE(0, 90)),
    GN_FIELD("outer_angle", outer_angle, DOUBLE, "Where it ends; default 45", GN_RANGE(1e-6, 90)),
    GN_FIELD("radius", radius, DOUBLE, "The size of a spot or point light", GN_NOT_NEGATIVE),
    GN_FIELD("angular_radius", angular_radius, DOUBLE, "The size of a directional light",
             GN_RANGE(0, 60)),
    GN_FIELD("range", range, DOUBLE, "Where a spot or point light has faded to nothing",
             GN_NOT_NEGATIVE),
    GN_FIELD("cast_shadows", shadow.never, NEGATED_FLAG, "False: none, whatever the settings",
             GN_NO_RANGE),
    GN_FIELD("settings", shadow, SHADOW, "Shadow settings, over those of the scene", GN_NO_RANGE),
    GN_FIELD("marker", marker, FLAG, "Show a small glowing ball at the light", GN_NO_RANGE),
    GN_FIELD("orbit_seconds", orbit_seconds, DOUBLE, "Time per turn; negative for clockwise",
             GN_ANY_NUMBER),
    GN_FIELD("orbit_center", orbit_center, VEC3, "A point on the orbit's vertical axis",
             GN_ANY_NUMBER),
    {0},
};
#undef GN_STRUCT

const gn_record gn_light_record = {.fields = light_fields};

gn_light gn_light_default(gn_light_type type)
{
    return (gn_light){.type = type,
                      .color = {1, 1, 1},
                      .intensity = 1,
                      .direction = {0, -1, 0},
                      .outer_angle = 45};
}

/* Leaves a unit vector's bits alone, so that a saved light comes back the same. */
static gn_vec3 make_unit(gn_vec3 v)
{
    return fabs(gn_dot(v, v) - 1) <= 8 * DBL_EPSILON ? v : gn_normalize(v);
}

bool gn_light_resolve(gn_light *light, gn_error *err)
{
    if (!gn_record_check(&gn_light_record, light, err) || !gn_shadow_validate(&light->shadow, err))
        return false;
    if (gn_length(light->direction) == 0) {
        if (light->type != GN_LIGHT_POINT)
            return GN_FAIL(err, GN_ERR_INPUT, "direction: it must not be zero");
        light->direction = gn_light_default(light->type).direction;
    }
    if (light->type == GN_LIGHT_SPOT && light->inner_angle > light->outer_angle)
        return GN_FAIL(err, GN_ERR_INPUT, "inner_angle is greater than outer_angle");
    light->direction = make_unit(light->direction);
    return true;
}

static gn_id add_marker(gn_scene *scene, gn_error *err)
{
    const gn_shape_desc ball = {.kind = GN_SHAPE_SPHERE, .segments = 24};
    if (!gn_scene_number(scene, GN_KIND_MESH, scene->marker_mesh, NULL) &&
        !(scene->marker_mesh = gn_scene_add_shape(scene, &ball, 0, err)))
        return 0;
    gn_material glow = gn_material_default();
    glow.unlit = true;
    glow.double_sided = false;
    const gn_part part = {scene->marker_mesh, gn_scene_add_material(scene, &glow, err)};
    return part.material ? gn_scene_add_scenery(scene, "marker", part, NULL, err) : 0;
}

static gn_transform marker_transform(const gn_scene *scene, const gn_light *light)
{
    const gn_box anchor = gn_scene_anchor(scene);
    const gn_box box = gn_box_empty(anchor) ? (gn_box){{-1, -1, -1}, {1, 1, 1}} : anchor;
    gn_vec3 position = light->position;
    double radius = 0.02 * gn_box_radius(box);
    if (light->type != GN_LIGHT_DIRECTIONAL) {
        /* The distance at which the lamp lights a surface to white. It keeps the marker small in a
         * scene with a huge floor. */
        const double reach = sqrt((double)light->intensity);
        radius = GN_MAX(light->radius, GN_MIN(radius, 0.02 * reach));
    } else if (gn_length(position) == 0) {
        position = gn_step(gn_box_center(box), light->direction, -1.1 * gn_box_radius(box));
    }
    return gn_transform_from_columns((gn_vec3){radius, 0, 0}, (gn_vec3){0, radius, 0},
                                     (gn_vec3){0, 0, radius}, position);
}

/* A marker that is switched off stays as an object, so that its id keeps its meaning. */
static void update_marker(gn_scene *scene, size_t index)
{
    const gn_light *light = &scene->lights.items[index];
    gn_object *marker = gn_scene_object(scene, scene->markers.items[index], NULL);
    if (!marker)
        return;
    const gn_transform transform = marker_transform(scene, light);
    const bool left_out = marker->hidden || !light->marker,
               moved = memcmp((const char *)&transform, (const char *)&marker->transform,
                              sizeof transform) != 0;
    scene->revision.changes += left_out != marker->left_out || (moved && !left_out);
    gn_object_leave_out(scene, marker, left_out);
    marker->transform = transform;

    const gn_rgb color = light->color;
    const float peak = GN_MAX(GN_MAX(color.r, color.g), GN_MAX(color.b, FLT_MIN));
    const gn_id material = scene->parts.items[marker->first_part].material;
    scene->materials.items[material - 1].color =
        (gn_rgb){color.r / peak, color.g / peak, color.b / peak};
}

/* Stores a light that so far has the marker object `marker`. Changes nothing on failure. */
static bool put_light(gn_scene *scene, size_t index, gn_light light, gn_id marker, gn_error *err)
{
    GN_ASSERT(index < scene->lights.capacity);
    if (!gn_light_resolve(&light, err) ||
        !gn_scene_resolve(scene, GN_KIND_TEXTURE, &light.projection, err))
        return false;
    if (light.marker && !marker && !(marker = add_marker(scene, err)))
        return false;
    scene->lights.items[index] = light;
    scene->markers.items[index] = marker;
    scene->timeline->orbits.items[index] =
        (gn_orbit_start){light.position, light.direction, scene->timeline->time};
    update_marker(scene, index);
    return true;
}

gn_id gn_scene_add_light(gn_scene *scene, const gn_light *light, gn_error *err)
{
    if (!GN_GIVEN(scene, err) || !GN_GIVEN(light, err))
        return 0;
    const size_t count = scene->lights.count;
    if (count >= GN_MAX_LIGHTS)
        return GN_FAIL(err, GN_ERR_LIMIT, "past the limit of %d lights", GN_MAX_LIGHTS);
    if (!GN_RESERVE(&scene->lights, count + 1) || !GN_RESERVE(&scene->markers, count + 1) ||
        !GN_RESERVE(&scene->timeline->orbits, count + 1))
        return GN_FAIL_MEMORY(err);
    if (!put_light(scene, count, *light, 0, err))
        return 0;
    scene->lights.count = scene->markers.count = scene->timeline->orbits.count = count + 1;
    return gn_scene_id(scene, GN_KIND_LIGHT, count + 1);
}

bool gn_scene_get_light(const gn_scene *scene, gn_id id, gn_light *light, gn_error *err)
{
    if (!GN_GIVEN(scene, err) || !GN_GIVEN(light, err))
        return false;
    const gn_id number = gn_scene_number(scene, GN_KIND_LIGHT, id, err);
    if (!number)
        return false;
    *light = scene->lights.items[number - 1];
    light->projection = gn_scene_id(scene, GN_KIND_TEXTURE, light->projection);
    return true;
}

bool gn_scene_set_light(gn_scene *scene, gn_id id, const gn_light *light, gn_error *err)
{
    if (!GN_GIVEN(scene, err) || !GN_GIVEN(light, err))
        return false;
    const gn_id number = gn_scene_number(scene, GN_KIND_LIGHT, id, err);
    return number && put_light(scene, number - 1, *light, scene->markers.items[number - 1], err);
}

static void follow_orbit(gn_light *light, const gn_orbit_start *start, gn_vec3 up, double time)
{
    const double share = fmod(time - start->time, light->orbit_seconds) / light->orbit_seconds;
    light->position = start->position;
    light->direction = start->direction;
    if (share == 0)
        return;
    const gn_transform turn = gn_rotation(up, 360 * share);
    const gn_vec3 arm = gn_sub(start->position, light->orbit_center);
    light->position = gn_add(light->orbit_center, gn_transform_vector(&turn, arm));
    light->direction = make_unit(gn_transform_vector(&turn, start->direction));
}

void gn_lights_follow_time(gn_scene *scene)
{
    for (size_t i = 0; i < scene->lights.count; i++)
        if (scene->lights.items[i].orbit_seconds != 0)
            follow_orbit(&scene->lights.items[i], &scene->timeline->orbits.items[i],
                         gn_scene_up(scene), scene->timeline->time);
}

void gn_markers_update(gn_scene *scene)
{
    for (size_t i = 0; scene->marker_mesh && i < scene->lights.count; i++)
        update_marker(scene, i);
}
