/* Each of assimp's meshes becomes a glTF primitive, and each node's meshes one glTF mesh. */
#include "app/converter/converter.h"
#include "base/scalar.h"

static void set_index(json_t *object, const char *key, int index)
{
    json_object_set_new(object, key, json_integer(index));
}

/* Exporters fill a colour set that nobody painted with black. */
bool app_mesh_is_colored(const struct aiMesh *mesh)
{
    const struct aiColor4D *colors = mesh->mColors[0];
    for (unsigned i = 0; colors && i < mesh->mNumVertices; i++)
        if (colors[i].r > 0 || colors[i].g > 0 || colors[i].b > 0)
            return true;
    return false;
}

/* Vertex colours are taken as sRGB, as in the other formats that do not say. */
static int add_colors(app_conversion *conversion, const struct aiMesh *mesh)
{
    float *linear = app_converter_alloc(mesh->mNumVertices, 3 * sizeof(float));
    for (size_t i = 0; i < mesh->mNumVertices; i++) {
        const struct aiColor4D color = mesh->mColors[0][i];
        const float encoded[] = {color.r, color.g, color.b};
        for (size_t k = 0; k < 3; k++)
            linear[3 * i + k] =
                encoded[k] > 0 ? (float)gn_srgb_to_linear(GN_MIN(encoded[k], 1)) : 0;
    }
    const int accessor = app_glb_add_floats(conversion, linear, mesh->mNumVertices, 3);
    free(linear);
    return accessor;
}

/* glTF's v runs down from the top. A set that the mesh lacks is replaced by its first. */
static void add_uv_sets(app_conversion *conversion, const struct aiMesh *mesh, json_t *attributes)
{
    float *uvs = app_converter_alloc(mesh->mNumVertices, 2 * sizeof(float));
    for (unsigned set = 0; mesh->mTextureCoords[0] && set < conversion->uv_set_count; set++) {
        char name[32];
        snprintf(name, sizeof name, "TEXCOORD_%u", set);
        if (!mesh->mTextureCoords[set]) {
            json_object_set(attributes, name, json_object_get(attributes, "TEXCOORD_0"));
            continue;
        }
        for (size_t i = 0; i < mesh->mNumVertices; i++) {
            uvs[2 * i] = mesh->mTextureCoords[set][i].x;
            uvs[2 * i + 1] = 1 - mesh->mTextureCoords[set][i].y;
        }
        set_index(attributes, name, app_glb_add_floats(conversion, uvs, mesh->mNumVertices, 2));
    }
    free(uvs);
}

/* assimp has sorted the faces, so that those of one mesh all have 1, 2 or 3 corners. */
static void add_faces(app_conversion *conversion, const struct aiMesh *mesh, json_t *primitive)
{
    static const int modes[] = {[1] = 0, [2] = 1, [3] = 4}; /* glTF's points, lines and triangles */
    const size_t corners = mesh->mNumFaces ? GN_CLAMP(mesh->mFaces[0].mNumIndices, 1, 3) : 1;
    set_index(primitive, "mode", modes[corners]);
    if (mesh->mNumFaces == 0)
        return;
    uint32_t *indices = app_converter_alloc(mesh->mNumFaces, corners * sizeof *indices);
    size_t count = 0;
    for (size_t i = 0; i < mesh->mNumFaces; i++)
        for (size_t k = 0; mesh->mFaces[i].mNumIndices == corners && k < corners; k++)
            indices[count++] = mesh->mFaces[i].mIndices[k];
    set_index(primitive, "indices", app_glb_add_indices(conversion, indices, count));
    free(indices);
}

/* assimp holds a morph target's vectors whole, and glTF their offsets from the mesh's. */
static void add_offsets(app_conversion *conversion, json_t *target, const char *name,
                        const struct aiVector3D *to, const struct aiVector3D *from, size_t count)
{
    if (!to || !from)
        return;
    struct aiVector3D *offsets = app_converter_alloc(count, sizeof *offsets);
    for (size_t i = 0; i < count; i++)
        offsets[i] =
            (struct aiVector3D){to[i].x - from[i].x, to[i].y - from[i].y, to[i].z - from[i].z};
    set_index(target, name, app_glb_add_floats(conversion, offsets, count, 3));
    free(offsets);
}

static json_t *convert_morph_targets(app_conversion *conversion, const struct aiMesh *mesh)
{
    json_t *targets = json_array();
    for (unsigned i = 0; i < mesh->mNumAnimMeshes; i++) {
        const struct aiAnimMesh *shape = mesh->mAnimMeshes[i];
        json_t *target = json_object();
        if (shape->mNumVertices == mesh->mNumVertices) {
            add_offsets(conversion, target, "POSITION", shape->mVertices, mesh->mVertices,
                        mesh->mNumVertices);
            add_offsets(conversion, target, "NORMAL", shape->mNormals, mesh->mNormals,
                        mesh->mNumVertices);
        }
        json_array_append_new(targets, target);
    }
    return targets;
}

static json_t *convert_primitive(app_conversion *conversion, const struct aiMesh *mesh)
{
    const size_t count = mesh->mNumVertices;
    json_t *attributes = json_object();
    if (mesh->mVertices)
        set_index(attributes, "POSITION",
                  app_glb_add_floats(conversion, mesh->mVertices, count, 3));
    /* assimp smooths every edge of a .blend file, whatever the file says. */
    if (mesh->mNormals && conversion->format != APP_SOURCE_BLEND)
        set_index(attributes, "NORMAL", app_glb_add_floats(conversion, mesh->mNormals, count, 3));
    if (app_mesh_is_colored(mesh))
        set_index(attributes, "COLOR_0", add_colors(conversion, mesh));
    add_uv_sets(conversion, mesh, attributes);
    json_t *primitive =
        json_pack("{sosiso}", "attributes", attributes, "material", (int)mesh->mMaterialIndex,
                  "targets", convert_morph_targets(conversion, mesh));
    add_faces(conversion, mesh, primitive);
    return primitive;
}

/* Only COLLADA's weights at rest are true: assimp gives every shape of an FBX file a weight of 1.
 */
static json_t *rest_weights(const app_conversion *conversion, const struct aiNode *node)
{
    json_t *weights = json_array();
    for (unsigned i = 0; i < node->mNumMeshes; i++) {
        const struct aiMesh *mesh = conversion->scene->mMeshes[node->mMeshes[i]];
        for (size_t k = json_array_size(weights); k < mesh->mNumAnimMeshes; k++)
            json_array_append_new(weights, app_glb_number(conversion->format == APP_SOURCE_COLLADA
                                                              ? mesh->mAnimMeshes[k]->mWeight
                                                              : 0));
    }
    return weights;
}

void app_convert_meshes(app_conversion *conversion)
{
    const struct aiScene *scene = conversion->scene;
    json_t *converted = json_array();
    for (unsigned i = 0; i < scene->mNumMeshes; i++)
        json_array_append_new(converted, convert_primitive(conversion, scene->mMeshes[i]));

    for (size_t i = 0; i < conversion->nodes.count; i++) {
        const struct aiNode *node = conversion->nodes.items[i];
        if (node->mNumMeshes == 0)
            continue;
        json_t *primitives = json_array();
        for (unsigned k = 0; k < node->mNumMeshes; k++) {
            if (node->mMeshes[k] >= scene->mNumMeshes)
                app_converter_fail("a node names a mesh that does not exist");
            json_array_append_new(primitives,
                                  json_deep_copy(json_array_get(converted, node->mMeshes[k])));
        }
        app_convert_skin(conversion, i, primitives);
        json_t *mesh = json_pack("{soso}", "primitives", primitives, "weights",
                                 rest_weights(conversion, node));
        set_index(app_glb_entry(conversion, "nodes", i), "mesh",
                  app_glb_add(conversion, "meshes", mesh));
    }
    json_decref(converted);
}
