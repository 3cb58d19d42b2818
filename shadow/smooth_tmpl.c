#include "shadow/smooth.h"

#include "base/error.h"
#include "shadow/sweep.h"

/* A neighbour that differs by more is taken to lie across an edge. */
enum { GRAIN = 56 };

typedef struct smoothing {
    const gn_shadow_job *job;
    uint8_t *visibility;
    uint8_t *picture; /* of the opaque surfaces' visibility, with a margin all round */
    int pitch;
} smoothing;

static uint8_t *corner_of(const smoothing *s, const gn_patch *patch)
{
    return s->picture + (ptrdiff_t)(patch->y - s->job->receivers->top + 1) * s->pitch + patch->x +
           4;
}

static void spread_group(void *context, size_t index, int thread)
{
    (void)thread;
    const smoothing *s = context;
    const gn_group *group = &s->job->receivers->groups[index];
    if (!gn_job_reaches(s->job, group->center, group->radius))
        return;
    GN_EACH (const gn_patch, patch, &group->patches) {
        const uint8_t *values = s->visibility + group->first + patch->first;
        uint8_t *corner = corner_of(s, patch);
        if (patch->layer > 0)
            continue;
        for (ptrdiff_t row = 0; patch->whole && row < GN_BLOCK_HEIGHT; row++)
            memcpy(corner + row * s->pitch, values + row * GN_BLOCK_WIDTH, GN_BLOCK_WIDTH);
        for (int i = 0; !patch->whole && i < patch->count; i++)
            corner[(patch->words[i] >> 12 & 7) * s->pitch + (patch->words[i] >> 4 & 15)] =
                values[i];
    }
}

GN_INLINE gn_vi smoothed(const smoothing *s, const gn_patch *patch, int i, gn_vi own)
{
    const gn_vi pixel = gn_pixel_of_place(gn_patch_place(patch, i));
    const gn_vi at =
        (pixel >> 4) * s->pitch + (pixel & 15) + 3; /* one to the left, from 4 before */
    gn_vi sum = {0}, count = {0};
    for (ptrdiff_t row = -1; row <= 1; row++) {
        gn_vi words[2];
        gn_gather2(corner_of(s, patch) + row * s->pitch - 4, at >> 2, words);
        const gn_vu shift = (gn_vu)(at & 3) << 3;
        const gn_vi three =
            (gn_vi)((gn_vu)words[0] >> shift | (gn_vu)words[1] << 8 << (24 - shift));
        for (int k = 0; k < 3; k++) {
            const gn_vi value = row == 0 && k == 1 ? own : three >> 8 * k & 255;
            const gn_vmask alike = gn_maxi(value - own, own - value) <= GRAIN;
            sum += value & alike;
            count -= alike;
        }
    }
    return gn_round(gn_to_float(sum) / gn_to_float(count));
}

static void smooth_group(void *context, size_t index, int thread)
{
    (void)thread;
    const smoothing *s = context;
    const gn_group *group = &s->job->receivers->groups[index];
    if (!gn_job_reaches(s->job, group->center, group->radius))
        return;
    GN_EACH (const gn_patch, patch, &group->patches) {
        uint8_t *values = s->visibility + group->first + patch->first;
        if (gn_bytes_are(values, patch->padded, 0) || gn_bytes_are(values, patch->padded, 255))
            continue;
        for (int i = 0; i < patch->padded; i += GN_LANES)
            gn_store_bytes(values + i, smoothed(s, patch, i, gn_load_bytes(values + i)));
    }
}

bool gn_smooth(const gn_shadow_job *job, uint8_t *visibility, gn_error *err)
{
    const gn_receivers *receivers = job->receivers;
    const int pitch = (receivers->width + 2 * GN_BLOCK_WIDTH) & -GN_BLOCK_WIDTH;
    const size_t size = (size_t)pitch * (receivers->height + GN_BLOCK_HEIGHT + 2);
    if (!GN_SCRATCH(&job->shop->scratch->picture, size))
        return GN_FAIL_MEMORY(err);
    smoothing s = {.job = job,
                   .picture = memset(job->shop->scratch->picture.items, 255, size),
                   .pitch = pitch};
    s.visibility = visibility;
    gn_parallel(job->shop->team, receivers->group_count, spread_group, &s);
    gn_parallel(job->shop->team, receivers->group_count, smooth_group, &s);
    return true;
}
