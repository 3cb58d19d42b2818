#include "scenes/stage.h"

#include "base/vec.h"
#include "scenes/measure.h"
#include "scenes/shapes.h"

/* The least channel of the part's colour; 0 if the colour varies. Points without normals face
 * every light at once, so they look twice as pale. */
static float paleness(const gn_scene *scene, gn_part part)
{
    const gn_material *material = &scene->materials.items[part.material - 1];
    const gn_mesh *mesh = &scene->meshes.items[part.mesh - 1];
    if (material->color_from_position || material->maps[GN_MAP_COLOR].texture || mesh->colors)
        return 0;
    const float least = GN_MIN(material->color.r, GN_MIN(material->color.g, material->color.b));
    return mesh->geometry.point_radius > 0 && !mesh->normals ? 2 * least : least;
}

/* The greatest channel of the part's mean colour, vertex colours apart. */
static double brightness(const gn_scene *scene, gn_part part)
{
    const gn_material *material = &scene->materials.items[part.material - 1];
    const gn_id map = material->maps[GN_MAP_COLOR].texture;
    const gn_rgb mean = map ? gn_texture_mean(&scene->textures.items[map - 1]) : (gn_rgb){1, 1, 1};
    const gn_rgb color = material->color;
    return GN_MAX(color.r * mean.r, GN_MAX(color.g * mean.g, color.b * mean.b));
}

/* A dark subject gets up to one stop more light, as from a camera's meter. Each object counts by
 * the square of its size. */
static float light_gain(const gn_scene *scene)
{
    const double least = 0.25, whole = gn_box_radius(scene->anchor);
    double sum = 0, weights = 0;
    for (size_t i = 0; whole > 0 && i < scene->objects.count; i++) {
        const gn_object *object = &scene->objects.items[i];
        const double size = gn_box_radius(gn_object_box(scene, object)) / whole;
        for (size_t k = 0; k < object->part_count && !object->scenery; k++) {
            const double weight = size * size / (double)object->part_count;
            sum += weight * brightness(scene, scene->parts.items[object->first_part + k]);
            weights += weight;
        }
    }
    return sum < least * weights ? (float)GN_MIN(least * weights / sum, 2) : 1;
}

/* A model without colours has only shading to show its form, so it gets less ambient light. A white
 * one would vanish into the light backdrop, so it gets one of slate. */
gn_environment gn_stage_environment(const gn_scene *scene)
{
    float least = 1;
    for (size_t i = 0; i < scene->parts.count; i++)
        least = GN_MIN(least, paleness(scene, scene->parts.items[i]));
    const bool plain = least > 0.4f, pale = least > 0.6f;
    const float level = scene->lights.count > 0 ? 0.7f : plain ? 0.28f : 0.48f * light_gain(scene);
    return (gn_environment){
        .ambient = {level, level, level},
        .background = pale ? (gn_rgb){0.19f, 0.24f, 0.33f} : (gn_rgb){0.77f, 0.785f, 0.81f},
    };
}

bool gn_stage_suits_ground(const gn_scene *scene)
{
    for (size_t i = 0; i < scene->lights.count; i++)
        if (scene->lights.items[i].type != GN_LIGHT_DIRECTIONAL)
            return false;
    return true;
}

static gn_light sun_from(gn_angles angles, gn_rgb color, float intensity)
{
    gn_light light = gn_light_default(GN_LIGHT_DIRECTIONAL);
    light.direction = gn_scale(gn_angles_to_vector(angles), -1);
    light.color = color;
    light.intensity = intensity;
    return light;
}

/* The key stands over the camera's left shoulder, so its shadow falls behind and to the right. The
 * fill is nearly opposite, where it also lights the back for a turntable. */
bool gn_stage_lights(gn_scene *scene, gn_angles view, gn_error *err)
{
    const double above = view.elevation < 0 ? -1 : 1;
    const float gain = light_gain(scene);
    gn_light key = sun_from((gn_angles){view.azimuth - 44, 60 * above}, (gn_rgb){1, 0.97f, 0.92f},
                            0.9f * gain);
    gn_light fill = sun_from((gn_angles){view.azimuth + 125, 15 * above}, (gn_rgb){0.9f, 0.95f, 1},
                             0.4f * gain);
    key.angular_radius = 4;
    fill.shadow.never = true;
    return gn_scene_add_light(scene, &key, err) && gn_scene_add_light(scene, &fill, err);
}

bool gn_stage_sweep(gn_scene *scene, gn_error *err)
{
    enum { POSES = 12 };
    const double duration = scene->rigs.count ? gn_scene_get_info(scene).duration : 0;
    for (int i = 0; duration > 0 && i <= POSES; i++) {
        /* At its very end an animation would start again. */
        if (!gn_scene_set_time(scene, duration * GN_MIN(i, POSES - 1e-3) / POSES, err))
            return false;
        scene->sweep = gn_box_union(scene->sweep, gn_scene_tight_box(scene));
    }
    return gn_scene_set_time(scene, 0, err);
}

bool gn_stage_ground(gn_scene *scene, gn_error *err)
{
    const gn_box box = gn_box_empty(scene->sweep) ? gn_scene_tight_box(scene) : scene->sweep;
    if (gn_box_empty(box))
        return true;
    const double radius = gn_box_radius(box), half = 4 * radius;
    gn_vec3 center = gn_box_center(box);
    center.y = box.min.y - radius / 2048; /* a model's own floor must not share its plane */
    const gn_transform transform = gn_transform_from_columns(
        (gn_vec3){half, 0, 0}, (gn_vec3){0, half, 0}, (gn_vec3){0, 0, half}, center);

    gn_material material = gn_material_default();
    material.shadow_catcher = true;
    material.double_sided = false;
    gn_part part = {gn_scene_add_shape(scene, &(gn_shape_desc){.kind = GN_SHAPE_PLANE}, 0, err), 0};
    part.material = part.mesh ? gn_scene_add_material(scene, &material, err) : 0;
    scene->has_ground =
        part.material && gn_scene_add_scenery(scene, "ground", part, &transform, err);
    return scene->has_ground;
}
