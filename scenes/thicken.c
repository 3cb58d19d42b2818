#include "scenes/thicken.h"

#include "base/memory.h"

#include <float.h>

enum { SAMPLED_CLUSTERS = 128, SAMPLES_PER_CLUSTER = 4, NEIGHBOURS = 4 };

static float usable_radius(double radius)
{
    return radius > 0 ? (float)GN_CLAMP(radius, FLT_MIN, FLT_MAX / 4) : 0.01F;
}

/* The distance from one point of a cluster to its fourth nearest, or infinity without one. */
static double neighbour_distance(const float *positions, size_t count, size_t point)
{
    double nearest[NEIGHBOURS] = {INFINITY, INFINITY, INFINITY, INFINITY};
    const gn_vec3 own = gn_vec3_from(positions + 3 * point);
    for (size_t other = 0; other < count; other++) {
        double distance = gn_length(gn_sub(gn_vec3_from(positions + 3 * other), own));
        for (int k = 0; k < NEIGHBOURS && distance > 0; k++) {
            const double farther = GN_MAX(distance, nearest[k]);
            nearest[k] = GN_MIN(distance, nearest[k]);
            distance = farther;
        }
    }
    return nearest[NEIGHBOURS - 1];
}

static int compare_doubles(const void *left, const void *right)
{
    const double a = *(const double *)left, b = *(const double *)right;
    return (a > b) - (a < b);
}

/* On a grid of pitch s the fourth neighbour is s away, and squares of radius 0.71 s cover it at any
 * turn. Among random points of that density it is 1.1 s away, and radius s covers 98%. */
float gn_point_radius(const gn_geometry *cloud)
{
    double distances[SAMPLED_CLUSTERS * SAMPLES_PER_CLUSTER];
    const size_t sampled = GN_MIN(cloud->cluster_count, SAMPLED_CLUSTERS);
    size_t count = 0;
    for (size_t i = 0; i < sampled; i++) {
        const gn_cluster *cluster = &cloud->clusters[i * cloud->cluster_count / sampled];
        for (size_t k = 0; k < SAMPLES_PER_CLUSTER; k++)
            distances[count++] = neighbour_distance(
                cloud->positions + 3 * (size_t)cluster->first_vertex, cluster->vertex_count,
                k * cluster->vertex_count / SAMPLES_PER_CLUSTER);
    }
    qsort(distances, count, sizeof *distances, compare_doubles);
    const double closing = 0.8 * distances[count * 2 / 3];

    const double size = gn_box_radius(cloud->box);
    const double least = 0.1 * size / sqrt(cloud->vertex_count);
    const double radius = GN_MIN(GN_MAX(closing, least), size / 40);
    return usable_radius(size > 4 * cloud->point_radius ? radius : 0);
}

/* Two or three pixels in a picture of the whole, and finer where the lines are short and so dense.
 */
float gn_line_radius(const float *positions, const uint32_t *ends, size_t line_count, gn_box box)
{
    double total = 0;
    for (size_t i = 0; i < line_count; i++)
        total += gn_length(gn_sub(gn_vec3_from(positions + 3 * (size_t)ends[2 * i]),
                                  gn_vec3_from(positions + 3 * (size_t)ends[2 * i + 1])));
    const double size = gn_box_radius(box);
    return usable_radius(GN_CLAMP(total / (double)line_count / 10, size / 500, size / 110));
}

void gn_prism_make(const float *positions, const uint32_t *ends, size_t line, uint32_t *parents,
                   float *normals, uint32_t *indices)
{
    ends += 2 * line;
    gn_vec3 along = gn_normalize(gn_sub(gn_vec3_from(positions + 3 * (size_t)ends[1]),
                                        gn_vec3_from(positions + 3 * (size_t)ends[0])));
    if (gn_dot(along, along) == 0)
        along.x = 1;
    const gn_vec3 aside = fabs(along.y) < 0.9 ? (gn_vec3){0, 1, 0} : (gn_vec3){1, 0, 0};
    const gn_vec3 v = gn_normalize(gn_cross(along, aside));
    const gn_vec3 u = gn_cross(v, along);

    const double turns[3][2] = {{1, 0}, {-0.5, sqrt(0.75)}, {-0.5, -sqrt(0.75)}};
    const size_t base = line * GN_PRISM_VERTICES;
    for (size_t k = 0; k < GN_PRISM_VERTICES; k++) {
        parents[base + k] = ends[k / 3];
        gn_vec3_store(normals + 3 * (base + k),
                      gn_step(gn_scale(u, turns[k % 3][0]), v, turns[k % 3][1]));
    }
    static const uint8_t sides[3 * GN_PRISM_TRIANGLES] = {0, 1, 4, 0, 4, 3, 1, 2, 5,
                                                          1, 5, 4, 2, 0, 3, 2, 3, 5};
    for (size_t k = 0; k < GN_COUNT(sides); k++)
        indices[line * GN_COUNT(sides) + k] = (uint32_t)(base + sides[k]);
}
