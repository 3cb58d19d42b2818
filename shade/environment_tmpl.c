#include "shade/environment.h"

#include "fragments/load.h"
#include "scenes/environment/lookup.h"

static void locate(const gn_environment_light *environment, int vectors, const gn_v3 *directions,
                   gn_panorama_point *restrict points)
{
    GN_ASSERT(vectors <= GN_PATCH_VECTORS);
    for (int v = 0; v < vectors; v++)
        points[v] = gn_panorama_locate(gn_matrix_vector(&environment->to_map, directions[v]));
}

static bool all_alike(const gn_v3 *directions, int vectors)
{
    const gn_v3 first = directions[0];
    for (int v = 1; v < vectors; v++)
        if (gn_any(((gn_vi)directions[v].x != (gn_vi)first.x) |
                   ((gn_vi)directions[v].y != (gn_vi)first.y) |
                   ((gn_vi)directions[v].z != (gn_vi)first.z)))
            return false;
    return true;
}

void gn_environment_diffuse(const gn_environment_light *environment, int vectors,
                            const gn_v3 *normals, gn_v3 *radiance)
{
    const gn_panorama *blurred = &environment->map->blurred;
    const gn_level_lanes level = gn_level_splat(blurred, GN_ROUGHEST_LEVEL);
    const int distinct = vectors > 1 && all_alike(normals, vectors) ? 1 : vectors;
    gn_panorama_point points[GN_PATCH_VECTORS];
    locate(environment, distinct, normals, points);
    gn_panorama_quad quads[GN_PATCH_VECTORS];
    for (int v = 0; v < distinct; v++)
        gn_panorama_find_quad(&quads[v], level, points[v]);
    for (int v = 0; v < distinct; v++)
        radiance[v] = gn_panorama_mix(blurred, &quads[v], gn_splat(environment->intensity));
    for (int v = distinct; v < vectors; v++)
        radiance[v] = radiance[0];
}

/* Mixes the two nearest levels. Skipping one that has no share changes no bit. */
void gn_environment_glossy(const gn_environment_light *environment, int vectors,
                           const gn_v3 *directions, const gn_vf *roughness, gn_v3 *radiance)
{
    const gn_panorama *blurred = &environment->map->blurred;
    gn_panorama_point points[GN_PATCH_VECTORS];
    locate(environment, vectors, directions, points);
    gn_panorama_quad quads[GN_PATCH_VECTORS][2];
    gn_vf rougher[GN_PATCH_VECTORS]; /* the second level's share */
    bool mixed[GN_PATCH_VECTORS];
    for (int v = 0; v < vectors; v++) {
        const gn_vf place = gn_saturate(roughness[v]) * (float)GN_ROUGHEST_LEVEL;
        const gn_vi level = gn_to_int(place),
                    next = gn_mini(level + 1, gn_splati(GN_ROUGHEST_LEVEL));
        rougher[v] = place - gn_to_float(level);
        mixed[v] = gn_any(rougher[v] > 0.0f);
        gn_panorama_find_quad(&quads[v][0], gn_level_gather(blurred, level), points[v]);
        if (mixed[v])
            gn_panorama_find_quad(&quads[v][1], gn_level_gather(blurred, next), points[v]);
    }
    for (int v = 0; v < vectors; v++) {
        radiance[v] =
            gn_panorama_mix(blurred, &quads[v][0], (1.0f - rougher[v]) * environment->intensity);
        if (mixed[v])
            radiance[v] =
                gn_v3_add(radiance[v], gn_panorama_mix(blurred, &quads[v][1],
                                                       rougher[v] * environment->intensity));
    }
}
