/* 3MF, the 3D Manufacturing Format. It is read in three steps: the model parts are parsed into
 * documents, each object that the build reaches becomes meshes, and those are placed. */
#include "base/vec.h"
#include "formats/3mf/layers.h"
#include "formats/model_formats.h"
#include "formats/path.h"

/* ---- Parsing the model parts ---------------------------------------------------------------- */

typedef struct root_search {
    const gn_opc_package *package;
    const gn_opc_part *part;
} root_search;

static bool parse_relationship(gn_xml *xml)
{
    root_search *search = xml->user;
    const char *type = gn_xml_text(xml, "Type"), *target = gn_xml_text(xml, "Target");
    if (!search->part && type && target && gn_same_name(gn_path_name(type), "3dmodel"))
        search->part = gn_opc_find(search->package, target);
    return true;
}

/* The package's relationships name the root. Files that lack them have it in the usual place. */
static const gn_opc_part *find_root(gn_opc_package *package, gn_error *err)
{
    static const gn_xml_element list[] = {{"Relationship", parse_relationship, NULL}, {0}};
    static const gn_xml_element roots[] = {{"Relationships", NULL, list}, {0}};
    root_search search = {.package = package};
    const gn_opc_part *relationships = gn_opc_find(package, "_rels/.rels");
    if (relationships && !(gn_opc_charge(package, relationships->size, err) &&
                           gn_xml_parse(package, relationships, 0, roots, &search, err)))
        return NULL;
    const gn_opc_part *root = search.part ? search.part : gn_opc_find(package, "3D/3dmodel.model");
    if (!root)
        gn_error_set(err, GN_ERR_INPUT, "a ZIP archive, but without the model that a 3MF file has");
    return root;
}

/* Lists a part for parsing, unless it is listed. */
static bool add_document(gn_3mf_loader *loader, const gn_opc_part *part)
{
    gn_3mf_document **document = &gn_3mf_content_of(loader, part)->document;
    if (*document)
        return true;
    if (!gn_opc_charge(&loader->package, part->size, loader->reader->err))
        return false;
    *document = gn_alloc(1, sizeof **document);
    if (*document)
        **document = (gn_3mf_document){.package = &loader->package, .part = part};
    // NOLINTNEXTLINE(bugprone-sizeof-expression): the items are pointers
    return (*document && GN_PUSH(&loader->documents, *document)) ||
           GN_FAIL_MEMORY(loader->reader->err);
}

static bool add_documents(gn_3mf_loader *loader, const gn_3mf_references *references)
{
    GN_EACH (const gn_3mf_reference, reference, references)
        if (reference->part && !add_document(loader, reference->part))
            return false;
    return true;
}

/* Takes note of what a parsed document needs. Only the root's build counts. */
static bool review_document(gn_3mf_loader *loader, const gn_3mf_document *document)
{
    if (document->unknown_extension &&
        !GN_3MF_WARN_ONCE(loader, GN_3MF_EXTENSION,
                          "the file requires the extension %s, and is drawn without it",
                          document->unknown_extension))
        return false;
    loader->object_count += document->objects.count;
    GN_EACH (gn_3mf_object, object, &document->objects) {
        if (!gn_file_order_note(&object->mesh.file_order, 0, loader->triangle_count))
            return GN_FAIL_MEMORY(loader->reader->err);
        loader->triangle_count += (uint32_t)(object->mesh.corners.count / 3);
        if (object->lattice)
            loader->beam_count += object->lattice->ends.count / 2 + object->lattice->balls.count;
        if (!add_documents(loader, &object->components))
            return false;
    }
    return document != loader->documents.items[0] || add_documents(loader, &document->build);
}

typedef struct parse_batch {
    gn_3mf_document *const *documents;
    gn_error *errors; /* for each */
} parse_batch;

static void parse_job(void *context, size_t index, int thread)
{
    const parse_batch *batch = context;
    gn_3mf_parse(batch->documents[index], thread, &batch->errors[index]);
}

/* Parses the root, then side by side the parts that it refers to, and so on. */
static bool parse_documents(gn_3mf_loader *loader)
{
    gn_reader *reader = loader->reader;
    const gn_opc_part *root = find_root(&loader->package, reader->err);
    bool ok = root && add_document(loader, root);
    for (size_t first = 0, count; ok && (count = loader->documents.count - first) > 0;
         first += count) {
        parse_batch batch = {loader->documents.items + first,
                             gn_alloc_zero(count, sizeof(gn_error))};
        if (!batch.errors)
            return GN_FAIL_MEMORY(reader->err);
        gn_parallel(&reader->scene->team, count, parse_job, &batch);
        for (size_t i = 0; ok && i < count; i++) {
            const gn_error *failure = &batch.errors[i];
            ok = failure->status == GN_OK
                     ? review_document(loader, loader->documents.items[first + i])
                     : GN_FAIL(reader->err, failure->status, "%s", failure->message);
        }
        free(batch.errors);
    }
    return ok;
}

/* ---- Making each object's meshes ------------------------------------------------------------ */

/* The object that a reference in `*document` stands for, or NULL. It moves on to its document. */
static gn_3mf_object *follow(gn_3mf_loader *loader, gn_3mf_document **document,
                             const gn_3mf_reference *reference)
{
    if (reference->part)
        *document = gn_3mf_content_of(loader, reference->part)->document;
    return GN_3MF_FIND(&(*document)->objects, reference->object_id);
}

/* Beams are not cut off at a clipping mesh, but the file may bring the result as a mesh. */
static bool add_lattice(gn_3mf_loader *loader, gn_3mf_document *document, gn_3mf_object *object)
{
    const gn_3mf_lattice *lattice = object->lattice;
    if (lattice->clipped && lattice->representation != GN_XML_NONE) {
        const gn_3mf_reference stand_in = {lattice->representation, .transform = GN_IDENTITY};
        return GN_PUSH(&object->components, stand_in) || GN_FAIL_MEMORY(loader->reader->err);
    }
    if (lattice->clipped &&
        !GN_3MF_WARN_ONCE(
            loader, GN_3MF_CLIPPING,
            "the beams of object %u are drawn whole, not cut off at their clipping mesh",
            object->id))
        return false;
    gn_3mf_mesh beams = {0};
    const bool ok = (gn_file_order_note(&beams.file_order, 0, GN_NO_TRIANGLE) ||
                     GN_FAIL_MEMORY(loader->reader->err)) &&
                    gn_3mf_tessellate(loader, object, &beams) &&
                    gn_3mf_add_surface(loader, document, object, &beams);
    gn_3mf_mesh_release(&beams);
    return ok;
}

static bool add_meshes(gn_3mf_loader *loader, gn_3mf_document *document, gn_3mf_object *object)
{
    if (object->sliced &&
        !GN_3MF_WARN_ONCE(loader, GN_3MF_SLICES,
                          "the slices of object %u are not drawn; its mesh may be a rough stand-in",
                          object->id))
        return false;
    return (!object->lattice || add_lattice(loader, document, object)) &&
           gn_3mf_add_surface(loader, document, object, &object->mesh);
}

/* What a list of references amounts to. */
typedef struct extent {
    size_t placements;
    int nesting;
} extent;

static bool prepare_all(gn_3mf_loader *loader, gn_3mf_document *document,
                        const gn_3mf_references *references, int depth, extent *total);

static bool prepare(gn_3mf_loader *loader, gn_3mf_document *document, gn_3mf_object *object,
                    int depth)
{
    if (object->state == GN_3MF_IN_PROGRESS)
        return GN_READER_FAIL(loader->reader, "%s: object %u is a component of itself",
                              document->part->name, object->id);
    if (object->state == GN_3MF_PREPARED)
        return true;
    object->state = GN_3MF_IN_PROGRESS;
    extent below;
    if (!add_meshes(loader, document, object) ||
        !prepare_all(loader, document, &object->components, depth + 1, &below))
        return false;
    object->state = GN_3MF_PREPARED;
    object->nesting = below.nesting + 1;
    object->placements = below.placements + GN_MAX(object->parts.count, 1);
    return true;
}

/* A few nested lists can multiply to billions of instances, so they are counted before any is made.
 * `depth` is the number of objects that the references lie in. */
static bool prepare_all(gn_3mf_loader *loader, gn_3mf_document *document,
                        const gn_3mf_references *references, int depth, extent *total)
{
    gn_reader *reader = loader->reader;
    *total = (extent){0};
    GN_EACH (const gn_3mf_reference, reference, references) {
        if (reference->hidden)
            continue;
        gn_3mf_document *home = document;
        gn_3mf_object *object = follow(loader, &home, reference);
        if (!object)
            return GN_READER_FAIL(reader, "%s: object %u is used but not defined", home->part->name,
                                  reference->object_id);
        if (depth + GN_MAX(object->nesting, 1) > GN_MAX_NESTING)
            return GN_FAIL(reader->err, GN_ERR_LIMIT, "components nest deeper than the limit of %d",
                           GN_MAX_NESTING);
        if (!prepare(loader, home, object, depth))
            return false;
        total->nesting = GN_MAX(total->nesting, object->nesting);
        total->placements += object->placements;
        if (total->placements > GN_MAX_OBJECTS)
            return GN_FAIL(reader->err, GN_ERR_LIMIT, "more instances than the limit of %d",
                           GN_MAX_OBJECTS);
    }
    return true;
}

/* ---- Placing the instances ------------------------------------------------------------------ */

/* `to_model` starts from the document's own unit. An object without a name takes `name`. */
static bool place_all(gn_3mf_loader *loader, gn_3mf_document *document,
                      const gn_3mf_references *references, const gn_transform *to_model,
                      const char *name)
{
    GN_EACH (const gn_3mf_reference, reference, references) {
        if (reference->hidden)
            continue;
        gn_3mf_document *home = document;
        const gn_3mf_object *object = follow(loader, &home, reference);
        const double ratio = home->unit / document->unit;
        const gn_transform scaling = gn_scaling((gn_vec3){ratio, ratio, ratio});
        const gn_transform placing = gn_transform_mul(&reference->transform, &scaling);
        const gn_transform transform = gn_transform_mul(to_model, &placing);
        const gn_object_desc desc = {.name = object->name ? object->name : name,
                                     .parts = object->parts.items,
                                     .part_count = object->parts.count,
                                     .transform = &transform};
        if ((desc.part_count > 0 && !gn_reader_add_object(loader->reader, &desc)) ||
            !place_all(loader, home, &object->components, &transform, desc.name))
            return false;
    }
    return true;
}

static bool build(gn_3mf_loader *loader)
{
    gn_3mf_document *root = loader->documents.items[0];
    if (root->build.count == 0)
        return GN_READER_FAIL(loader->reader,
                              "there is nothing to draw: the <build> has no <item>");
    const gn_transform to_millimetres = gn_scaling((gn_vec3){root->unit, root->unit, root->unit});
    if (!gn_3mf_apply_slicer_settings(loader, root) ||
        !prepare_all(loader, root, &root->build, 0, &(extent){0}) ||
        !place_all(loader, root, &root->build, &to_millimetres, NULL))
        return false;
    return loader->reader->model->objects.count > 0 || !loader->warned[GN_3MF_SLICES] ||
           GN_READER_FAIL(loader->reader, "the model has only slices, which are not drawn");
}

static void release(gn_3mf_loader *loader)
{
    for (size_t i = 0; loader->contents && i < loader->package.parts.count; i++) {
        gn_3mf_content *content = &loader->contents[i];
        if (content->document)
            gn_3mf_document_release(content->document);
        free(content->document);
        gn_3mf_image_destroy(content->image);
    }
    free(loader->contents);
    free(loader->documents.items);
    free(loader->baker);
    gn_opc_close(&loader->package);
}

bool gn_read_3mf(gn_reader *reader)
{
    reader->model->up = GN_UP_Z;
    gn_3mf_loader loader = {.reader = reader};
    bool ok = gn_opc_open(&loader.package, gn_file_bytes(&reader->file),
                          reader->scene->team.threads, reader->err);
    if (ok) {
        loader.contents = gn_alloc_zero(loader.package.parts.count, sizeof *loader.contents);
        ok = loader.contents || GN_FAIL_MEMORY(reader->err);
    }
    /* The queued textures are decoded now, while their files are in memory. */
    ok = ok && parse_documents(&loader) && build(&loader) && gn_reader_finish(reader);
    release(&loader);
    return ok;
}
