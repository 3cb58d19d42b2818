#include "app/sun/point_list.h"

#include "app/file.h"
#include "app/report.h"
#include "base/memory.h"
#include "formats/text.h"

#include <ctype.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

static const char SEPARATORS[] = "\t;, "; /* in the order in which they are tried */

enum { MOST_FIELDS = 64, NUMBERS = 6, NAME = NUMBERS, ABSENT = -1 };

/* ---- Rows ----------------------------------------------------------------------------------- */

/* A stretch of the file, without the spaces and quotes around it. */
typedef struct field {
    const char *text;
    int length;
} field;

typedef struct row {
    field fields[MOST_FIELDS];
    int count; /* without the empty ones at the end; 0 for a comment */
    size_t line;
} row;

typedef struct cursor {
    const char *at;
    size_t line;
    char separator;
} cursor;

static field read_field(cursor *c)
{
    const char ends[] = {c->separator, '\r', '\n', '\0'};
    const char *start = c->at + strspn(c->at, " "), *end = start;
    const bool quoted = *start == '"';
    if (quoted) { /* within which a quote is doubled */
        end = ++start;
        while (*end && (*end != '"' || end[1] == '"')) {
            c->line += *end == '\n';
            end += *end == '"' ? 2 : 1;
        }
    }
    c->at = end + strcspn(end, ends);
    end = quoted ? end : c->at;
    while (end > start && isspace((unsigned char)end[-1]))
        end--;
    return (field){start, end - start < INT_MAX ? (int)(end - start) : INT_MAX};
}

/* Passes over empty rows and comments. False at the end of the file. */
static bool read_row(cursor *c, row *r)
{
    for (r->count = 0; *c->at && r->count == 0; c->line++) {
        r->line = c->line;
        const bool comment = *c->at == '#';
        for (int i = 0; i < MOST_FIELDS && !comment; i++, c->at++) {
            r->fields[i] = read_field(c);
            r->count = r->fields[i].length > 0 ? i + 1 : r->count;
            if (*c->at != c->separator)
                break;
        }
        c->at += strcspn(c->at, "\r\n");
        c->at += strncmp(c->at, "\r\n", 2) == 0 ? 2 : *c->at != '\0';
    }
    return r->count > 0;
}

static field field_at(const row *r, int column)
{
    return column != ABSENT && column < r->count ? r->fields[column] : (field){"", 0};
}

/* A comma that has not parted fields is a decimal one. */
static bool read_number(field f, char separator, double *value)
{
    char text[64];
    if (f.length >= (int)sizeof text)
        return false;
    snprintf(text, sizeof text, "%.*s", f.length, f.text);
    char *comma = strchr(text, ',');
    if (comma && separator != ',')
        *comma = '.';
    const char *end = gn_number_parse(text, value);
    return end && !*end && isfinite(*value);
}

/* ---- Columns -------------------------------------------------------------------------------- */

typedef struct layout {
    int columns[NUMBERS + 1]; /* of x, y, z, nx, ny, nz and the name */
    int width;                /* the most fields in a row */
} layout;

/* The place in `columns` that a title stands for, or ABSENT. Case, spaces, underscores and a unit
 * in brackets do not matter. */
static int meaning_of(field title)
{
    static const char *const TITLES[][2] = {{"x", "x"},        {"y", "y"},        {"z", "z"},
                                            {"nx", "normalx"}, {"ny", "normaly"}, {"nz", "normalz"},
                                            {"name", "id"}};
    char word[16] = {0};
    for (int i = 0, length = 0; i < title.length && !strchr("([", title.text[i]); i++)
        if (!strchr(" _", title.text[i]) && length + 1 < (int)sizeof word)
            word[length++] = (char)tolower((unsigned char)title.text[i]);
    for (size_t i = 0; i < GN_COUNT(TITLES); i++)
        if (strcmp(word, TITLES[i][0]) == 0 || strcmp(word, TITLES[i][1]) == 0)
            return (int)i;
    return ABSENT;
}

static bool layout_of_header(const row *r, layout *l)
{
    *l = (layout){{ABSENT, ABSENT, ABSENT, ABSENT, ABSENT, ABSENT, ABSENT}, r->count};
    for (int i = 0; i < r->count; i++) {
        const int meaning = meaning_of(r->fields[i]);
        if (meaning != ABSENT)
            l->columns[meaning] = i;
    }
    return l->columns[0] != ABSENT && l->columns[1] != ABSENT && l->columns[2] != ABSENT;
}

/* For a file without a header, from its first row. */
static bool layout_of_numbers(const row *r, char separator, layout *l)
{
    double value;
    const int named = !read_number(r->fields[0], separator, &value), numbers = r->count - named;
    *l = (layout){.columns[NAME] = named ? 0 : ABSENT, .width = named + NUMBERS};
    for (int k = 0; k < NUMBERS; k++) {
        l->columns[k] = named + k;
        if (k < numbers && !read_number(r->fields[named + k], separator, &value))
            return false;
    }
    return numbers == 3 || numbers == NUMBERS;
}

/* Finds the separator and the columns, and leaves the cursor at the first point. */
static bool find_layout(const char *text, cursor *c, layout *l)
{
    enum { MOST_TITLE_ROWS = 20 };
    row r;
    for (const char *separator = SEPARATORS; *separator; separator++) {
        const cursor start = {text, 1, *separator};
        *c = start;
        for (int i = 0; i <= MOST_TITLE_ROWS && read_row(c, &r); i++) {
            if (layout_of_header(&r, l))
                return true;
            if (i == 0 && layout_of_numbers(&r, *separator, l)) {
                *c = start;
                return true;
            }
        }
    }
    return false;
}

/* ---- Points --------------------------------------------------------------------------------- */

static char *copy_name(field f)
{
    char *name = calloc((size_t)f.length + 1, 1);
    for (int i = 0, length = 0; name && i < f.length; i++) {
        name[length++] = f.text[i];
        i += i + 1 < f.length && f.text[i] == '"' && f.text[i + 1] == '"';
    }
    return name;
}

static bool add_point(app_point_list *list, const row *r, const layout *l, char separator,
                      gn_error *err)
{
    static const char *const NAMES[] = {"x", "y", "z", "nx", "ny", "nz"};
    if (r->count > l->width)
        return APP_FAIL_USAGE(err, "%d fields are more than the %d columns", r->count, l->width);
    double v[NUMBERS] = {0};
    int count = 3;
    for (int k = 3; k < NUMBERS; k++)
        count = field_at(r, l->columns[k]).length > 0 ? NUMBERS : count;
    for (int k = 0; k < count; k++) {
        const field f = field_at(r, l->columns[k]);
        if (!read_number(f, separator, &v[k]))
            return APP_FAIL_USAGE(err, "%s is \"%.*s\", which is not a number", NAMES[k],
                                  f.length < 40 ? f.length : 40, f.text);
    }
    char *name = copy_name(field_at(r, l->columns[NAME]));
    if (!name || !GN_PUSH(&list->names, name)) {
        free(name);
        return GN_FAIL_MEMORY(err);
    }
    return (GN_PUSH(&list->positions, (gn_vec3){v[0], v[1], v[2]}) &&
            GN_PUSH(&list->normals, (gn_vec3){v[3], v[4], v[5]})) ||
           GN_FAIL_MEMORY(err);
}

/* A spreadsheet's row of sums, whose numbers would pass for a point. Its label stands in place of
 * the name, or else comes first. */
static bool is_total(const row *r, const layout *l)
{
    static const char *const LABELS[] = {"total", "totals", "subtotal", "grand total", "sum"};
    field f = field_at(r, l->columns[NAME]);
    for (int i = 0; f.length == 0; i++) /* no row is empty */
        f = r->fields[i];
    const gn_substring label = {f.text, (size_t)f.length - (f.text[f.length - 1] == ':')};
    for (size_t i = 0; i < GN_COUNT(LABELS); i++)
        if (gn_substring_is(label, LABELS[i]))
            return true;
    return false;
}

static bool read_points(const char *path, gn_file *file, app_point_list *list, gn_error *err)
{
    const char *text = gn_text_begin(file, err);
    if (!text)
        return GN_FAIL(err, err->status, "%s: %s", path, err->message);
    if (memchr(file->data, '\0', file->size))
        return APP_FAIL_USAGE(err, "%s: this is not text; save it as CSV", path);
    cursor c;
    layout l;
    if (!find_layout(text, &c, &l))
        return APP_FAIL_USAGE(
            err,
            "%s: expected a header that names the columns x, y and z, or lines of "
            "x,y,z or x,y,z,nx,ny,nz",
            path);
    for (row r; read_row(&c, &r);)
        if (is_total(&r, &l))
            app_say("warning: %s:%zu: this row is taken for a total, and left out", path, r.line);
        else if (!add_point(list, &r, &l, c.separator, err))
            return GN_FAIL(err, err->status, "%s:%zu: %s", path, r.line, err->message);
    return list->positions.count > 0 || APP_FAIL_USAGE(err, "%s: it lists no point", path);
}

bool app_point_list_read(const char *path, app_point_list *list, gn_error *err)
{
    app_bytes bytes = {0};
    gn_file file = {0};
    const bool ok = app_file_read(path, &bytes, err) &&
                    gn_file_copy(&file, path, (gn_bytes){bytes.data, bytes.size}, err) &&
                    read_points(path, &file, list, err);
    gn_file_close(&file);
    free(bytes.data);
    return ok;
}

void app_point_list_free(app_point_list *list)
{
    for (size_t i = 0; i < list->names.count; i++)
        free(list->names.items[i]);
    free(list->names.items);
    free(list->positions.items);
    free(list->normals.items);
}
