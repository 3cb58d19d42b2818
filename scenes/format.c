#include "scenes/format.h"

#include "scenes/words.h"

/* Each table defines STRUCT as the type that it describes. */
#define FIELD(key, member, type, text, ...)                                                        \
    {                                                                                              \
        .name = (key), .help = (text), .offset = offsetof(STRUCT, member),                         \
        .kind = GN_FIELD_##type, __VA_ARGS__                                                       \
    }
#define RANGE(low, high) .min = (low), .max = (high)
#define ANY RANGE(-GN_HUGE, GN_HUGE)
#define POSITIVE RANGE(0, GN_HUGE)
#define SHARE RANGE(0, 1)
#define PLAIN RANGE(0, 0)
#define ONE_OF(...) .choices = GN_WORDS(__VA_ARGS__)

#define STRUCT gn_camera
static const gn_field camera_fields[] = {
    FIELD("position", position, VEC3, "Where the camera is", ANY),
    FIELD("target", target, VEC3, "The point that it looks at", ANY),
    FIELD("up", up, VEC3, "The direction that appears upright; default +Y", ANY),
    FIELD("fov", fov, DOUBLE, "The vertical field of view; default 45", RANGE(1e-6, 179.9)),
    FIELD("ortho_height", ortho_height, DOUBLE, "Orthographic, and this many units high", POSITIVE),
    FIELD("fx", fx, DOUBLE, "A pinhole's horizontal focal length, in pixels", POSITIVE),
    FIELD("fy", fy, DOUBLE, "Its vertical focal length; default fx", POSITIVE),
    FIELD("cx", cx, DOUBLE, "Its principal point; the top left pixel's centre is (0, 0)", ANY),
    FIELD("cy", cy, DOUBLE, "Its principal point, downwards", ANY),
    {0},
};
#undef STRUCT

#define STRUCT gn_camera_entry
static const gn_field camera_entry_fields[] = {
    FIELD("camera_to_world", camera_to_world, MATRIX, "The pose, row by row", ANY),
    FIELD("world_to_camera", world_to_camera, MATRIX, "Or its inverse, the extrinsics", ANY),
    FIELD("axes", axes, CHOICE, "The camera's axes in that matrix", ONE_OF("opencv", "opengl")),
    {0},
};
#undef STRUCT

#define STRUCT gn_light
static const gn_field light_fields[] = {
    FIELD("type", type, CHOICE, "The kind of light", ONE_OF("directional", "spot", "point")),
    FIELD("color", color, RGB, "Default white", POSITIVE),
    FIELD("intensity", intensity, FLOAT, "Multiplies the colour; default 1", POSITIVE),
    FIELD("position", position, VEC3, "Of a spot or point light", ANY),
    FIELD("direction", direction, VEC3, "The way the light travels; default -Y", ANY),
    FIELD("inner_angle", inner_angle, DOUBLE, "Where a spot starts to fade", RANGE(0, 90)),
    FIELD("outer_angle", outer_angle, DOUBLE, "Where it ends; default 45", RANGE(1e-6, 90)),
    FIELD("radius", radius, DOUBLE, "The size of a spot or point light", POSITIVE),
    FIELD("angular_radius", angular_radius, DOUBLE, "The size of a directional light",
          RANGE(0, 60)),
    FIELD("range", range, DOUBLE, "Where a spot or point light has faded to nothing", POSITIVE),
    FIELD("cast_shadows", shadow.never, NEGATED_FLAG, "False: none, whatever the settings", PLAIN),
    FIELD("settings", shadow, SHADOW, "Shadow settings, over those of the scene", PLAIN),
    FIELD("marker", marker, FLAG, "Show a small glowing ball at the light", PLAIN),
    FIELD("orbit_seconds", orbit_seconds, DOUBLE, "Time per turn; negative for clockwise", ANY),
    FIELD("orbit_center", orbit_center, VEC3, "A point on the orbit's vertical axis", ANY),
    {0},
};
#undef STRUCT

#define STRUCT gn_light_entry
static const gn_field light_entry_fields[] = {
    FIELD("orbit_start", orbit_start, DOUBLE, "The time at which it stands as written", ANY),
    FIELD("projection", projection, TEXT, "An image or pattern that a spot light throws", PLAIN),
    {0},
};
#undef STRUCT

#define STRUCT gn_material
static const gn_field material_fields[] = {
    FIELD("color", color, RGB, "The base colour factor", POSITIVE),
    FIELD("alpha", alpha, FLOAT, "Opacity", SHARE),
    FIELD("alpha_mode", alpha_mode, CHOICE, "How opacity is used",
          ONE_OF("opaque", "cutout", "blend")),
    FIELD("alpha_cutoff", alpha_cutoff, FLOAT, "The least opacity that a cutout keeps", POSITIVE),
    FIELD("metallic", metallic, FLOAT, "For PBR shading", SHARE),
    FIELD("roughness", roughness, FLOAT, "For PBR shading", SHARE),
    FIELD("transmission", transmission, FLOAT, "Thin glass", SHARE),
    FIELD("emissive", emissive, RGB, "Light that the surface gives off", POSITIVE),
    FIELD("specular", specular, FLOAT, "The strength of the Phong highlight", POSITIVE),
    FIELD("shininess", shininess, FLOAT, "The Phong exponent", POSITIVE),
    FIELD("double_sided", double_sided, FLAG, "Draw back faces too", PLAIN),
    FIELD("unlit", unlit, FLAG, "Show the base colour as it is", PLAIN),
    FIELD("shadow_catcher", shadow_catcher, FLAG, "Invisible but for the shadows on it", PLAIN),
    FIELD("color_from_position", color_from_position, FLAG, "Colour as the RGB cube", PLAIN),
    {0},
};
#undef STRUCT

#define STRUCT gn_object_entry
static const gn_field object_entry_fields[] = {
    FIELD("name", name, TEXT, "What the table of ids calls it", PLAIN),
    FIELD("model", model, TEXT, "The path of a model", PLAIN),
    FIELD("animation", animation, TEXT, "A model's animation, by name or number", PLAIN),
    FIELD("crease_angle", crease_angle, FLOAT, "Without normals, smooth below this", RANGE(0, 360)),
    FIELD("point_radius", point_radius, FLOAT, "Of points and lines, before scaling", POSITIVE),
    FIELD("shape", shape.kind, CHOICE, "A built-in shape, instead of a model",
          ONE_OF("plane", "box", "wedge", "sphere", "cylinder", "cone", "torus", "knot")),
    FIELD("segments", shape.segments, INT, "Around a round shape; default 48", RANGE(3, 2048)),
    FIELD("rounding", shape.rounding, DOUBLE, "The radius of a box's or cylinder's edges", SHARE),
    FIELD("thickness", shape.thickness, DOUBLE, "The radius of a torus's or knot's tube",
          RANGE(1e-4, 1)),
    FIELD("points", shape.points, INT, "Draw the shape as a cloud of this many points",
          RANGE(1, 10000000)),
    FIELD("texture", texture, TEXT, "An image or pattern for the base colour", PLAIN),
    FIELD("texture_repeat", texture_repeat, FLOAT, "How often it fits; default 1", RANGE(0, 1e6)),
    FIELD("scale", scale, SCALE, "Applied first", ANY),
    FIELD("rotate", rotate, VEC3, "Then these turns: about X, then Y, then Z", ANY),
    FIELD("translate", translate, VEC3, "Applied last", ANY),
    FIELD("cast_shadows", no_cast, NEGATED_FLAG, "Default true", PLAIN),
    FIELD("receive_shadows", no_receive, NEGATED_FLAG, "Default true", PLAIN),
    FIELD("copies", copies, INT, "How many to place; default 1", RANGE(1, GN_MAX_OBJECTS)),
    FIELD("copy_rotate", copy_rotate, VEC3, "From one copy to the next, about the origin", ANY),
    FIELD("copy_translate", copy_translate, VEC3, "From one copy to the next", ANY),
    {0},
};
#undef STRUCT

#define STRUCT gn_scene_entry
static const gn_field scene_entry_fields[] = {
    FIELD("$schema", schema, TEXT, "For editors", PLAIN),
    FIELD("version", version, INT, "Of the format", RANGE(1, 1)),
    FIELD("description", description, TEXT, "For people", PLAIN),
    FIELD("camera", camera, RECORD, "Default: frame the objects",
          .record = &gn_camera_entry_record),
    FIELD("ambient", environment.ambient, RGB, "Light from all around", POSITIVE),
    FIELD("background", environment.background, RGB, "Where there is no object", POSITIVE),
    FIELD("time", time, DOUBLE, "Seconds into animations and orbits", ANY),
    FIELD("settings", settings, SETTINGS, "Options, named as on the command line", PLAIN),
    FIELD("lights", lights, RECORDS, "Default: the models' own, or automatic ones",
          .record = &gn_light_entry_record),
    FIELD("ground", ground, FLAG, "Add an invisible ground that catches shadows", PLAIN),
    FIELD("folders", folders, TEXTS, "Where models may read, besides their own folders", PLAIN),
    FIELD("objects", objects, RECORDS, "What to draw", .record = &gn_object_entry_record),
    {0},
};
#undef STRUCT

const gn_record gn_camera_record = {.fields = camera_fields};
const gn_record gn_light_record = {.fields = light_fields};
const gn_record gn_material_record = {.fields = material_fields};

const gn_record gn_camera_entry_record = {
    camera_entry_fields, &gn_camera_record,
    GN_WORDS("position", "camera_to_world", "world_to_camera")};
const gn_record gn_light_entry_record = {light_entry_fields, &gn_light_record, GN_WORDS("type")};
const gn_record gn_object_entry_record = {object_entry_fields, &gn_material_record,
                                          GN_WORDS("model", "shape")};
const gn_record gn_scene_entry_record = {scene_entry_fields, NULL, GN_WORDS("objects")};
