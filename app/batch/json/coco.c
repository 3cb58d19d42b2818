#include "app/batch/json/coco.h"

#include "app/batch/pattern.h"
#include "app/report.h"
#include "app/text_buffer.h"

#include <stdlib.h>
#include <string.h>

/* ---- Masks ---- */

/* COCO's run-length code. It goes down one column of the picture after another, and gives the
 * lengths of the runs outside and inside the mask in turn. */
typedef struct run_code {
    FILE *text;
    size_t run_count;
    int64_t last_runs[2]; /* outside and inside */
    int64_t position;     /* the pixels before the present run */
} run_code;

/* From the fourth on, a length is given less the one before the last. A number is written in two's
 * complement, five bits to a character from the lowest up; a sixth bit says that more follow. */
static void end_run(run_code *code, int64_t position)
{
    const int64_t length = position - code->position;
    int64_t *last = &code->last_runs[code->run_count % 2];
    int64_t rest = code->run_count > 2 ? length - *last : length;
    for (bool more = true; more; rest >>= 5) {
        more = rest < -16 || rest > 15;
        putc_unlocked('0' + (int)(rest & 31) + 32 * more, code->text);
    }
    *last = length;
    code->position = position;
    code->run_count++;
}

/* Codes the pixels whose value in the label's mask is `least` or more, all of which lie in `box`.
 */
static void code_runs(run_code *code, const gn_label *label, gn_pixel_box box, gn_mask_value least,
                      int width, int height)
{
    const gn_pixel_box stored = label->amodal_box;
    bool inside = false;
    for (int x = box.x; x < box.x + box.width; x++) {
        const int64_t column = (int64_t)x * height;
        size_t at = (size_t)(box.y - stored.y) * stored.width + (x - stored.x);
        for (int y = box.y; y < box.y + box.height; y++, at += stored.width)
            if ((label->mask[at] >= least) != inside) {
                end_run(code, column + y);
                inside = !inside;
            }
        /* A run goes on in the next column only if that begins where this one ends. */
        if (inside && (box.height < height || x + 1 == box.x + box.width)) {
            end_run(code, column + box.y + box.height);
            inside = false;
        }
    }
    if (code->position < (int64_t)width * height)
        end_run(code, (int64_t)width * height);
}

static json_t *pack_mask(const gn_label *label, gn_pixel_box box, gn_mask_value least, int width,
                         int height)
{
    app_text_buffer text;
    if (!app_text_buffer_open(&text, ""))
        return NULL;
    code_runs(&(run_code){.text = text.stream}, label, box, least, width, height);
    char *counts = app_text_buffer_close(&text, true);
    json_t *mask = counts ? json_pack("{s[ii] ss}", "size", height, width, "counts", counts) : NULL;
    free(counts);
    return mask;
}

/* ---- One frame ---- */

static json_t *pack_box(gn_pixel_box box)
{
    return json_pack("[iiii]", box.x, box.y, box.width, box.height);
}

json_t *app_coco_pack_label(const gn_label *label, int width, int height)
{
    return json_pack("{so sI so so sI so sf}",                                        //
                     "bbox", pack_box(label->box), "area", (json_int_t)label->pixels, //
                     "segmentation", pack_mask(label, label->box, GN_MASK_VISIBLE, width, height),
                     "amodal_bbox", pack_box(label->amodal_box),      //
                     "amodal_area", (json_int_t)label->amodal_pixels, //
                     "amodal_segmentation",
                     pack_mask(label, label->amodal_box, GN_MASK_HIDDEN, width, height),
                     "visible_share", label->visible_share);
}

bool app_coco_encode_frame(const gn_frame_desc *desc, app_bytes *file, gn_error *err)
{
    const int width = desc->settings.width, height = desc->settings.height;
    json_t *objects = json_array();
    for (size_t i = 0; i < desc->labels->count; i++) {
        const gn_label *label = &desc->labels->items[i];
        gn_object_info info;
        if (!gn_scene_get_object(desc->scene, label->object, &info, NULL))
            continue;
        /* An object that is wholly hidden gets no annotation, and only names a category. */
        json_t *packed = label->pixels ? app_coco_pack_label(label, width, height)
                                       : json_pack("{si}", "area", 0);
        objects = app_json_append(objects,
                                  json_pack("{sI ss so}", "id", (json_int_t)label->object, "name",
                                            info.name ? info.name : "", "label", packed));
    }
    return app_json_encode(
        json_pack("{si si so}", "width", width, "height", height, "objects", objects), JSON_COMPACT,
        file, err);
}

/* ---- The whole batch ---- */

/* The file is printed entry by entry, since a tree of it all would take many times its size. */
typedef struct joiner {
    const app_render_options *options;
    const app_args *args;
    const size_t *lengths;
    FILE *text;
    json_t *categories;        /* maps each name to its id, once they are numbered */
    json_int_t image, entries; /* the id of the frame at hand; the entries in the list at hand */
} joiner;

/* Ends the last list, and begins the next. */
static void begin_list(joiner *j, const char *name)
{
    fprintf(j->text, "\n],\n\"%s\":[", name);
    j->entries = 0;
}

/* Takes over the entry. */
static bool print_entry(joiner *j, json_t *entry, gn_error *err)
{
    char *text = app_json_text(entry, JSON_COMPACT);
    if (!text)
        return GN_FAIL_MEMORY(err);
    fprintf(j->text, "%s\n%s", j->entries++ ? "," : "", text);
    free(text);
    return true;
}

static bool has_form(json_t *frame)
{
    int size;
    json_t *objects, *area;
    const char *name;
    bool ok =
        json_unpack(frame, "{si si so}", "width", &size, "height", &size, "objects", &objects) == 0;
    for (size_t i = 0; ok && i < json_array_size(objects); i++)
        ok = json_unpack(json_array_get(objects, i), "{si ss s{so}}", "id", &size, "name", &name,
                         "label", "area", &area) == 0;
    return ok;
}

typedef bool frame_step(joiner *j, app_frame_id id, const json_t *frame, gn_error *err);

static bool visit_frame(joiner *j, app_frame_id id, frame_step *step, gn_error *err)
{
    app_path path;
    app_bytes file;
    if (!app_pattern_expand(j->options->annotations.text, id, &path, err) ||
        !app_file_read(path.text, &file, err))
        return false;
    json_t *frame = json_loadb(file.data, file.size, 0, NULL);
    free(file.data);
    const bool ok = has_form(frame) ? step(j, id, frame, err)
                                    : GN_FAIL(err, GN_ERR_SYSTEM,
                                              "cannot read back the annotations in %s", path.text);
    json_decref(frame);
    return ok;
}

static bool visit_frames(joiner *j, frame_step *step, gn_error *err)
{
    j->image = 0;
    for (size_t i = 0; i < j->args->operands.count; i++)
        for (size_t frame = 0; frame < j->lengths[i]; frame++) {
            j->image++;
            if (!visit_frame(j, (app_frame_id){j->args->operands.items[i], i, frame}, step, err))
                return false;
        }
    return true;
}

/* The picture's path from the COCO file's folder if it lies below that, and else as it is. */
static app_path file_name_of(const char *picture, const char *coco)
{
    const app_path base = app_path_resolve(app_path_folder(coco).text),
                   folder = app_path_resolve(app_path_folder(picture).text);
    const size_t length = strlen(base.text);
    const char *rest = strncmp(folder.text, base.text, length) == 0 ? folder.text + length : NULL;
    app_path name;
    if (rest && *rest == '\0')
        app_path_format(&name, "%s", gn_path_name(picture));
    else if (!rest || *rest != '/' ||
             !app_path_format(&name, "%s/%s", rest + 1, gn_path_name(picture)))
        app_path_format(&name, "%s", picture);
    return name;
}

static const char *name_of(const json_t *object)
{
    return json_string_value(json_object_get(object, "name"));
}

/* Also notes the names of the frame's objects. */
static bool print_image(joiner *j, app_frame_id id, const json_t *frame, gn_error *err)
{
    const json_t *objects = json_object_get(frame, "objects");
    for (size_t i = 0; i < json_array_size(objects); i++)
        if (json_object_set_new(j->categories, name_of(json_array_get(objects, i)), json_null()))
            return GN_FAIL_MEMORY(err);
    app_path picture;
    if (!app_pattern_expand(j->options->picture, id, &picture, err))
        return false;
    json_t *name = json_string(file_name_of(picture.text, j->options->coco).text);
    if (!name)
        return APP_FAIL_USAGE(err, "--coco: JSON cannot hold the name %s, which is not UTF-8",
                              picture.text);
    return print_entry(j,
                       json_pack("{sI so sO sO}", "id", j->image, "file_name", name, //
                                 "width", json_object_get(frame, "width"),           //
                                 "height", json_object_get(frame, "height")),
                       err);
}

static int compare_names(const void *left, const void *right)
{
    return strcmp(*(const char *const *)left, *(const char *const *)right);
}

/* Numbers the categories by their names, so that batches with the same objects agree. */
static bool print_categories(joiner *j, gn_error *err)
{
    const char **names = calloc(json_object_size(j->categories) + 1, sizeof *names);
    if (!names)
        return GN_FAIL_MEMORY(err);
    size_t count = 0;
    for (void *at = json_object_iter(j->categories); at;
         at = json_object_iter_next(j->categories, at))
        names[count++] = json_object_iter_key(at);
    qsort(names, count, sizeof *names, compare_names);
    bool ok = true;
    for (size_t i = 0; ok && i < count; i++) {
        const json_int_t id = (json_int_t)i + 1;
        ok = (json_object_set_new(j->categories, names[i], json_integer(id)) == 0 ||
              GN_FAIL_MEMORY(err)) &&
             print_entry(j, json_pack("{sI ss}", "id", id, "name", names[i]), err);
    }
    free(names);
    return ok;
}

/* An object that is wholly hidden has no box, which readers of COCO files do not expect. */
static bool print_annotations(joiner *j, app_frame_id id, const json_t *frame, gn_error *err)
{
    (void)id;
    const json_t *objects = json_object_get(frame, "objects");
    for (size_t i = 0; i < json_array_size(objects); i++) {
        const json_t *object = json_array_get(objects, i);
        json_t *label = json_object_get(object, "label");
        if (json_integer_value(json_object_get(label, "area")) == 0)
            continue;
        json_t *entry = json_pack("{sI sI sO si sO}", "id", j->entries + 1, "image_id", j->image,
                                  "category_id", json_object_get(j->categories, name_of(object)),
                                  "iscrowd", 0, "object_id", json_object_get(object, "id"));
        if (json_object_update(entry, label) != 0) {
            json_decref(entry);
            return GN_FAIL_MEMORY(err);
        }
        if (!print_entry(j, entry, err))
            return false;
    }
    return true;
}

static bool print_all(joiner *j, gn_error *err)
{
    fprintf(j->text, "{\"info\":{\"description\":\"gnomon %s\"},\n\"licenses\":[", gn_version());
    begin_list(j, "images");
    if (!visit_frames(j, print_image, err))
        return false;
    begin_list(j, "categories");
    if (!print_categories(j, err))
        return false;
    begin_list(j, "annotations");
    if (!visit_frames(j, print_annotations, err))
        return false;
    fputs("\n]}\n", j->text);
    return true;
}

bool app_coco_write(const app_render_options *options, const app_args *args, const size_t *lengths,
                    gn_error *err)
{
    app_text_buffer out;
    if (!app_text_buffer_open(&out, ""))
        return GN_FAIL_MEMORY(err);
    joiner j = {options, args, lengths, out.stream, .categories = json_object()};
    const bool printed = (j.categories || GN_FAIL_MEMORY(err)) &&
                         app_file_make_folders(options->coco, err) && print_all(&j, err);
    char *text = app_text_buffer_close(&out, printed);
    const bool ok = printed && (text || GN_FAIL_MEMORY(err)) &&
                    app_file_write(options->coco, text, out.size, err);
    free(text);
    json_decref(j.categories);
    return ok;
}
