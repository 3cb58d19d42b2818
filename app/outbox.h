/* Delivers shots on threads of their own while the next ones are drawn, since compressing a
 * picture can take as long as drawing it and keeps only one processor busy. */
#pragma once

#include "shot.h"

#include <pthread.h>

enum { APP_OUTBOX_SIZE = 16 };

typedef struct app_parcel {
    app_shot shot;
    bool threaded, delivered;
    pthread_t thread;
    gn_error err;
} app_parcel;

/* Start with `done` and `user` set. */
typedef struct app_outbox {
    /* Called for each shot in its turn, on the caller's thread. `err` is NULL unless it failed. */
    void (*done)(void *user, const app_shot *shot, const gn_error *err);
    void *user;
    app_parcel parcels[APP_OUTBOX_SIZE];
    size_t posted, retired;
} app_outbox;

/* Takes over a shot that has been drawn. At most `threads` shots are under way on return; for 1,
 * none is. */
void app_outbox_post(app_outbox *outbox, const app_shot *shot, int threads);

/* Waits for all. */
void app_outbox_drain(app_outbox *outbox);
