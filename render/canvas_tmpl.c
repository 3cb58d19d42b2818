#include "render/canvas.h"

static uint32_t exact_byte(float linear)
{
    return (uint32_t)(gn_linear_to_srgb(GN_CLAMP(linear, 0, 1)) * 255 + 0.5);
}

void gn_canvas_init(gn_canvas *canvas, const gn_band *band, const gn_output *output,
                    gn_rgb background)
{
    canvas->band = band;
    canvas->output = output;
    canvas->transparent = band->frame->settings.no_background && output->kind != GN_OUTPUT_SHADOW;
    canvas->background = canvas->transparent ? (gn_rgb){0, 0, 0} : background;
    canvas->background_bytes = exact_byte(background.r) | exact_byte(background.g) << 8 |
                               exact_byte(background.b) << 16 | 255u << 24;
    if (canvas->transparent)
        canvas->background_bytes = 0;
}

static void start_sums(gn_canvas *canvas, bool layered)
{
    canvas->state = layered ? GN_CANVAS_LAYERS : GN_CANVAS_SUMS;
    memset(canvas->sums, 0, sizeof canvas->sums);
    for (int pixel = 0; layered && pixel < GN_BLOCK_PIXELS; pixel++)
        for (int s = 0; s < canvas->band->sight.samples; s++)
            canvas->through[pixel][s] = (gn_pixel){1, 1, 1, 1};
}

GN_INLINE gn_vi to_byte(gn_vf linear)
{
    return gn_round(gn_srgb_encode(gn_saturate(linear)));
}

GN_INLINE gn_vi pack(gn_v3 color)
{
    return to_byte(color.x) | to_byte(color.y) << 8 | to_byte(color.z) << 16;
}

/* The RGBA bytes of premultiplied colours over the background. */
GN_INLINE gn_vi to_bytes(const gn_canvas *canvas, gn_v3 own, gn_vf covered)
{
    gn_v3 color = gn_v3_step(own, gn_v3_rgb(canvas->background), 1.0f - covered);
    const gn_vf alpha = canvas->transparent ? gn_saturate(covered) : gn_splat(1);
    if (canvas->transparent)
        color = gn_v3_scale(color, 1.0f / gn_at_least(alpha, 1e-6f));
    const gn_vi bytes = pack(color) | (gn_vi)((gn_vu)gn_round(alpha * 255.0f) << 24);
    const gn_vmask bare = (covered == 0.0f) & (own.x + own.y + own.z == 0.0f);
    return gn_selecti(bare, gn_splati((int32_t)canvas->background_bytes), bytes);
}

static bool wants_bytes(const gn_output *output)
{
    return !output->floats && output->kind != GN_OUTPUT_SHADOW;
}

static void start_bytes(gn_canvas *canvas)
{
    canvas->state = GN_CANVAS_BYTES;
    for (int i = 0; i < GN_BLOCK_PIXELS; i += GN_LANES)
        gn_storei(canvas->bytes + i, gn_splati((int32_t)canvas->background_bytes));
}

/* For fragments that each have a pixel to themselves. */
static void add_bytes(gn_canvas *restrict canvas, const gn_patch *patch, const gn_v3 *colors,
                      const gn_vf *alphas)
{
    int32_t own[GN_PATCH_FRAGMENTS], pixels[GN_PATCH_FRAGMENTS],
        *bytes = patch->whole ? canvas->bytes : own;
    const int count = patch->count;
    if (canvas->state == GN_CANVAS_EMPTY && !patch->whole)
        start_bytes(canvas);
    canvas->state = GN_CANVAS_BYTES;
    for (int i = 0; alphas && i < count; i += GN_LANES)
        gn_storei(bytes + i, to_bytes(canvas, colors[i / GN_LANES], alphas[i / GN_LANES]));
    for (int i = 0; !alphas && i < count; i += GN_LANES)
        gn_storei(bytes + i, pack(colors[i / GN_LANES]) | (int32_t)0xff000000);
    if (patch->whole)
        return;
    for (int i = 0; i < count; i += GN_LANES)
        gn_storei(pixels + i, gn_pixel_of_place(gn_patch_word(patch, GN_WORD_PLACE, i)));
    for (int i = 0; i < count; i += 4) /* the padding repeats the last */
        for (int k = 0; k < 4; k++)
            canvas->bytes[pixels[i + k]] = own[i + k];
}

void gn_canvas_add(gn_canvas *canvas, const gn_patch *patch, const gn_v3 *colors,
                   const gn_vf *alphas, const gn_v3 *through)
{
    const bool alone = patch->layer == 0 && canvas->state <= GN_CANVAS_BYTES &&
                       (patch->whole || canvas->band->sight.samples == 1);
    if (alone && wants_bytes(canvas->output)) {
        add_bytes(canvas, patch, colors, alphas);
        return;
    }
    if (alone && patch->whole) {
        canvas->state = GN_CANVAS_WHOLE;
        canvas->colors = colors;
        canvas->alphas = alphas;
        return;
    }
    if (canvas->state == GN_CANVAS_EMPTY)
        start_sums(canvas, patch->layer > 0);
    const int samples = canvas->band->sight.samples;
    const bool layered = canvas->state == GN_CANVAS_LAYERS;
    gn_pixel added[GN_PATCH_FRAGMENTS], passed[GN_PATCH_FRAGMENTS];
    gn_vi lanes[GN_PATCH_VECTORS];
    const int32_t *pixels = (const int32_t *)lanes;
    const int count = patch->count;
    for (int i = 0; i < count; i += GN_LANES) {
        const gn_v3 color = colors[i / GN_LANES];
        const gn_vf alpha = alphas ? alphas[i / GN_LANES] : gn_splat(1);
        const gn_vi place = gn_patch_place(patch, i);
        const gn_vf weight =
            (layered ? gn_splat(1) : gn_to_float(gn_popcount(place >> 16))) * (1 / (float)samples);
        const gn_v3 share = through ? through[i / GN_LANES] : gn_v3_grey(1.0f - alpha);
        lanes[i / GN_LANES] = gn_pixel_of_place(place);
        gn_store4((float *)(added + i), (const gn_vf[]){color.x * weight, color.y * weight,
                                                        color.z * weight, alpha * weight});
        if (layered)
            gn_store4((float *)(passed + i),
                      (const gn_vf[]){share.x, share.y, share.z, 1.0f - alpha});
    }
    for (int i = 0; !layered && i < count; i++)
        canvas->sums[pixels[i]] += added[i];
    for (int i = 0; layered && i < count; i++)
        GN_EACH_BIT (s, patch->words ? (uint32_t)patch->words[i] >> 16 : (1u << samples) - 1) {
            canvas->sums[pixels[i]] += added[i] * canvas->through[pixels[i]][s];
            canvas->through[pixels[i]][s] *= passed[i];
        }
}

/* Tinted glass tints the background too, which one alpha cannot say. */
static void add_background_through_layers(gn_canvas *canvas)
{
    const int samples = canvas->band->sight.samples;
    const gn_pixel background =
        (gn_pixel){canvas->background.r, canvas->background.g, canvas->background.b, 0} /
        (float)samples;
    for (int pixel = 0; pixel < GN_BLOCK_PIXELS; pixel++)
        for (int s = 0; s < samples; s++)
            canvas->sums[pixel] +=
                background * (canvas->through[pixel][s] - canvas->through[pixel][s][3]);
}

/* Writes the encoded pixels of vector `v`. */
GN_INLINE void encode(const gn_canvas *canvas, int v, char *to)
{
    gn_vf c[4];
    if (canvas->state == GN_CANVAS_WHOLE) {
        c[0] = canvas->colors[v].x;
        c[1] = canvas->colors[v].y;
        c[2] = canvas->colors[v].z;
        c[3] = canvas->alphas ? canvas->alphas[v] : gn_splat(1);
    } else {
        gn_gather4(canvas->sums, gn_ramp(v * GN_LANES) << 2, c);
    }
    const gn_v3 color =
        gn_v3_step((gn_v3){c[0], c[1], c[2]}, gn_v3_rgb(canvas->background), 1.0f - c[3]);
    const gn_vf alpha = canvas->transparent ? gn_saturate(c[3]) : gn_splat(1);
    if (canvas->output->kind == GN_OUTPUT_SHADOW && canvas->output->floats) {
        memcpy(to, &color.x, sizeof color.x);
    } else if (canvas->output->kind == GN_OUTPUT_SHADOW) {
        gn_store_bytes((uint8_t *)to, gn_round(gn_saturate(color.x) * 255.0f));
    } else if (canvas->output->floats) {
        gn_store4((float *)to, (const gn_vf[]){color.x, color.y, color.z, alpha});
    } else {
        gn_storei((int32_t *)to, to_bytes(canvas, (gn_v3){c[0], c[1], c[2]}, c[3]));
    }
}

void gn_canvas_write(gn_canvas *canvas, int x, int y)
{
    const gn_output *output = canvas->output;
    const gn_receivers *band = &canvas->band->receivers;
    const size_t size = gn_output_pixel_size(output);

    gn_pixel storage[GN_BLOCK_PIXELS];
    char *block = (char *)storage;
    if (canvas->state == GN_CANVAS_LAYERS)
        add_background_through_layers(canvas);
    if (canvas->state == GN_CANVAS_EMPTY && wants_bytes(output))
        start_bytes(canvas);
    else if (canvas->state == GN_CANVAS_EMPTY)
        start_sums(canvas, false);
    if (canvas->state == GN_CANVAS_BYTES)
        block = (char *)canvas->bytes;
    else
        for (int v = 0; v < GN_PATCH_VECTORS; v++)
            encode(canvas, v, block + (size_t)v * GN_LANES * size);
    const size_t row = GN_BLOCK_WIDTH * size, kept = GN_MIN(GN_BLOCK_WIDTH, band->width - x) * size;
    char *to = gn_output_at(canvas->band, output, x, y);
    const size_t stride = gn_output_stride(canvas->band, output);
    for (int i = 0; i < GN_MIN(GN_BLOCK_HEIGHT, band->top + band->height - y);
         i++, to += stride, block += row) {
        if (x + GN_BLOCK_WIDTH < band->width)
            __builtin_prefetch(to + row, 1); /* for the next block */
        if (kept == 64)
            memcpy(to, block, 64); /* a size that the compiler can see */
        else
            memcpy(to, block, kept);
    }
}
