/* A point's normal is the direction in which its neighbours spread least (Hoppe et al. 1992). The
 * neighbours are its cluster, weighted by their nearness. */
#include "scenes/point_normals.h"

#include "base/memory.h"

enum { N = GN_CLUSTER_POINTS };

/* A neighbour's weight has fallen to a quarter at this share of the cluster's radius. */
#define REACH 0.4

/* Weighted sums over the neighbours, side by side for all points so that the loop is vectorised. */
typedef struct moments {
    float weight[N], x[N], y[N], z[N];
    float xx[N], xy[N], xz[N], yy[N], yz[N], zz[N];
} moments;

static void sum_moments(const gn_cluster *cluster, const float *positions, moments *m)
{
    float x[N] = {0}, y[N] = {0}, z[N] = {0};
    for (size_t i = 0; i < cluster->vertex_count; i++) {
        const gn_vec3 p =
            gn_scale(gn_sub(gn_vec3_from(positions + 3 * i), gn_vec3_from(cluster->center)),
                     1 / (REACH * cluster->radius));
        x[i] = (float)p.x;
        y[i] = (float)p.y;
        z[i] = (float)p.z;
    }
    for (size_t other = 0; other < cluster->vertex_count; other++)
        for (size_t i = 0; i < N; i++) {
            const float dx = x[other] - x[i], dy = y[other] - y[i], dz = z[other] - z[i];
            const float squared = dx * dx + dy * dy + dz * dz;
            const float w = 1 / ((1 + squared * squared) * (1 + squared * squared));
            m->weight[i] += w;
            m->x[i] += w * dx;
            m->y[i] += w * dy;
            m->z[i] += w * dz;
            m->xx[i] += w * dx * dx;
            m->xy[i] += w * dx * dy;
            m->xz[i] += w * dx * dz;
            m->yy[i] += w * dy * dy;
            m->yz[i] += w * dy * dz;
            m->zz[i] += w * dz * dz;
        }
}

/* The least eigenvector of the covariance is the greatest of its adjugate, so the adjugate's
 * longest row is close to it, and one step of the power method is closer. */
static gn_vec3 least_spread(const moments *m, size_t i)
{
    const gn_vec3 sum = {m->x[i], m->y[i], m->z[i]};
    const gn_vec3 mean = gn_scale(sum, 1.0 / m->weight[i]);
    const gn_vec3 a = gn_step((gn_vec3){m->xx[i], m->xy[i], m->xz[i]}, sum, -mean.x);
    const gn_vec3 b = gn_step((gn_vec3){m->xy[i], m->yy[i], m->yz[i]}, sum, -mean.y);
    const gn_vec3 c = gn_step((gn_vec3){m->xz[i], m->yz[i], m->zz[i]}, sum, -mean.z);
    const gn_vec3 rows[3] = {gn_cross(b, c), gn_cross(c, a), gn_cross(a, b)};
    const int longer = rows[1].y > rows[0].x;
    const gn_vec3 guess = rows[rows[2].z > GN_MAX(rows[0].x, rows[1].y) ? 2 : longer];
    const gn_vec3 normal = gn_normalize(
        (gn_vec3){gn_dot(rows[0], guess), gn_dot(rows[1], guess), gn_dot(rows[2], guess)});
    return gn_dot(normal, normal) > 0 ? normal : (gn_vec3){0, 1, 0};
}

typedef struct estimator {
    const gn_geometry *cloud;
    float *normals;
} estimator;

static void estimate_cluster(void *context, size_t index, int thread)
{
    (void)thread;
    const estimator *e = context;
    const gn_cluster *cluster = &e->cloud->clusters[index];
    const size_t first = cluster->first_vertex;
    moments m = {0};
    sum_moments(cluster, e->cloud->positions + 3 * first, &m);
    for (size_t i = 0; i < cluster->vertex_count; i++)
        gn_vec3_store(e->normals + 3 * (first + i), least_spread(&m, i));
}

float *gn_point_normals(const gn_geometry *cloud, gn_team *team)
{
    float *normals = gn_alloc(cloud->vertex_count, 3 * sizeof *normals);
    if (normals)
        gn_parallel(team, cloud->cluster_count, estimate_cluster, &(estimator){cloud, normals});
    return normals;
}
