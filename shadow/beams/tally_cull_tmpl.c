/* Chooses which of a tally's packets and singles go on below a box of the trees. */
#include "shadow/beams/tally.h"

/* A packet splits into singles for a box whose squared diagonal is less than this many times its
 * window's. Anything from 1 to 4 is about as quick. */
#define SPLIT_SIZE 2.0f

void gn_tally_narrow(const gn_stream *stream, const gn_extents *extents, unsigned index,
                     gn_window_list *list)
{
    const gn_tally *t = (const gn_tally *)stream;
    const gn_region r = gn_region_at(extents, index);
    int kept = 0;
    for (int i = 0, count = list->count; i < count; i++) {
        const int32_t item = list->items[kept] = list->items[i];
        const gn_rays rays =
            item < GN_STREAM_WINDOWS ? t->packets[item].rays : t->clear[item - GN_STREAM_WINDOWS];
        kept += rays && (rays & gn_tally_rays_through(t, &t->windows[item], r));
    }
    list->count = kept;
}

/* Adds a single for each of a packet's receivers that has a clear ray through a region. */
static void add_singles(gn_tally *t, int index, gn_region r, gn_window_list *singles)
{
    const gn_tally_packet *packet = &t->packets[index];
    for (int i = 0, first = packet->first; i < packet->count; i += GN_LANES, first += GN_LANES) {
        const gn_v3 at = gn_tally_load(t->at, first);
        const gn_vmask reaches = gn_tally_may_reach(t, r, at, gn_load(t->least_clear + first)) &
                                 (at.z <= r.high[GN_HEIGHT]);
        GN_EACH_BIT (lane, gn_set_bits(&packet->open, i) & gn_bits(reaches)) {
            const int slot = first + (int)lane;
            const float point[3] = {t->at[0][slot], t->at[1][slot], t->at[2][slot]};
            const gn_window window = gn_tally_window(point, point);
            if (!(t->clear[slot] & gn_tally_rays_through(t, &window, r)))
                continue;
            t->windows[GN_STREAM_WINDOWS + slot] = window;
            t->packet_of_single[slot] = (int16_t)index;
            singles->items[singles->count++] = GN_STREAM_WINDOWS + slot;
        }
    }
}

GN_INLINE float squared_diagonal(const float low[3], const float high[3])
{
    const float u = high[0] - low[0], v = high[1] - low[1], height = high[2] - low[2];
    return u * u + v * v + height * height;
}

void gn_tally_split(gn_stream *stream, const gn_extents *extents, unsigned index,
                    gn_window_list *list, gn_window_list *singles)
{
    gn_tally *t = (gn_tally *)stream;
    const gn_region r = gn_region_at(extents, index);
    const float size = squared_diagonal(r.low, r.high);
    int kept = 0;
    singles->count = 0;
    for (int i = 0, count = list->count; i < count; i++) {
        const int32_t item = list->items[kept] = list->items[i];
        const gn_window *window = &t->windows[item];
        if (item >= GN_STREAM_WINDOWS ||
            size >= SPLIT_SIZE * squared_diagonal(window->low, window->high) ||
            singles->count + t->packets[item].count > GN_STREAM_WINDOWS)
            kept++;
        else if (t->packets[item].rays & gn_tally_rays_through(t, window, r))
            add_singles(t, item, r, singles);
    }
    list->count = kept;
}
