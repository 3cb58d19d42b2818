/* The light's depth buffer, whose samples are the receivers themselves: an irregular z-buffer
 * (Johnson et al. 2005), or alias-free shadow map (Aila and Laine 2004). It has no texels, so it
 * needs no bias and gives the answer that a ray would. */
#pragma once

#include "shadow/exact/receivers.h"
#include "shadow/exact/stream.h"

#define gn_zbuffer_begin GN_FN(gn_zbuffer_begin)
#define gn_zbuffer_allow_singles GN_FN(gn_zbuffer_allow_singles)
#define gn_zbuffer_add GN_FN(gn_zbuffer_add)
#define gn_zbuffer_add_receivers GN_FN(gn_zbuffer_add_receivers)
#define gn_zbuffer_draw GN_FN(gn_zbuffer_draw)
#define gn_zbuffer_narrow GN_FN(gn_zbuffer_narrow)
#define gn_zbuffer_split GN_FN(gn_zbuffer_split)
#define gn_zbuffer_draw_leaf GN_FN(gn_zbuffer_draw_leaf)
#define gn_zbuffer_load GN_FN(gn_zbuffer_load)

enum { GN_ZBUFFER_PACKETS = GN_STREAM_WINDOWS, GN_ZBUFFER_SLOTS = 20480 };

enum { GN_SINGLE_SLOTS = 4096 }; /* all that a z-buffer takes once it may make singles */

/* Up to 128 receivers on one patch, in consecutive slots. */
typedef struct gn_packet {
    gn_set wanted;               /* the receivers to test */
    gn_set lit;                  /* the result: those that no caster wholly hides */
    gn_set pending, taken, open; /* still to be drawn; in the view at hand; not yet hidden there */
    const gn_patch *patch;
    int first, padded; /* slots; the second is a multiple of 16 */
    /* Without points, a planar patch is judged by its outline. They are made only if that fails. */
    bool has_points;
    bool touched; /* some caster may hide only part of the window, or of the light */
    bool covered; /* one solid triangle hides all the light from all of the window */
    bool dimmed;  /* `light` holds its receivers' shares */
    float skip;   /* the height over its receivers at which their rays start; usually 0 */
    float reach;  /* in a blocker search: the height over a receiver up to which it looks */
    float widest; /* and the width of the penumbra from there, in render space */
} gn_packet;

typedef enum gn_zbuffer_mode {
    GN_ZBUFFER_CENTER, /* every receiver looks at the centre of the light */
    /* Neighbouring receivers look at different points of the light, and only for blockers whose
     * penumbra is narrower than the patch. Wider ones cannot hide between its corners. */
    GN_ZBUFFER_BLOCKER_SEARCH,
} gn_zbuffer_mode;

/* Where rays meet a leaf that is not solid. They wait here until they fill vectors, which those of
 * one small triangle seldom do. */
enum { GN_MOST_CROSSINGS = 256, GN_CROSSING_ROOM = GN_MOST_CROSSINGS + 2 * GN_WIDE };
typedef struct gn_crossings {
    /* The receiver's packet, its number there and the triangle's in the leaf: bits 11 up, 4 to 10
     * and 0 to 3. */
    int32_t names[GN_CROSSING_ROOM];
    float edges[3][GN_CROSSING_ROOM], height[GN_CROSSING_ROOM];
    int count;
} gn_crossings;

typedef struct gn_zbuffer {
    gn_stream stream;
    const gn_caster_query *query;
    gn_zbuffer_mode mode;
    gn_lane_pattern pattern;
    int count, slots; /* in use */
    gn_packet packets[GN_ZBUFFER_PACKETS];
    gn_window windows[GN_ZBUFFER_PACKETS + GN_SINGLE_SLOTS]; /* the packets', then the singles' */
    int16_t packet_of_single[GN_SINGLE_SLOTS];
    bool finished[GN_ZBUFFER_PACKETS];
    /* A box with less area than this may well fall between a packet's receivers; 0 without points.
     */
    float areas[GN_ZBUFFER_PACKETS];
    gn_crossings crossings;

    /* Per slot. A point is given in render space, and turns into its u, v and height. */
    _Alignas(64) float at[3][GN_ZBUFFER_SLOTS + GN_WIDE];
    float light[3][GN_ZBUFFER_SLOTS + GN_WIDE]; /* what casters that are not solid let pass */
    /* In a blocker search: the height of the lowest blocker, which ends as the width of its
     * penumbra in render space. FLT_MAX without one. */
    float blocker[GN_ZBUFFER_SLOTS + GN_WIDE];
} gn_zbuffer;

void gn_zbuffer_begin(gn_zbuffer *z, const gn_caster_query *query, gn_zbuffer_mode mode);

/* For GN_ZBUFFER_CENTER, before any packet is added. The packets' `touched` then tells nothing. */
void gn_zbuffer_allow_singles(gn_zbuffer *z);

static inline bool gn_zbuffer_has_room(const gn_zbuffer *z, int packets, int slots)
{
    return z->count + packets <= GN_ZBUFFER_PACKETS &&
           z->slots + slots <= (z->stream.split ? GN_SINGLE_SLOTS : GN_ZBUFFER_SLOTS);
}

/* Whether a patch's packet can do without points. */
static inline bool gn_patch_has_outline(const gn_patch *patch)
{
    return patch->planar && patch->terminator_offset == 0;
}

/* Adds a packet of `padded` slots. If it `has_points`, the caller stores them in `at`. */
gn_packet *gn_zbuffer_add(gn_zbuffer *z, const gn_patch *patch, int padded, gn_set wanted,
                          bool has_points);

/* Adds a packet of a patch's receivers, each at its gn_first_sample. */
gn_packet *gn_zbuffer_add_receivers(gn_zbuffer *z, const gn_receivers *receivers, gn_set wanted);

/* Finds the light at all the receivers. */
void gn_zbuffer_draw(gn_zbuffer *z);

/* One channel of the result, for a packet's receivers from `i` on. */
GN_INLINE gn_vf gn_zbuffer_light(const gn_zbuffer *z, const gn_packet *packet, int channel, int i)
{
    return gn_keep(gn_set_lanes(&packet->lit, i),
                   packet->dimmed ? gn_load(z->light[channel] + packet->first + i) : gn_splat(1));
}

/* The rest is shared by zbuffer_tmpl.c, which lays out the views, and zbuffer_draw_tmpl.c. */

void gn_zbuffer_narrow(const gn_stream *stream, const gn_extents *extents, unsigned index,
                       gn_window_list *list);
void gn_zbuffer_split(gn_stream *stream, const gn_extents *extents, unsigned index,
                      gn_window_list *list, gn_window_list *singles);
void gn_zbuffer_draw_leaf(gn_stream *stream, gn_leaf *leaf, const gn_window_list *list);

/* Readies a packet that a caster has touched for tests of its single receivers. */
void gn_zbuffer_load(gn_zbuffer *z, int index);
