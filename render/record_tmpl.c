/* The outputs that are data: one value from the one fragment at each pixel's centre. */
#include "render/band.h"
#include "render/normals.h"

typedef struct recording {
    const gn_band *band;
    const gn_output *output;
    gn_matrix to_world;
} recording;

/* One word per fragment in x, or three for a normal. */
static void find_values(const recording *r, const gn_patch *patch, size_t first, gn_v3 *values)
{
    const gn_renderer *renderer = r->band->renderer;
    const gn_output_kind kind = r->output->kind;
    if (kind == GN_OUTPUT_DEPTH)
        gn_patch_points(&r->band->receivers.lens, patch, values);
    gn_facets facets;
    if (kind == GN_OUTPUT_NORMAL && gn_patch_is_smooth(patch))
        gn_facets_find(&facets, &renderer->setup, patch, false);
    if (kind == GN_OUTPUT_NORMAL)
        gn_patch_smooth(&renderer->setup, patch, &facets, values);
    for (size_t v = 0; v < patch->padded / GN_LANES; v++)
        if (kind == GN_OUTPUT_DEPTH)
            values[v].x = values[v].z * (float)(1 / renderer->setup.stage.per_unit);
        else if (kind == GN_OUTPUT_NORMAL)
            values[v] = gn_matrix_vector(&r->to_world, values[v]);
        else if (kind == GN_OUTPUT_ID)
            values[v] = gn_v3_grey(
                (gn_vf)gn_splati((int32_t)renderer->setup.items.items[patch->draw].object));
        else
            values[v] = gn_v3_grey(gn_load(renderer->findings.items + first + v * GN_LANES));
}

static void record_patch(const recording *r, const gn_patch *patch, size_t first, gn_rect pixels)
{
    const size_t size = gn_output_pixel_size(r->output);
    char *corner = gn_output_at(r->band, r->output, patch->x, patch->y);
    const size_t stride = gn_output_stride(r->band, r->output);
    gn_v3 all[GN_PATCH_VECTORS];
    find_values(r, patch, first, all);
    for (int i = 0; i < patch->count; i += GN_LANES) {
        const gn_v3 values = all[i / GN_LANES];
        const gn_vi pixel = gn_pixel_of_place(gn_patch_place(patch, i)), x = pixel & 15,
                    y = pixel >> 4;
        GN_EACH_BIT (lane,
                     gn_bits((x <= pixels.right - patch->x) & (y <= pixels.bottom - patch->y))) {
            const int32_t words[3] = {((gn_vi)values.x)[lane], ((gn_vi)values.y)[lane],
                                      ((gn_vi)values.z)[lane]};
            char *to = corner + y[lane] * stride + x[lane] * size;
            memcpy(to, words, sizeof *words);
            if (size == sizeof words)
                memcpy(to, words, sizeof words);
        }
    }
}

static void record_group(void *context, size_t index, int thread)
{
    (void)thread;
    const recording *r = context;
    const gn_group *group = &r->band->receivers.groups[index];
    const gn_rect pixels = gn_band_tile(r->band, index);
    for (int y = pixels.top; y <= pixels.bottom; y++)
        memset(gn_output_at(r->band, r->output, pixels.left, y), 0,
               (pixels.right - pixels.left + 1) * gn_output_pixel_size(r->output));
    for (size_t i = 0; i < group->patches.count; i++)
        record_patch(r, &group->patches.items[i], group->first + group->patches.items[i].first,
                     pixels);
}

void gn_band_record(const gn_band *band, const gn_output *output)
{
    recording r = {band, output, gn_matrix_from(&band->renderer->setup.matrices.camera_to_world)};
    gn_parallel(&band->renderer->team, band->receivers.group_count, record_group, &r);
}
