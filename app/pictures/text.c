/* Text through stb_truetype, in a font that the build embeds. */
#include "app/pictures/canvas.h"

#include "base/printable.h"

#include <math.h>
#include <pthread.h>
#include <stdlib.h>

#define STB_TRUETYPE_IMPLEMENTATION
#include <stb_truetype.h>

__asm__(".pushsection .rodata\n"
        "app_font_file:\n"
        ".incbin \"" APP_FONT_PATH "\"\n"
        ".popsection");
extern const unsigned char app_font_file[] __attribute__((visibility("hidden")));

enum { CACHED_GLYPHS = 1024, REPLACEMENT_CHARACTER = 0xfffd };

typedef struct glyph {
    int character, size;
    uint8_t *coverage; /* a byte for each pixel of `box`; NULL for a blank */
    app_rect box;      /* in pixels from the pen's position, at the top of the line */
    float advance;     /* pixels by which the pen moves on */
} glyph;

static const glyph *find_glyph(int character, int size)
{
    static stbtt_fontinfo font;
    static glyph cache[CACHED_GLYPHS];
    glyph *g = &cache[(unsigned)(character + 131 * size) % CACHED_GLYPHS];
    if (g->character == character && g->size == size)
        return g;
    if (!font.data)
        stbtt_InitFont(&font, app_font_file, 0);
    const float scale = stbtt_ScaleForPixelHeight(&font, (float)size);
    int ascent, advance;
    stbtt_GetFontVMetrics(&font, &ascent, NULL, NULL);
    stbtt_GetCodepointHMetrics(&font, character, &advance, NULL);

    free(g->coverage);
    *g = (glyph){.character = character, .size = size, .advance = (float)advance * scale};
    g->coverage = stbtt_GetCodepointBitmap(&font, scale, scale, character, &g->box.width,
                                           &g->box.height, &g->box.x, &g->box.y);
    g->box.y += (int)lroundf((float)ascent * scale);
    return g;
}

/* Decodes one UTF-8 character and moves past it. */
static int next_character(const unsigned char **text)
{
    uint32_t code;
    const int length = gn_utf8_decode(*text, &code);
    *text += length > 0 ? length : 1;
    return length > 0 ? (int)code : REPLACEMENT_CHARACTER;
}

int app_text(gn_image *canvas, int x, int y, int size, app_color color, const char *text)
{
    static pthread_mutex_t cache_lock = PTHREAD_MUTEX_INITIALIZER;
    pthread_mutex_lock(&cache_lock);
    float pen = 0;
    for (const unsigned char *at = (const unsigned char *)text; *at;) {
        const glyph *g = find_glyph(next_character(&at), size);
        const app_rect place = {x + (int)lroundf(pen) + g->box.x, y + g->box.y, g->box.width,
                                g->box.height};
        if (g->coverage)
            app_fill_masked(canvas, place, color, g->coverage);
        pen += g->advance;
    }
    pthread_mutex_unlock(&cache_lock);
    return (int)ceilf(pen);
}

int app_text_width(int size, const char *text)
{
    return app_text(&(gn_image){0}, 0, 0, size, 0, text);
}
