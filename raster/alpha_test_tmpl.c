/* Sets up the varyings that the alpha test reads, and reads the alpha of blended surfaces. */
#include "raster/alpha_test.h"

#include "raster/weights.h"

GN_INLINE void store_varying(gn_table *table, int first, const gn_v3 rows[3], const gn_vf values[3])
{
    const gn_v3 plane =
        gn_v3_step(gn_v3_scale(rows[0], values[1] - values[0]), rows[1], values[2] - values[0]);
    gn_table_store(table, first, (const gn_vf[]){plane.x, plane.y, plane.z, values[0]});
}

void gn_alpha_test_setup(gn_draw_state *state)
{
    const gn_opacity *o = state->opacity;
    const size_t first = state->cluster->first_vertex;
    const int count = (int)state->cluster->triangle_count,
              shift = state->placed->draw.geometry->point_radius > 0 ? 2 : 0;
    for (int i = 0; (o->alphas || o->colors) && i < count; i += GN_LANES) {
        const gn_vi corners = gn_loadi(state->corners + i) & (gn_ramp(i) < count);
        const gn_vi vertices[3] = {corners & 255, corners >> 8 & 255, corners >> 16};
        gn_v3 edges[2], rows[3];
        const gn_v3 origin = gn_triangle_edges(state->positions, vertices, edges);
        gn_weight_rows(&state->placed->to_clip_rounded, state->view->perspective, origin, edges,
                       rows);
        gn_vf values[GN_VARYING_DIVISOR][3];
        for (int k = 0; k < 3; k++) {
            gn_vi uv[2] = {0};
            if (o->uvs)
                gn_gather2(o->uvs + 2 * first, vertices[k] >> shift << 1, uv);
            values[GN_VARYING_U][k] = (gn_vf)uv[0];
            values[GN_VARYING_V][k] = (gn_vf)uv[1];
            gn_uv_transform(&o->sampler, true, &values[GN_VARYING_U][k], &values[GN_VARYING_V][k]);
            values[GN_VARYING_ALPHA][k] =
                o->colors ? (gn_vf)gn_gather(o->colors + 4 * first + 3, vertices[k] >> shift << 2)
                          : gn_splat(1);
        }
        for (int which = 0; which < (o->colors ? GN_VARYING_DIVISOR : GN_VARYING_ALPHA); which++)
            store_varying(&state->varyings[which], i, rows, values[which]);
        gn_table_store(&state->varyings[GN_VARYING_DIVISOR], i,
                       (const gn_vf[]){rows[2].x, rows[2].y, rows[2].z, gn_splat(0)});
    }
}

/* The bilinear alpha in one mipmap level per lane, from 0 to 255. */
GN_INLINE gn_vf read_level(const gn_opacity *o, gn_vi level, gn_vmask magnified, gn_vf u, gn_vf v)
{
    gn_texel_quad quad;
    gn_texel_quad_locate(&quad, &o->sampler, gn_gather(o->level_starts, level),
                         gn_maxi(gn_splati(o->width) >> level, gn_splati(1)),
                         gn_maxi(gn_splati(o->height) >> level, gn_splati(1)), magnified, u, v);
    gn_vi top[2], bottom[2];
    gn_gather2(o->texels, quad.top, top);
    gn_gather2(o->texels, quad.bottom, bottom);
    return gn_mix(gn_mix(gn_field(top[0], 24, 8), gn_field(top[1], 24, 8), quad.across),
                  gn_mix(gn_field(bottom[0], 24, 8), gn_field(bottom[1], 24, 8), quad.across),
                  quad.down);
}

/* The trilinear alpha, from 0 to 255. */
GN_INLINE gn_vf read_filtered(const gn_opacity *o, const gn_uv *at)
{
    const gn_vf detail =
        o->cutoff > 0 ? gn_splat(0) : gn_level_of_detail(o->width, o->height, o->level_count, at);
    const gn_vf u = gn_wrapped(at->u, o->sampler.wrap_u), v = gn_wrapped(at->v, o->sampler.wrap_v);
    const gn_vi level = gn_to_int(detail);
    const gn_vf finer = read_level(o, level, detail == 0.0f, u, v),
                share = detail - gn_to_float(level);
    const gn_vmask between = share > 0.0f;
    return gn_any(between)
               ? gn_mix(finer, read_level(o, level - between, gn_splati(0), u, v), share)
               : finer;
}

gn_vf gn_alpha_on_triangle(const gn_draw_state *state, int triangle, gn_vf x, gn_vf y)
{
    const gn_opacity *o = state->opacity;
    float planes[4][4];
    for (int k = 0; k < 16; k++)
        planes[k / 4][k % 4] = gn_table_word(&state->varyings[k / 4], triangle, k % 4);
    const float *d = planes[GN_VARYING_DIVISOR], *a = planes[GN_VARYING_ALPHA],
                *u = planes[GN_VARYING_U], *v = planes[GN_VARYING_V];
    const gn_vf w = 1.0f / (x * d[0] + d[2] + y * d[1]);
    gn_vf alpha = gn_splat(o->alpha);
    if (o->colors)
        alpha *= (x * a[0] + a[2] + y * a[1]) * w + a[3];
    if (!o->alphas)
        return alpha;
    /* The changes per pixel follow from the quotient rule. */
    const gn_vf du = (x * u[0] + u[2] + y * u[1]) * w, dv = (x * v[0] + v[2] + y * v[1]) * w;
    const gn_uv at = {du + u[3],
                      dv + v[3],
                      (u[0] - du * d[0]) * w,
                      (v[0] - dv * d[0]) * w,
                      (u[1] - du * d[1]) * w,
                      (v[1] - dv * d[1]) * w};
    return alpha * read_filtered(o, &at) / 255.0f;
}
