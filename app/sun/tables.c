#include "app/sun/tables.h"

#include "app/report.h"
#include "app/text_buffer.h"
#include "base/number.h"
#include "base/scalar.h"

#include <stdio.h>

static bool close_table(app_text_buffer *t, app_bytes *file, gn_error *err)
{
    file->data = app_text_buffer_close(t, true);
    file->size = t->size;
    return file->data || GN_FAIL_MEMORY(err);
}

static void print_quoted(FILE *stream, const char *text)
{
    fputc('"', stream);
    for (; *text; text++) {
        if (*text == '"')
            fputc('"', stream);
        fputc(*text, stream);
    }
    fputc('"', stream);
}

typedef struct summary {
    size_t pixels;
    double sum;
    float least, most;
} summary;

static void print_object(FILE *stream, gn_id id, const char *name, const summary *s)
{
    fprintf(stream, "%u,", id);
    print_quoted(stream, name);
    if (s->pixels > 0)
        fprintf(stream, ",%zu,%.3f,%.3f,%.3f\n", s->pixels, s->sum / (double)s->pixels, s->least,
                s->most);
    else
        fputs(",0,,,\n", stream);
}

bool app_table_of_objects(const gn_scene *scene, const gn_id *ids, const float *hours, size_t count,
                          app_bytes *file, gn_error *err)
{
    gn_id last = 0;
    for (gn_id id = 0; (id = gn_scene_next_id(scene, GN_KIND_OBJECT, id));)
        last = id;
    summary *summaries = calloc((size_t)last + 1, sizeof *summaries);
    app_text_buffer t;
    if (!summaries ||
        !app_text_buffer_open(&t, "id,name,pixels,mean_hours,min_hours,max_hours\n")) {
        free(summaries);
        return GN_FAIL_MEMORY(err);
    }
    for (size_t i = 0; i < count; i++) {
        summary *s = &summaries[ids[i]];
        *s =
            (summary){s->pixels + 1, s->sum + hours[i],
                      s->pixels ? GN_MIN(s->least, hours[i]) : hours[i], GN_MAX(s->most, hours[i])};
    }
    gn_object_info object;
    size_t listed = 0, unseen = 0;
    for (gn_id id = 0; (id = gn_scene_next_id(scene, GN_KIND_OBJECT, id));) {
        if (!gn_scene_get_object(scene, id, &object, NULL) || object.scenery)
            continue;
        print_object(t.stream, id, object.name, &summaries[id]);
        listed++;
        unseen += summaries[id].pixels == 0 && !object.hidden;
    }
    if (unseen > 0)
        app_say("warning: the table counts only what the camera sees, which is nothing of %zu of "
                "the %zu objects",
                unseen, listed);
    free(summaries);
    return close_table(&t, file, err);
}

bool app_table_of_points(const app_point_list *points, const float *hours, app_bytes *file,
                         gn_error *err)
{
    app_text_buffer t;
    if (!app_text_buffer_open(&t, "name,x,y,z,hours\n"))
        return GN_FAIL_MEMORY(err);
    for (size_t i = 0; i < points->positions.count; i++) {
        const gn_vec3 at = points->positions.items[i];
        print_quoted(t.stream, points->names.items[i]);
        fprintf(t.stream, ",%s,%s,%s,%.3f\n", gn_number_to_text(at.x, false).text,
                gn_number_to_text(at.y, false).text, gn_number_to_text(at.z, false).text, hours[i]);
    }
    return close_table(&t, file, err);
}
