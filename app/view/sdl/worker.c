#include "app/view/sdl/worker.h"

#include "base/assert.h"
#include "base/error.h"

void wake_event_loop(void)
{
    SDL_PushEvent(&(SDL_Event){.type = SDL_USEREVENT});
}

/* The thread's loop. Starting a NULL job ends it. */
static int serve(void *context)
{
    worker *worker = context;
    while (SDL_SemWait(worker->started) == 0 && worker->job) {
        worker->job(worker->context);
        SDL_SemPost(worker->finished);
        wake_event_loop();
    }
    return 0;
}

bool worker_create(worker *worker, const char *name, gn_error *err)
{
    *worker =
        (struct worker){.started = SDL_CreateSemaphore(0), .finished = SDL_CreateSemaphore(0)};
    if (worker->started && worker->finished)
        worker->thread = SDL_CreateThread(serve, name, worker);
    return worker->thread ||
           GN_FAIL(err, GN_ERR_SYSTEM, "cannot start a thread: %s", SDL_GetError());
}

void worker_destroy(worker *worker)
{
    if (worker->thread) {
        worker_collect(worker, true);
        worker_start(worker, NULL, NULL);
        SDL_WaitThread(worker->thread, NULL);
    }
    SDL_DestroySemaphore(worker->started);
    SDL_DestroySemaphore(worker->finished);
}

void worker_start(worker *worker, void (*job)(void *context), void *context)
{
    GN_ASSERT(!worker->busy);
    worker->job = job;
    worker->context = context;
    worker->busy = true;
    SDL_SemPost(worker->started);
}

bool worker_collect(worker *worker, bool wait)
{
    if (!worker->busy || (wait ? SDL_SemWait : SDL_SemTryWait)(worker->finished) != 0)
        return false;
    worker->busy = false;
    return true;
}
