#include "scenes/mesh/mesh.h"

#include "base/assert.h"
#include "base/error.h"
#include "base/memory.h"
#include "base/spans.h"
#include "scenes/mesh/check.h"
#include "scenes/mesh/extent.h"
#include "scenes/mesh/layout.h"
#include "scenes/mesh/lines.h"
#include "scenes/mesh/points.h"
#include "scenes/mesh/topology.h"
#include "scenes/mesh/weld.h"

#include <float.h>
#include <string.h>

/* The vertices and indices on their way to the clusters. Welding, creases and prisms each derive
 * new vertices from the last; only positions and normals are carried along. */
typedef struct draft {
    const gn_mesh_desc *desc;
    gn_team *team;
    bool deformable;
    size_t vertex_count, index_count;
    const float *positions; /* the descriptor's, or `own_positions` */
    const uint32_t *indices;
    float *own_positions;
    uint32_t *own_indices;
    uint32_t *parents; /* each vertex's index in the descriptor; NULL while the two are the same */
    uint32_t *triangle_parents; /* the same for each triangle */
    uint32_t *order;            /* of a dynamic mesh's triangles; see gn_geometry_desc */
    float *normals;
    bool closed;
} draft;

/* ---- Drafting ------------------------------------------------------------------------------- */

static void set_indices(draft *d, uint32_t *indices)
{
    free(d->own_indices);
    d->indices = d->own_indices = indices;
}

static void set_positions(draft *d, float *positions)
{
    free(d->own_positions);
    d->positions = d->own_positions = positions;
}

typedef struct ancestry {
    uint32_t *items;
    const uint32_t *parents;
} ancestry;

static void look_up_span(void *context, size_t begin, size_t end)
{
    const ancestry a = *(const ancestry *)context;
    for (size_t i = begin; i < end; i++)
        a.items[i] = a.parents[a.items[i]];
}

/* Replaces vertices or triangles by their `parents`, if there are any. */
static void to_parents(uint32_t *items, size_t count, const uint32_t *parents, gn_team *team)
{
    if (parents)
        gn_parallel_spans(team, count, look_up_span, &(ancestry){items, parents});
}

/* Makes vertex i a copy of the present vertex `parents[i]`, and takes over that array. */
static bool derive_vertices(draft *d, uint32_t *parents, size_t count)
{
    set_positions(d, gn_copy_rows(d->positions, 3, parents, count, d->team));
    to_parents(parents, count, d->parents, d->team);
    free(d->parents);
    d->parents = parents;
    d->vertex_count = count;
    return d->positions != NULL;
}

static bool index_in_order(draft *d)
{
    set_indices(d, gn_alloc(d->index_count, sizeof *d->indices));
    for (size_t i = 0; d->own_indices && i < d->index_count; i++)
        d->own_indices[i] = (uint32_t)i;
    return d->indices != NULL;
}

static bool is_collapsed(const uint32_t vertices[3])
{
    return vertices[0] == vertices[1] || vertices[1] == vertices[2] || vertices[2] == vertices[0];
}

/* Starts the list of the triangles' parents, when the first triangle is left out. */
static bool list_triangle_parents(draft *d, size_t kept)
{
    d->triangle_parents = gn_alloc(d->index_count / 3, sizeof *d->triangle_parents);
    for (size_t t = 0; d->triangle_parents && t <= kept; t++)
        d->triangle_parents[t] = (uint32_t)t;
    return d->triangle_parents != NULL;
}

/* Writes the triangles in terms of `classes`, without those that collapse: scans can have many. */
static bool renumber_triangles(draft *d, uint32_t *classes)
{
    uint32_t *out = d->indices ? gn_alloc(d->index_count, sizeof *out) : classes;
    size_t kept = 0;
    bool ok = out != NULL;
    for (size_t i = 0; ok && i < d->index_count; i += 3) {
        for (size_t k = 0; k < 3; k++)
            out[kept + k] = classes[d->indices ? d->indices[i + k] : i + k];
        if (d->triangle_parents)
            d->triangle_parents[kept / 3] = (uint32_t)(i / 3);
        if (!is_collapsed(out + kept))
            kept += 3;
        else if (!d->triangle_parents)
            ok = list_triangle_parents(d, kept / 3);
    }
    if (out != classes)
        free(classes);
    set_indices(d, out);
    d->index_count = GN_MAX(kept, 3); /* a mesh is never empty */
    return ok;
}

/* Merges equal vertices, so that clusters share them. For an indexed mesh that pays only if it has
 * nothing but positions, since making its normals then needs the same search. */
static bool weld_vertices(draft *d, bool *distinct)
{
    const gn_mesh_desc *desc = d->desc;
    const gn_weld_column columns[] = {{d->positions, 3}, {desc->normals, 3}, {desc->uvs[0], 2},
                                      {desc->colors, 4}, {desc->uvs[1], 2},  {desc->tangents, 4}};
    size_t used = GN_COUNT(columns);
    while (used > 1 && !columns[used - 1].words)
        used--;
    *distinct = used == 1;
    if (d->indices && used > 1)
        return true;
    gn_weld weld;
    if (!gn_weld_rows(&weld, columns, used, d->vertex_count, d->team))
        return false;
    if (d->indices && weld.class_count == d->vertex_count) {
        gn_weld_release(&weld);
        return true;
    }
    const bool renumbered = renumber_triangles(d, weld.classes);
    return derive_vertices(d, weld.firsts, weld.class_count) && renumbered;
}

/* Stores `normal` at unit length, or returns false if it has no direction. */
static bool store_unit(float out[3], const float normal[3])
{
    const gn_vec3 v = gn_vec3_from(normal);
    const double length = gn_length(v);
    const bool usable = length > 0 && isfinite(length);
    if (usable)
        gn_vec3_store(out, gn_scale(v, 1 / length));
    return usable;
}

/* Takes the descriptor's normals, with `fallback` for the `*missing` that are of no use. */
static bool copy_normals(draft *d, gn_vec3 fallback, size_t *missing)
{
    *missing = d->vertex_count;
    if (!d->desc->normals)
        return true;
    d->normals = gn_alloc(d->vertex_count, 3 * sizeof *d->normals);
    if (!d->normals)
        return false;
    for (size_t v = 0; v < d->vertex_count; v++)
        if (store_unit(d->normals + 3 * v, d->desc->normals + 3 * (d->parents ? d->parents[v] : v)))
            --*missing;
        else
            gn_vec3_store(d->normals + 3 * v, fallback);
    if (*missing == d->vertex_count) {
        free(d->normals);
        d->normals = NULL;
    }
    return true;
}

static bool complete_normals(draft *d, gn_topology *topology)
{
    size_t missing;
    if (!copy_normals(d, (gn_vec3){0}, &missing))
        return false;
    gn_split_normals made = {0};
    if (missing > 0) {
        const gn_smoothing smoothing = {d->desc->crease_angle, .given = d->normals};
        if (!gn_topology_make_normals(topology, &smoothing, d->team, &made))
            return false;
    } else if (d->deformable || d->desc->tangents || !gn_topology_is_flat(topology, d->normals)) {
        return true;
    }
    free(d->normals);
    d->normals = made.normals;
    if (!made.parents)
        return true;
    gn_topology_unlink(topology); /* early, for a lower peak of memory */
    set_indices(d, made.indices);
    return derive_vertices(d, made.parents, made.vertex_count);
}

static bool draft_triangles(draft *d)
{
    /* Vertices that are equal now may part when the mesh deforms, and its shells may fold. */
    bool distinct = false;
    if (!(d->deformable ? d->indices || index_in_order(d) : weld_vertices(d, &distinct)))
        return false;
    if (d->desc->dynamic && !(d->order = gn_layout_triangles(
                                  d->indices, (uint32_t)(d->index_count / 3), d->vertex_count)))
        return false;
    gn_topology topology = {d->positions, (uint32_t)d->vertex_count, d->indices,
                            (uint32_t)(d->index_count / 3), .distinct = distinct};
    const bool ok = (d->deformable || gn_topology_test_closed(&topology, d->team, &d->closed)) &&
                    complete_normals(d, &topology);
    gn_topology_unlink(&topology);
    return ok;
}

static void move_along_normals(float *positions, const float *normals, size_t count, float distance)
{
    for (size_t i = 0; i < 3 * count; i++)
        positions[i] = GN_CLAMP(positions[i] + distance * normals[i], -FLT_MAX, FLT_MAX);
}

static bool draft_lines(draft *d, float *radius)
{
    if (!d->indices && !index_in_order(d))
        return false;
    const size_t count = d->index_count / 2;
    *radius = d->desc->radius > 0 ? d->desc->radius : gn_line_radius(d->desc, false);
    d->index_count = count * GN_PRISM_TRIANGLES * 3;
    uint32_t *parents = gn_alloc(count * GN_PRISM_VERTICES, sizeof *parents);
    uint32_t *indices = gn_alloc(d->index_count, sizeof *indices);
    d->normals = gn_alloc(count * GN_PRISM_VERTICES, 3 * sizeof *d->normals);
    if (!parents || !indices || !d->normals) {
        free(parents);
        free(indices);
        return false;
    }
    for (size_t line = 0; line < count; line++)
        gn_prism_make(d->positions, d->indices, line, parents, d->normals, indices);
    set_indices(d, indices);
    if (!derive_vertices(d, parents, count * GN_PRISM_VERTICES))
        return false;
    move_along_normals(d->own_positions, d->normals, d->vertex_count, *radius);
    return true;
}

static bool draft_points(draft *d)
{
    if (d->indices) {
        uint32_t *parents = gn_alloc(d->index_count, sizeof *parents);
        if (!parents)
            return false;
        memcpy(parents, d->indices, d->index_count * sizeof *parents);
        d->indices = NULL;
        if (!derive_vertices(d, parents, d->index_count))
            return false;
    }
    size_t missing;
    return copy_normals(d, (gn_vec3){0, 1, 0}, &missing);
}

/* Moves positions that lie far from the origin next to it, and adds the offset to `origin`. */
static bool recentre(draft *d, gn_vec3 *origin)
{
    /* The first and last vertices clear most meshes without a pass over the rest. */
    const gn_vec3 first = gn_vec3_from(d->positions);
    const gn_vec3 last = gn_vec3_from(d->positions + 3 * (d->vertex_count - 1));
    const bool points = d->desc->primitive == GN_POINTS; /* of which any may be a stray */
    if (d->deformable ||
        (!points && gn_length(first) < gn_length(gn_sub(last, first)) * (GN_FAR_RADII - 1) / 2))
        return true;
    const gn_box box = (points ? gn_trimmed_box : gn_box_around)(d->positions, d->vertex_count);
    if (gn_length(gn_box_center(box)) <= GN_FAR_RADII * gn_box_radius(box))
        return true;
    float center[3];
    gn_vec3_store(center, gn_box_center(box));
    float *moved = gn_alloc(d->vertex_count, sizeof center);
    if (!moved)
        return false;
    for (size_t i = 0; i < 3 * d->vertex_count; i++)
        moved[i] = GN_CLAMP(d->positions[i] - center[i % 3], -FLT_MAX, FLT_MAX);
    set_positions(d, moved);
    *origin = gn_add(*origin, gn_vec3_from(center));
    return true;
}

/* ---- Building ------------------------------------------------------------------------------- */

/* Exporters leave NaN in the UVs and tangents of degenerate faces, which is no reason to refuse. */
static bool gather_attribute(float **out, const float *values, size_t width, const gn_mesh *mesh,
                             gn_team *team)
{
    if (!values)
        return true;
    const size_t count = mesh->geometry.stored_vertices;
    float *gathered = *out = gn_copy_rows(values, width, mesh->sources, count, team);
    for (size_t i = 0; gathered && i < width * count; i++)
        gathered[i] = fabsf(gathered[i]) <= FLT_MAX ? gathered[i] : 0;
    return gathered != NULL;
}

/* Gives points their size, and normals unless they have colours, which hold a scan's shading. */
static bool finish_points(gn_mesh *mesh, const draft *d)
{
    gn_geometry *cloud = &mesh->geometry;
    const gn_mesh_desc *desc = d->desc;
    const bool bare = !d->normals && !desc->colors && !desc->uvs[0];
    if (bare && !d->deformable && cloud->vertex_count >= GN_SURFACE_POINTS) {
        mesh->normals = gn_point_normals(cloud, mesh->core, d->team);
        if (!mesh->normals)
            return false;
    }
    cloud->point_radius = desc->radius > 0 ? desc->radius : gn_point_radius(cloud, mesh->core);
    gn_geometry_refit(cloud, d->team);
    return true;
}

static bool build_clusters(gn_mesh *mesh, draft *d)
{
    const gn_mesh_desc *desc = d->desc;
    const gn_attributes attributes = {
        d->normals, d->parents, {desc->uvs[0], desc->uvs[1]}, desc->colors, desc->tangents};
    const bool gets_levels = desc->primitive == GN_TRIANGLES && !d->deformable;
    const gn_geometry_desc shape = {
        d->positions,     (uint32_t)d->vertex_count,
        d->indices,       (uint32_t)(d->index_count / 3),
        FLT_MIN,          .attributes = gets_levels ? &attributes : NULL,
        .order = d->order};
    gn_geometry *geometry = &mesh->geometry;
    if (!gn_geometry_build(geometry, &shape, d->team, &mesh->sources))
        return false;
    set_positions(d, NULL);
    set_indices(d, NULL);
    mesh->core = gn_geometry_core(geometry);
    if (desc->primitive == GN_POINTS && !finish_points(mesh, d))
        return false;
    geometry->closed = d->closed;
    to_parents(geometry->triangle_sources, geometry->triangle_count, d->triangle_parents, d->team);
    free(d->triangle_parents); /* early, for a lower peak of memory */
    d->triangle_parents = NULL;

    if (d->normals && !(mesh->normals = gn_copy_rows(d->normals, 3, mesh->sources,
                                                     geometry->stored_vertices, d->team)))
        return false;
    to_parents(mesh->sources, geometry->stored_vertices, d->parents, d->team);
    return gather_attribute(&mesh->tangents, desc->tangents, 4, mesh, d->team) &&
           gather_attribute(&mesh->uvs[0], desc->uvs[0], 2, mesh, d->team) &&
           gather_attribute(&mesh->uvs[1], desc->uvs[1], 2, mesh, d->team) &&
           gather_attribute(&mesh->colors, desc->colors, 4, mesh, d->team);
}

static bool pack_face_normals(gn_mesh *mesh, gn_team *team)
{
    if (!mesh->geometry.corners)
        return true;
    mesh->face_normals = gn_alloc(mesh->geometry.stored_triangles, sizeof *mesh->face_normals);
    if (mesh->face_normals)
        gn_face_normals_pack(mesh->face_normals, &mesh->geometry, mesh->normals, team);
    return mesh->face_normals != NULL;
}

static bool draft_primitives(gn_mesh *mesh, draft *d)
{
    if (d->desc->primitive == GN_TRIANGLES)
        return draft_triangles(d);
    return d->desc->primitive == GN_LINES ? draft_lines(d, &mesh->line_radius) : draft_points(d);
}

bool gn_mesh_build(gn_mesh *mesh, const gn_mesh_desc *desc, bool deformable, gn_team *team,
                   gn_error *err)
{
    *mesh = (gn_mesh){.origin = desc->origin};
    if (!gn_mesh_check(desc, err))
        return false;
    const size_t corner_count = desc->indices ? desc->index_count : desc->vertex_count;
    draft d = {.desc = desc,
               .team = team,
               .deformable = deformable,
               .vertex_count = desc->vertex_count,
               .index_count = corner_count,
               .positions = desc->positions,
               .indices = desc->indices};
    const bool ok =
        recentre(&d, &mesh->origin) && draft_primitives(mesh, &d) && build_clusters(mesh, &d);
    free(d.own_positions);
    free(d.own_indices);
    free(d.parents);
    free(d.order);
    free(d.triangle_parents);
    free(d.normals);
    if (!ok || !pack_face_normals(mesh, team)) {
        gn_mesh_release(mesh);
        return GN_FAIL_MEMORY(err);
    }
    const bool triangles = desc->primitive == GN_TRIANGLES;
    mesh->triangle_count = triangles ? (uint32_t)(corner_count / 3) : mesh->geometry.triangle_count;
    if (!deformable)
        gn_mesh_freeze(mesh);
    return true;
}

void gn_mesh_freeze(gn_mesh *mesh)
{
    free(mesh->sources);
    mesh->sources = NULL;
}

typedef struct posing {
    gn_mesh *mesh;
    const gn_mesh_desc *pose;
} posing;

static void pose_span(void *context, size_t begin, size_t end)
{
    gn_mesh *mesh = ((const posing *)context)->mesh;
    const gn_mesh_desc *pose = ((const posing *)context)->pose;
    float *positions = mesh->geometry.positions;
    for (size_t v = begin; v < end; v++) {
        const size_t source = mesh->sources[v];
        memcpy(positions + 3 * v, pose->positions + 3 * source, 3 * sizeof(float));
        if (mesh->normals && mesh->line_radius > 0)
            move_along_normals(positions + 3 * v, mesh->normals + 3 * v, 1, mesh->line_radius);
        else if (mesh->normals && pose->normals)
            store_unit(mesh->normals + 3 * v, pose->normals + 3 * source);
        if (mesh->tangents && pose->tangents &&
            store_unit(mesh->tangents + 4 * v, pose->tangents + 4 * source))
            mesh->tangents[4 * v + 3] = pose->tangents[4 * source + 3] < 0 ? -1 : 1;
    }
}

void gn_mesh_pose(gn_mesh *mesh, const gn_mesh_desc *pose, gn_team *team)
{
    GN_ASSERT(mesh->sources);
    gn_parallel_spans(team, mesh->geometry.vertex_count, pose_span, &(posing){mesh, pose});
    gn_geometry_refit(&mesh->geometry, team);
    mesh->origin = pose->origin;
    mesh->core = gn_geometry_core(&mesh->geometry);
    if (mesh->face_normals)
        gn_face_normals_pack(mesh->face_normals, &mesh->geometry, mesh->normals, team);
}

bool gn_mesh_deform(gn_mesh *mesh, const gn_mesh_desc *pose, gn_team *team, gn_error *err)
{
    if (!gn_check_finite(pose->positions, 3, pose->vertex_count, "posed position", err))
        return false;
    gn_mesh_pose(mesh, pose, team);
    return true;
}

void gn_mesh_release(gn_mesh *mesh)
{
    gn_geometry_release(&mesh->geometry);
    free(mesh->normals);
    free(mesh->tangents);
    free(mesh->uvs[0]);
    free(mesh->uvs[1]);
    free(mesh->colors);
    free(mesh->face_normals);
    free(mesh->file_order.items);
    free(mesh->original);
    free(mesh->sources);
    *mesh = (gn_mesh){0};
}
