/* All that the user can change. It holds no window or thread, and only reads the scene: input edits
 * it, and frames and overlays are drawn from it. */
#pragma once

#include "app/view/state/camera.h"
#include "app/view/state/model.h"
#include "base/parallel.h"

enum { LEFT, RIGHT, SIDE_COUNT };
enum { INSET_OFF, INSET_MAP, INSET_RAW_MAP, INSET_VIEW, INSET_COUNT };
enum { GUIDES_OFF, GUIDES_MARKERS, GUIDES_FRUSTA };
enum { TAB_MODEL, TAB_OBJECTS, TAB_LIGHTS, TAB_SHADOWS, TAB_PICTURE, TAB_COUNT };
enum { IMAGE_OWN, IMAGE_STUDIO, IMAGE_SKY, IMAGE_NONE, IMAGE_COUNT }; /* of the environment */
enum { MAX_OPTIONS = 64 };

/* Of the panel's rows. The first two have no heading, and the others start out folded. */
typedef enum group {
    GROUP_SHADOWS,
    GROUP_PICTURE,
    GROUP_CAMERA,
    GROUP_SURFACE,
    GROUP_COLOR,
    GROUP_SUN,
    GROUP_ENVIRONMENT,
    GROUP_FILTER,
    GROUP_BIAS,
    GROUP_MAP,
    GROUP_TOOLS,
    GROUP_LINES,
    GROUP_SECTION,
    GROUP_COUNT,
} group;

/* What a frame holds besides the camera's picture, or instead of it. */
typedef struct display {
    int aov;   /* for app_aov_type_get */
    int light; /* from 0: the one that the panel, the inset, the probe and the AOVs are about */
    int inset, guides;
    bool split, probe, grid;
    int side; /* of the split: the one that the panel edits and F12 saves */
} display;

typedef enum drag {
    DRAG_NONE,
    DRAG_ORBIT,
    DRAG_PAN,
    DRAG_ZOOM,
    DRAG_MARKER,
    DRAG_LIGHT,
    DRAG_DIVIDER,
    DRAG_TIME,
    DRAG_CONTROL,
    DRAG_SCROLL,
} drag;

typedef struct pointer {
    point at, pressed_at;
    bool inside;    /* it is over the window */
    bool travelled; /* it has moved since the press, so the release is no click */
    drag drag;
    int button, control;
    double grip;        /* the depth of what a pan holds */
    unsigned modifiers; /* SDL_Keymod bits */
} pointer;

/* A message in the window. An error stays until Esc or the next scene. */
typedef struct notice {
    char text[1100];
    bool error;
    double until_ms;
} notice;

/* A request to hide or show objects, which waits until no frame is drawing the scene. */
typedef struct showing {
    enum { SHOW_NO_CHANGE, SHOW_TOGGLE, SHOW_ONLY, SHOW_ALL } what;
    gn_id object; /* 0 for SHOW_ALL */
} showing;

typedef struct state {
    unsigned revision; /* counts the changes that need a new frame */
    bool moving;       /* the last change was part of a movement, so a draft will do */

    int width, height;  /* of the window, in pixels */
    double pixel_ratio; /* pixels for each of the units in which mouse events come */
    double ui_scale;

    /* Only the event loop changes the scene, so it may read it while a frame is drawn. */
    const gn_scene *scene; /* NULL until the first has loaded */
    gn_renderer *picker;   /* for finding surfaces; see navigation.h */
    model model;
    model_choices choices;
    bool choices_changed; /* so the input has to be read again */

    int object_count, hidden_count;
    bool hidden_by_hand; /* then the hiding outlasts a reload */
    showing showing;
    gn_id picked; /* or 0 */
    measures picked_measures;

    gn_camera camera;
    int camera_number; /* as in gn_view_desc */
    bool steered;      /* the user has moved the camera; until then it is `gnomon render`'s */
    bool released;     /* it is to be taken from the scene again */
    bool flying;
    bool flown;        /* and the pivot has not been found since */
    unsigned fly_keys; /* a bit for each flying key that is held down */
    double fly_speed;  /* in diagonals of the scene per second */

    gn_box box; /* see objects_find_box */
    gn_transform upright_to_world;
    double time, duration;
    bool playing;

    /* The panel's choices override the settings from the file and the command line, and outlast a
     * reload. They are indexed as by gn_option_get, and are empty where none was made. */
    gn_settings base_settings;
    gn_option_text chosen[SIDE_COUNT][MAX_OPTIONS];

    /* See lighting.h. */
    gn_light lights[GN_MAX_LIGHTS];
    gn_id light_ids[GN_MAX_LIGHTS]; /* in the scene; 0 until a light has been written there */
    int light_count;
    bool light_edited[GN_MAX_LIGHTS], light_off[GN_MAX_LIGHTS];
    int carried;     /* from 1: the light that the scene holds without its `marker`; or 0 */
    gn_sun_desc sun; /* without `has_sun`, what it will be once it is asked for */
    bool has_sun, sun_edited;
    bool lighting_touched; /* by the user, since the input was read */
    gn_environment environment;
    float ambient_factor;
    float image_intensity;     /* unlike the environment's own, 0 is black */
    int image;                 /* the panel's choice */
    gn_id images[IMAGE_COUNT]; /* in the scene; a built-in one is 0 until it is first chosen */

    const char *lesson; /* the scene's; NULL if it has none, or once that is closed */

    double divider; /* where the split lies, as a fraction of the window's width */
    display display;
    bool bare; /* all overlays are hidden */
    bool help, stats, panel;
    int tab, scroll;
    bool list_follows_pick; /* the list of objects scrolls to show it */
    bool unfolded[GROUP_COUNT];
    pointer pointer;
    notice notice;
    notice echo; /* in the corner: what the last key chose */
} state;

void state_init(state *state, int width, int height);

/* Each asks for a new frame: after a single change, after a step of a movement, or after a step in
 * which the user moved the camera. */
void state_changed(state *state);
void state_moved(state *state);
void state_steered(state *state);

/* Goes back to the camera that `camera_number` and the command line give. */
void state_release_camera(state *state);
void state_open_tab(state *state, int tab);
__attribute__((format(printf, 2, 3))) void state_echo(state *state, const char *format, ...);

void state_resize(state *state, int width, int height);
/* Wraps around the animation's duration. */
void state_seek(state *state, double time);

gn_settings state_settings(const state *state, int side);
projection state_projection(const state *state);
/* The scene's diagonal; 1 if it has none. */
double state_extent(const state *state);
/* A length of the interface in pixels. */
int scaled(const state *state, int length);

/* Shows a scene that has just been loaded; for `keep_lighting`, see lighting_adopt. */
void state_adopt_scene(state *state, const gn_scene *scene, bool keep_lighting);
