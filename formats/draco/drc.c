/* Reads a .drc file: one Draco stream, which holds a mesh or a point cloud and no material. */
#include "base/scalar.h"
#include "formats/draco/draco.h"
#include "formats/model_formats.h"
#include "formats/polygons/face_set.h"

/* The first attribute with this meaning and at least three components, or NULL. */
static const gn_draco_attribute *find_attribute(const gn_draco_geometry *geometry,
                                                gn_draco_semantic semantic)
{
    for (size_t i = 0; i < geometry->attribute_count; i++)
        if (geometry->attributes[i].semantic == (int)semantic && geometry->attributes[i].width >= 3)
            return &geometry->attributes[i];
    return NULL;
}

/* Linear RGBA. Draco's encoder copies the colours of PLY files, so they are taken as sRGB, and an
 * alpha that is 0 everywhere is ignored. Sets `*blended` if some vertex is not opaque. */
static float *decode_colors(const gn_draco_attribute *given, size_t count, bool *blended)
{
    float *colors = gn_alloc(count, 4 * sizeof *colors);
    float curve[256];
    for (int step = 0; step < 256; step++)
        curve[step] = (float)gn_srgb_to_linear(step / 255.0);
    bool has_alpha = false;
    for (size_t i = 0; given->width > 3 && i < count; i++)
        has_alpha |= given->values[i * given->width + 3] > 0;

    const float full = given->max_integer > 0 ? given->max_integer : 1;
    for (size_t i = 0; colors && i < count; i++) {
        for (size_t channel = 0; channel < 4; channel++) {
            const float raw =
                channel < 3 || has_alpha ? given->values[i * given->width + channel] : full;
            const float share = raw > 0 ? GN_MIN(raw / full, 1) : 0;
            colors[4 * i + channel] = channel < 3 ? curve[(int)(share * 255 + 0.5F)] : share;
        }
        *blended |= colors[4 * i + 3] < 1;
    }
    return colors;
}

static bool add_geometry(gn_reader *reader, const gn_draco_geometry *geometry)
{
    const gn_draco_attribute *positions = find_attribute(geometry, GN_DRACO_POSITION);
    const gn_draco_attribute *normals = find_attribute(geometry, GN_DRACO_NORMAL);
    const gn_draco_attribute *given_colors = find_attribute(geometry, GN_DRACO_COLOR);
    if (!positions || positions->width != 3 || geometry->vertex_count == 0)
        return GN_READER_FAIL(reader, "the Draco data has no positions in three dimensions");
    bool blended = false;
    float *colors =
        given_colors ? decode_colors(given_colors, geometry->vertex_count, &blended) : NULL;
    if (given_colors && !colors)
        return GN_FAIL_MEMORY(reader->err);

    const gn_mesh_desc mesh = {
        .primitive = geometry->indices ? GN_TRIANGLES : GN_POINTS,
        .vertex_count = geometry->vertex_count,
        .positions = positions->values,
        .normals = normals && normals->width == 3 ? normals->values : NULL,
        .colors = colors,
        .index_count = geometry->index_count,
        .indices = geometry->indices,
    };
    if (!gn_reader_keep(reader, colors))
        return false;
    gn_part part = {.mesh = gn_reader_mesh(reader, &mesh, false, &(gn_file_order){0})};
    if (!part.mesh)
        return false;
    gn_material material = gn_plain_material(given_colors ? 1 : GN_PLAIN_GREY);
    material.alpha_mode = blended ? GN_ALPHA_BLEND : GN_ALPHA_OPAQUE;
    part.material = gn_scene_add_material(reader->scene, &material, reader->err);
    return part.material &&
           gn_reader_add_object(reader, &(gn_object_desc){.parts = &part, .part_count = 1});
}

bool gn_read_drc(gn_reader *reader)
{
    int64_t budget = gn_draco_budget(reader->file.size);
    gn_draco_geometry geometry = {0};
    const gn_draco_status status =
        gn_draco_decode(reader->file.data, reader->file.size, &budget, &geometry);
    const bool ok = gn_draco_check(status, reader->err) && add_geometry(reader, &geometry) &&
                    gn_reader_finish(reader);
    gn_draco_release(&geometry);
    return ok;
}
