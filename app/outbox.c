#include "outbox.h"

/* The pixels that may wait, so that large pictures go one at a time. */
#define MAX_WAITING_BYTES ((size_t)256 << 20)

static void *deliver(void *context)
{
    app_parcel *parcel = context;
    parcel->delivered = app_shot_deliver(&parcel->shot, &parcel->err);
    return NULL;
}

static void retire_until(app_outbox *outbox, size_t waiting)
{
    while (outbox->posted - outbox->retired > waiting) {
        app_parcel *parcel = &outbox->parcels[outbox->retired++ % APP_OUTBOX_SIZE];
        if (parcel->threaded)
            pthread_join(parcel->thread, NULL);
        else
            deliver(parcel);
        outbox->done(outbox->user, &parcel->shot, parcel->delivered ? NULL : &parcel->err);
        app_shot_free(&parcel->shot);
    }
}

/* How many shots like this one may be under way. A stream must get them in order. */
static size_t room_for(const app_shot *shot, int threads)
{
    if (threads <= 1)
        return 0;
    size_t bytes = 1;
    for (size_t i = 0; i <= shot->plan->aov_count; i++) {
        const app_image *image = &shot->layers[i].image;
        bytes += app_image_pixel_count(image) * app_image_pixel_size(image);
    }
    size_t room = shot->plan->streams ? 1 : (size_t)threads;
    room = room < APP_OUTBOX_SIZE ? room : APP_OUTBOX_SIZE;
    return room < MAX_WAITING_BYTES / bytes ? room : MAX_WAITING_BYTES / bytes;
}

void app_outbox_post(app_outbox *outbox, const app_shot *shot, int threads)
{
    const size_t room = room_for(shot, threads);
    retire_until(outbox, room > 0 ? room - 1 : 0);
    app_parcel *parcel = &outbox->parcels[outbox->posted++ % APP_OUTBOX_SIZE];
    *parcel = (app_parcel){.shot = *shot};
    parcel->threaded = room > 0 && pthread_create(&parcel->thread, NULL, deliver, parcel) == 0;
    if (!parcel->threaded)
        app_outbox_drain(outbox);
}

void app_outbox_drain(app_outbox *outbox)
{
    retire_until(outbox, 0);
}
