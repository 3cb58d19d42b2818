/* The shading pass: once per fragment, into whichever colour an output asks for. */
#include "render/canvas.h"
#include "render/sparse.h"
#include "render/tonemap.h"

typedef struct painting {
    const gn_band *band;
    const gn_output *output;
    const gn_lamp *lamp; /* the one that the output is about, if any */
    float exposure;
    gn_canvas blank; /* only the fields that gn_canvas_init sets */
} painting;

/* One thread's. */
typedef struct easel {
    const painting *painting;
    gn_terms terms;
    gn_surface surface;
    gn_canvas canvas;
} easel;

static void paint_visibility(easel *e)
{
    gn_surface *s = &e->surface;
    const gn_lamp *lamp = e->painting->lamp;
    gn_patch_points(&s->band->receivers.lens, s->patch, s->at.position);
    for (int v = 0; v < s->vectors; v++) {
        const int i = v * GN_LANES;
        const gn_v3 to_light = lamp->plan.perspective
                                   ? gn_v3_sub(gn_v3_splat(lamp->position), s->at.position[v])
                                   : gn_v3_splat(lamp->to_light);
        const gn_vmask faces =
            (gn_v3_dot(gn_patch_normal(s->patch, i), to_light) > 0.0f) | -(s->patch->thickness > 0);
        const gn_vf seen =
            lamp->visibility ? gn_to_float(gn_load_bytes(lamp->visibility + s->first + i)) / 255.0f
                             : gn_splat(1);
        s->color[v] = gn_v3_grey(gn_keep(faces, seen));
    }
    gn_canvas_add(&e->canvas, s->patch, s->color, NULL, NULL);
}

static void tint_by_level(gn_surface *s)
{
    static const float TINTS[8][3] = {{1, 0.3f, 0.3f},  {0.3f, 1, 0.3f}, {0.3f, 0.45f, 1},
                                      {1, 1, 0.25f},    {1, 0.3f, 1},    {0.25f, 1, 1},
                                      {1, 0.55f, 0.2f}, {0.6f, 0.35f, 1}};
    const uint8_t *levels = (const uint8_t *)s->band->renderer->findings.items + s->first;
    for (int v = 0; v < s->vectors; v++) {
        const gn_vi level = gn_load_bytes(levels + (ptrdiff_t)v * GN_LANES) & 7;
        gn_vf tint[3];
        for (int k = 0; k < 3; k++)
            tint[k] = (gn_vf)gn_gather(TINTS, level * 3 + k);
        s->color[v] = gn_v3_mul(s->color[v], (gn_v3){tint[0], tint[1], tint[2]});
    }
}

GN_INLINE void expose_with(gn_surface *s, float exposure, gn_tonemap tonemap)
{
    for (int v = 0; v < s->vectors; v++)
        s->color[v] = gn_tonemap_apply(tonemap, gn_v3_scale(s->color[v], gn_splat(exposure)));
}

/* Before the samples of a pixel are averaged, or a bright edge would lose its anti-aliasing. */
static void expose(const painting *p, gn_surface *s)
{
    const gn_tonemap tonemap =
        s->item->material->unlit ? GN_TONEMAP_NONE : p->band->frame->settings.tonemap;
    if (p->output->floats)
        for (int v = 0; v < s->vectors; v++) {
            const gn_v3 c = gn_v3_scale(s->color[v], gn_splat(p->exposure));
            s->color[v] =
                (gn_v3){gn_clamp(c.x, 0, 1e30f), gn_clamp(c.y, 0, 1e30f), gn_clamp(c.z, 0, 1e30f)};
        }
    else if (tonemap == GN_TONEMAP_NONE)
        expose_with(s, p->exposure, GN_TONEMAP_NONE);
    else
        expose_with(s, p->exposure, tonemap);
}

static void add_blended(easel *e, bool glass)
{
    gn_surface *s = &e->surface;
    for (int v = 0; v < s->vectors; v++) {
        s->color[v] = gn_v3_scale(s->color[v], s->alpha[v]);
        if (!glass)
            continue;
        const gn_v3 through =
            gn_v3_step(gn_v3_grey(1.0f - s->alpha[v]), s->transmitted[v], s->alpha[v]);
        s->transmitted[v] = through;
        s->alpha[v] = gn_saturate(1.0f - (through.x + through.y + through.z) / 3.0f);
    }
    gn_canvas_add(&e->canvas, s->patch, s->color, s->alpha, glass ? s->transmitted : NULL);
}

static bool has_shadows(const gn_surface *s)
{
    for (size_t i = 0; i < s->beam_count; i++)
        if (s->beams[i].visibility)
            return true;
    return false;
}

static bool paint_sparsely(easel *e)
{
    gn_surface *s = &e->surface;
    if (e->painting->output->kind != GN_OUTPUT_COLOR || e->painting->output->floats ||
        !gn_canvas_is_empty(&e->canvas) || has_shadows(s) || !gn_sparse_suits(s))
        return false;
    gn_sparse_begin(s);
    gn_surface_load(s);
    gn_surface_light(s, &e->terms);
    expose(e->painting, s);
    const bool done = gn_sparse_end(s, e->canvas.bytes);
    e->canvas.state = done ? GN_CANVAS_BYTES : GN_CANVAS_EMPTY;
    return done;
}

static void paint_patch(easel *e)
{
    gn_surface *s = &e->surface;
    const gn_output_kind kind = e->painting->output->kind;
    const gn_material *material = s->item->material;
    if (kind == GN_OUTPUT_SHADOW) {
        paint_visibility(e);
        return;
    }
    gn_surface_find_beams(s, &e->terms);
    if ((material->shadow_catcher && !has_shadows(s)) || paint_sparsely(e))
        return;
    gn_surface_load(s);
    if (kind == GN_OUTPUT_ALBEDO) {
        memcpy(s->color, s->albedo, s->vectors * sizeof *s->color);
    } else {
        gn_surface_light(s, &e->terms);
        expose(e->painting, s);
    }
    if (kind == GN_OUTPUT_LEVELS)
        tint_by_level(s);
    if (s->patch->layer > 0)
        add_blended(e, material->transmission > 0 && kind != GN_OUTPUT_ALBEDO);
    else
        gn_canvas_add(&e->canvas, s->patch, s->color, material->shadow_catcher ? s->alpha : NULL,
                      NULL);
}

static gn_terms terms_for(const painting *p, const gn_group *group, const gn_lamp **lamps)
{
    const gn_output_kind kind = p->output->kind;
    const gn_renderer *r = p->band->renderer;
    gn_terms terms = {.ambient = kind != GN_OUTPUT_LIGHT,
                      .lamps = lamps,
                      .face = kind == GN_OUTPUT_LIGHT ? p->output->face : 0};
    GN_EACH (const gn_lamp, lamp, &r->lamps) {
        const bool wanted = kind == GN_OUTPUT_COLOR || kind == GN_OUTPUT_LEVELS ||
                            (kind == GN_OUTPUT_LIGHT && lamp == p->lamp);
        if (wanted && gn_plan_reaches(&lamp->plan, group->center, group->radius))
            lamps[terms.lamp_count++] = lamp;
    }
    return terms;
}

/* Sends for what the patches after this one will need, of which there are `left`, with it. */
GN_INLINE void prefetch(const gn_band *band, const gn_patch *patch, size_t left)
{
    if (left > 4)
        gn_prefetch(patch + 4, sizeof *patch);
    if (left < 2)
        return;
    patch++;
    gn_patch_prefetch(patch, GN_WORD_PLACE);
    gn_patch_prefetch(patch, GN_WORD_NEARNESS);
    if (!patch->id)
        gn_patch_prefetch(patch, GN_WORD_ID);
    if (patch->few)
        __builtin_prefetch(patch->words + (ptrdiff_t)GN_WORD_COUNT * patch->padded);
    if (patch->draw != patch[-1].draw)
        gn_prefetch(&band->renderer->setup.items.items[patch->draw], sizeof(gn_item));
}

static void paint_group(void *context, size_t index, int thread)
{
    (void)thread;
    const painting *p = context;
    const gn_group *group = &p->band->receivers.groups[index];
    const gn_lamp *lamps[GN_MAX_LIGHTS];
    easel e;
    e.painting = p;
    e.terms = terms_for(p, group, lamps);
    e.surface.band = p->band;
    e.surface.sparse = false;
    e.surface.beam_count = 0;
    memcpy(&e.canvas, &p->blank, offsetof(gn_canvas, state));

    const gn_rect pixels = gn_band_tile(p->band, index);
    size_t next = 0;
    for (int y = pixels.top; y <= pixels.bottom; y += GN_BLOCK_HEIGHT)
        for (int x = pixels.left; x <= pixels.right; x += GN_BLOCK_WIDTH) {
            gn_canvas_clear(&e.canvas);
            for (; next < group->patches.count; next++) {
                const gn_patch *patch = &group->patches.items[next];
                if (patch->x != x || patch->y != y)
                    break;
                prefetch(p->band, patch, group->patches.count - next);
                e.surface.patch = patch;
                e.surface.first = group->first + patch->first;
                e.surface.item = &p->band->renderer->setup.items.items[patch->draw];
                e.surface.vectors = patch->padded / GN_LANES;
                paint_patch(&e);
            }
            gn_canvas_write(&e.canvas, x, y);
        }
}

/* The ambient term keeps the background, so that it and the lights' terms add up to the picture. */
static gn_rgb background_of(const gn_band *band, gn_output_kind kind)
{
    if (kind == GN_OUTPUT_SHADOW)
        return (gn_rgb){1, 1, 1};
    return kind == GN_OUTPUT_ALBEDO || kind == GN_OUTPUT_LIGHT
               ? (gn_rgb){0, 0, 0}
               : band->frame->scene->environment.background;
}

void gn_band_paint(const gn_band *band, const gn_output *output)
{
    gn_renderer *r = band->renderer;
    painting p;
    p.band = band;
    p.output = output;
    p.lamp = output->kind >= GN_OUTPUT_LIGHT ? &r->lamps.items[GN_MAX(output->light, 1) - 1] : NULL;
    p.exposure = (float)gn_exp2(band->frame->settings.exposure);
    gn_canvas_init(&p.blank, band, output, background_of(band, output->kind));
    gn_parallel(&r->team, band->receivers.group_count, paint_group, &p);
}
