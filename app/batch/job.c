#include "app/batch/job.h"

#include "app/commands/commands.h"
#include "app/options/groups.h"
#include "app/text_buffer.h"
#include "base/error.h"
#include "base/memory.h"
#include "formats/path.h"

#include <stdlib.h>
#include <string.h>

/* The lines that list the files which an input reads begin with this word. */
static const char READ[] = "read";

static void print_checksum(FILE *stream, const char *word, app_checksum sum, const char *name)
{
    fprintf(stream, "%s %llu %08x%s%s\n", word, (unsigned long long)sum.size, (unsigned)sum.crc,
            *name ? " " : "", name);
}

/* Prints nothing, and returns false, unless there is a regular file to read. */
static bool print_file(FILE *stream, const char *word, const char *path, const char *name)
{
    app_checksum sum;
    if (!app_file_checksum(path, &sum))
        return false;
    print_checksum(stream, word, sum, name);
    return true;
}

/* ---- Options ---- */

/* The exceptions are listed, so that a new option counts until somebody knows better. The outputs
 * and the cameras count too, but by their content and not by their files' names. */
static bool is_part_of_job(const app_option *option)
{
    static const char *const exceptions[] = {
        "threads", "isa",    "shard", "resume",   "strict", "convert-seconds",
        "cameras", "output", "aov",   "metadata", "format", "coco",
    };
    for (size_t i = 0; i < GN_COUNT(exceptions); i++)
        if (strcmp(option->name, exceptions[i]) == 0)
            return false;
    return true;
}

char *app_job_describe_options(const app_render_options *options, const app_args *args)
{
    app_text_buffer out;
    if (!app_text_buffer_open(&out, ""))
        return NULL;
    fprintf(out.stream, "gnomon %s\n", gn_version());
    app_group group;
    for (size_t i = 0; (group = app_group_get(&app_render_command, i)).title; i++)
        for (const app_option *option = group.options; option->name; option++)
            if (is_part_of_job(option))
                app_option_print(out.stream, option, group.shared ? (const void *)args : options,
                                 args);
    if (options->sequence.camera_file)
        print_file(out.stream, "cameras", options->sequence.camera_file, "");
    for (size_t i = 0; i < options->output_count; i++) {
        const app_output *output = &options->outputs[i];
        if (output->kind == APP_OUTPUT_AOV)
            fprintf(out.stream, "output %s:%d:%d format %d\n", output->aov.type->name,
                    output->aov.light, output->aov.face, (int)output->format);
        else
            fputs(output->kind == APP_OUTPUT_METADATA ? "output metadata\n"
                                                      : "output annotations\n",
                  out.stream);
    }
    return app_text_buffer_close(&out, true);
}

/* ---- The files that an input reads ---- */

/* An OBJ file without materials takes the MTL file of its own name, and gives no warning if there
 * is none. So that file counts even where it was not read. */
static bool print_source(FILE *stream, const char *word, const char *path, const char *name)
{
    const char *extension = app_path_extension(path);
    app_path namesake;
    if (strcasecmp(extension, ".obj") == 0 &&
        app_path_format(&namesake, "%.*s.mtl", (int)(extension - path), path))
        print_file(stream, "namesake", namesake.text, "");
    return print_file(stream, word, path, name);
}

/* Only metadata shows the input's folder. The name of an example stands without a checksum. */
static void print_input(FILE *stream, const app_render_options *options, const char *input)
{
    const char *name = options->metadata ? input : gn_path_name(input);
    if (!print_source(stream, "input", input, name))
        fprintf(stream, "example %s\n", input);
}

static int folder_length(const char *path)
{
    return (int)(gn_path_name(path) - path);
}

/* The part of `path` after the input's folder, or NULL if it does not begin with that folder. The
 * library spells the folder either as it was given or as `resolved_folder`. */
static const char *relative_to_input(const char *path, const char *input,
                                     const char *resolved_folder)
{
    const size_t given = (size_t)folder_length(input), resolved = strlen(resolved_folder);
    const char *rest = NULL;
    if (strncmp(path, input, given) == 0 && path[given] != '/')
        rest = path + given;
    else if (strncmp(path, resolved_folder, resolved) == 0 && path[resolved] == '/')
        rest = path + resolved + 1;
    return rest && strncmp(rest, "./", 2) == 0 ? rest + 2 : rest;
}

/* Two kinds of line here are never made by app_job_of_record, so that only loading the input can
 * confirm such a job: a file whose place a record cannot state, and a warning, which may be about
 * a missing file that has turned up since. */
char *app_job_of_scene(const char *option_lines, const app_render_options *options,
                       const char *input, const gn_scene *scene, app_load_report load)
{
    app_text_buffer out;
    if (app_path_is_standard(input) || !app_text_buffer_open(&out, option_lines))
        return NULL;
    print_input(out.stream, options, input);
    const app_path folder = app_path_resolve(app_path_folder(input).text);
    const gn_scene_info info = gn_scene_get_info(scene);
    bool unchanged = true;
    for (size_t i = 0; i < info.file_count; i++) {
        const char *path = info.files[i], *name = relative_to_input(path, input, folder.text);
        if (strcmp(path, input) != 0)
            print_source(out.stream, name ? READ : "elsewhere", path, name ? name : "");
        unchanged &= !app_file_changed_since(path, load.started);
    }
    if (load.warned)
        fputs("warned\n", out.stream);
    return app_text_buffer_close(&out, unchanged);
}

/* ---- Records ---- */

app_path app_job_record_path(const char *output)
{
    app_path path;
    app_path_format(&path, "%.*s.gnomon/%s.done", folder_length(output), output,
                    gn_name_shorten(gn_path_name(output)).text);
    return path;
}

/* NULL if there is none. */
static char *read_record(const app_render_options *options, app_frame_id id)
{
    app_path output;
    app_bytes record = {0};
    gn_error ignored;
    if (app_pattern_expand(options->outputs[0].pattern, id, &output, &ignored)) {
        const app_path path = app_job_record_path(output.text);
        if (!app_file_is_stream(path.text))
            app_file_read(path.text, &record, &ignored);
    }
    return record.data;
}

/* The name in a line "read SIZE CRC NAME"; NULL for any other line. */
static const char *name_read(char *line)
{
    if (strcmp(strsep(&line, " "), READ) != 0)
        return NULL;
    strsep(&line, " ");
    strsep(&line, " ");
    return line;
}

char *app_job_of_record(const char *option_lines, const app_render_options *options,
                        app_frame_id id)
{
    app_text_buffer out;
    char *record = app_path_is_standard(id.input) ? NULL : read_record(options, id);
    if (!record || !app_text_buffer_open(&out, option_lines)) {
        free(record);
        return NULL;
    }
    print_input(out.stream, options, id.input);
    for (char *rest = record; rest;) {
        const char *name = name_read(strsep(&rest, "\n"));
        app_path path;
        if (name && app_path_format(&path, "%.*s%s", folder_length(id.input), id.input, name))
            print_source(out.stream, READ, path.text, name);
    }
    free(record);
    return app_text_buffer_close(&out, true);
}

static bool open_record(app_text_buffer *out, const char *job, size_t frame)
{
    if (!app_text_buffer_open(out, job))
        return false;
    fprintf(out->stream, "frame %zu\n", frame);
    return true;
}

/* The record that the job would have written for the outputs as they are; NULL if one is missing.
 */
static char *expect_record(const char *job, const app_render_options *options, app_frame_id id)
{
    app_text_buffer out;
    if (!open_record(&out, job, id.frame))
        return NULL;
    bool complete = true;
    app_path path;
    gn_error ignored;
    for (size_t i = 0; complete && i < options->output_count; i++)
        complete = app_pattern_expand(options->outputs[i].pattern, id, &path, &ignored) &&
                   print_file(out.stream, "wrote", path.text, "");
    return app_text_buffer_close(&out, complete);
}

bool app_job_has_finished(const char *job, const app_render_options *options, app_frame_id id)
{
    char *record = job ? read_record(options, id) : NULL;
    /* Comparing the job first saves reading the outputs of another. */
    const bool same_job = record && strncmp(record, job, strlen(job)) == 0;
    char *expected = same_job ? expect_record(job, options, id) : NULL;
    const bool finished = expected && strcmp(record, expected) == 0;
    free(expected);
    free(record);
    return finished;
}

bool app_job_write_record(const char *job, size_t frame, const app_file *files, size_t count,
                          gn_error *err)
{
    app_text_buffer out;
    if (!open_record(&out, job, frame))
        return GN_FAIL_MEMORY(err);
    for (size_t i = 0; i < count; i++)
        print_checksum(out.stream, "wrote", app_bytes_checksum(files[i].bytes), "");
    char *record = app_text_buffer_close(&out, true);
    if (!record)
        return GN_FAIL_MEMORY(err);
    const app_path path = app_job_record_path(files[0].path);
    const bool ok =
        app_file_make_folders(path.text, err) && app_file_write(path.text, record, out.size, err);
    free(record);
    return ok;
}
