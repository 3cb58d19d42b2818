/* A model's meshes are queued while it is read, and then built side by side. */
#include "formats/reader.h"
#include "scenes/mesh/editable.h"
#include "scenes/mesh/lines.h"
#include "scenes/mesh/points.h"

typedef struct gn_queued_mesh {
    bool deformable;
    gn_file_order file_order; /* until the mesh has been built and takes it */
} entry;

/* ---- Queueing ------------------------------------------------------------------------------- */

gn_id gn_reader_next_mesh(const gn_reader *reader)
{
    return (gn_id)(reader->scene->meshes.count + reader->meshes.descs.count + 1);
}

gn_id gn_reader_mesh(gn_reader *reader, const gn_mesh_desc *desc, bool deformable,
                     gn_file_order *file_order)
{
    const gn_id id = gn_reader_next_mesh(reader);
    if (!GN_PUSH(&reader->meshes.descs, *desc) ||
        !GN_PUSH(&reader->meshes.entries, (entry){deformable, *file_order}))
        return GN_FAIL_MEMORY(reader->err);
    *file_order = (gn_file_order){0};
    return id;
}

bool gn_reader_keep(gn_reader *reader, void *block)
{
    if (!block || GN_PUSH(&reader->meshes.blocks, block))
        return true;
    free(block);
    return GN_FAIL_MEMORY(reader->err);
}

void gn_reader_release_meshes(gn_reader *reader)
{
    GN_EACH (entry, e, &reader->meshes.entries)
        free(e->file_order.items);
    free(reader->meshes.descs.items);
    free(reader->meshes.entries.items);
    gn_allocations_release(&reader->meshes.blocks);
    memset(&reader->meshes, 0, sizeof reader->meshes);
}

/* ---- Building ------------------------------------------------------------------------------- */

typedef struct mesh_batch {
    const gn_load_desc *options;
    const gn_mesh_desc *descs;
    entry *entries;
    gn_mesh *meshes;
    size_t largest_small_size; /* a mesh with more indices than this gets the whole team */
    bool lines_are_edges;
} mesh_batch;

static size_t mesh_size(const gn_mesh_desc *desc)
{
    return desc->indices ? desc->index_count : desc->vertex_count;
}

static bool build_mesh(const mesh_batch *batch, size_t index, gn_team *team, gn_error *err)
{
    gn_mesh_desc desc = batch->descs[index];
    if (desc.crease_angle == 0)
        desc.crease_angle = batch->options->crease_angle;
    if (desc.radius == 0)
        desc.radius = batch->options->point_radius;
    uint32_t *points = NULL;
    if (batch->options->as_points && desc.primitive != GN_POINTS &&
        !(points = gn_mesh_to_points(&desc, team, err)))
        return false;
    if (desc.radius == 0 && desc.primitive == GN_LINES)
        desc.radius = gn_line_radius(&desc, batch->lines_are_edges);
    desc.editable = batch->options->editable;
    gn_mesh mesh;
    entry *e = &batch->entries[index];
    const bool ok = gn_mesh_make(&mesh, &desc, e->deformable, team, err);
    if (ok) {
        mesh.file_order = e->file_order;
        e->file_order.items = NULL;
        batch->meshes[index] = mesh;
    }
    free(points);
    return ok;
}

static void build_small_mesh(void *context, size_t index, int thread)
{
    (void)thread;
    const mesh_batch *batch = context;
    gn_team alone = gn_team_make(1);
    if (mesh_size(&batch->descs[index]) <= batch->largest_small_size)
        build_mesh(batch, index, &alone, NULL);
}

bool gn_reader_build_meshes(gn_reader *reader)
{
    gn_scene *scene = reader->scene;
    const gn_mesh_desc *descs = reader->meshes.descs.items;
    const size_t first = scene->meshes.count, count = reader->meshes.descs.count;
    if (count == 0)
        return true;
    if (!GN_RESERVE(&scene->meshes, first + count))
        return GN_FAIL_MEMORY(reader->err);
    mesh_batch batch = {reader->options, descs, reader->meshes.entries.items,
                        scene->meshes.items + first,
                        .lines_are_edges = gn_lines_are_edges(descs, count)};
    memset(batch.meshes, 0, count * sizeof *batch.meshes);
    scene->meshes.count += count;

    for (size_t i = 0; i < count; i++)
        batch.largest_small_size += mesh_size(&descs[i]);
    batch.largest_small_size /= 2 * (size_t)scene->team.threads;
    gn_parallel(&scene->team, count, build_small_mesh, &batch);

    /* The large ones remain, and any that failed, which now fail in order and say why. */
    for (size_t i = 0; i < count; i++)
        if (!batch.meshes[i].geometry.positions &&
            !build_mesh(&batch, i, &scene->team, reader->err)) {
            reader->bad_mesh = i + 1;
            return false;
        }
    gn_reader_release_meshes(reader);
    return true;
}
