/* The shading pass: shades each fragment once, and adds the term that an output asks for to the
 * film. */
#include "fragments/normals.h"
#include "render/film/film.h"
#include "render/passes/passes.h"
#include "scenes/glass.h"
#include "shade/background.h"
#include "shade/glass/glass.h"
#include "shade/occlusion.h"
#include "shade/sparse.h"
#include "shade/tonemap.h"

typedef struct pass {
    const gn_fragment_buffer *fragments;
    const gn_light_buffers *buffers;
    const gn_shading_context *context;
    const gn_output *output;
    float exposure; /* a factor */
    gn_tonemap tonemap;
    gn_film film;
    gn_background background; /* if the film is `pictured` */
} pass;

/* What a thread works with while it shades one tile. */
typedef struct worker {
    const pass *pass;
    const gn_patch_group *group;
    gn_lighting_terms terms;
    gn_surface surface;
    gn_film_block block;
    gn_sparse_batch batch; /* blocks that wait to be shaded sparsely */
    size_t batch_light_count;
    const gn_shading_light *batch_lights[GN_MAX_FRAME_LIGHTS]; /* that reach them */
    /* For a backdrop: the first layer that refracts at each of the block's pixels, or 0. */
    uint8_t refracting_layers[GN_BLOCK_PIXELS];
} worker;

static void add_visibility(worker *w)
{
    gn_surface *s = &w->surface;
    const size_t index = gn_output_light(w->pass->output, s->context->lights);
    const gn_shading_light *light = &s->context->lights[index];
    const gn_visibility visibility = w->pass->buffers->visibility[index];
    gn_patch_points(&w->pass->fragments->lens, s->patch, s->at.position);
    for (int v = 0; v < s->vectors; v++) {
        const int i = v * GN_LANES;
        const gn_v3 to_light = light->shadow.perspective
                                   ? gn_v3_sub(gn_v3_splat(light->position), s->at.position[v])
                                   : gn_v3_splat(light->to_light);
        const gn_vmask faces = (gn_v3_dot(gn_patch_normal(s->patch, i), to_light) > 0.0f) |
                               -(s->patch->point_depth > 0);
        const gn_vf seen = gn_v3_mean(gn_visibility_at(visibility, s->first + i));
        s->color[v] = gn_v3_grey(gn_keep(faces, seen));
    }
    gn_film_add(&w->block, s->patch, s->color, NULL, NULL);
}

static void tint_by_level(const pass *p, gn_surface *s)
{
    static const float TINTS[8][3] = {{1, 0.3f, 0.3f},  {0.3f, 1, 0.3f}, {0.3f, 0.45f, 1},
                                      {1, 1, 0.25f},    {1, 0.3f, 1},    {0.25f, 1, 1},
                                      {1, 0.55f, 0.2f}, {0.6f, 0.35f, 1}};
    const uint8_t *levels = (const uint8_t *)p->buffers->inspected.items + s->first;
    for (int v = 0; v < s->vectors; v++) {
        const gn_vi level = gn_load_bytes(levels + (ptrdiff_t)v * GN_LANES) & 7;
        gn_vf tint[3];
        for (int k = 0; k < 3; k++)
            tint[k] = (gn_vf)gn_gather(TINTS, level * 3 + k);
        s->color[v] = gn_v3_mul(s->color[v], (gn_v3){tint[0], tint[1], tint[2]});
    }
}

GN_INLINE void expose_with(gn_v3 *colors, int vectors, float exposure, gn_tonemap tonemap)
{
    for (int v = 0; v < vectors; v++)
        colors[v] = gn_tonemap_apply(tonemap, gn_v3_scale(colors[v], gn_splat(exposure)));
}

/* Exposes and tone-maps. This comes before the samples of a pixel are averaged, or a bright edge
 * would lose its anti-aliasing. */
static void expose_colors(const pass *p, gn_v3 *colors, int vectors, gn_tonemap tonemap)
{
    if (p->output->floats)
        for (int v = 0; v < vectors; v++) {
            const gn_v3 c = gn_v3_scale(colors[v], gn_splat(p->exposure));
            colors[v] =
                (gn_v3){gn_clamp(c.x, 0, 1e30f), gn_clamp(c.y, 0, 1e30f), gn_clamp(c.z, 0, 1e30f)};
        }
    else if (tonemap == GN_TONEMAP_NONE)
        expose_with(colors, vectors, p->exposure, GN_TONEMAP_NONE);
    else
        expose_with(colors, vectors, p->exposure, tonemap);
}

static void expose(const pass *p, gn_surface *s)
{
    expose_colors(p, s->color, s->vectors,
                  s->instance->material->unlit ? GN_TONEMAP_NONE : p->tonemap);
}

/* Writes the block at (x, y), over the environment image if that is the background. */
static void write_block(worker *w, int x, int y)
{
    if (w->block.film.pictured && !gn_film_is_covered(&w->block)) {
        gn_v3 colors[GN_PATCH_VECTORS];
        gn_background_read(&w->pass->background, x, y, colors);
        expose_colors(w->pass, colors, GN_PATCH_VECTORS, w->pass->tonemap);
        gn_film_lay_over(&w->block, colors);
    }
    gn_film_write(&w->block, x, y);
}

static void add_blended(worker *w, bool glass)
{
    gn_surface *s = &w->surface;
    for (int v = 0; v < s->vectors; v++) {
        s->color[v] = gn_v3_scale(s->color[v], s->alpha[v]);
        if (!glass)
            continue;
        s->transmitted[v] =
            gn_v3_step(gn_v3_grey(1.0f - s->alpha[v]), s->transmitted[v], s->alpha[v]);
        s->alpha[v] *= 1 - s->instance->material->transmission;
    }
    gn_film_add(&w->block, s->patch, s->color, s->alpha, glass ? s->transmitted : NULL);
}

static void expose_refracted(const void *context, gn_v3 *colors, int vectors)
{
    const pass *p = context;
    expose_colors(p, colors, vectors, p->tonemap);
}

static void add_glass(worker *w)
{
    gn_surface *s = &w->surface;
    if (!s->context->backdrop || !(s->instance->categories & GN_DRAW_REFRACTING)) {
        gn_glass_attenuate(s);
        add_blended(w, true);
        return;
    }
    if (gn_film_is_bent(&w->block, s->patch)) {
        gn_glass_attenuate_refracted(s);
        add_blended(w, true);
        return;
    }
    gn_refraction_desc desc = {.expose = expose_refracted, .context = w->pass};
    if (w->terms.ambient && s->context->environment->map)
        desc.surroundings =
            w->block.film.pictured ? GN_GLASS_IN_ENVIRONMENT : GN_GLASS_BEFORE_PAPER;
    gn_refracted seen;
    gn_glass_refract(s, &desc, &seen);
    add_blended(w, true);
    gn_film_refract(&w->block, s->patch, seen.color, seen.alpha);
}

/* Looks through the patches of one block, which begin at `patch` and end by `end`. */
static void find_refracting_layers(worker *w, const gn_patch *patch, const gn_patch *end)
{
    memset(w->refracting_layers, 0, sizeof w->refracting_layers);
    for (const gn_patch *p = patch; p < end && p->x == patch->x && p->y == patch->y; p++)
        for (int i = 0; p->instance->categories & GN_DRAW_REFRACTING && i < p->count;
             i += GN_LANES) {
            const gn_vi pixels = gn_pixel_of_position(gn_patch_shaded(p, i));
            for (int lane = 0; lane < GN_LANES; lane++)
                if (!w->refracting_layers[pixels[lane]])
                    w->refracting_layers[pixels[lane]] = p->layer;
        }
}

/* A blended surface in front of the glass is no part of its backdrop. */
static void clear_before_glass(worker *w)
{
    gn_surface *s = &w->surface;
    for (int v = 0; v < s->vectors; v++) {
        const gn_vi pixels = gn_pixel_of_position(gn_patch_shaded(s->patch, v * GN_LANES));
        for (int lane = 0; lane < GN_LANES; lane++)
            if (s->patch->layer < w->refracting_layers[pixels[lane]])
                s->alpha[v][lane] = 0;
    }
}

/* A shadow catcher covers nothing, and dims the background. */
static void add_caught_shadows(worker *w)
{
    gn_surface *s = &w->surface;
    for (int v = 0; v < s->vectors; v++) {
        s->transmitted[v] = gn_v3_grey(1.0f - s->alpha[v]);
        s->alpha[v] = gn_splat(0);
    }
    gn_film_add(&w->block, s->patch, s->color, s->alpha, s->transmitted);
}

static bool has_shadows(const gn_surface *s)
{
    for (size_t i = 0; i < s->light_count; i++)
        if (s->lights[i].visibility.bytes)
            return true;
    return false;
}

/* Points the surface at a patch, and selects its lights. */
static void take_patch(worker *w, const gn_patch *patch)
{
    gn_surface *s = &w->surface;
    s->patch = patch;
    s->first = w->group->first + patch->first;
    s->instance = patch->instance;
    s->vectors = patch->padded / GN_LANES;
    gn_surface_select_lights(s, &w->terms);
}

static void shade_patch(worker *w)
{
    gn_surface *s = &w->surface;
    const gn_output_kind kind = w->pass->output->kind;
    const gn_material *material = s->instance->material;
    if (kind == GN_OUTPUT_SHADOW) {
        add_visibility(w);
        return;
    }
    const bool glass =
        s->patch->layer > 0 && gn_material_is_glass(material) && kind != GN_OUTPUT_ALBEDO;
    if ((material->shadow_catcher && !has_shadows(s) && !gn_surface_is_occluded(s)) ||
        (glass && s->context->without_glass))
        return;
    gn_surface_load_material(s);
    if (kind == GN_OUTPUT_ALBEDO) {
        memcpy(s->color, s->albedo, s->vectors * sizeof *s->color);
    } else {
        gn_surface_light(s, &w->terms);
        expose(w->pass, s);
    }
    if (kind == GN_OUTPUT_LEVELS)
        tint_by_level(w->pass, s);
    if (s->patch->layer > 0 && s->context->without_glass)
        clear_before_glass(w);
    if (material->shadow_catcher)
        add_caught_shadows(w);
    else if (glass)
        add_glass(w);
    else if (s->patch->layer > 0)
        add_blended(w, false);
    else
        gn_film_add(&w->block, s->patch, s->color, NULL, NULL);
}

/* Shades and writes the blocks of the batch, and empties it. */
static void shade_batch(worker *w)
{
    gn_surface *s = &w->surface;
    gn_sparse_batch *batch = &w->batch;
    if (batch->count == 0)
        return;
    take_patch(w, batch->patches[0]);
    gn_sparse_begin(s, batch);
    gn_surface_load_material(s);
    gn_surface_light(s, &w->terms);
    expose(w->pass, s);
    gn_sparse_end(s, batch);
    for (int i = 0; i < batch->count; i++) {
        const gn_patch *patch = batch->patches[i];
        gn_film_clear(&w->block);
        if (gn_sparse_interpolate(batch, i, w->block.bytes)) {
            w->block.state = GN_FILM_BYTES;
        } else {
            take_patch(w, patch);
            shade_patch(w);
        }
        gn_film_write(&w->block, patch->x, patch->y);
    }
    batch->count = 0;
}

static bool fits_batch(const worker *w)
{
    const gn_surface *s = &w->surface;
    bool fits = w->batch.count > 0 && w->batch.count < GN_SPARSE_PATCHES &&
                w->batch.patches[0]->draw == s->patch->draw &&
                w->batch_light_count == s->light_count;
    for (size_t i = 0; fits && i < s->light_count; i++)
        fits = w->batch_lights[i] == s->lights[i].light;
    return fits;
}

/* Leaves the surface's patch, which has its block to itself, to the batch if it can be shaded
 * sparsely. */
static bool defer_to_batch(worker *w)
{
    const gn_surface *s = &w->surface;
    const gn_patch *patch = s->patch;
    if (w->pass->output->kind != GN_OUTPUT_COLOR || w->pass->output->floats ||
        s->instance->material->shadow_catcher || has_shadows(s) || !gn_sparse_suits(s))
        return false;
    if (!fits_batch(w)) {
        w->batch_light_count = s->light_count;
        for (size_t i = 0; i < s->light_count; i++)
            w->batch_lights[i] = s->lights[i].light;
        shade_batch(w);
    }
    gn_sparse_add(&w->batch, patch);
    return true;
}

/* The output's terms, with the lights that reach a group listed in `lights`. */
static gn_lighting_terms terms_for(const pass *p, const gn_patch_group *group,
                                   gn_incident_light *lights)
{
    gn_lighting_terms terms = {.ambient = gn_output_traits_of(p->output->kind)->ambient,
                               .lights = lights,
                               .face = p->output->kind == GN_OUTPUT_LIGHT ? p->output->face : 0};
    for (size_t i = 0; p->output->kind != GN_OUTPUT_SHADOW && i < p->context->light_count; i++) {
        const gn_shading_light *light = &p->context->lights[i];
        const gn_visibility visibility = p->buffers->visibility[i];
        if (gn_output_uses_light(p->output, p->context->lights, i) &&
            gn_shadow_light_reaches(&light->shadow, group->center, group->radius))
            lights[terms.light_count++] =
                (gn_incident_light){light, visibility, visibility.bytes != NULL};
    }
    return terms;
}

GN_INLINE void prefetch_words(const gn_patch *patch)
{
    gn_patch_prefetch(patch, GN_WORD_POSITION);
    gn_patch_prefetch(patch, GN_WORD_NEARNESS);
    gn_patch_prefetch_ids(patch);
    if (patch->shaded && patch->shaded != patch->words)
        gn_prefetch(patch->shaded, patch->padded * sizeof *patch->shaded);
    if (gn_patch_lists_normals(patch))
        gn_prefetch(patch->words + gn_listed_normals_at(patch), sizeof(gn_v3));
}

/* Prefetches what the next patches will need. `left` counts this patch and those after it. */
GN_INLINE void prefetch(const gn_patch *patch, size_t left)
{
    if (left > 6)
        gn_prefetch(patch + 6, sizeof *patch);
    if (left > 2 && patch[2].words)
        prefetch_words(patch + 2);
    if (left > 1 && (gn_patch_is_smooth(patch + 1) || patch[1].instance->mesh->uvs[0]))
        gn_patch_prefetch_triangles(patch + 1);
    if (left > 2 && patch[2].instance != patch[1].instance)
        gn_prefetch(patch[2].instance, sizeof(gn_instance));
}

/* Shades the block at (x, y), whose patches begin at the group's `first`. Returns where they end.
 */
static size_t shade_block(worker *w, int x, int y, size_t first)
{
    const gn_patch *patches = w->group->patches.items;
    const size_t count = w->group->patches.count;
    size_t i = first;
    gn_film_clear(&w->block);
    if (w->pass->context->without_glass && first < count && patches[first].layer > 0)
        find_refracting_layers(w, patches + first, patches + count);
    for (; i < count && patches[i].x == x && patches[i].y == y; i++) {
        prefetch(patches + i, count - i);
        take_patch(w, patches + i);
        if (i == first && patches[i].whole && defer_to_batch(w))
            return i + 1;
        shade_patch(w);
    }
    write_block(w, x, y);
    return i;
}

static void shade_group(void *context, size_t index, int thread)
{
    (void)thread;
    const pass *p = context;
    const gn_patch_group *group = &p->fragments->groups[index];
    gn_incident_light lights[GN_MAX_FRAME_LIGHTS];
    worker w;
    w.pass = p;
    w.group = group;
    w.batch.count = 0;
    w.terms = terms_for(p, group, lights);
    w.surface.context = p->context;
    w.surface.sparse = NULL;
    w.surface.light_count = 0;
    w.block.film = p->film;

    const gn_rect pixels = gn_group_pixels(p->fragments, index);
    size_t next = 0;
    for (int y = pixels.top; y <= pixels.bottom; y += GN_BLOCK_HEIGHT)
        for (int x = pixels.left; x <= pixels.right; x += GN_BLOCK_WIDTH)
            next = shade_block(&w, x, y, next);
    shade_batch(&w);
}

/* The ambient term keeps the background, so that it and the lights' terms add up to the picture. */
static gn_rgb background_of(gn_output_kind kind, gn_rgb of_scene)
{
    if (kind == GN_OUTPUT_SHADOW)
        return (gn_rgb){1, 1, 1};
    return gn_output_traits_of(kind)->ambient ? of_scene : (gn_rgb){0, 0, 0};
}

void gn_shading_pass(const gn_fragment_buffer *fragments, const gn_light_buffers *buffers,
                     const gn_shading_context *context, const gn_settings *settings,
                     gn_rgb background, const gn_output *output, gn_team *team)
{
    pass p = {.fragments = fragments,
              .buffers = buffers,
              .context = context,
              .output = output,
              .exposure = (float)gn_exp2(settings->exposure),
              .tonemap = settings->tonemap,
              .film = gn_film_make(fragments, output, background_of(output->kind, background),
                                   settings->no_background)};
    p.film.pictured = context->environment->visible && !settings->no_background &&
                      gn_output_traits_of(output->kind)->ambient;
    if (p.film.pictured)
        p.background = gn_background_make(context->environment, &context->list->space.lens);
    gn_parallel_tiles(team, fragments->group_count, shade_group, &p);
}
