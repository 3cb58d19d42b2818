#include "scenes/staging/relit_scene.h"

#include "base/error.h"
#include "base/vec.h"
#include "scenes/lights.h"
#include "scenes/section/plane.h"
#include "scenes/staging/lighting.h"

#include <string.h>

/* A camera counts as wholly indoors once it is inside the subject's box by this share of the box's
 * shortest side. The light changes evenly on the way there, so that it does not jump. */
#define INDOOR_DEPTH 0.05

/* Indoors, this share of the key light passes the walls, and the fill is this much stronger. The
 * two then give each wall a tone of its own. */
#define INDOOR_KEY_FADE 0.5f
#define INDOOR_FILL_GAIN 3.5f

/* From 0 to 1. A section is one more side of the box. */
static float how_far_indoors(gn_box box, const gn_cutting_plane *section, gn_vec3 eye)
{
    const gn_vec3 above = gn_sub(eye, box.min), below = gn_sub(box.max, eye),
                  size = gn_sub(box.max, box.min);
    double depth =
        fmin(fmin(fmin(above.x, below.x), fmin(above.y, below.y)), fmin(above.z, below.z));
    const double length = gn_length(section->normal);
    if (length > 0)
        depth = fmin(depth, -gn_plane_height(section, eye) / length);
    return depth > 0 ? (float)fmin(depth / (INDOOR_DEPTH * fmin(fmin(size.x, size.y), size.z)), 1)
                     : 0;
}

/* Walls keep the studio's light out, so a room is lit by what casts no shadow. */
static void light_indoors(gn_scene *scene, float share)
{
    const gn_auto_lights *lights = &scene->auto_lights;
    const gn_rgb ambient = scene->environment.ambient;
    const float added = lights->indoor_ambient * share;
    scene->environment.ambient = (gn_rgb){ambient.r + added, ambient.g + added, ambient.b + added};
    if (!lights->key)
        return;
    gn_light *own = &scene->lights.items[lights->key - 1];
    own[GN_AUTO_KEY].shadow.fade = GN_MAX(own[GN_AUTO_KEY].shadow.fade, INDOOR_KEY_FADE * share);
    own[GN_AUTO_FILL].intensity *= 1 + INDOOR_FILL_GAIN * share;
}

static bool turn_lights(gn_scene *scene, double turn, gn_error *err)
{
    scene->auto_lights.turn = turn;
    for (size_t i = 0; scene->auto_lights.key && i < GN_AUTO_LIGHTS; i++) {
        gn_light *light = &scene->lights.items[scene->auto_lights.key - 1 + i];
        light->direction = gn_auto_light_direction(scene, i, turn);
        if (!gn_light_resolve(light, err))
            return false;
    }
    return true;
}

static bool is_in_studio(const gn_scene *scene)
{
    return scene->auto_lights.studio && scene->auto_lights.studio == scene->environment.image;
}

bool gn_relit_scene_begin(gn_relit_scene *relit, const gn_scene **scene, double turn, gn_error *err)
{
    const gn_scene *original = *scene;
    const gn_auto_lights *lights = &original->auto_lights;
    if (!gn_check_light_turn(turn, err))
        return false;
    if (!lights->key && !lights->studio)
        return true;
    if (!GN_RESIZE(&relit->lights, original->lights.count))
        return GN_FAIL_MEMORY(err);
    memcpy(relit->lights.items, original->lights.items, original->lights.count * sizeof(gn_light));
    gn_scene *copy = &relit->scene;
    *copy = *original;
    copy->lights.items = relit->lights.items;
    if (turn != 0 && !turn_lights(copy, turn, err))
        return false;
    if (is_in_studio(copy))
        copy->environment.rotate += copy->auto_lights.turn;
    *scene = copy;
    return true;
}

void gn_relit_scene_enter(gn_relit_scene *relit, const gn_scene *scene, const gn_camera *camera,
                          const gn_cutting_plane *section)
{
    const gn_auto_lights *lights = &scene->auto_lights;
    if (is_in_studio(scene))
        light_indoors(&relit->scene,
                      lights->cutaway ? 1
                                      : how_far_indoors(lights->bounds, section, camera->position));
}
