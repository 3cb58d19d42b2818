#include "scenes/environment/panorama.h"

#include "base/assert.h"
#include "base/isa.h"
#include "base/memory.h"

int32_t gn_panorama_texel_count(const gn_panorama *panorama)
{
    if (panorama->level_count == 0)
        return 0;
    const gn_panorama_level *last = &panorama->levels[panorama->level_count - 1];
    return last->first + last->pitch * (last->height + 2);
}

void gn_panorama_add_level(gn_panorama *panorama, int width, int height)
{
    GN_ASSERT(panorama->level_count < GN_PANORAMA_LEVELS);
    const gn_panorama_level level = {gn_panorama_texel_count(panorama), width + 2, width, height};
    panorama->levels[panorama->level_count++] = level;
}

bool gn_panorama_alloc(gn_panorama *panorama)
{
    panorama->texels =
        gn_alloc((size_t)gn_panorama_texel_count(panorama), sizeof *panorama->texels);
    return panorama->texels != NULL;
}

void gn_panorama_fill_border(const gn_panorama *panorama, int level)
{
    const int width = panorama->levels[level].width, height = panorama->levels[level].height;
    for (int x = 0; x < width; x++) {
        const int opposite = (x + width / 2) % width;
        gn_panorama_row(panorama, level, -1)[x] = gn_panorama_row(panorama, level, 0)[opposite];
        gn_panorama_row(panorama, level, height)[x] =
            gn_panorama_row(panorama, level, height - 1)[opposite];
    }
    for (int y = -1; y <= height; y++) {
        uint32_t *row = gn_panorama_row(panorama, level, y);
        row[-1] = row[width - 1];
        row[width] = row[0];
    }
}

static const gn_panorama_kernels *best_kernels(void)
{
    return GN_FOR_ISA(gn_isa_best(), gn_panorama_kernels);
}

void gn_panorama_set_row(const gn_panorama *panorama, int level, int y, float *const rgb[3])
{
    best_kernels()->set_row(panorama, level, y, rgb);
}

void gn_panorama_reduce(const gn_panorama *panorama, int level)
{
    for (int y = 0; y < panorama->levels[level].height; y++)
        best_kernels()->reduce_row(panorama, level, y);
    gn_panorama_fill_border(panorama, level);
}
