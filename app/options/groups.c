#include "app/options/groups.h"

#include "base/assert.h"
#include "base/memory.h"
#include "scenes/staging/framing.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

#define FIELD(name) offsetof(app_args, name)

static const app_option CAMERA_OPTIONS[] = {
    {"view", 0, "SIDE|AZIMUTH,ELEVATION",
     "Frame the objects from a side or by two angles. The sides are front, back, left, right, top, "
     "bottom and isometric; 0,0 is the front, 90,0 the right and 0,90 the top.",
     APP_VIEW, FIELD(view), 2, 2},
    {"zoom", 0, "FACTOR", "Magnify the picture; below 1, show more of the scene.", APP_NUMBER,
     FIELD(zoom), GN_MIN_ZOOM, GN_MAX_ZOOM},
    {"camera", 0, "N", "Use one of the cameras in the scene file or its models, counted from 0.",
     APP_INT, FIELD(camera), 0, 1e9},
    {"fov", 0, "DEGREES", "The vertical field of view.", APP_NUMBER, FIELD(fov), 0.001, 179},
    {"orthographic", 0, NULL, "Use a parallel projection.", APP_FLAG, FIELD(orthographic), 0, 0},
    {"eye", 0, "X,Y,Z", "Where the camera stands.", APP_NUMBERS, FIELD(eye), 3, 3},
    {"target", 0, "X,Y,Z", "The point that it looks at.", APP_NUMBERS, FIELD(target), 3, 3},
    {"camera-up", 0, "X,Y,Z", "The direction that is up in the picture.", APP_NUMBERS,
     FIELD(camera_up), 3, 3},
    {"intrinsics", 0, "FX,FY,CX,CY",
     "A pinhole camera, in pixels. As in OpenCV, the centre of the top left pixel is 0,0.",
     APP_NUMBERS, FIELD(intrinsics), 4, 4},
    {"pose", 0, "MATRIX", "The camera-to-world matrix: 12 or 16 numbers, row by row.", APP_NUMBERS,
     FIELD(pose), 12, 16},
    {"axes", 0, "opencv|opengl",
     "The camera's axes in matrices: +Y down and +Z ahead (opencv, the default), or +Y up and -Z "
     "ahead.",
     APP_CHOICE, FIELD(axes), 0, 0},
    {0},
};

static const app_option MODEL_OPTIONS[] = {
    {"up", 0, "y|z|x", "The axis that points up. Default: what the file says, or y.", APP_CHOICE,
     FIELD(up), 0, 0},
    {"no-ground", 0, NULL, "Put no ground under a bare model.", APP_FLAG, FIELD(no_ground), 0, 0},
    {"time", 0, "SECONDS", "Pose animations and moving lights at this time.", APP_NUMBER,
     FIELD(time), 0, 1e9},
    {"animation", 0, "NAME", "Play this animation, by name or number from 0. Default: the first.",
     APP_TEXT, FIELD(animation), 0, 0},
    {"variant", 0, "NAME", "Use this variant of a glTF model's materials.", APP_TEXT,
     FIELD(variant), 0, 0},
    {"crease-angle", 0, "DEGREES",
     "Where normals are missing, smooth faces that meet at less than this. Default: 45, and 32 "
     "for large faces.",
     APP_NUMBER, FIELD(crease_angle), 0, 180},
    {"point-radius", 0, "X", "The radius of points and lines, in scene units.", APP_NUMBER,
     FIELD(point_radius), 0, 1e30},
    {"points", 0, NULL, "Draw only the models' vertices.", APP_FLAG, FIELD(points), 0, 0},
    {"color", 0, "R,G,B", "A bare model's base colour, in linear RGB.", APP_NUMBERS, FIELD(color),
     3, 3},
    {"color-from-position", 0, NULL, "Colour surfaces by their place in the model's box.", APP_FLAG,
     FIELD(color_from_position), 0, 0},
    {"strict", 0, NULL, "Treat warnings, such as a missing texture, as errors.", APP_FLAG,
     FIELD(strict), 0, 0},
    {"allow-folder", 0, "DIR",
     "Let models read files in or below DIR as well as their own folder. Repeatable.", APP_LIST,
     FIELD(folders), 0, 0},
    {"convert-seconds", 0, "SECONDS", "The time that converting a model may take. Default: 60.",
     APP_NUMBER, FIELD(convert_seconds), 0.1, 1e6},
    {0},
};

static const app_option LIGHT_OPTIONS[] = {
    {"background", 0, "R,G,B", "The background's colour, in linear RGB: 1,1,1 is white.",
     APP_NUMBERS, FIELD(background), 3, 3},
    {"ambient", 0, "R,G,B", "The colour of the light from all around, in linear RGB.", APP_NUMBERS,
     FIELD(ambient), 3, 3},
    {"environment", 0, "NAME",
     "Light the scene from studio, sky, skylight or an equirectangular picture file; or none.",
     APP_TEXT, FIELD(environment), 0, 0},
    {"environment-intensity", 0, "X", "Multiply the environment's light.", APP_NUMBER,
     FIELD(environment_intensity), 0, 1e15},
    {"environment-rotate", 0, "DEGREES", "Turn the environment, counter-clockwise from above.",
     APP_NUMBER, FIELD(environment_rotate), -360, 360},
    {"show-environment", 0, NULL, "Show the environment as the background.", APP_FLAG,
     FIELD(show_environment), 0, 0},
    {"markers", 0, NULL, "Show a small ball at every light.", APP_FLAG, FIELD(markers), 0, 0},
    {0},
};

static const app_option SUN_OPTIONS[] = {
    {"place", 0, "LAT,LON",
     "Where the scene lies, in degrees north and east: -33.9,151.2 is Sydney.", APP_NUMBERS,
     FIELD(place), 2, 2},
    {"when", 0, "TIME",
     "Make the first light the true sun of that place at this moment, which needs its offset from "
     "UTC: 2026-06-21T14:30+02:00.",
     APP_TEXT, FIELD(when), 0, 0},
    {"north", 0, "DEGREES",
     "Turn north clockwise as seen from above. It starts at -Z, or at +Y if Z is up.", APP_NUMBER,
     FIELD(north), -360, 360},
    {0},
};

static const app_option SPEED_OPTIONS[] = {
    {"threads", 0, "N", "Default: the processors that the process is granted.", APP_INT,
     FIELD(renderer.threads), 1, GN_MAX_THREADS},
    {"isa", 0, "auto|generic|avx2|avx512|neon", "The instruction set. Default: the best.",
     APP_CHOICE, FIELD(renderer.isa), 0, 0},
    {0},
};

app_args app_args_default(void)
{
    return (app_args){.camera = -1,
                      .up = -1,
                      .time = -1,
                      .crease_angle = -1,
                      .convert_seconds = 60,
                      .north = NAN,
                      .environment_intensity = NAN,
                      .environment_rotate = NAN};
}

typedef struct option_text {
    char value[128], help[256];
} option_text;

static app_option describe_setting(const gn_option *setting, option_text *text)
{
    static const char *const placeholders[] = {
        [GN_OPTION_CHOICE] = "",        [GN_OPTION_INTEGER] = "N",     [GN_OPTION_NUMBER] = "X",
        [GN_OPTION_RESOLUTION] = "WxH", [GN_OPTION_PLANE] = "X,Y,Z,D",
    };
    app_option option = {.name = setting->name, .help = text->help, .type = APP_SETTING};
    if (setting->kind == GN_OPTION_FLAG) {
        snprintf(text->help, sizeof text->help, "%s.", setting->help);
        return option;
    }
    snprintf(text->value, sizeof text->value, "%s", placeholders[setting->kind]);
    for (size_t i = 0; setting->kind == GN_OPTION_CHOICE && setting->choices[i]; i++) {
        const size_t used = strlen(text->value);
        snprintf(text->value + used, sizeof text->value - used, "%s%s", i ? "|" : "",
                 setting->choices[i]);
    }
    snprintf(text->help, sizeof text->help, "%s. Default: %s.", setting->help, setting->preset);
    option.value = text->value;
    return option;
}

/* The library's options for the picture or for shadows, as a table like ours. */
static const app_option *setting_options(bool per_light)
{
    enum { CAPACITY = 32 };
    static app_option tables[2][CAPACITY];
    static option_text texts[2][CAPACITY];
    size_t count = 0;
    for (size_t i = 0; gn_option_get(i); i++) {
        if (gn_option_get(i)->per_light != per_light)
            continue;
        GN_ASSERT(count + 1 < CAPACITY);
        tables[per_light][count] = describe_setting(gn_option_get(i), &texts[per_light][count]);
        count++;
    }
    return tables[per_light];
}

app_group app_group_get(const app_command *command, size_t index)
{
    if (command->options && index-- == 0)
        return (app_group){"Options", command->options, false};
    const bool draws = command->draws, lit = draws && !command->unlit;
    const struct {
        bool taken;
        app_group group;
    } groups[] = {
        {draws, {"Picture", setting_options(false), true}},
        {lit, {"Shadows", setting_options(true), true}},
        {draws, {"Camera", CAMERA_OPTIONS, true}},
        {draws, {"Models", MODEL_OPTIONS, true}},
        {lit, {"Light and background", LIGHT_OPTIONS, true}},
        {draws, {"The sun", SUN_OPTIONS, true}},
        {draws, {"Speed, which never changes a pixel", SPEED_OPTIONS, true}},
    };
    for (size_t i = 0; i < GN_COUNT(groups); i++)
        if (groups[i].taken && index-- == 0)
            return groups[i].group;
    return (app_group){0};
}

bool app_option_applies(const app_command *command, const app_option *option)
{
    static const char *const OF_GEOMETRY[] = {"resolution", "aa", "section", "no-caps"};
    for (size_t i = 0; i < GN_COUNT(OF_GEOMETRY); i++)
        if (strcmp(option->name, OF_GEOMETRY[i]) == 0)
            return true;
    return !command->unlit || option->type != APP_SETTING;
}
