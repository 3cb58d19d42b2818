/* Finds the bodies that the plane crosses, has each distinct one trimmed and capped, and lists what
 * is left. */
#include "scenes/section/section.h"

#include "base/error.h"
#include "base/spans.h"
#include "scenes/mesh/weld.h"
#include "scenes/section/cap.h"
#include "scenes/section/paint.h"
#include "scenes/section/plane.h"
#include "scenes/section/stagger.h"

#include <stdatomic.h>

/* An object's flags: a bit for each gn_plane_side that it has a part on, and whether it is in one
 * body with the object before it. */
enum { HAS_ACROSS = 1 << GN_ACROSS, HAS_ABOVE = 1 << GN_ABOVE, JOINS_BODY = 8 };

/* The meshes of a gn_cut_part, in the order in which they are listed. */
enum { KEPT, RIM, CAP, PIECES };

/* A body that the plane crosses, as it stands in the scene. Those with equal `key`s share a cut. */
typedef struct instance {
    uint32_t first_object, end_object;
    struct key {
        gn_cutting_plane plane;
        uint64_t parts; /* a hash of their meshes, and of the materials that paint their caps */
        uint64_t part_count;
    } key;
} instance;

typedef struct cutter {
    gn_section *section;
    const gn_scene *scene;
    const gn_shown *shown;
    gn_cutting_plane plane; /* in the world */
    bool caps;
    uint8_t *flags; /* per object */
    GN_ARRAY(instance) instances;
    gn_weld sharing; /* of the instances: each class is one of `bodies` */
    GN_ARRAY(gn_body) bodies;
    GN_ARRAY(uint32_t) owners;   /* per cut part: its body */
    gn_id (*inner_materials)[2]; /* per material of the scene and `of_cap`, or 0 until needed */
    atomic_size_t rim_triangles;
    atomic_bool failed;
} cutter;

static const gn_mesh *mesh_of(const cutter *c, size_t part)
{
    return &c->scene->meshes.items[c->shown->parts[part].mesh - 1];
}

static size_t end_of_parts(const gn_object *object)
{
    return (size_t)object->first_part + object->part_count;
}

/* ---- Sides ---------------------------------------------------------------------------------- */

/* The plane, lifted by a length in the world, in an object's space. Its normal is zero if the
 * object has been flattened along it. */
static gn_cutting_plane plane_for(const cutter *c, const gn_object *object, double lift)
{
    const gn_vec3 normal = gn_transform_pull_back(&object->transform, c->plane.normal);
    const double height = gn_plane_height(&c->plane, gn_transform_column(&object->transform, 3));
    const double length = gn_length(normal);
    return (gn_cutting_plane){gn_normalize(normal), (lift - height) / (length > 0 ? length : 1)};
}

/* How far rounding may have moved a mesh's vertices along a normal. The plane is lifted by this
 * much, so that a face which was meant to lie in it is kept. */
static double tolerance_of(const gn_mesh *mesh, gn_vec3 normal)
{
    const gn_box box = mesh->geometry.box;
    const gn_vec3 size = gn_sub(box.max, box.min);
    const double farthest =
        GN_MAX(fabs(gn_box_support(box, normal)), fabs(gn_box_support(box, gn_scale(normal, -1))));
    return (farthest + (size.x + size.y + size.z) / 64) * 0x1p-21;
}

static gn_plane_side side_of(const gn_mesh *mesh, const gn_cutting_plane *plane)
{
    const gn_cutting_plane own = gn_plane_from(plane, mesh->origin);
    return mesh->geometry.triangle_count > 0 ? gn_plane_side_of_box(&own, mesh->geometry.box)
                                             : GN_BELOW;
}

/* For a part by itself. In a body that is cut, all parts go by the body's plane. */
static gn_plane_side side_of_part(const cutter *c, size_t part, gn_cutting_plane plane)
{
    plane.offset += tolerance_of(mesh_of(c, part), plane.normal);
    return side_of(mesh_of(c, part), &plane);
}

static bool are_one_body(const gn_object *a, const gn_object *b)
{
    bool same = !a->scenery && !b->scenery;
    for (int i = 11; same && i >= 0; i--)
        same = a->transform.m[i / 4][i % 4] == b->transform.m[i / 4][i % 4];
    return same;
}

static void flag_objects(void *context, size_t begin, size_t end)
{
    const cutter *c = context;
    for (size_t i = begin; i < end; i++) {
        const gn_object *object = &c->shown->objects[i];
        const gn_cutting_plane plane = plane_for(c, object, 0);
        unsigned flags = i > 0 && are_one_body(object - 1, object) ? JOINS_BODY : 0;
        for (size_t p = object->first_part; !object->scenery && p < end_of_parts(object); p++)
            flags |= 1U << side_of_part(c, p, plane);
        c->flags[i] = (uint8_t)flags;
    }
}

/* ---- Bodies --------------------------------------------------------------------------------- */

static bool find_instances(cutter *c)
{
    const uint32_t count = (uint32_t)c->shown->object_count;
    for (uint32_t first = 0, end = 0; first < count; first = end) {
        unsigned flags = c->flags[end++];
        while (end < count && c->flags[end] & JOINS_BODY)
            flags |= c->flags[end++];
        if (flags & HAS_ACROSS &&
            !GN_PUSH(&c->instances, (instance){.first_object = first, .end_object = end}))
            return false;
    }
    return true;
}

static size_t first_part_of(const cutter *c, const instance *i)
{
    return c->shown->objects[i->first_object].first_part;
}

static uint64_t hash_part(const cutter *c, uint64_t hash, gn_part part)
{
    const bool mapped = c->scene->materials.items[part.material - 1].maps[GN_MAP_COLOR].texture;
    return gn_hash_word(gn_hash_word(hash, part.mesh), mapped ? part.material : 0);
}

/* Fills in an instance's key, with only the tolerance for the plane's offset, and returns the
 * rectangle around its parts that the plane crosses. */
static gn_body_rect survey_instance(const cutter *c, instance *i)
{
    const gn_object *object = &c->shown->objects[i->first_object];
    const size_t end = end_of_parts(&c->shown->objects[i->end_object - 1]);
    const gn_cutting_plane plane = plane_for(c, object, 0);
    i->key = (struct key){{plane.normal, 0}, GN_HASH_START, end - object->first_part};
    gn_box box = GN_EMPTY_BOX;
    for (size_t part = object->first_part; part < end; part++) {
        const gn_mesh *mesh = mesh_of(c, part);
        i->key.parts = hash_part(c, i->key.parts, c->shown->parts[part]);
        i->key.plane.offset = GN_MAX(i->key.plane.offset, tolerance_of(mesh, plane.normal));
        if (side_of_part(c, part, plane) == GN_ACROSS)
            box = gn_box_union(box, (gn_box){gn_add(mesh->geometry.box.min, mesh->origin),
                                             gn_add(mesh->geometry.box.max, mesh->origin)});
    }
    const gn_plane_axes axes = gn_plane_axes_of(&c->plane);
    gn_body_rect rect = {.body = (uint32_t)(i - c->instances.items)};
    for (int k = 0; k < 2; k++) {
        const gn_vec3 axis = k == 0 ? axes.u : axes.v,
                      own = gn_transform_pull_back(&object->transform, axis);
        const double origin = gn_dot(axis, gn_transform_column(&object->transform, 3));
        rect.low[k] = origin - gn_box_support(box, gn_scale(own, -1));
        rect.high[k] = origin + gn_box_support(box, own);
    }
    return rect;
}

/* Gives each instance its plane, and finds those that are cut alike, as a row of columns is. */
static bool share_cuts(cutter *c, gn_team *team)
{
    const size_t count = c->instances.count;
    gn_body_rect *rects = gn_alloc(count, sizeof *rects);
    double *lifts = gn_alloc_zero(count, sizeof *lifts);
    struct key *keys = gn_alloc(count, sizeof *keys);
    bool ok = rects && lifts && keys;
    for (size_t k = 0; ok && k < count; k++)
        rects[k] = survey_instance(c, &c->instances.items[k]);
    ok = ok && (!c->caps || gn_stagger_bodies(rects, count, lifts));
    for (size_t k = 0; ok && k < count; k++) {
        instance *i = &c->instances.items[k];
        i->key.plane.offset += plane_for(c, &c->shown->objects[i->first_object], lifts[k]).offset;
        keys[k] = i->key;
    }
    ok = ok && gn_weld_rows(&c->sharing, &(gn_weld_column){keys, sizeof *keys / sizeof(uint32_t)},
                            1, count, team);
    free(rects);
    free(lifts);
    free(keys);
    return ok;
}

static bool add_body(cutter *c, const instance *i)
{
    gn_body body = {.plane = i->key.plane,
                    .scene = c->scene,
                    .parts = c->shown->parts + first_part_of(c, i),
                    .part_count = i->key.part_count};
    for (uint32_t part = 0; part < body.part_count; part++) {
        const gn_mesh *mesh = gn_body_mesh(&body, part);
        if (side_of(mesh, &body.plane) != GN_ACROSS)
            continue;
        if (!GN_PUSH(&c->section->cut_parts,
                     (gn_cut_part){.index = part, .trimmed = {.source = mesh}}) ||
            !GN_PUSH(&c->owners, (uint32_t)c->bodies.count))
            return false;
        body.cut_count++;
    }
    return GN_PUSH(&c->bodies, body);
}

static bool list_bodies(cutter *c)
{
    for (uint32_t i = 0; i < c->sharing.class_count; i++)
        if (!add_body(c, &c->instances.items[c->sharing.firsts[i]]) ||
            c->section->cut_parts.count > GN_MAX_SECTION_PARTS)
            return false;
    size_t first = 0;
    GN_EACH (gn_body, body, &c->bodies) {
        body->cut_parts = body->cut_count > 0 ? c->section->cut_parts.items + first : NULL;
        first += body->cut_count;
    }
    return true;
}

/* ---- Cutting -------------------------------------------------------------------------------- */

static void trim_part(void *context, size_t index, int thread)
{
    (void)thread;
    cutter *c = context;
    gn_trimmed_mesh *trimmed = &c->section->cut_parts.items[index].trimmed;
    const gn_cutting_plane plane =
        gn_plane_from(&c->bodies.items[c->owners.items[index]].plane, trimmed->source->origin);
    const bool ok = !c->failed && gn_mesh_trim(trimmed, &plane);
    c->rim_triangles += trimmed->rim.geometry.triangle_count;
    if (!ok || c->rim_triangles > GN_MAX_SECTION_TRIANGLES)
        c->failed = true;
}

/* A capped solid is closed again, so that each of its pieces may still have its back faces culled.
 * That is decided by their boxes, which is why all three have that of the whole. */
static void cap_body(void *context, size_t index, int thread)
{
    (void)thread;
    cutter *c = context;
    const gn_body *body = &c->bodies.items[index];
    bool capped = false;
    if (c->caps && !c->failed && !gn_body_cap(body, &capped))
        c->failed = true;
    for (size_t i = 0; i < body->cut_count; i++) {
        gn_cut_part *cut = &body->cut_parts[i];
        cut->trimmed.kept.geometry.closed = cut->trimmed.rim.geometry.closed =
            cut->cap.geometry.closed = capped && cut->trimmed.source->geometry.closed;
    }
}

static bool cut_bodies(cutter *c, gn_team *team)
{
    if (c->instances.count == 0)
        return true;
    if (!share_cuts(c, team) || !list_bodies(c))
        return false;
    gn_parallel(team, c->section->cut_parts.count, trim_part, c);
    gn_parallel(team, c->bodies.count, cap_body, c);
    return !c->failed;
}

/* ---- Listing what is left ------------------------------------------------------------------- */

static bool list_resources(cutter *c)
{
    const gn_scene *scene = c->scene;
    gn_section *s = c->section;
    c->inner_materials = gn_alloc_zero(scene->materials.count, sizeof *c->inner_materials);
    if (!c->inner_materials || !GN_RESIZE(&s->materials, scene->materials.count) ||
        !GN_SCRATCH(&s->meshes, scene->meshes.count + PIECES * s->cut_parts.count))
        return false;
    for (size_t i = 0; i < scene->materials.count; i++)
        s->materials.items[i] = scene->materials.items[i];
    gn_mesh *mesh = s->meshes.items;
    GN_EACH (const gn_mesh, own, &scene->meshes)
        *mesh++ = *own;
    GN_EACH (const gn_cut_part, cut, &s->cut_parts) {
        mesh[KEPT] = cut->trimmed.kept;
        mesh[RIM] = cut->trimmed.rim;
        mesh[CAP] = cut->cap;
        mesh += PIECES;
    }
    return true;
}

/* The material for what the section shows of a body's inside: its cap, or else its back faces. 0
 * when memory runs out. */
static gn_id inner_material(const cutter *c, gn_id own, bool of_cap)
{
    gn_id *known = &c->inner_materials[own - 1][of_cap];
    if (*known)
        return *known;
    gn_material material = c->scene->materials.items[own - 1];
    const bool differs = of_cap ? gn_material_for_cap(c->scene, &material) : !material.double_sided;
    material.double_sided |= !of_cap;
    if (differs && !GN_PUSH(&c->section->materials, material))
        return 0;
    return *known = differs ? (gn_id)c->section->materials.count : own;
}

static bool list_part(const cutter *c, size_t object, gn_part part)
{
    return part.material && GN_PUSH(&c->section->parts, part) &&
           GN_PUSH(&c->section->part_objects, (uint32_t)object);
}

/* A part of a body that the plane crosses. The cut may bare the back faces of any that is open. */
static bool list_body_part(const cutter *c, size_t object, gn_part part, bool is_cap)
{
    if (is_cap || !c->section->meshes.items[part.mesh - 1].geometry.closed)
        part.material = inner_material(c, part.material, is_cap);
    return list_part(c, object, part);
}

static bool list_pieces(const cutter *c, size_t object, const gn_cut_part *cut, gn_id material)
{
    const gn_section *s = c->section;
    const size_t first = c->scene->meshes.count + PIECES * (size_t)(cut - s->cut_parts.items);
    for (size_t piece = 0; piece < PIECES; piece++)
        if (s->meshes.items[first + piece].geometry.triangle_count > 0 &&
            !list_body_part(c, object, (gn_part){(gn_id)(first + piece + 1), material},
                            piece == CAP))
            return false;
    return true;
}

static bool list_instance(const cutter *c, const instance *i, const gn_body *body)
{
    size_t next = 0; /* of the body's cut parts */
    bool ok = true;
    for (size_t index = i->first_object; index < i->end_object; index++) {
        const gn_object *object = &c->shown->objects[index];
        for (size_t p = object->first_part; ok && p < end_of_parts(object); p++) {
            const gn_part part = c->shown->parts[p];
            if (next < body->cut_count && body->cut_parts[next].index == p - first_part_of(c, i))
                ok = list_pieces(c, index, &body->cut_parts[next++], part.material);
            else if (side_of(mesh_of(c, p), &body->plane) == GN_BELOW)
                ok = list_body_part(c, index, part, false);
        }
    }
    return ok;
}

/* An object of a body that the plane does not cross, though it may pass between the parts. */
static bool list_uncut(const cutter *c, size_t index)
{
    const unsigned sides = c->flags[index] & ~JOINS_BODY;
    const gn_object *object = &c->shown->objects[index];
    for (size_t p = object->first_part; sides != HAS_ABOVE && p < end_of_parts(object); p++)
        if (!(sides & HAS_ABOVE && side_of_part(c, p, plane_for(c, object, 0)) == GN_ABOVE) &&
            !list_part(c, index, c->shown->parts[p]))
            return false;
    return true;
}

static bool list_parts(const cutter *c)
{
    size_t object = 0;
    bool ok = true;
    for (size_t k = 0; ok && k < c->instances.count; k++) {
        const instance *i = &c->instances.items[k];
        while (ok && object < i->first_object)
            ok = list_uncut(c, object++);
        ok = ok && list_instance(c, i, &c->bodies.items[c->sharing.classes[k]]);
        object = i->end_object;
    }
    while (ok && object < c->shown->object_count)
        ok = list_uncut(c, object++);
    return ok;
}

static void forget_cuts(gn_section *section)
{
    GN_EACH (gn_cut_part, cut, &section->cut_parts) {
        gn_trimmed_mesh_release(&cut->trimmed);
        gn_mesh_release(&cut->cap);
    }
    section->cut_parts.count = section->parts.count = section->part_objects.count = 0;
}

static bool explain_failure(const cutter *c, gn_error *err)
{
    if (c->section->cut_parts.count > GN_MAX_SECTION_PARTS)
        return GN_FAIL(err, GN_ERR_LIMIT, "the section crosses more parts than the limit of %d",
                       GN_MAX_SECTION_PARTS);
    if (c->rim_triangles > GN_MAX_SECTION_TRIANGLES)
        return GN_FAIL(err, GN_ERR_LIMIT, "the section makes more triangles than the limit of %d",
                       GN_MAX_SECTION_TRIANGLES);
    return GN_FAIL_MEMORY(err);
}

bool gn_settings_have_section(const gn_settings *settings)
{
    return gn_length(settings->section.normal) > 0;
}

bool gn_section_cut(gn_section *section, const gn_scene *scene, const gn_shown *shown,
                    const gn_settings *settings, gn_team *team, gn_error *err)
{
    forget_cuts(section);
    cutter c = {.section = section,
                .scene = scene,
                .shown = shown,
                .plane = gn_plane_normalized(&settings->section),
                .caps = !settings->no_caps,
                .flags = gn_alloc(shown->object_count, sizeof *c.flags)};
    if (c.flags)
        gn_parallel_spans(team, shown->object_count, flag_objects, &c);
    const bool ok = c.flags && find_instances(&c) && cut_bodies(&c, team) && list_resources(&c) &&
                    list_parts(&c);
    free(c.flags);
    free(c.instances.items);
    gn_weld_release(&c.sharing);
    free(c.bodies.items);
    free(c.owners.items);
    free(c.inner_materials);
    return ok || explain_failure(&c, err);
}

void gn_section_release(gn_section *section)
{
    forget_cuts(section);
    free(section->parts.items);
    free(section->part_objects.items);
    free(section->meshes.items);
    free(section->materials.items);
    free(section->cut_parts.items);
}
