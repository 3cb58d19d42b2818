/* The outputs that are data: each pixel's value comes from the one fragment at its centre.
 *
 * There is little to work out, so the time goes on writing. A row of a tile's blocks is put
 * together in the cache, and each pixel of the output is then written once, in long runs. */
#include "fragments/normals.h"
#include "render/passes/passes.h"
#include "shade/texturing/bumps.h"
#include "shadow/environment/environment.h"

enum { MOST_CHANNELS = 3 };

typedef struct pass {
    const gn_fragment_buffer *fragments;
    const gn_light_buffers *buffers;
    gn_output_kind kind;
    gn_output_rows rows;
    gn_matrix to_world;
} pass;

static void find_smooth_normals(const gn_draw_list *list, const gn_patch *patch, gn_v3 *normals)
{
    gn_barycentrics bary;
    if (gn_patch_is_smooth(patch))
        gn_barycentrics_find(&bary, list, patch, false);
    gn_patch_shading_normals(list, patch, &bary, normals);
}

static void find_mapped_normals(const gn_draw_list *list, const gn_patch *patch, gn_v3 *normals)
{
    /* These two are large, and reading a map needs only the fields that are set here. */
    gn_surface surface;
    gn_map_reader at;
    surface.context = &(gn_shading_context){.model = GN_SHADING_PBR, .list = list};
    surface.instance = patch->instance;
    surface.vectors = patch->padded / GN_LANES;
    at.located = GN_MAP_COUNT;
    gn_barycentrics_find(&at.bary, list, patch, true);
    gn_patch_shading_normals(list, patch, &at.bary, normals);
    gn_texels texels;
    gn_bend_normals(&surface, &at, GN_MAP_NORMAL, patch->instance->material->normal_scale, normals,
                    &texels);
}

static void find_normals(const pass *p, const gn_patch *patch, gn_v3 *values)
{
    const gn_material *material = patch->instance->material;
    if (p->kind == GN_OUTPUT_SHADING_NORMAL && gn_has_map(material, GN_MAP_NORMAL) &&
        !material->unlit)
        find_mapped_normals(p->fragments->list, patch, values);
    else
        find_smooth_normals(p->fragments->list, patch, values);
    const gn_matrix to_world = p->to_world; /* a copy, which no store can change */
    for (int v = 0; v < patch->padded / GN_LANES; v++)
        values[v] = gn_matrix_vector(&to_world, values[v]);
}

static void find_positions(const pass *p, const gn_patch *patch, gn_v3 *values)
{
    const gn_vf unit = gn_splat((float)(1 / p->fragments->list->space.per_unit));
    const gn_matrix to_world = p->to_world;
    gn_patch_points(&p->fragments->lens, patch, values);
    for (int v = 0; v < patch->padded / GN_LANES; v++)
        values[v] = gn_matrix_point(&to_world, gn_v3_scale(values[v], unit));
}

/* From true triangles of the mesh's geometry to their values in GN_OUTPUT_TRIANGLE. */
static gn_vi indices_in_file(const gn_mesh *mesh, gn_vi triangles)
{
    if (!mesh->geometry.triangle_sources || mesh->line_radius > 0)
        return gn_splati((int32_t)GN_NO_TRIANGLE);
    gn_vi indices = gn_gather(mesh->geometry.triangle_sources, triangles);
    for (int i = 0; mesh->file_order.count > 0 && i < GN_LANES; i++)
        indices[i] = (int32_t)gn_file_order_find(&mesh->file_order, (uint32_t)indices[i]);
    return indices;
}

static void find_triangles(const gn_patch *patch, gn_v3 *values)
{
    gn_vi indices[GN_PATCH_VECTORS];
    const int count = gn_patch_triangles(patch, patch->instance, indices);
    for (int v = 0; v < count; v++)
        indices[v] = indices_in_file(patch->instance->mesh, indices[v]);
    for (int v = 0; v < patch->padded / GN_LANES; v++)
        values[v].x =
            (gn_vf)(patch->id ? indices[0]
                    : patch->indexed
                        ? gn_permute(indices[0], gn_patch_word(patch, GN_WORD_ID, v * GN_LANES))
                        : indices[v]);
}

/* Gives one word per fragment in x, or three for an output of three channels. */
GN_INLINE void find_values(const pass *p, const gn_patch *patch, size_t first, gn_v3 *values)
{
    const size_t vectors = patch->padded / GN_LANES;
    if (p->kind == GN_OUTPUT_NORMAL || p->kind == GN_OUTPUT_SHADING_NORMAL) {
        find_normals(p, patch, values);
    } else if (p->kind == GN_OUTPUT_POSITION) {
        find_positions(p, patch, values);
    } else if (p->kind == GN_OUTPUT_TRIANGLE) {
        find_triangles(patch, values);
    } else if (p->kind == GN_OUTPUT_DEPTH) {
        const float unit = (float)(1 / p->fragments->list->space.per_unit);
        gn_patch_points(&p->fragments->lens, patch, values);
        for (size_t v = 0; v < vectors; v++)
            values[v].x = values[v].z * unit;
    } else if (p->kind == GN_OUTPUT_ID) {
        for (size_t v = 0; v < vectors; v++)
            values[v].x = (gn_vf)gn_splati((int32_t)patch->instance->object);
    } else if (p->kind == GN_OUTPUT_OCCLUSION) {
        gn_patch_readings readings;
        gn_occlusion_read(&p->buffers->of_faces, patch, &readings);
        for (size_t v = 0; v < vectors; v++)
            values[v].x = readings.shares[GN_SHARE_OPEN][v];
    } else if (p->kind == GN_OUTPUT_COMPARISON || p->kind == GN_OUTPUT_LOOKUP) {
        const size_t stride = p->fragments->padded;
        const float *at = p->buffers->inspected.items + first;
        for (size_t v = 0; v < vectors; v++, at += GN_LANES)
            values[v] = (gn_v3){gn_load(at), gn_load(at + stride), gn_load(at + 2 * stride)};
    } else {
        for (size_t v = 0; v < vectors; v++)
            values[v].x = gn_load(p->buffers->inspected.items + first + v * GN_LANES);
    }
}

/* Stores three words per lane, lane after lane. */
GN_INLINE void store_triples(int32_t *to, gn_v3 v)
{
#pragma GCC unroll 3
    for (int first = 0; first < 3 * GN_LANES; first += GN_LANES) {
        const gn_vi lane = gn_ramp(first) / 3, channel = gn_ramp(first) % 3;
        gn_storei(to + first, gn_selecti(channel == 0, gn_permute((gn_vi)v.x, lane),
                                         gn_selecti(channel == 1, gn_permute((gn_vi)v.y, lane),
                                                    gn_permute((gn_vi)v.z, lane))));
    }
}

/* `block` is the first word of the patch's block, whose rows lie `pitch` pixels apart. */
GN_INLINE void place_values(const gn_patch *patch, const gn_v3 *values, ptrdiff_t channels,
                            int32_t *restrict block, ptrdiff_t pitch)
{
    if (patch->whole) {
        for (int i = 0; i < GN_BLOCK_PIXELS; i += GN_LANES) {
            int32_t *to = block + (i / GN_BLOCK_WIDTH * pitch + i % GN_BLOCK_WIDTH) * channels;
            if (channels == 1)
                gn_storei(to, (gn_vi)values[i / GN_LANES].x);
            else
                store_triples(to, values[i / GN_LANES]);
        }
        return;
    }
    int32_t places[GN_PATCH_FRAGMENTS], words[GN_PATCH_FRAGMENTS * MOST_CHANNELS];
    const int count = patch->count;
    for (int i = 0; i < count; i += GN_LANES) {
        const gn_vi pixel = gn_pixel_of_position(gn_patch_position(patch, i));
        gn_storei(places + i, ((pixel >> 4) * (int32_t)pitch + (pixel & 15)) * (int32_t)channels);
        if (channels == 1)
            gn_storei(words + i, (gn_vi)values[i / GN_LANES].x);
        else
            store_triples(words + i * channels, values[i / GN_LANES]);
    }
    for (int i = 0; i < count; i++)
        memcpy(block + places[i], words + i * channels, channels * sizeof *words);
}

GN_INLINE void write_tile(const pass *p, size_t index, ptrdiff_t channels)
{
    const gn_patch_group *group = &p->fragments->groups[index];
    const gn_rect pixels = gn_group_pixels(p->fragments, index);
    const ptrdiff_t pitch = p->fragments->tile_size;
    const size_t row_bytes = (pixels.right - pixels.left + 1) * p->rows.pixel_size;
    _Alignas(64) int32_t words[GN_BLOCK_HEIGHT * GN_MAX_TILE * MOST_CHANNELS];
    const gn_vi background = p->kind == GN_OUTPUT_TRIANGLE
                                 ? gn_splati((int32_t)GN_NO_TRIANGLE)
                                 : (gn_vi)gn_splat(p->kind == GN_OUTPUT_OCCLUSION ? 1 : 0);
    size_t next = 0;
    bool blank = false; /* `words` holds only the background */
    for (int top = pixels.top; top <= pixels.bottom; top += GN_BLOCK_HEIGHT) {
        for (ptrdiff_t i = 0; !blank && i < GN_BLOCK_HEIGHT * pitch * channels; i += GN_LANES)
            gn_storei(words + i, background);
        blank = true;
        for (; next < group->patches.count && group->patches.items[next].y == top; next++) {
            const gn_patch *patch = &group->patches.items[next];
            if (next + 2 < group->patches.count && patch[2].words)
                gn_prefetch(patch[2].words, sizeof(int32_t) * GN_WORD_COUNT * patch[2].padded);
            blank = false;
            gn_v3 values[GN_PATCH_VECTORS];
            find_values(p, patch, group->first + patch->first, values);
            place_values(patch, values, channels, words + (patch->x - pixels.left) * channels,
                         pitch);
        }
        for (int y = top; y <= GN_MIN(top + GN_BLOCK_HEIGHT - 1, pixels.bottom); y++)
            memcpy(gn_output_at(&p->rows, pixels.left, y), words + (y - top) * pitch * channels,
                   row_bytes);
    }
}

static void write_group(void *context, size_t index, int thread)
{
    (void)thread;
    const pass *p = context;
    if (gn_output_traits_of(p->kind)->channels == MOST_CHANNELS)
        write_tile(p, index, MOST_CHANNELS);
    else
        write_tile(p, index, 1);
}

void gn_data_pass(const gn_fragment_buffer *fragments, const gn_light_buffers *buffers,
                  const gn_transform *camera_to_world, const gn_output *output, gn_team *team)
{
    GN_ASSERT(fragments->samples == 1);
    pass p = {fragments, buffers, output->kind, gn_output_rows_of(output, fragments->width),
              gn_matrix_from(camera_to_world)};
    gn_parallel_tiles(team, fragments->group_count, write_group, &p);
}
