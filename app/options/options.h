/* Commands and their options as tables, from which come the parser, --help, the manual page and
 * the shell completions. */
#pragma once

#include "gnomon.h"

#include <stdio.h>

/* The words of a repeatable option, or a command's operands. They point into argv. */
typedef struct app_list {
    const char **items;
    size_t count;
} app_list;

typedef enum app_option_type {
    APP_FLAG,    /* bool */
    APP_INT,     /* int, from `min` to `max` */
    APP_NUMBER,  /* double, from `min` to `max` */
    APP_NUMBERS, /* app_numbers, separated by commas: from `min` to `max` of them */
    APP_VIEW,    /* app_numbers: two angles, or from a side's name its gn_side alone */
    APP_CHOICE,  /* int or enum: the position among the words of `value`, from 0 */
    APP_TEXT,    /* const char * */
    APP_LIST,    /* app_list: repeatable text */
    APP_SETTING, /* one of the library's options; see `setting_names` */
} app_option_type;

typedef struct app_numbers {
    double values[16];
    int count;
} app_numbers;

/* A table ends with an entry of zeros. A field keeps its value unless its option is given. */
/* NOLINTNEXTLINE(clang-analyzer-optin.performance.Padding): in the order that tables read best */
typedef struct app_option {
    const char *name;
    char letter;       /* or 0 */
    const char *value; /* "N", "FILE", "DIR" or "one|two"; NULL for a flag */
    const char *help;
    app_option_type type;
    size_t offset; /* of the field, in the struct that the table describes */
    double min, max;
} app_option;

typedef struct app_command {
    const char *name;
    const char *operands; /* "INPUT... -o OUT" */
    const char *summary;  /* one line */
    const char *details;  /* paragraphs, separated by newlines; may be NULL */
    const app_option *options;
    bool draws; /* also takes the picture, shadow, camera and model options */
    bool unlit; /* except those of shadows, lights, the background, shading and lines */
    int (*run)(int argc, char **argv); /* argv[0] is the name; returns the exit status */
} app_command;

/* The options that all commands which draw have in common. app/input/input.h applies them. */
typedef struct app_args {
    app_list operands;
    app_list setting_names, setting_values; /* the library's options by name, already checked */
    gn_renderer_desc renderer;

    int up; /* a gn_up_axis, or -1 */
    const char *animation, *variant, *environment;
    double time, crease_angle, point_radius, convert_seconds;
    bool strict, no_ground, color_from_position, markers, points;
    bool color_maps_only; /* no option: set by a command whose shading cannot change */
    bool lighting_only;   /* nor this: set by one that cannot make the environment visible */
    bool show_environment;
    double environment_intensity, environment_rotate; /* NaN if not given */
    app_list folders;
    app_numbers background, ambient, color;

    app_numbers place;
    double north; /* NaN if not given */
    const char *when;
    gn_moment moment; /* read from `when` */

    int camera; /* from 0; negative if not given */
    app_numbers view, eye, target, camera_up, intrinsics, pose;
    gn_axes axes;    /* of `pose` */
    gn_camera posed; /* placed by `pose` */
    bool orthographic;
    double fov, zoom;
} app_args;

/* Fills in `args`, and the fields of `own` that the command's table describes. Ends the process
 * after --help, or with a message and APP_EXIT_INPUT after a mistake. */
void app_parse(const app_command *command, int argc, char **argv, void *own, app_args *args);

/* Frees the lists in `args` and `own`. */
void app_args_free(const app_command *command, void *own, app_args *args);

/* Prints a line with the option's name and exact value, which is the same however the value was
 * spelled or wherever it stood. `fields` is the struct that the option's table describes. Prints
 * nothing for an option that holds no value. */
void app_option_print(FILE *stream, const app_option *option, const void *fields,
                      const app_args *args);

/* Whether the library's option of this name was given. */
bool app_args_has_setting(const app_args *args, const char *name);
