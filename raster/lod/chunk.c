#include "raster/lod/chunk.h"

#include "raster/lod/attributes.h"

#include <float.h>

/* Finds vertices by their positions. A slot holds a vertex's index, or GN_CHUNK_NONE. */
typedef struct vertex_table {
    uint32_t *slots;
    int bits;
} vertex_table;

static uint32_t find_vertex(gn_chunk *chunk, vertex_table table, gn_vf position)
{
    uint64_t words[2];
    memcpy(words, &position, sizeof words);
    const uint64_t mixed = words[0] * 0x9E3779B97F4A7C15U;
    size_t slot = (mixed ^ mixed >> 32 ^ words[1]) * 0xD6E8FEB86659FD93U >> (64 - table.bits);
    for (; table.slots[slot] != GN_CHUNK_NONE; slot = (slot + 1) & (((size_t)1 << table.bits) - 1))
        if (!gn_any(chunk->positions.items[table.slots[slot]] != position))
            return table.slots[slot];
    const uint32_t vertex = table.slots[slot] = (uint32_t)chunk->vertices.count++;
    chunk->positions.items[vertex] = position;
    chunk->vertices.items[vertex] = (gn_chunk_vertex){.first_wedge = GN_CHUNK_NONE};
    return vertex;
}

/* `normal` and `row` are those of `source`. */
static uint32_t find_wedge(gn_chunk *chunk, uint32_t vertex, uint32_t source, gn_vf normal,
                           uint32_t row)
{
    gn_chunk_vertex *v = &chunk->vertices.items[vertex];
    gn_wedge *wedges = chunk->wedges.items;
    const uint32_t fresh = (uint32_t)chunk->wedges.count;
    gn_store(chunk->normals.items + 3 * (size_t)fresh, normal);
    chunk->rows.items[fresh] = row;
    /* A vertex with more wedges than a fan can hold is locked, so its copies need not be found. */
    uint32_t wedge = v->first_wedge;
    for (int i = 0; wedge != GN_CHUNK_NONE && i < GN_MOST_VALENCE; wedge = wedges[wedge].next, i++)
        if (wedges[wedge].source == source || gn_attributes_equal(&chunk->attributes, wedge, fresh))
            return wedge;
    v->on_seam = v->first_wedge != GN_CHUNK_NONE;
    wedges[chunk->wedges.count++] = (gn_wedge){source, vertex, v->first_wedge};
    return v->first_wedge = fresh;
}

static gn_vf load_triple(const float *triples, size_t index)
{
    const float *at = triples + 3 * index;
    return (gn_vf){at[0], at[1], at[2], 0};
}

static void load_cluster(gn_chunk *chunk, vertex_table table, const gn_chunk_part *part,
                         const gn_cluster *cluster)
{
    const uint32_t *sources = part->clustering->sources + cluster->first_vertex;
    const gn_attributes *all = chunk->desc->attributes;
    const bool has_rows =
        all->rows && (gn_attributes_textured(all) || all->colors || all->tangents);
    /* Fetched in a loop of their own, where the cache misses overlap. Adding 0 turns -0 into 0. */
    gn_vf positions[GN_CLUSTER_VERTICES], normals[GN_CLUSTER_VERTICES];
    uint32_t rows[GN_CLUSTER_VERTICES];
    for (size_t i = 0; i < cluster->vertex_count; i++) {
        positions[i] = load_triple(chunk->desc->positions, sources[i]) + 0.0f;
        normals[i] = all->normals ? load_triple(all->normals, sources[i]) : (gn_vf){0};
        rows[i] = has_rows ? all->rows[sources[i]] : sources[i];
    }
    uint32_t vertices[GN_CLUSTER_VERTICES], wedges[GN_CLUSTER_VERTICES];
    for (size_t i = 0; i < cluster->vertex_count; i++) {
        vertices[i] = find_vertex(chunk, table, positions[i]);
        wedges[i] = find_wedge(chunk, vertices[i], sources[i], normals[i], rows[i]);
        if (part->deviations) {
            float *deviation = &chunk->vertices.items[vertices[i]].deviation;
            *deviation = GN_MAX(*deviation, part->deviations[cluster->first_vertex + i]);
        }
    }
    const uint32_t *corners = part->clustering->corners + cluster->first_triangle;
    gn_chunk_triangle *out = chunk->triangles.items + chunk->triangles.count;
    for (size_t t = 0, count = cluster->triangle_count; t < count; t++) {
        const uint32_t i = corners[t] & 255, j = corners[t] >> 8 & 255, k = corners[t] >> 16;
        const uint32_t a = vertices[i], b = vertices[j], c = vertices[k];
        *out = (gn_chunk_triangle){{a, b, c}, {wedges[i], wedges[j], wedges[k]}, {0}};
        out += a != b && b != c && c != a;
    }
    chunk->triangles.count = out - chunk->triangles.items;
}

/* Moves the chunk to the origin, and gives it its scale. */
static void normalize(gn_chunk *chunk)
{
    gn_vf *positions = chunk->positions.items, low = positions[0], high = low;
    for (size_t v = 1; v < chunk->vertices.count; v++) {
        low = gn_min(low, positions[v]);
        high = gn_max(high, positions[v]);
    }
    int exponent; /* of half the longest side, which cannot overflow */
    frexpf(gn_highest(high / 2 - low / 2), &exponent);
    exponent = GN_MAX(exponent, FLT_MIN_EXP + 16);
    const float half_scale = ldexpf(GN_CHUNK_EXTENT, -exponent);
    chunk->scale = half_scale / 2;
    for (size_t v = 0; v < chunk->vertices.count; v++) {
        positions[v] = (positions[v] / 2 - low / 2) * half_scale;
        chunk->vertices.items[v].deviation *= half_scale / 2;
    }
}

static uint32_t scramble(uint32_t vertex)
{
    const uint64_t product = (vertex + (uint64_t)1) * 0x9E3779B97F4A7C15U;
    return (uint32_t)((product ^ product >> 32) * 0xD6E8FEB86659FD93U >> 32);
}

/* Builds the fans, and locks the vertices whose fans are open. In a closed fan each neighbour ends
 * one triangle and starts another, so a sum of their scrambled indices, with signs, comes to 0. */
static void link_triangles(gn_chunk *chunk)
{
    const size_t count = chunk->vertices.count;
    uint32_t *sums = memset(chunk->words.items, 0, count * sizeof *sums), *keys = sums + count;
    for (uint32_t v = 0; v < count; v++)
        keys[v] = scramble(v);
    for (uint32_t t = 0, end = (uint32_t)chunk->triangles.count; t < end; t++) {
        const uint32_t *vertices = chunk->triangles.items[t].vertices;
        const uint32_t a = vertices[0], b = vertices[1], c = vertices[2];
        const uint32_t key_a = keys[a], key_b = keys[b], key_c = keys[c];
        sums[a] += key_b - key_c;
        sums[b] += key_c - key_a;
        sums[c] += key_a - key_b;
        gn_chunk_link(chunk, a, 4 * t);
        gn_chunk_link(chunk, b, 4 * t + 1);
        gn_chunk_link(chunk, c, 4 * t + 2);
    }
    chunk->free_count = 0;
    for (size_t i = 0; i < count; i++) {
        gn_chunk_vertex *v = &chunk->vertices.items[i];
        v->locked |= sums[i] != 0 || v->valence < 3;
        chunk->free_count += !v->locked;
    }
}

bool gn_chunk_load(gn_chunk *chunk, const gn_geometry_desc *desc)
{
    size_t vertices = 0, triangles = 0;
    GN_EACH (const gn_chunk_part, part, &chunk->parts)
        for (uint32_t c = part->first; c < part->end; c++) {
            vertices += part->clustering->clusters[c].vertex_count;
            triangles += part->clustering->clusters[c].triangle_count;
        }
    vertex_table table = {.bits = 1};
    while ((size_t)1 << table.bits < 3 * vertices)
        table.bits++;
    if (!GN_SCRATCH(&chunk->words, (size_t)1 << table.bits) ||
        !GN_SCRATCH(&chunk->positions, vertices) || !GN_SCRATCH(&chunk->vertices, vertices) ||
        !GN_SCRATCH(&chunk->wedges, vertices) || !GN_SCRATCH(&chunk->triangles, triangles) ||
        !GN_SCRATCH(&chunk->normals, 3 * vertices + 1) || !GN_SCRATCH(&chunk->rows, vertices))
        return false;
    table.slots = memset(chunk->words.items, 0xff, sizeof *table.slots << table.bits);
    chunk->desc = desc;
    chunk->attributes = *desc->attributes;
    chunk->attributes.normals = desc->attributes->normals ? chunk->normals.items : NULL;
    chunk->attributes.rows = chunk->rows.items;
    chunk->vertices.count = chunk->wedges.count = chunk->triangles.count = 0;
    GN_EACH (const gn_chunk_part, part, &chunk->parts)
        for (uint32_t c = part->first; c < part->end; c++)
            load_cluster(chunk, table, part, &part->clustering->clusters[c]);
    if (!GN_SCRATCH(&chunk->fans, chunk->vertices.count))
        return false;
    chunk->loaded_triangles = (uint32_t)triangles;
    chunk->live_triangles = (uint32_t)chunk->triangles.count;
    normalize(chunk);
    link_triangles(chunk);
    return true;
}

bool gn_chunk_store(gn_chunk *chunk, gn_clustering *clustering, float **deviations)
{
    const gn_wedge *wedges = chunk->wedges.items;
    float *positions = gn_alloc(chunk->wedges.count, 3 * sizeof *positions);
    if (!positions || !GN_SCRATCH(&chunk->words, 3 * ((size_t)chunk->live_triangles + 1))) {
        free(positions);
        return false;
    }
    for (size_t w = 0; w < chunk->wedges.count; w++)
        memcpy(positions + 3 * w, &chunk->positions.items[wedges[w].vertex], 3 * sizeof(float));
    uint32_t *indices = chunk->words.items;
    GN_EACH (const gn_chunk_triangle, triangle, &chunk->triangles) {
        memcpy(indices, triangle->wedges, sizeof triangle->wedges);
        indices += triangle->vertices[0] == GN_CHUNK_NONE ? 0 : 3;
    }
    const gn_geometry_desc left = {positions, (uint32_t)chunk->wedges.count, chunk->words.items,
                                   .triangle_count = chunk->live_triangles};
    gn_team alone = gn_team_make(1);
    const bool clustered = gn_clustering_build(clustering, &left, &alone);
    free(positions);
    if (!clustered || !(*deviations = gn_alloc(clustering->vertex_count, sizeof **deviations)))
        return false;
    const float unit = (float)(1 / chunk->scale);
    for (size_t v = 0; v < clustering->vertex_count; v++) {
        const gn_wedge *wedge = &wedges[clustering->sources[v]];
        clustering->sources[v] = wedge->source;
        (*deviations)[v] = chunk->vertices.items[wedge->vertex].deviation * unit;
    }
    return true;
}

void gn_chunk_release(gn_chunk *chunk)
{
    free(chunk->parts.items);
    free(chunk->positions.items);
    free(chunk->vertices.items);
    free(chunk->fans.items);
    free(chunk->wedges.items);
    free(chunk->normals.items);
    free(chunk->rows.items);
    free(chunk->triangles.items);
    free(chunk->words.items);
    *chunk = (gn_chunk){0};
}
