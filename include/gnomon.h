/* gnomon: a CPU rasterizer with shadow mapping.
 *
 * Load or build a gn_scene, create a gn_renderer, and call gn_render with buffers of your own.
 *
 * Space is right-handed, by default with +Y up, angles are in degrees, colours are linear RGB, and
 * pictures run from the top row down. In every descriptor zero means the default, so a call names
 * only what matters. A call that can fail returns false, NULL or 0 and fills in `err`, which may be
 * NULL. Any other NULL that is not documented is GN_ERR_INPUT; a call that cannot fail then does
 * nothing, or gives an empty result. Descriptors and what they point to are copied or only borrowed
 * during the call.
 *
 * The library has no global state, prints nothing and never exits. A renderer belongs to one
 * thread at a time. Any number of renderers may draw one scene while nobody changes it.
 * A process may fork at any time. The child can use every renderer that was not drawing, and
 * every scene that was not being changed, at that moment. */
#ifndef GNOMON_H
#define GNOMON_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define GN_API __attribute__((visibility("default")))

/* "MAJOR.MINOR.PATCH". One version draws the same bits on every machine. */
GN_API const char *gn_version(void);

/* ---- Errors and limits ---------------------------------------------------------------------- */

typedef enum gn_status {
    GN_OK,
    GN_ERR_INPUT,       /* a bad argument, or a missing or broken file */
    GN_ERR_UNSUPPORTED, /* a format that needs converting first, such as FBX */
    GN_ERR_LIMIT,       /* past one of the limits below */
    GN_ERR_MEMORY,
    GN_ERR_SYSTEM, /* the operating system refused, as on a full disk */
    GN_ERR_CANCELLED,
} gn_status;

typedef struct gn_error {
    gn_status status;
    char message[1024]; /* one line: file, place and cause */
} gn_error;

enum {
    GN_MAX_PICTURE_SIDE = 32768,
    GN_MAX_TEXTURE_SIDE = 16384,
    GN_MAX_ENVIRONMENT_SIDE = 16384,
    GN_MAX_MODEL_MEGATEXELS = 4096, /* of one model's textures together, in units of 1024 x 1024 */
    GN_MAX_MESH_TRIANGLES = 250000000, /* also the most vertices or points in one mesh */
    GN_MAX_OBJECTS = 4000000,
    GN_MAX_SCENE_PARTS = 100000000,      /* of all objects together */
    GN_MAX_SECTION_PARTS = 250000,       /* that a section crosses; those cut alike count once */
    GN_MAX_SECTION_TRIANGLES = 50000000, /* that it makes anew along the cut */
    GN_MAX_LIGHTS = 1024,
    GN_MAX_REMOVALS = 2000000000, /* of one kind of thing, in the life of a scene */
    GN_MAX_NESTING = 1024,        /* of a model's nodes */
    GN_MIN_SHADOW_SIZE = 128,
    GN_MAX_SHADOW_SIZE = 8192,
    GN_MAX_SHADOW_TAPS = 256,
    GN_MAX_SHADOW_RADIUS = 64,
    GN_MAX_LIGHT_SAMPLES = 4096,
    GN_MAX_CASCADES = 8,
    GN_MAX_IOR = 10000,         /* an index of refraction */
    GN_MAX_SUN_STEPS = 2000000, /* in all the days and nights of a gn_sun_study */
    GN_MAX_THREADS = 1024,
    GN_MAX_LINE_WIDTH = 32, /* in pixels */
    GN_MAX_WEBP_SIDE = 16383,
    GN_MAX_MOVIE_FRAMES = 20000,
    GN_MAX_MOVIE_BYTES = 1 << 30,
};
#define GN_MAX_SCENE_TRIANGLES 1000000000000ULL /* counting every instance */

/* ---- Values --------------------------------------------------------------------------------- */

typedef struct gn_vec3 {
    double x, y, z;
} gn_vec3;

typedef struct gn_rgb {
    float r, g, b;
} gn_rgb;

/* The top three rows of a matrix that multiplies column vectors; m[i][3] is the translation. */
typedef struct gn_transform {
    double m[3][4];
} gn_transform;

/* Empty when min.x > max.x. */
typedef struct gn_box {
    gn_vec3 min, max;
} gn_box;

/* The points p with p . normal = offset. The normal may have any length. */
typedef struct gn_cutting_plane {
    gn_vec3 normal;
    double offset;
} gn_cutting_plane;

/* ---- Shadows -------------------------------------------------------------------------------- */

typedef enum gn_shadow_mode {
    GN_SHADOW_UNSET,
    GN_SHADOW_AUTO, /* the default: from the true geometry, interpolated where that is smooth */
    GN_SHADOW_OFF,
    GN_SHADOW_HARD,     /* one comparison with the nearest texel */
    GN_SHADOW_PCF,      /* the mean of the comparisons under a kernel */
    GN_SHADOW_PCSS,     /* a blocker search sets the kernel's width */
    GN_SHADOW_VARIANCE, /* Chebyshev's bound on the mean and variance of depth */
    GN_SHADOW_EXACT,    /* the answer that rays would give, at every fragment */
} gn_shadow_mode;

typedef enum gn_shadow_kernel {
    GN_KERNEL_UNSET,
    GN_KERNEL_BOX,      /* the default: a square of bilinear comparisons */
    GN_KERNEL_BILINEAR, /* one bilinear comparison */
    GN_KERNEL_POISSON,  /* a fixed Poisson disc */
    GN_KERNEL_DISC,     /* a uniform disc, turned from pixel to pixel */
} gn_shadow_kernel;

typedef enum gn_shadow_bias {
    GN_BIAS_UNSET,
    GN_BIAS_AUTO, /* the default for maps: the receiver's plane, lifted along its normal */
    GN_BIAS_NONE,
    GN_BIAS_CONSTANT,
    GN_BIAS_SLOPE,    /* polygon offset: casters move back by their own depth slope */
    GN_BIAS_ADAPTIVE, /* grows as N.L falls */
    GN_BIAS_NORMAL,   /* the receiver moves along its normal */
    GN_BIAS_PLANE,    /* each tap is compared with the receiver's plane */
} gn_shadow_bias;

/* What the texels of a spot or point light's classic map hold. A directional light's are linear. */
typedef enum gn_shadow_depth {
    GN_DEPTH_UNSET,
    GN_DEPTH_LINEAR,      /* the default: z / far */
    GN_DEPTH_PERSPECTIVE, /* (1 / near - 1 / z) / (1 / near - 1 / far), as in OpenGL */
} gn_shadow_depth;

/* What becomes of a point beside a classic map. One before `near` or beyond `far` is lit, except
 * under GN_OUTSIDE_DARK. */
typedef enum gn_shadow_outside {
    GN_OUTSIDE_UNSET,
    GN_OUTSIDE_LIT, /* the default */
    GN_OUTSIDE_DARK,
    GN_OUTSIDE_CLAMP,  /* it reads the nearest texel of the map's edge */
    GN_OUTSIDE_REPEAT, /* the map tiles the plane */
} gn_shadow_outside;

enum { GN_SHADOW_SIZE_AUTO = -1 };

/* A light carries one of these and so does a frame; a frame's non-zero fields win. A size, a filter
 * or a bias turns GN_SHADOW_AUTO into PCF, or PCSS for a light with a size. Cascades, a depth
 * precision below 32 bits, perspective depth and a hand-set frustum do too, with a classic map:
 * 2048 unless sized. */
typedef struct gn_shadow_desc {
    gn_shadow_mode mode;
    int size;       /* texels per side of a classic map; by default resolution follows the pixels */
    int depth_bits; /* 8, 16, 24 or 32 (float, the default) */
    int cascades;   /* classic maps of a directional light, split by view depth; default 1 */

    gn_shadow_kernel kernel;
    float radius;        /* in texels; default 1 for the box (3 x 3), else 2 */
    int samples;         /* taps of a disc or of PCSS's filter; default 16 */
    int blocker_samples; /* taps of PCSS's blocker search; default 10 */
    /* The fewest points on a light with a size in exact mode; default 128. In any mode, 32 or fewer
     * also give the environment only 32 directions, for a quick draft. */
    int light_samples;

    gn_shadow_bias bias;
    float bias_texels; /* the amount, in texel widths; default 1 to 6, to suit the kind */
    bool back_faces;   /* draw only faces turned from the light */

    /* A hand-set frustum. A directional one is centred on the light's position and looks from
     * there; without `extent` it is fitted to the scene. */
    double extent;     /* directional: half the width, in scene units */
    double fov;        /* spot: the full angle; default twice the outer angle */
    double near, far;  /* distances along the light's axis */
    bool outside_dark; /* GN_OUTSIDE_DARK, unless `outside` is set */

    float fade; /* 1 - darkness: the share of the light that still reaches a shadow */
    bool never; /* of a light, such as a fill light: no shadows, whatever the frame asks for */

    uint64_t named; /* kept by gn_option_set: a field that was set by name wins even when zero */

    gn_shadow_depth depth;
    gn_shadow_outside outside;
} gn_shadow_desc;

/* ---- Settings ------------------------------------------------------------------------------- */

typedef enum gn_shading {
    GN_SHADING_PBR, /* glTF metallic-roughness */
    GN_SHADING_PHONG,
    GN_SHADING_GOURAUD, /* the Phong formula, evaluated at the vertices */
} gn_shading;

typedef enum gn_tonemap {
    GN_TONEMAP_NEUTRAL, /* Khronos PBR Neutral */
    GN_TONEMAP_NONE,
    GN_TONEMAP_REINHARD,
    GN_TONEMAP_ACES,
} gn_tonemap;

typedef enum gn_line_color { GN_LINES_BLACK, GN_LINES_WHITE } gn_line_color;

/* How a scene is drawn. */
typedef struct gn_settings {
    int width, height; /* default 1280 x 720 */
    int samples;       /* per pixel: 1 (the centre), 2, 4 (default), 8 or 16 */
    gn_shading shading;
    gn_tonemap tonemap; /* applies to surfaces; the background keeps its colour */
    float exposure;     /* in stops */
    bool no_background; /* transparent; shadows on the automatic ground stay, as alpha */
    gn_shadow_desc shadow;

    /* Lines over GN_OUTPUT_COLOR, on the nearest surface and smooth at any number of samples. */
    bool edges;       /* outlines and creases */
    bool wireframe;   /* those, and every edge of every triangle */
    float line_width; /* in pixels; default 1.5, and 1 for a wireframe */
    gn_line_color line_color;
    float edge_angle; /* the least by which the normals turn at a crease; default 25 */

    /* Unless its normal is zero, removes all points p with p . normal > offset, for the camera and
     * the lights. The automatic ground and the lights' markers stay whole. */
    gn_cutting_plane section;
    bool no_caps; /* leave the solids that the section cuts open */
} gn_settings;

typedef enum gn_option_kind {
    GN_OPTION_FLAG,   /* "true" or "false" */
    GN_OPTION_CHOICE, /* one of `choices` */
    GN_OPTION_INTEGER,
    GN_OPTION_NUMBER,
    GN_OPTION_RESOLUTION, /* "1280x720" */
    GN_OPTION_PLANE,      /* "0,1,0,2.5" for a normal and an offset, or "none" */
} gn_option_kind;

/* A field of gn_settings, as the command line and the scene file name it. */
typedef struct gn_option {
    const char *name, *help;
    gn_option_kind kind;
    const char *preset;         /* the default; a number whose default is "auto" also takes that */
    const char *const *choices; /* ends with NULL */
    double min, max;            /* of a number, or of each side of a resolution */
    bool per_light;             /* it lies in `shadow`, so a light can carry it too */
} gn_option;

typedef struct gn_option_text {
    char text[104]; /* room for four numbers */
} gn_option_text;

/* The options from index 0; NULL past the last. */
GN_API const gn_option *gn_option_get(size_t index);
/* An unknown name is an error that suggests the nearest. */
GN_API const gn_option *gn_option_find(const char *name, gn_error *err);
/* `option` comes from one of the two calls above. The message quotes the text and leaves naming
 * the option to the caller. For a light, set the options of a gn_settings and copy its `shadow`. */
GN_API bool gn_option_set(const gn_option *option, gn_settings *settings, const char *text,
                          gn_error *err);
/* The shortest text that sets the same value; the preset where the field is unset. */
GN_API gn_option_text gn_option_format(const gn_option *option, const gn_settings *settings);
/* Reads the number at the start of `text` as options do: like strtod, but with a decimal point in
 * every locale. Returns where the number ends, or NULL, with `*value` untouched, if there is none.
 */
GN_API const char *gn_number_parse(const char *text, double *value);

/* ---- Scenes --------------------------------------------------------------------------------- */

typedef struct gn_scene gn_scene;

/* A texture, material, mesh, object, light or environment image of one scene, counted from 1. 0 is
 * none. An id is never given out twice, so that of a removed thing is an error from then on. */
typedef uint32_t gn_id;

/* Empty, with black ambient light and background. */
GN_API gn_scene *gn_scene_create(gn_error *err);
GN_API void gn_scene_destroy(gn_scene *scene);

/* How many threads build and animate the scene from now on. With 1, none is started. The default,
 * 0, is as in gn_renderer_desc. */
GN_API bool gn_scene_set_threads(gn_scene *scene, int threads, gn_error *err);

typedef struct gn_texture_desc {
    int width, height;
    const uint8_t *rgba; /* rows without padding; straight alpha */
    bool linear;         /* data such as normals; otherwise the colours are sRGB-encoded */
} gn_texture_desc;

GN_API gn_id gn_scene_add_texture(gn_scene *scene, const gn_texture_desc *desc, gn_error *err);

typedef enum gn_wrap { GN_WRAP_REPEAT, GN_WRAP_CLAMP, GN_WRAP_MIRROR } gn_wrap;

/* How a material reads a texture. (0, 0) is the texture's top left corner. */
typedef struct gn_sampler {
    gn_id texture;
    int uv_set; /* 0 or 1 */
    gn_wrap wrap_u, wrap_v;
    bool nearest;     /* magnify without interpolation */
    bool transformed; /* read at uv_matrix x (u, v, 1) */
    float uv_matrix[2][3];
    bool no_mipmaps; /* PBR shading reads the full resolution however far off it is */
} gn_sampler;

typedef enum gn_map {
    GN_MAP_COLOR,           /* sRGB and alpha */
    GN_MAP_METAL_ROUGHNESS, /* roughness in green, metallic in blue; see `specular_glossiness` */
    GN_MAP_NORMAL,
    GN_MAP_OCCLUSION,             /* red */
    GN_MAP_EMISSIVE,              /* sRGB */
    GN_MAP_TRANSMISSION,          /* red */
    GN_MAP_THICKNESS,             /* green */
    GN_MAP_SPECULAR_WEIGHT,       /* alpha */
    GN_MAP_SPECULAR_TINT,         /* sRGB */
    GN_MAP_ANISOTROPY,            /* the direction in red and green, the strength in blue */
    GN_MAP_IRIDESCENCE,           /* red */
    GN_MAP_IRIDESCENCE_THICKNESS, /* green: from the least thickness to the full one */
    GN_MAP_SHEEN_COLOR,           /* sRGB */
    GN_MAP_SHEEN_ROUGHNESS,       /* alpha */
    GN_MAP_CLEARCOAT,             /* red */
    GN_MAP_CLEARCOAT_ROUGHNESS,   /* green */
    GN_MAP_CLEARCOAT_NORMAL,
    GN_MAP_COUNT,
} gn_map;

typedef enum gn_alpha_mode { GN_ALPHA_OPAQUE, GN_ALPHA_CUTOUT, GN_ALPHA_BLEND } gn_alpha_mode;

/* Zero is meaningful in most fields here, so start from gn_material_default(). */
typedef struct gn_material {
    gn_rgb color;
    float alpha;
    gn_alpha_mode alpha_mode;
    float alpha_cutoff;
    float metallic, roughness;
    float transmission; /* glass; under PBR shading, its roughness blurs what lies behind it */
    gn_rgb emissive;
    float normal_scale, occlusion_strength;
    float specular, shininess; /* Phong and Gouraud only */
    /* `specular_color` replaces `metallic`, and GN_MAP_METAL_ROUGHNESS holds sRGB specular colour
     * with glossiness in alpha, which scales 1 - roughness. */
    bool specular_glossiness;
    gn_rgb specular_color;
    bool double_sided;
    bool unlit;
    bool shadow_catcher;      /* invisible but for the shadows that fall on it */
    bool color_from_position; /* the mesh's box becomes the RGB cube */
    gn_sampler maps[GN_MAP_COUNT];

    /* The rest is for PBR shading, and means what it does in glTF's KHR_materials_ extensions.
     * What a non-metal reflects head-on follows from its index of refraction, which is 1 or more,
     * times the tint. The weight, from 0 to 1, scales the reflection at all angles. An `ior` of 0
     * selects the defaults of all three: 1.5, white and 1. */
    float ior;
    gn_rgb specular_tint;
    float specular_weight;
    /* Brushed metal: from 0 to 1, how far highlights stretch along the tangent, once that is turned
     * towards the bitangent by the rotation. */
    float anisotropy, anisotropy_rotation;
    /* A thin film, as of soap or oil: its strength from 0 to 1, its index of refraction (0 selects
     * 1.3), and its thickness in nanometres. The least thickness matters only with a map. */
    float iridescence, iridescence_ior, iridescence_thickness, iridescence_least_thickness;
    /* The glow of cloth at grazing angles; black for none. */
    gn_rgb sheen_color;
    float sheen_roughness;
    /* A layer of varnish over all else, from 0 to 1. GN_MAP_NORMAL does not bend it. */
    float clearcoat, clearcoat_roughness, clearcoat_normal_scale;
    /* Glass with a thickness, in the mesh's units, bounds a volume and refracts; with 0 it is a
     * thin wall. White light has the attenuation colour after going the attenuation distance
     * through the volume. That is in the scene's units, and 0 for glass that absorbs nothing. */
    float volume_thickness;
    gn_rgb attenuation_color;
    float attenuation_distance;
} gn_material;

/* White, opaque, double-sided and not metallic, with roughness 0.5 and no Phong highlight. */
GN_API gn_material gn_material_default(void);
GN_API gn_id gn_scene_add_material(gn_scene *scene, const gn_material *material, gn_error *err);

typedef enum gn_primitive { GN_TRIANGLES, GN_LINES, GN_POINTS } gn_primitive;

/* Arrays are tightly packed, one entry per vertex. Only `positions` is required. */
typedef struct gn_mesh_desc {
    gn_primitive primitive; /* triangles face the side from which they run counter-clockwise */
    size_t vertex_count;
    const float *positions; /* xyz */
    const float *normals;   /* xyz */
    const float *tangents;  /* xyz and the bitangent's sign; by default from the UVs */
    const float *uvs[2];
    const float *colors; /* linear RGBA */
    size_t index_count;
    const uint32_t *indices; /* by default the vertices in order */
    gn_vec3 origin;          /* added to every position, so that map coordinates keep precision */
    /* Without normals, faces that share a position and meet at less than this are smoothed.
     * Default 45, and 32 for faces that are large for their mesh; negative for flat faces. */
    float crease_angle;
    float radius;  /* of points and lines; by default from their spacing */
    bool editable; /* keeps a copy of the arrays, for gn_scene_get_mesh and gn_scene_set_vertices */
    /* Editable, and laid out for moving vertices: triangles get no levels of detail. Without
     * normals, faces that share an index are smoothed at any angle, unless `crease_angle` is
     * negative. */
    bool dynamic;
} gn_mesh_desc;

GN_API gn_id gn_scene_add_mesh(gn_scene *scene, const gn_mesh_desc *desc, gn_error *err);

typedef struct gn_part {
    gn_id mesh;
    gn_id material; /* 0: gn_material_default() */
} gn_part;

/* An instance of one or more meshes. Its id is its value in GN_OUTPUT_ID. */
typedef struct gn_object_desc {
    const char *name;
    const gn_part *parts;
    size_t part_count;
    const gn_transform *transform; /* default: the identity */
    bool no_cast, no_receive;
} gn_object_desc;

typedef struct gn_object_info {
    const char *name; /* UTF-8, owned by the scene */
    gn_transform transform;
    gn_box box;        /* in the world; loose if the object is turned */
    bool scenery;      /* the automatic ground or a light's marker: not in depth, normals or ids */
    bool hidden;       /* as gn_scene_show_object left it */
    size_t part_count; /* of a model: those of all its nodes, in their order */

    /* For what gn_scene_add_model made. A model's nodes have the ids that follow its own. */
    size_t node_count;
    double duration;       /* of a model's animation, in seconds; 0 without one */
    gn_id model;           /* that a node belongs to; otherwise 0 */
    gn_transform in_model; /* from a node's space to its model's; otherwise as `transform` */

    size_t triangle_count, point_count; /* in its meshes, or its nodes'; lines are neither */
} gn_object_info;

GN_API gn_id gn_scene_add_object(gn_scene *scene, const gn_object_desc *desc, gn_error *err);
/* A model's node is placed within its model, and any other object in the world. */
GN_API bool gn_scene_move_object(gn_scene *scene, gn_id object, const gn_transform *transform,
                                 gn_error *err);
GN_API bool gn_scene_get_object(const gn_scene *scene, gn_id object, gn_object_info *info,
                                gn_error *err);

/* The tightest box in the world, found from the object's vertices. */
GN_API bool gn_scene_measure_object(const gn_scene *scene, gn_id object, gn_box *box,
                                    gn_error *err);

typedef enum gn_light_type { GN_LIGHT_DIRECTIONAL, GN_LIGHT_SPOT, GN_LIGHT_POINT } gn_light_type;

/* Zero is meaningful in most fields here, so start from gn_light_default(). A white matte surface
 * that faces the light shows color x intensity, divided by distance squared unless directional. */
typedef struct gn_light {
    gn_light_type type;
    gn_rgb color;
    float intensity;
    gn_vec3 position;
    gn_vec3 direction;               /* the way the light travels; any length */
    double inner_angle, outer_angle; /* half-angles of a spot, up to 90 */
    double radius;                   /* spot and point: a disc that faces the surface */
    double angular_radius;           /* directional */
    double range;                    /* spot and point: fades to nothing here; 0 for never */
    gn_id projection;                /* spot: a texture that spans the cone */
    bool marker;                     /* show a small glowing ball at the position */
    gn_shadow_desc shadow;
    /* Position and direction turn about the vertical through `orbit_center` as time passes. */
    double orbit_seconds; /* per turn; negative for clockwise, 0 for still */
    gn_vec3 orbit_center;
} gn_light;

/* White, of intensity 1, pointing down, with an outer angle of 45. */
GN_API gn_light gn_light_default(gn_light_type type);
GN_API gn_id gn_scene_add_light(gn_scene *scene, const gn_light *light, gn_error *err);
/* These two see the light as it stands at the scene's current time. */
GN_API bool gn_scene_get_light(const gn_scene *scene, gn_id id, gn_light *light, gn_error *err);
GN_API bool gn_scene_set_light(gn_scene *scene, gn_id id, const gn_light *light, gn_error *err);

/* An equirectangular picture of the radiance from all around. With +Y up, direction (x, y, z) lies
 * at u = 0.5 + atan2(z, x) / 2 pi, and at v = 0.5 - asin(y) / pi from the top. */
typedef struct gn_environment_image_desc {
    const char *name; /* "studio", "sky", "skylight", or the path of a Radiance or picture file */
    const float *rgb; /* or these pixels, in rows without padding */
    int width, height;
    /* Saves memory: the picture is not kept. As a background it is then blurred, and has no sun. */
    bool lighting_only;
} gn_environment_image_desc;

/* Prepares an image for gn_environment, which takes some milliseconds. NaN and negative values
 * count as 0. */
GN_API gn_id gn_scene_add_environment_image(gn_scene *scene, const gn_environment_image_desc *desc,
                                            gn_error *err);

typedef struct gn_environment {
    gn_rgb ambient;    /* from all around; it casts no shadow, and adds to the image's light */
    gn_rgb background; /* where there is no object, unless the image is visible */

    gn_id image;     /* lights the scene, as part of GN_OUTPUT_AMBIENT; 0 for none */
    float intensity; /* multiplies the image; default 1, and negative for black */
    double rotate;   /* turns the image about the vertical, counter-clockwise from above */
    bool visible;    /* the image is the background, exposed and tone-mapped like the surfaces */
    /* As of a light. All but the mode, `fade` and `never` is for a sun in the image. */
    gn_shadow_desc shadow;
} gn_environment;

/* Colours are brought into range, and any other field that is not valid gets its default. */
GN_API void gn_scene_set_environment(gn_scene *scene, const gn_environment *environment);

/* Poses animations, skins, morphs and moving lights. Past its end, an animation repeats. */
GN_API bool gn_scene_set_time(gn_scene *scene, double seconds, gn_error *err);

/* Turns the automatic lights, if the scene has them, to `degrees` about the vertical from where
 * they were placed. With a gn_view_desc's `turn`, they then keep their place beside the camera. */
GN_API bool gn_scene_turn_lights(gn_scene *scene, double degrees, gn_error *err);

/* The vertical, by which a scene is framed, lit, given a ground and orbited. It moves no object. */
typedef enum gn_up_axis { GN_UP_Y, GN_UP_Z, GN_UP_X } gn_up_axis;

typedef struct gn_scene_info {
    size_t object_count, light_count, camera_count; /* an added model is one object */
    size_t triangle_count; /* counting every instance that is shown; a point is two */
    gn_box box;            /* loosely around the shown objects that are not scenery */
    gn_box subject; /* the same without strays and the invisible; a loaded file's at time 0 */
    gn_up_axis up;
    gn_transform upright_to_world; /* a rotation whose columns point right, up and to the front */
    double time, duration;         /* seconds; the duration is 0 when nothing moves */
    gn_environment environment;
    gn_settings settings; /* what the scene file asks for; its shadow options are in the lights */
    size_t file_count;
    const char *const *files; /* the input and the files that it names; owned by the scene */
    size_t variant_count;
    const char *const *variants; /* the names that gn_load_desc.variant takes; owned likewise */
    const char *lesson; /* what the scene file is meant to teach, or NULL; owned likewise */
    size_t animation_count;
    const char *const *animations; /* likewise for gn_load_desc.animation: names, or else numbers */
} gn_scene_info;

GN_API gn_scene_info gn_scene_get_info(const gn_scene *scene);

/* ---- Cameras -------------------------------------------------------------------------------- */

/* Near and far planes are automatic. */
typedef struct gn_camera {
    gn_vec3 position, target;
    gn_vec3 up;          /* default +Y, or in gn_scene_get_camera the scene's up */
    double fov;          /* vertical; default 45 */
    double ortho_height; /* above 0: orthographic, and this many scene units high */
    /* With fx above 0, a pinhole in pixels instead of `fov`. As in OpenCV, the centre of the top
     * left pixel is (0, 0). */
    double fx, fy, cx, cy;
} gn_camera;

/* A camera's own axes: +X is right, and +Y down and +Z ahead (OpenCV) or +Y up and -Z ahead. */
typedef enum gn_axes { GN_AXES_OPENCV, GN_AXES_OPENGL } gn_axes;

/* Sets the position, target and up from a rotation and a translation. */
GN_API bool gn_camera_set_pose(gn_camera *camera, const gn_transform *camera_to_world, gn_axes axes,
                               gn_error *err);

/* The standard views of a drawing, by the scene's up axis. With +Y up, the front is seen from +Z
 * and the right from +X. The isometric view is from the front right and above. */
typedef enum gn_side {
    GN_SIDE_UNSET,
    GN_SIDE_FRONT,
    GN_SIDE_BACK,
    GN_SIDE_LEFT,
    GN_SIDE_RIGHT,
    GN_SIDE_TOP,
    GN_SIDE_BOTTOM,
    GN_SIDE_ISOMETRIC, /* orthographic, unless it is given a field of view */
} gn_side;

/* Which camera to take from a scene. Zero gives the scene file's own, or else frames the objects
 * from the front right and a little above. */
typedef struct gn_view_desc {
    int camera;            /* counted from 1: one of the cameras in the scene file or its models */
    const gn_camera *base; /* or this one */
    bool angled;           /* frame the objects from these angles: */
    double azimuth, elevation; /* (0, 0) is the front and (90, 0) the right: +Z and +X if Y is up */
    double turn;               /* then orbit the target by this much, as on a turntable */
    bool any_turn;             /* frame so that every turn fits at one distance */
    bool any_time;             /* frame so that every moment of the animation fits */
    bool orthographic;
    double fov;
    gn_side side; /* in place of the angles; orthographic sides all have one scale */
    double zoom;  /* magnifies the picture about the camera's axis; default 1 */
} gn_view_desc;

GN_API bool gn_scene_get_camera(const gn_scene *scene, const gn_view_desc *view, int width,
                                int height, gn_camera *camera, gn_error *err);

/* A camera as matrices, in OpenCV's axes: +X right, +Y down, +Z ahead. A point's pixel is
 * (fx x / z + cx, fy y / z + cy), without the division if orthographic. */
typedef struct gn_camera_matrices {
    gn_transform world_to_camera, camera_to_world;
    double fx, fy, cx, cy;
    bool orthographic;
} gn_camera_matrices;

GN_API bool gn_camera_get_matrices(const gn_camera *camera, int width, int height,
                                   gn_camera_matrices *matrices, gn_error *err);

/* ---- Loading and saving --------------------------------------------------------------------- */

typedef struct gn_load_desc {
    /* A scene file (.json), a model (glTF, GLB, OBJ, STL, PLY, 3MF, Draco) or the name of an
     * example. A model reads only regular files in or below its own folder and `folders`. */
    const char *path;
    /* A model in memory instead. It can reach no file and is never taken for a scene file; `path`
     * only names it in messages. */
    const void *data;
    size_t size;

    const char *const *folders;
    size_t folder_count;
    void (*warn)(void *user, const char *message);
    /* Offered each model that is GN_ERR_UNSUPPORTED. Returns the path of a converted copy, which
     * must last until the load returns, or NULL after filling in `err`. The copy may read its own
     * folder and what the original may. */
    const char *(*convert)(void *user, const char *path, gn_error *err);
    void *user;

    const char *animation;    /* a name or a number from 0; default: the first */
    const gn_view_desc *view; /* if it has angles or a side, automatic lights suit it */
    gn_up_axis up;            /* default: what the scene file or the bare model states, or else Y */
    bool force_up;            /* `up` wins over the file even when it is GN_UP_Y */
    bool no_ground;           /* under a bare model */
    float crease_angle, point_radius; /* as in gn_mesh_desc */
    bool color_from_position;
    bool color_maps_only; /* saves decoding the maps that Phong and Gouraud shading do not read */
    bool markers;         /* for every light */
    bool strict;          /* warnings become errors */
    int threads;          /* as for gn_scene_set_threads */
    const char *environment; /* replaces the input's image: a name as for one, or "none" */
    bool lighting_only;      /* as in gn_environment_image_desc, unless the image is visible */
    /* The name of a set of materials (KHR_materials_variants), for each model that has it. It is
     * an error, which lists the names, if none does. */
    const char *variant;
    bool editable;       /* as in gn_mesh_desc, for every mesh */
    const gn_rgb *color; /* replaces the base colour factors of a bare model; from 0 to 1 */
    bool as_points;      /* the models' meshes become clouds of their vertices */
} gn_load_desc;

/* A bare model gets lights, the studio, a background and a ground that catches shadows. */
GN_API gn_scene *gn_scene_load(const gn_load_desc *desc, gn_error *err);

typedef struct gn_save_desc {
    const char *path;        /* where the text will be stored, in a folder that exists */
    const gn_camera *camera; /* default: the scene's own */
    gn_settings settings;
} gn_save_desc;

/* A scene file that draws the same bits as `scene` does now, with its lights, environment and
 * time. Release it with free(). The scene must have been loaded from a path, and its objects left
 * as they were, or hidden. */
GN_API char *gn_scene_save(const gn_scene *scene, const gn_save_desc *desc, gn_error *err);

/* Reads a JSON file that holds one camera or a list of them, written as in a scene file. Release
 * the result with free(). */
GN_API gn_camera *gn_cameras_load(const char *path, size_t *count, gn_error *err);

typedef struct gn_example {
    const char *name, *summary;
} gn_example;

/* The built-in examples from index 0, the showcase; NULL past the last. */
GN_API const gn_example *gn_example_get(size_t index);

/* ---- Editing -------------------------------------------------------------------------------- */

/* An edit that fails leaves the scene as it was. Apart from the numbers of its ids, an edited scene
 * draws the same bits as one to which its present content was added in the same order, with the
 * hidden objects left out and the deformed meshes `dynamic`. A marker counts as an object added
 * when it was first switched on. What gn_scene_load chose for a file, such as its lights and
 * ground, is not chosen again. */

/* Loads a model file as one object, whose id all of it has in GN_OUTPUT_ID. Its nodes can be read,
 * moved and hidden by ids of their own; see gn_object_info. The file's lights and cameras are left
 * out, and it is not turned upright. Of `file`, `view`, `up`, `markers`, `threads` and what
 * concerns the ground or the environment are not used. `object` names and places the model, has no
 * parts, and may be NULL. */
GN_API gn_id gn_scene_add_model(gn_scene *scene, const gn_load_desc *file,
                                const gn_object_desc *object, gn_error *err);

/* Adds a copy of an object or a model, which is shown and shares its meshes, materials and
 * animation. `transform` defaults to the identity. */
GN_API gn_id gn_scene_add_instance(gn_scene *scene, gn_id object, const gn_transform *transform,
                                   gn_error *err);

/* As gn_scene_set_time, but only for the model that `object` is or is part of, and its instances.
 * The pose lasts until either is called again. A model without an animation stays as it is. */
GN_API bool gn_scene_pose_model(gn_scene *scene, gn_id object, double seconds, gn_error *err);

/* A hidden object is not drawn or framed, and casts no shadow. */
GN_API bool gn_scene_show_object(gn_scene *scene, gn_id object, bool shown, gn_error *err);
/* The same for many, in a time that grows with their number and the scene's, not the product. */
GN_API bool gn_scene_show_objects(gn_scene *scene, const gn_id *objects, size_t count, bool shown,
                                  gn_error *err);

/* `index` counts from 0. Setting a part leaves the object's other instances as they are. */
GN_API bool gn_scene_get_part(const gn_scene *scene, gn_id object, size_t index, gn_part *part,
                              gn_error *err);
GN_API bool gn_scene_set_part(gn_scene *scene, gn_id object, size_t index, gn_part part,
                              gn_error *err);

GN_API bool gn_scene_get_material(const gn_scene *scene, gn_id id, gn_material *material,
                                  gn_error *err);
GN_API bool gn_scene_set_material(gn_scene *scene, gn_id id, const gn_material *material,
                                  gn_error *err);

/* Replaces a texture's texels, and its size with them. */
GN_API bool gn_scene_set_texture(gn_scene *scene, gn_id id, const gn_texture_desc *desc,
                                 gn_error *err);

/* An editable mesh as it was given, in the same order, with the vertices that were last set. One
 * that a model's animation deforms is as it was loaded. The arrays are the scene's, and last until
 * the mesh is changed or removed. */
GN_API bool gn_scene_get_mesh(const gn_scene *scene, gn_id id, gn_mesh_desc *desc, gn_error *err);

/* New values for all of a mesh's vertices, packed as in gn_mesh_desc. */
typedef struct gn_vertices {
    size_t count;
    const float *positions;
    const float *normals;  /* by default from the faces, whatever the mesh had before */
    const float *tangents; /* by default from the UVs, likewise */
} gn_vertices;

/* Deforms an editable mesh, unless a model's animation does, and makes it dynamic. For triangles
 * that already are, this costs a small part of adding them. Points and lines are built anew, and so
 * is a mesh of many creases, such as a box, which keeps them and does not become dynamic. */
GN_API bool gn_scene_set_vertices(gn_scene *scene, gn_id mesh, const gn_vertices *vertices,
                                  gn_error *err);

typedef enum gn_kind {
    GN_KIND_OBJECT,
    GN_KIND_LIGHT,
    GN_KIND_MESH,
    GN_KIND_MATERIAL,
    GN_KIND_TEXTURE,
    GN_KIND_ENVIRONMENT_IMAGE,
    GN_KIND_COUNT,
} gn_kind;

/* Removes a thing and frees its memory, in a time that grows with the scene's number of things. One
 * that is in use, such as an object's mesh, is GN_ERR_INPUT. An object leaves its meshes and
 * materials behind, but a model's last instance takes along all that the file brought and nothing
 * else uses. A node goes only with its model, and a marker with its light. */
GN_API bool gn_scene_remove(gn_scene *scene, gn_kind kind, gn_id id, gn_error *err);

/* The lowest id above `after` that names a thing of this kind, or 0 if there is none. It passes
 * over models' nodes. */
GN_API gn_id gn_scene_next_id(const gn_scene *scene, gn_kind kind, gn_id after);

/* ---- Rendering ------------------------------------------------------------------------------ */

typedef struct gn_renderer gn_renderer;

typedef enum gn_isa { GN_ISA_AUTO, GN_ISA_GENERIC, GN_ISA_AVX2, GN_ISA_AVX512, GN_ISA_NEON } gn_isa;

/* "auto", "generic", "avx2", "avx512" or "neon"; NULL for any other value. */
GN_API const char *gn_isa_name(gn_isa isa);

/* These change the speed, never a pixel. */
typedef struct gn_renderer_desc {
    int threads; /* default: the processors that this process is granted */
    gn_isa isa;  /* one that the processor lacks is GN_ERR_INPUT */
} gn_renderer_desc;

/* A renderer keeps scratch memory from frame to frame, and no results unless a frame asks for
 * `reuse`. `desc` may be NULL. */
GN_API gn_renderer *gn_renderer_create(const gn_renderer_desc *desc, gn_error *err);
GN_API void gn_renderer_destroy(gn_renderer *renderer);

typedef enum gn_output_kind {
    /* RGBA. Bytes are sRGB with straight alpha, and tone-mapped but for the albedo; the alpha of
     * shadows and glass suits blending in sRGB, as browsers do it. Floats are linear with
     * premultiplied alpha: exposed, but not tone-mapped. */
    GN_OUTPUT_COLOR,
    GN_OUTPUT_ALBEDO,
    GN_OUTPUT_AMBIENT,
    GN_OUTPUT_LIGHT,  /* one light's contribution */
    GN_OUTPUT_LEVELS, /* the picture, tinted by one light's cascade or level of resolution */

    /* One channel: the visibility of a light, as a byte (255 is lit) or a float (1). The
     * background is lit; a face turned from the light is not. */
    GN_OUTPUT_SHADOW,

    /* Taken at the pixel's centre on the nearest surface, and 0 on the background. Blended
     * surfaces count from an alpha of 0.05. The first three leave out shadow catchers. */
    GN_OUTPUT_DEPTH,          /* one float: the distance along the view axis */
    GN_OUTPUT_NORMAL,         /* three floats: the interpolated normal, in world space */
    GN_OUTPUT_ID,             /* one uint32_t: the object */
    GN_OUTPUT_LIGHT_DISTANCE, /* one float: the surface's distance, as a light's map counts it */
    GN_OUTPUT_MAP_DISTANCE,   /* one float: what that light's classic map holds there */

    /* One float, taken like the depth: the share of the hemisphere over the face that is open,
     * weighted by the cosine. 1 on the background. It needs no environment. */
    GN_OUTPUT_OCCLUSION,

    /* These three are taken like the depth too. */
    GN_OUTPUT_POSITION, /* three floats: the point in the world; 0 on the background */
    /* Three floats: GN_OUTPUT_NORMAL bent by the material's normal map, as PBR shading does it. */
    GN_OUTPUT_SHADING_NORMAL,
    /* One uint32_t: the triangle's index, from 0, in its gn_mesh_desc or in its model's file. There
     * a polygon of n corners counts as n - 2 triangles, and the count runs through the whole file.
     * Triangles that are never drawn count too. GN_NO_TRIANGLE on points, lines and background. */
    GN_OUTPUT_TRIANGLE,

    /* A light's shadow test, taken like GN_OUTPUT_MAP_DISTANCE, but in the very cascade or level
     * that the frame reads. Where the light's mode has no maps, that is its classic map. Lengths
     * are in scene units, and all but the first value are 0 where a surface reads no map. */
    /* Three floats: the surface's distance, the distance in its texel (0 if that is empty), and the
     * bias. The texel blocks the light if the first exceeds the second by more than the third. */
    GN_OUTPUT_COMPARISON,
    /* Three floats: the number of the map (a cascade or a face, from 1), the texel's width at the
     * surface, and N.L of the surface's triangle. */
    GN_OUTPUT_LOOKUP,
} gn_output_kind;

#define GN_NO_TRIANGLE UINT32_MAX

typedef struct gn_output {
    gn_output_kind kind;
    void *pixels;
    size_t stride; /* bytes from row to row; default: no padding */
    bool floats;   /* for the kinds that offer both */
    gn_id light;   /* for the kinds that are about one; default: the first */
    int face;      /* GN_OUTPUT_LIGHT of a point light: only face 1 to 6 (+X -X +Y -Y +Z -Z) */
} gn_output;

/* The bytes in one pixel of an output. */
GN_API size_t gn_output_pixel_size(const gn_output *output);

/* A rectangle of whole pixels, from its top left one. All 0 if it is empty. */
typedef struct gn_pixel_box {
    int x, y, width, height;
} gn_pixel_box;

typedef enum gn_mask_value { GN_MASK_OUTSIDE, GN_MASK_HIDDEN, GN_MASK_VISIBLE } gn_mask_value;

/* Where an object is in the picture. Its visible pixels are those that have its id in GN_OUTPUT_ID.
 * Its amodal pixels are those that would, if it were alone in the scene. */
typedef struct gn_label {
    gn_id object;
    gn_pixel_box box, amodal_box; /* the tightest around each kind of pixel */
    size_t pixels, amodal_pixels;
    double visible_share; /* pixels / amodal_pixels; what lies outside the picture is in neither */
    /* A gn_mask_value for each pixel of `amodal_box`, in rows without padding. */
    const uint8_t *mask;
} gn_label;

/* A label for each object with amodal pixels, in the order of the ids. The time and memory that
 * they take follow the objects' sizes in the picture. */
typedef struct gn_labels {
    bool no_masks; /* set by the caller, to save memory: every `mask` is NULL */
    /* gn_render overwrites these two, with NULL and 0 if it fails. Release `items` with free(),
     * which releases the masks as well. */
    gn_label *items;
    size_t count;
} gn_labels;

typedef enum gn_pass {
    GN_PASS_SETUP,      /* transforms and bounds of the objects */
    GN_PASS_VISIBILITY, /* the camera's depth and triangle ids */
    GN_PASS_SHADOWS,    /* the lights' depth, and the comparison with it */
    GN_PASS_SHADING,
    GN_PASS_COUNT,
} gn_pass;

/* "setup", "visibility", "shadows" or "shading". */
GN_API const char *gn_pass_name(gn_pass pass);

typedef struct gn_pass_stats {
    double ms;        /* on the clock */
    double serial_ms; /* of which outside parallel loops */
    double busy_ms;   /* inside parallel loops, summed over the threads */
} gn_pass_stats;

typedef struct gn_frame_stats {
    double ms;
    gn_pass_stats passes[GN_PASS_COUNT];
    size_t fragments;
    size_t shadow_pages; /* drawn for the techniques that have texels */
    gn_isa isa;
    int threads;
    /* With gn_frame_desc.reuse, how many results were taken over: one for what the camera sees, one
     * for each light's shadows and one for the environment's. */
    size_t reused;
} gn_frame_stats;

typedef struct gn_frame_desc {
    const gn_scene *scene;
    const gn_camera *camera; /* default: gn_scene_get_camera's */
    gn_settings settings;
    const gn_output *outputs; /* each of the settings' width and height */
    size_t output_count;
    gn_frame_stats *stats;
    bool (*cancelled)(void *user); /* asked between passes, on the thread that draws */
    void *user;
    /* Unless 0: as after gn_scene_turn_lights, but the scene and the lights' markers stay as they
     * are. The frames of a turntable can then be drawn at the same time. */
    double light_turn;
    gn_labels *labels; /* optional; a frame that has them needs no outputs */
    /* Takes over from the renderer's last frame, if that asked for this too, whatever still holds
     * of what the camera sees and of the shadows. The pixels are the same either way. */
    bool reuse;
} gn_frame_desc;

GN_API bool gn_render(gn_renderer *renderer, const gn_frame_desc *frame, gn_error *err);

/* The most pixels in a frame that gn_render_batch gives to a single thread. */
enum { GN_SMALL_FRAME_PIXELS = 640 * 480 };

/* A step in the work on frames[index]. It fails by filling in `err` and returning false. */
typedef bool gn_batch_step(void *user, size_t index, gn_error *err);

typedef struct gn_batch_desc {
    const gn_frame_desc *frames; /* their scenes, cameras and settings may all differ */
    size_t frame_count;
    /* These two run before and after a frame is drawn, on the thread that draws it, and so for
     * several frames at once. `prepare` may fill in all of its frame but the settings, and
     * `process` suits work such as encoding the picture. */
    gn_batch_step *prepare, *process;
    /* This runs last: on the calling thread, and in the order of the frames. */
    gn_batch_step *finish;
    void *user; /* for the three steps, each of which may be NULL */
} gn_batch_desc;

/* Draws many frames, each with the same bits as gn_render gives it. A small frame has too little
 * work for several threads, so if all are small, each thread draws whole frames, in scratch memory
 * of its own. Otherwise they are drawn one after another. No step may use the renderer or change a
 * scene. A failure ends the batch, and `err` tells of the earliest frame that failed. All frames
 * before that one are finished; a few later ones may have been processed. */
GN_API bool gn_render_batch(gn_renderer *renderer, const gn_batch_desc *batch, gn_error *err);

/* A light's classic depth map, whatever mode the frame uses. */
typedef struct gn_map_info {
    int size;
    int face_count;       /* 6 for a point light (+X -X +Y -Y +Z -Z), else 1 */
    gn_camera cameras[6]; /* each face's view, for a square picture */
    double near, far;     /* the range of distances in it */
    /* It holds GN_DEPTH_PERSPECTIVE, and `near` and `far` are the planes of that formula. */
    bool perspective_depth;

    /* How the frame makes this light's shadows. */
    gn_shadow_desc shadow; /* with the defaults filled in */
    bool in_use;           /* from this very map */
    int cascade_count;     /* from this many cascades; otherwise 0 */
} gn_map_info;

GN_API bool gn_map_get_info(const gn_frame_desc *frame, gn_id light, gn_map_info *info,
                            gn_error *err);

/* Writes size x size floats per face, one face after another: the distance along that face's
 * axis, or 0 where nothing is drawn. The frame's outputs are not used. */
GN_API bool gn_render_map(gn_renderer *renderer, const gn_frame_desc *frame, gn_id light,
                          float *distances, gn_error *err);

/* Which of a light's maps, and in what form. */
typedef struct gn_map_desc {
    gn_id light;
    int cascade; /* from 1: the texels of this cascade that lie around its part of the view */
    /* Depths as the map holds them (see gn_shadow_depth) instead of distances: from 0 to 1, and 1
     * where nothing is drawn. */
    bool raw;
} gn_map_desc;

/* The general forms of the two calls above. */
GN_API bool gn_map_describe(const gn_frame_desc *frame, const gn_map_desc *map, gn_map_info *info,
                            gn_error *err);
GN_API bool gn_map_draw(gn_renderer *renderer, const gn_frame_desc *frame, const gn_map_desc *map,
                        float *values, gn_error *err);
/* ---- The sun -------------------------------------------------------------------------------- */

/* Where a scene lies on the earth. */
typedef struct gn_place {
    double latitude, longitude; /* north of the equator, and east of Greenwich */
    /* North is -Z and east is +X; if Z is up, north is +Y. This turns them, clockwise as seen from
     * above. */
    double north;
} gn_place;

/* In the Gregorian calendar, from the year 1 to 9999. Months and days count from 1. */
typedef struct gn_date {
    int year, month, day;
} gn_date;

/* Calls round a moment to the second. */
typedef struct gn_moment {
    gn_date date;
    double hour;       /* on the clock, as 14.5 for 14:30; outside 0 to 24, it is on another day */
    double utc_offset; /* the hours by which that clock is ahead of UTC */
} gn_moment;

/* Dates counted from 1 January of the year 1, which has the number 1. Each gives zeros for what is
 * not a date. */
GN_API int gn_date_number(gn_date date);
GN_API gn_date gn_date_from_number(int number);

/* ISO 8601: "2026-06-21", and "2026-06-21T14:30+02:00". A moment needs its offset, or "Z". */
GN_API bool gn_date_parse(const char *text, gn_date *date, gn_error *err);
GN_API bool gn_moment_parse(const char *text, gn_moment *moment, gn_error *err);
GN_API gn_option_text gn_moment_format(const gn_moment *moment);

typedef struct gn_sun_desc {
    gn_place place;
    gn_moment when;
} gn_sun_desc;

/* Of the sun's centre, as it is seen through the air at sea level. */
typedef struct gn_sun_position {
    double azimuth;   /* from 0 to 360, clockwise from north */
    double elevation; /* above the horizon */
} gn_sun_position;

GN_API bool gn_sun_locate(const gn_sun_desc *sun, gn_sun_position *position, gn_error *err);

/* Makes the first light the true sun, until it is aimed elsewhere or removed. A directional light
 * of your own keeps its colour and intensity. Otherwise a white one takes the first place, and a
 * lamp that was there is added again as the last. The true sun gives no light from below the
 * horizon, and the suns of an environment's image give none beside it. */
GN_API bool gn_scene_set_sun(gn_scene *scene, const gn_sun_desc *sun, gn_error *err);
/* False, with `*sun` untouched, if the scene has no true sun. Its hour is from 0 to 24. */
GN_API bool gn_scene_get_sun(const gn_scene *scene, gn_sun_desc *sun);

/* A study of how long the sun's centre is in sight, by exact shadows. Glass and blended surfaces
 * shorten that time by the share of the light that they stop. A day runs from one solar midnight to
 * the next, and results are the mean hours per day. */
typedef struct gn_sun_study {
    gn_place place;
    gn_date first, last; /* default for the second: the first */
    /* The most minutes between two of a day's positions of the sun, from 0.1 to 240. Default: the
     * square root of the number of days, rounded down and at most 60. */
    double step;
    float background; /* the result for a pixel without a surface */
    /* Told the share that is done, from 0 to 1, on the calling thread. False cancels the study. */
    bool (*progress)(void *user, double done);
    void *user;
} gn_sun_study;

/* Writes a float for the nearest surface at each pixel's centre, in rows without padding. The
 * automatic ground counts as a surface. The frame's outputs and the scene's lights are not used. */
GN_API bool gn_render_sun_hours(gn_renderer *renderer, const gn_frame_desc *frame,
                                const gn_sun_study *study, float *hours, gn_error *err);

typedef struct gn_sun_points {
    size_t count;
    const gn_vec3 *positions; /* in the world; one that lies on a surface is not shaded by it */
    /* Optional, and of any length. A point sees no sun behind its normal, unless that is zero. */
    const gn_vec3 *normals;
} gn_sun_points;

/* The same with a float for each point. The frame's camera is not used either. */
GN_API bool gn_measure_sun_hours(gn_renderer *renderer, const gn_frame_desc *frame,
                                 const gn_sun_study *study, const gn_sun_points *points,
                                 float *hours, gn_error *err);

/* ---- Picture files -------------------------------------------------------------------------- */

typedef enum gn_channel_type { GN_UINT8, GN_UINT16, GN_UINT32, GN_FLOAT32 } gn_channel_type;

/* Pixels in memory. Files get and give the numbers as they are, with no change of colour space. */
typedef struct gn_image {
    void *pixels;
    int width, height;
    int channels; /* 1 (grey), 3 (RGB) or 4 (RGBA) */
    gn_channel_type type;
    size_t stride;  /* bytes from row to row; default: no padding */
    bool distances; /* EXR files name the one channel Z rather than Y */
    bool cube;      /* six faces, as from gn_render_map; NumPy files get an axis for them */
} gn_image;

/* Describes the pixels of an output, for a frame of this size. Nothing is copied. */
GN_API gn_image gn_output_image(const gn_output *output, int width, int height);

/* The bytes in one pixel; 0 if the channels or their type are not valid. */
GN_API size_t gn_image_pixel_size(const gn_image *image);

/* Gives an image with a size, channels and a type its pixels, uninitialised and without padding.
 * Large ones are quicker to fill than malloc's. Release `pixels` with free(). */
GN_API bool gn_image_alloc(gn_image *image, gn_error *err);

typedef enum gn_image_format {
    GN_IMAGE_UNSET,
    GN_IMAGE_PNG,  /* 8 or 16 bits; alpha is left out if all of an 8-bit picture is opaque */
    GN_IMAGE_JPEG, /* 8 bits; what is transparent is laid over white */
    GN_IMAGE_EXR,  /* floats or 32-bit integers */
    GN_IMAGE_NPY,  /* NumPy's arrays, of any channel type */
    GN_IMAGE_WEBP, /* 8 bits, with alpha */
    GN_IMAGE_BMP,  /* this and the rest are only read */
    GN_IMAGE_TGA,
} gn_image_format;

/* The format that a path's extension names, or GN_IMAGE_UNSET. */
GN_API gn_image_format gn_image_format_of(const char *path);

/* Whether images of this channel type can be written in this format. */
GN_API bool gn_image_format_stores(gn_image_format format, gn_channel_type type);

enum { GN_DEFAULT_QUALITY = 92 };

typedef struct gn_encode_desc {
    gn_image_format format; /* default: what the path's extension names; without a path, PNG */
    /* From 1 to 100. JPEG's default is GN_DEFAULT_QUALITY. WebP's is 100, which is lossless. */
    int quality;
} gn_encode_desc;

/* The file appears whole or not at all: after a failure, an older one is as it was. A pipe or a
 * device is written to instead. `desc` may be NULL. */
GN_API bool gn_image_save(const gn_image *image, const char *path, const gn_encode_desc *desc,
                          gn_error *err);
/* The same file in memory. Release it with free(). */
GN_API void *gn_image_encode(const gn_image *image, const gn_encode_desc *desc, size_t *size,
                             gn_error *err);

/* Reads a regular file, whose content tells the format; `format` may be NULL. EXR and NumPy files
 * keep their channels, and the others become RGBA. Rows have no padding. Release `image->pixels`
 * with free(). */
GN_API bool gn_image_load(const char *path, gn_image *image, gn_image_format *format,
                          gn_error *err);
/* The same from a file in memory. */
GN_API bool gn_image_decode(const void *data, size_t size, gn_image *image, gn_image_format *format,
                            gn_error *err);

/* An animated WebP file in the making, which plays in a loop. It holds its frames compressed, up to
 * GN_MAX_MOVIE_FRAMES and GN_MAX_MOVIE_BYTES, and needs as much memory again to be finished. */
typedef struct gn_movie gn_movie;

#define GN_MIN_FPS 0.001
#define GN_MAX_FPS 1000.0
#define GN_DEFAULT_FPS 25.0

/* `fps` is the frames per second, or 0 for the default. */
GN_API gn_movie *gn_movie_create(double fps, gn_error *err);
GN_API void gn_movie_destroy(gn_movie *movie);

/* Appends a frame of the first one's size. It comes as a WebP file from gn_image_encode, so frames
 * can be compressed on any number of threads. */
GN_API bool gn_movie_add(gn_movie *movie, const void *webp, size_t size, gn_error *err);

/* As gn_image_save and gn_image_encode. Both leave the movie without frames, even if they fail. */
GN_API bool gn_movie_save(gn_movie *movie, const char *path, gn_error *err);
GN_API void *gn_movie_encode(gn_movie *movie, size_t *size, gn_error *err);

#ifdef __cplusplus
}
#endif

#endif
