#include "app/batch/movies.h"

#include "base/error.h"

#include <math.h>
#include <stdlib.h>

bool app_movies_begin(app_movies *movies, const gn_scene *scene, size_t length, gn_error *err)
{
    const app_render_options *options = movies->options;
    if (length > GN_MAX_MOVIE_FRAMES)
        return GN_FAIL(err, GN_ERR_LIMIT, "more than an animated WebP's limit of %d frames",
                       GN_MAX_MOVIE_FRAMES);
    if (!(movies->of_output = calloc(options->aov_count, sizeof(gn_movie *))))
        return GN_FAIL_MEMORY(err);
    const double fps = app_sequence_fps(&options->sequence, scene);
    const double playable = fps > 0 ? fmin(fmax(fps, GN_MIN_FPS), GN_MAX_FPS) : 0;
    for (size_t i = 0; i < options->aov_count; i++)
        if (options->outputs[i].movie && !(movies->of_output[i] = gn_movie_create(playable, err)))
            return false;
    return true;
}

bool app_movies_add(app_movies *movies, const app_frame_files *frame, gn_error *err)
{
    for (size_t i = 0; movies->of_output && i < movies->options->aov_count; i++) {
        const app_file *file = &frame->files[i];
        if (movies->of_output[i] &&
            !gn_movie_add(movies->of_output[i], file->bytes.data, file->bytes.size, err))
            return GN_FAIL(err, err->status, "%s: %s", file->path, err->message);
    }
    return true;
}

bool app_movies_write(app_movies *movies, app_frame_id id, gn_error *err)
{
    app_frame_files whole = {.options = movies->options, .id = id};
    bool ok = app_frame_files_name(&whole, err);
    for (size_t i = 0; ok && i < movies->options->aov_count; i++) {
        app_bytes *bytes = &whole.files[i].bytes;
        if (movies->of_output[i])
            ok = (bytes->data = gn_movie_encode(movies->of_output[i], &bytes->size, err)) != NULL;
    }
    ok = ok && app_frame_files_write_movies(&whole, err);
    app_frame_files_free(&whole);
    return ok;
}

void app_movies_free(app_movies *movies)
{
    for (size_t i = 0; movies->of_output && i < movies->options->aov_count; i++)
        gn_movie_destroy(movies->of_output[i]);
    free(movies->of_output);
    movies->of_output = NULL;
}
