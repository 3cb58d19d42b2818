#include "raster/stencil.h"

#include "raster/weights.h"

GN_INLINE void store_stencil(float *to, const gn_v3 rows[3], const gn_vf values[3])
{
    const gn_v3 plane =
        gn_v3_step(gn_v3_scale(rows[0], values[1] - values[0]), rows[1], values[2] - values[0]);
    gn_store4(to, (const gn_vf[]){plane.x, plane.y, plane.z, values[0]});
}

void gn_stencils_prepare(gn_piece *piece)
{
    const gn_opacity *o = piece->opacity;
    const float(*m)[3] = o->sampler.uv_matrix;
    const size_t first = piece->cluster->first_vertex;
    const int count = (int)piece->cluster->triangle_count,
              shift = piece->draw->geometry->point_radius > 0 ? 2 : 0;
    for (int i = 0; (o->alphas || o->colors) && i < count; i += GN_LANES) {
        const gn_vi corners = gn_loadi(piece->corners + i) & (gn_ramp(i) < count);
        const gn_vi vertices[3] = {corners & 255, corners >> 8 & 255, corners >> 16};
        gn_v3 edges[2], rows[3];
        const gn_v3 origin = gn_triangle_edges(piece->positions, vertices, edges);
        gn_weight_rows(&piece->to_clip_rounded, piece->view->perspective, origin, edges, rows);
        gn_vf values[GN_STENCIL_DIVISOR][3];
        for (int k = 0; k < 3; k++) {
            gn_vi uv[2] = {0};
            if (o->uvs)
                gn_gather2(o->uvs + 2 * first, vertices[k] >> shift << 1, uv);
            const gn_vf s = (gn_vf)uv[0], t = (gn_vf)uv[1];
            values[GN_STENCIL_U][k] =
                o->sampler.transformed ? s * m[0][0] + t * m[0][1] + m[0][2] : s;
            values[GN_STENCIL_V][k] =
                o->sampler.transformed ? s * m[1][0] + t * m[1][1] + m[1][2] : t;
            values[GN_STENCIL_ALPHA][k] =
                o->colors ? (gn_vf)gn_gather(o->colors + 4 * first + 3, vertices[k] >> shift << 2)
                          : gn_splat(1);
        }
        for (int which = 0; which < (o->colors ? GN_STENCIL_DIVISOR : GN_STENCIL_ALPHA); which++)
            store_stencil(piece->stencils[which] + 4 * (size_t)i, rows, values[which]);
        gn_store4(piece->stencils[GN_STENCIL_DIVISOR] + 4 * (size_t)i,
                  (const gn_vf[]){rows[2].x, rows[2].y, rows[2].z, gn_splat(0)});
    }
}
