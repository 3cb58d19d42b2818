#include "base/error.h"
#include "shadow/scratch.h"

bool gn_workshop_init(gn_workshop *shop, gn_team *team)
{
    const size_t threads = team->threads;
    *shop = (gn_workshop){
        .team = team,
        .tiles = gn_alloc_zero(threads, sizeof(gn_tile *)),
        .arenas = gn_alloc_zero(threads, sizeof *shop->arenas),
        .scratch =
            gn_alloc_zero(1, sizeof *shop->scratch + threads * sizeof *shop->scratch->threads),
    };
    bool ok = shop->tiles && shop->arenas && shop->scratch;
    for (size_t i = 0; ok && i < threads; i++) {
        shop->tiles[i] = gn_tile_create();
        ok = shop->tiles[i];
    }
    return ok;
}

static void destroy_scratch(gn_shadow_scratch *scratch, int threads)
{
    for (int i = 0; i < threads; i++) {
        free(scratch->threads[i].probes.given.items);
        free(scratch->threads[i].probes.words.items);
    }
    free(scratch->footprints.items);
    free(scratch->bins.items);
    free(scratch->readers.items);
    free(scratch->jobs.items);
    free(scratch->bytes.items);
    free(scratch->picture.items);
    free(scratch->sums.items);
    free(scratch);
}

void gn_workshop_release(gn_workshop *shop)
{
    for (int i = 0; shop->tiles && i < shop->team->threads; i++)
        gn_tile_destroy(shop->tiles[i]);
    for (int i = 0; shop->arenas && i < shop->team->threads; i++)
        gn_arena_release(&shop->arenas[i]);
    if (shop->scratch)
        destroy_scratch(shop->scratch, shop->team->threads);
    free(shop->tiles);
    free(shop->arenas);
}

bool gn_workshop_check(gn_workshop *shop, gn_error *err)
{
    bool failed = false;
    for (int i = 0; i < shop->team->threads; i++) {
        failed |= shop->tiles[i]->failed || shop->arenas[i].failed;
        shop->tiles[i]->failed = false;
    }
    if (failed)
        return GN_FAIL_MEMORY(err);
    if (shop->cancelled && shop->cancelled(shop->user))
        return GN_FAIL(err, GN_ERR_CANCELLED, "cancelled");
    return true;
}

void gn_workshop_reset_arenas(gn_workshop *shop)
{
    for (int i = 0; i < shop->team->threads; i++)
        gn_arena_reset(&shop->arenas[i]);
}
