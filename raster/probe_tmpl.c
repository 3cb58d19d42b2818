#include "raster/probe.h"

#include "base/scalar.h"
#include "raster/stencil.h"
#include "raster/triangles.h"

#include <math.h>

static int cell_of(const gn_probe *probe)
{
    return (int)probe->y / GN_PROBE_CELL * GN_PROBE_CELLS + (int)probe->x / GN_PROBE_CELL;
}

static bool sort_into_cells(gn_probes *p)
{
    const size_t count = p->given.count, padded = count + GN_LANES;
    if (!GN_SCRATCH(&p->words, 5 * padded))
        return false;
    p->x = p->words.items;
    p->y = p->x + padded;
    p->nearness = p->y + padded;
    p->clear = p->nearness + padded;
    p->tags = (uint32_t *)(p->clear + padded);

    /* A counting sort. Counts go two places up, so that placing leaves each cell's start. */
    memset(p->starts, 0, sizeof p->starts);
    for (size_t i = 0; i < count; i++)
        p->starts[cell_of(&p->given.items[i]) + 2]++;
    for (size_t cell = 2; cell < GN_COUNT(p->starts); cell++)
        p->starts[cell] += p->starts[cell - 1];
    for (size_t i = 0; i < count; i++) {
        const gn_probe probe = p->given.items[i];
        const uint32_t at = p->starts[cell_of(&probe) + 1]++;
        p->x[at] = probe.x;
        p->y[at] = probe.y;
        p->nearness[at] = probe.nearness;
        p->tags[at] = probe.tag;
    }
    for (size_t i = 0; i < padded; i++)
        p->clear[i] = 1;
    for (size_t i = count; i < padded; i++)
        p->x[i] = p->y[i] = p->nearness[i] = 0;
    return true;
}

typedef struct corners {
    float x[3], y[3];
    float least[3]; /* of each edge function inside: 0 where the edge is the triangle's own */
} corners;

/* An edge's function is the cross product of its ends as seen from the probe. It is rounded, but
 * the neighbour across the edge gets its exact negative, so no probe falls between the two. */
GN_INLINE gn_vmask inside(const corners *c, gn_vf x, gn_vf y)
{
    gn_vmask all = gn_splati(-1);
    for (int i = 0; i < 3; i++) {
        const int next = (i + 1) % 3;
        all &= (c->x[i] - x) * (c->y[next] - y) - (c->y[i] - y) * (c->x[next] - x) >= c->least[i];
    }
    return all;
}

/* Narrows a row of cells to the columns that a wide triangle crosses. */
static void narrow(const corners *c, int row, int *first, int *last)
{
    const float top = (float)(row * GN_PROBE_CELL), bottom = top + GN_PROBE_CELL;
    for (int i = 0; i < 3; i++) {
        const float a = c->y[i] - c->y[(i + 1) % 3], b = c->x[(i + 1) % 3] - c->x[i];
        if (a == 0)
            continue;
        const float crossing = c->x[i] - b * ((b > 0 ? bottom : top) - c->y[i]) / a;
        const float cell = GN_CLAMP(crossing / GN_PROBE_CELL, -2, GN_PROBE_CELLS + 2);
        if (a > 0)
            *first = GN_MAX(*first, (int)(cell - 0.01f));
        else
            *last = GN_MIN(*last, (int)floorf(cell + 0.01f));
    }
}

/* False if there are none to be had. */
static bool ask_for_probes(gn_probes *p)
{
    if (!p->asked) {
        p->asked = true;
        p->given.count = 0;
        p->give(p->context);
        p->failed = p->failed || !sort_into_cells(p);
    }
    return !p->failed;
}

static corners clockwise_corners(const gn_triangles *t, unsigned lane)
{
    const int order[4] = {0, t->area[lane] > 0 ? 1 : 2, t->area[lane] > 0 ? 2 : 1, 0};
    corners c;
    for (int i = 0; i < 3; i++) {
        const int32_t x = t->x[order[i]][lane], y = t->y[order[i]][lane];
        const int32_t a = y - t->y[order[i + 1]][lane], b = t->x[order[i + 1]][lane] - x;
        c.x[i] = (float)x / (1 << GN_SUBPIXEL_BITS);
        c.y[i] = (float)y / (1 << GN_SUBPIXEL_BITS);
        c.least[i] = GN_OWNS_EDGE(a, b) ? 0 : FLT_MIN;
    }
    return c;
}

static void cover(const gn_piece *piece, const gn_triangles *t, unsigned lane)
{
    gn_probes *p = piece->tile->probes;
    const corners c = clockwise_corners(t, lane);
    const gn_plane plane = gn_triangles_plane(t, lane);
    const gn_rect pixels = {t->left[lane], t->top[lane], t->right[lane], t->bottom[lane]};
    for (int row = pixels.top / GN_PROBE_CELL; row <= pixels.bottom / GN_PROBE_CELL; row++) {
        const uint32_t *starts = p->starts + (size_t)row * GN_PROBE_CELLS;
        int first = pixels.left / GN_PROBE_CELL, last = pixels.right / GN_PROBE_CELL;
        if (starts[last + 1] - starts[first] > 32)
            narrow(&c, row, &first, &last);
        const int32_t end = first <= last ? (int32_t)starts[last + 1] : 0;
        for (int32_t i = first <= last ? (int32_t)starts[first] : 0; i < end; i += GN_LANES) {
            const gn_vf x = gn_load(p->x + i), y = gn_load(p->y + i);
            const gn_vmask hidden = (gn_ramp(i) < end) & inside(&c, x, y) &
                                    (gn_plane_at(&plane, x, y) > gn_load(p->nearness + i));
            if (!gn_any(hidden))
                continue;
            gn_vf taken = gn_splat(1);
            if (piece->opacity) {
                const gn_alpha_site site =
                    gn_alpha_site_at(piece, gn_splati(t->number[lane]), x, y);
                gn_quad quad;
                gn_alpha_locate(piece->opacity, &site, &quad);
                const gn_vf alpha = gn_alpha_read(piece->opacity, &site, &quad);
                const float cutoff = piece->opacity->cutoff;
                taken = cutoff > 0 ? gn_keep(alpha >= cutoff * 255, taken)
                                   : gn_saturate(alpha / 255.0f);
            }
            gn_store(p->clear + i, gn_load(p->clear + i) * (1.0f - gn_keep(hidden, taken)));
        }
    }
}

void gn_draw_on_probes(const gn_piece *piece, const gn_triangles *t, unsigned lanes)
{
    gn_probes *probes = piece->tile->probes;
    lanes &= gn_bits(t->number + gn_piece_first_id(piece) != (int32_t)probes->own_id);
    GN_EACH_BIT (lane, lanes && ask_for_probes(probes) ? lanes : 0)
        cover(piece, t, lane);
}
