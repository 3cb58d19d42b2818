/* A struct described by a table, from which it is validated, read from JSON and written back. */
#pragma once

#include "gnomon.h"

#include <jansson.h>

typedef enum gn_field_kind {
    GN_FIELD_FLAG,
    GN_FIELD_NEGATED_FLAG, /* a bool that holds the opposite */
    GN_FIELD_CHOICE,       /* an int or enum: the index among `choices` */
    GN_FIELD_INT,
    GN_FIELD_FLOAT,
    GN_FIELD_DOUBLE,
    GN_FIELD_VEC3,
    GN_FIELD_SCALE, /* a gn_vec3, written as one number or three */
    GN_FIELD_RGB,
    GN_FIELD_MATRIX, /* a gn_transform, written as three or four rows of four */
    GN_FIELD_TEXT,   /* a pointer into the JSON value */
    GN_FIELD_SETTINGS,
    GN_FIELD_SHADOW, /* a gn_shadow_desc, written as the settings that a light can carry */
    /* These keep the JSON value, as a json_t pointer, for the caller to read. */
    GN_FIELD_RECORD,
    GN_FIELD_RECORDS,
    GN_FIELD_TEXTS,
} gn_field_kind;

typedef struct gn_field {
    const char *name, *help;
    size_t offset;
    gn_field_kind kind;
    double min, max;                /* of each number */
    const char *const *choices;     /* ends with NULL */
    const struct gn_record *record; /* what a kept value holds */
} gn_field;

typedef struct gn_record {
    const gn_field *fields;       /* ends with one that has no name */
    const struct gn_record *base; /* more fields: those of the struct's first member */
    const char *const *one_of;    /* keys of which exactly one is needed; ends with NULL */
} gn_record;

/* Checks the numbers and choices of a struct that did not come from gn_record_read. */
bool gn_record_check(const gn_record *record, const void *value, gn_error *err);

/* Sets the fields that `json` names, and leaves the rest. Any other key is an error. */
bool gn_record_read(const gn_record *record, json_t *json, void *value, gn_error *err);

/* The same for the record's own fields, among other keys. */
bool gn_record_pick(const gn_record *record, const json_t *json, void *value, gn_error *err);

/* Adds to `json` the fields that differ from `usual`, so that reading gives the
 * same bits. Matrices and kept values are left out. False when memory runs out. */
bool gn_record_write(const gn_record *record, const void *value, const void *usual, json_t *json);
