#include "shadow/exact/overlap.h"

/* Judges those of a leaf's triangles whose boxes are `near` the window. */
GN_INLINE void judge(const gn_leaf *leaf, unsigned near, float widening, const gn_window *window,
                     gn_overlap *restrict out)
{
    const float step_back =
        GN_MAX(leaf->caster->margin - GN_CLEARED_TOLERANCES * window->tolerance, 0);
    const float raised = (step_back + window->tolerance) * window->per_w,
                lowered = step_back * window->per_w;
    const gn_vf u = gn_splat((window->low[GN_U] + window->high[GN_U]) / 2),
                v = gn_splat((window->low[GN_V] + window->high[GN_V]) / 2);
    const gn_vf half_u = window->high[GN_U] - u, half_v = window->high[GN_V] - v;
    unsigned some = 0, all = 0;
    for (int i = 0; i < GN_WIDE; i += GN_LANES) {
        if (GN_LANES < GN_WIDE && !(near >> i & GN_ALL_LANES))
            continue;
        /* Three tolerances are still less than a receiver's height over its own surface, so nothing
         * below that can come to count. */
        const gn_vf retreat = gn_load(leaf->retreat + i);
        gn_v3 height = gn_load3(leaf->height, i);
        height.z += gn_max(gn_min(retreat, gn_splat(window->most_retreat)) * raised, gn_splat(0)) +
                    gn_min(retreat * lowered, gn_splat(0));
        gn_store(out->at_origin + i, height.z);

        const gn_v3 above = {height.x - window->slope[0], height.y - window->slope[1], height.z};
        const gn_vf middle = gn_function_at(above, u, v),
                    spread = gn_abs(above.x) * half_u + gn_abs(above.y) * half_v;
        gn_vmask meets = middle + spread > window->floor,
                 covers = middle - spread > window->ceiling;
        gn_vf wide_u = half_u, wide_v = half_v;
        if (widening > 0) {
            /* Part of a light with a size may be behind a steep triangle. A ray that drifts aside
             * meets a less steep one higher up than a straight ray does. */
            const gn_vf closing = 1.0f - (gn_abs(height.x) + gn_abs(height.y)) * widening;
            const gn_vf rise = gn_function_at(height, u, v) - window->low[GN_HEIGHT] +
                               (gn_abs(height.x) * half_u + gn_abs(height.y) * half_v);
            const gn_vf most = gn_window_drift(window, widening, &leaf->extents, i);
            const gn_vf drift =
                gn_select(closing > 0.0f, gn_min(rise * widening / closing, most), most);
            meets |= closing <= 0.0f;
            covers &= (closing > 0.0f) & ((drift < most) | -(window->top == FLT_MAX));
            wide_u += drift;
            wide_v += drift;
        }
        for (int k = 0; k < 3; k++) {
            const gn_v3 edge = gn_load3(leaf->edges[k], i);
            const gn_vf inside = gn_function_at(edge, u, v),
                        change = gn_abs(edge.x) * wide_u + gn_abs(edge.y) * wide_v;
            meets &= inside >= -change;
            covers &= inside > change;
        }
        some |= gn_bits(meets) << i;
        all |= gn_bits(covers) << i;
    }
    out->some = some & near;
    out->all = all & near;
}

GN_INLINE int find(const gn_stream *stream, gn_leaf *leaf, float widening,
                   const gn_window_list *list, gn_overlap *restrict overlaps)
{
    gn_near near[GN_STREAM_WINDOWS];
    const int near_count = gn_near_find(stream, leaf, widening, list, near);
    int count = 0;
    if (near_count > 0)
        gn_leaf_set_up(leaf, &stream->view);
    for (const gn_near *n = near; n < near + near_count; n++) {
        overlaps[count].window = n->window;
        judge(leaf, n->triangles, widening, &stream->windows[n->window], &overlaps[count]);
        count += overlaps[count].some != 0;
    }
    return count;
}

int gn_overlaps_find(const gn_stream *stream, gn_leaf *leaf, const gn_window_list *list,
                     gn_overlap overlaps[GN_STREAM_WINDOWS])
{
    return stream->view.widening > 0 ? find(stream, leaf, stream->view.widening, list, overlaps)
                                     : find(stream, leaf, 0, list, overlaps);
}
