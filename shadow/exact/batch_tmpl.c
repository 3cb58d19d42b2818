#include "shadow/exact/batch.h"

void gn_batch_draw(gn_batch *b, gn_zbuffer_mode mode)
{
    gn_zbuffer *z = &b->z;
    gn_zbuffer_begin(z, b->query, mode);
    for (gn_batch_entry *entry = b->entries, *end = entry + b->count; entry < end; entry++) {
        const gn_patch *patch = entry->patch;
        entry->edge = (gn_set){0};
        entry->first_slot = z->slots;

        if (entry + 2 < end && !gn_patch_has_outline(entry[2].patch)) {
            gn_patch_prefetch(entry[2].patch, GN_WORD_POSITION);
            gn_patch_prefetch(entry[2].patch, GN_WORD_NEARNESS);
            gn_patch_prefetch(entry[2].patch, GN_WORD_NORMAL);
            if (entry[2].patch->terminator_offset > 0)
                gn_patch_prefetch_ids(entry[2].patch);
        }
        if (gn_patch_has_outline(patch)) {
            gn_zbuffer_add(z, patch, patch->padded, gn_set_below(patch->count), false);
            continue;
        }
        gn_receivers receivers;
        gn_receivers_find(&receivers, b->query, patch);
        gn_zbuffer_add_receivers(z, &receivers, receivers.facing);
    }
    gn_zbuffer_draw(z);
}

void gn_batch_darken(const gn_batch *b, size_t first, size_t count)
{
    for (int c = 0; c < gn_batch_channels(b); c++)
        memset(b->visibility.bytes + c * b->visibility.channel_stride + first, 0, count);
}

void gn_batch_dim(const gn_batch *b, const gn_batch_entry *entry, int channel, const float *shares)
{
    uint8_t *bytes = b->visibility.bytes + channel * b->visibility.channel_stride + entry->first;
    const int count = entry->patch->count, padded = entry->patch->padded;
    for (int i = 0; i < padded; i += GN_LANES) { /* the padding repeats the last */
        const gn_vf share =
            gn_select(gn_ramp(i) < count, gn_load(shares + i), gn_splat(shares[count - 1]));
        gn_store_bytes(bytes + i,
                       gn_round(gn_to_float(gn_load_bytes(bytes + i)) * gn_saturate(share)));
    }
}

void gn_batch_store(gn_batch *b, int index)
{
    const gn_batch_entry *entry = &b->entries[index];
    const gn_packet *packet = &b->z.packets[index];
    const bool done = !gn_set_any(entry->edge);
    if (done && !packet->dimmed && gn_set_count(packet->lit) == entry->patch->count)
        return;
    if (done && !gn_set_any(packet->lit)) {
        gn_batch_darken(b, entry->first, entry->patch->padded);
        return;
    }
    for (int c = 0; c < gn_batch_channels(b); c++) {
        float *sums = b->sums[c] + entry->first_slot;
        for (int i = 0; i < packet->padded; i += GN_LANES)
            gn_store(sums + i, gn_zbuffer_light(&b->z, packet, c, i));
        if (done)
            gn_batch_dim(b, entry, c, sums);
    }
}
