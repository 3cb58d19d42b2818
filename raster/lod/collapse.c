#include "raster/lod/collapse.h"

#include "raster/lod/attributes.h"

/* An edge counts as an error of its length times this, times the change in a normal or colour. */
#define SHADING_GAIN 0.5f
/* It counts as at most this share of its length, however much the normals have changed. At an error
 * of a quarter of a pixel, bumpy surfaces thus keep edges of up to 4 pixels. */
#define EDGE_ERROR 0.0625f
/* It counts as at least this share. Larger triangles would save no time, and where two surfaces lie
 * closer than the error, as a label does on a bottle, would cross in patches large enough to see.
 */
#define LEAST_EDGE_ERROR 0.03125f
/* Strong changes of colour count beyond both, up to this share. */
#define COLOR_EDGE_ERROR 0.25f
/* A corner takes no wedge whose attributes are farther than this from its own. */
#define MOST_CONTRAST 1.0f

/* One lane of a batch. */
typedef struct ring {
    const gn_chunk *chunk;
    const gn_attributes *attributes;
    const gn_rings *rings;
    int lane;
    uint32_t vertex;
} ring;

static uint32_t next_of(const ring *r, uint32_t slot)
{
    return (uint32_t)r->rings->next[slot][r->lane];
}

static uint32_t last_of(const ring *r, uint32_t slot)
{
    return (uint32_t)r->rings->last[slot][r->lane];
}

/* The position of a neighbour, relative to the vertex. */
static gn_vf offset_of(const ring *r, uint32_t neighbour)
{
    return r->chunk->positions.items[neighbour] - r->chunk->positions.items[r->vertex];
}

/* The wedge at the vertex's own corner in a slot, or 1 or 2 steps further round the triangle. */
static uint32_t wedge_at(const ring *r, uint32_t slot, uint32_t steps)
{
    const uint32_t corner = r->chunk->fans.items[r->vertex].corners[slot];
    return r->chunk->triangles.items[corner / 4].wedges[gn_corner_after(corner, steps)];
}

/* The distance from the vertex to the segment between two of its neighbours. */
static float distance_to_edge(const ring *r, uint32_t first, uint32_t second)
{
    const gn_vf from = offset_of(r, first), along = offset_of(r, second) - from;
    const float share = -gn_sum(from * along) / (gn_sum(along * along) + 1e-30f);
    return gn_norm(from + along * GN_CLAMP(share, 0.0f, 1.0f));
}

/* Each of the two vanishing triangles leads from a wedge of the vertex to one of the target. */
typedef struct seam {
    uint32_t from[2], to[2];
    bool parts_charts; /* the two of the target lie in different places of a texture */
    bool blurred;      /* some corner gets the normal or colour from across a seam */
    float shift;       /* how far the seam moves sideways */
} seam;

/* For a wedge that the edge does not lead on from: the side whose attributes are more alike, or -1
 * if neither will do. */
static int nearer_side(const ring *r, const seam *s, uint32_t wedge)
{
    float contrasts[2];
    for (int k = 0; k < 2; k++)
        contrasts[k] = gn_attributes_share_chart(r->attributes, wedge, s->from[k])
                           ? gn_attributes_contrast(r->attributes, wedge, s->to[k])
                           : INFINITY;
    const int side = contrasts[1] < contrasts[0];
    const bool ambiguous = s->parts_charts && contrasts[!side] < INFINITY;
    return contrasts[side] <= MOST_CONTRAST && !ambiguous ? side : -1;
}

/* Gives each corner the target's wedge on its own side of the seam. False if the collapse would
 * take a corner to another part of a texture. */
static bool follow_seam(const ring *r, seam *s, gn_collapse *c)
{
    const uint32_t valence = (uint32_t)r->rings->valences[r->lane];
    s->from[0] = wedge_at(r, c->vanishing[0], 0);
    s->from[1] = wedge_at(r, c->vanishing[1], 0);
    s->parts_charts = !gn_attributes_share_chart(r->attributes, s->to[0], s->to[1]);
    uint32_t far_end = c->target; /* of the seam: the neighbours within one side cancel out */
    uint32_t stray = GN_CHUNK_NONE;
    int stray_side = 0;
    for (uint32_t slot = 0; slot < valence; slot++) {
        const uint32_t own = wedge_at(r, slot, 0);
        int side = own == s->from[1];
        if (s->from[0] == s->from[1] || own != s->from[side]) {
            side = stray_side = own == stray ? stray_side : nearer_side(r, s, own);
            stray = own;
            if (side < 0)
                return false;
        }
        c->wedges[slot] = s->to[side];
        far_end ^= side ? next_of(r, slot) ^ last_of(r, slot) : 0;
    }
    s->blurred = stray != GN_CHUNK_NONE;
    if (s->blurred && !s->parts_charts)
        return true;
    for (uint32_t slot = 0; slot < valence; slot++)
        if (next_of(r, slot) == far_end) {
            s->shift = distance_to_edge(r, c->target, far_end);
            return true;
        }
    return false;
}

static bool choose_wedges(const ring *r, seam *s, gn_collapse *c)
{
    *s = (seam){.to = {wedge_at(r, c->vanishing[0], 1), wedge_at(r, c->vanishing[1], 2)}};
    if (r->chunk->vertices.items[r->vertex].on_seam || s->to[0] != s->to[1])
        return follow_seam(r, s, c);
    for (int slot = 0; slot < GN_MOST_VALENCE; slot++)
        c->wedges[slot] = s->to[0];
    return true;
}

static gn_attribute_loss find_loss(const ring *r, const gn_moves *moves, const gn_collapse *c)
{
    const uint32_t slot = (uint32_t)moves->below[r->lane];
    const float next = moves->weights[0][r->lane], last = moves->weights[1][r->lane];
    const gn_replacement replacement = {
        .removed = wedge_at(r, slot, 0),
        .corners = {c->wedges[slot], wedge_at(r, slot, 1), wedge_at(r, slot, 2)},
        .positions = {offset_of(r, c->target), offset_of(r, next_of(r, slot)),
                      offset_of(r, last_of(r, slot))},
        .weights = {1 - next - last, next, last}};
    return gn_attributes_loss(r->attributes, &replacement);
}

/* On the rim of a sheet, the vertex can lie in the plane of every face and yet beyond them. */
static float distance_beyond(const ring *r, const gn_moves *moves, uint32_t target)
{
    const uint32_t slot = (uint32_t)moves->below[r->lane];
    const float next = moves->weights[0][r->lane], last = moves->weights[1][r->lane];
    if (!moves->creased[r->lane] || GN_MIN(next, last) >= 0)
        return 0;
    return distance_to_edge(r, target, next < last ? last_of(r, slot) : next_of(r, slot));
}

/* Vertices lie on the true surface, so an earlier deviation is zero where the new one peaks, and
 * peaks where the new one has fallen off. The share is fitted so that the result is about the
 * greatest distance that is measured between the surfaces. It is not a strict bound. */
static float accumulate(float earlier, float added)
{
    return GN_MAX(added, earlier + 0.65f * added);
}

bool gn_collapse_judge(gn_collapse *collapse, const gn_chunk *chunk, const gn_rings *rings,
                       const gn_moves *moves, int lane, float allowed)
{
    const gn_attributes *attributes = &chunk->attributes;
    const ring r = {chunk, attributes, rings, lane, (uint32_t)rings->vertices[lane]};
    gn_collapse *c = collapse;
    c->vertex = r.vertex;
    c->vanishing[0] = (uint32_t)moves->vanishing[0][lane];
    c->vanishing[1] = (uint32_t)moves->vanishing[1][lane];
    c->target = next_of(&r, c->vanishing[0]);
    const float earlier = chunk->vertices.items[r.vertex].deviation;
    /* Slivers that merge side by side count by their width, unless they would shear a texture. */
    const bool textured = gn_attributes_textured(attributes);
    const float longest = moves->lengths[lane];
    const float length = textured ? longest : GN_MIN(longest, 3 * moves->widths[lane]);

    c->error = GN_MAX(accumulate(earlier, moves->heights[lane]), LEAST_EDGE_ERROR * length);
    if (c->error > allowed)
        return true;
    seam s;
    if (!choose_wedges(&r, &s, c))
        return false;
    const float beyond = distance_beyond(&r, moves, c->target);
    float added = GN_MAX(moves->heights[lane], GN_MAX(s.shift, beyond)), shading = EDGE_ERROR;
    /* Normals need no look where the edges are too short to matter. */
    if (textured || attributes->colors || (shading * length > allowed && !s.blurred)) {
        const gn_attribute_loss loss = find_loss(&r, moves, c);
        const float change =
            GN_MAX(attributes->normals ? loss.normal : moves->turns[lane], loss.color);
        added = GN_MAX(added, GN_MIN(loss.slide, length));
        shading =
            s.blurred ? EDGE_ERROR : GN_CLAMP(SHADING_GAIN * change, LEAST_EDGE_ERROR, EDGE_ERROR);
        shading = GN_MAX(shading, COLOR_EDGE_ERROR * loss.color);
    }
    c->deviation = accumulate(earlier, added);
    c->error = GN_MAX(c->deviation, shading * length);
    return true;
}
