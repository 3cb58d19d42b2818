/* Folders are watched rather than files, since most programs save by renaming a new file over the
 * old one. */
#include "watch.h"

#include "app/path.h"
#include "worker.h"

#include <errno.h>
#include <limits.h>
#include <poll.h>
#include <stdalign.h>
#include <stdatomic.h>
#include <sys/eventfd.h>
#include <sys/inotify.h>
#include <sys/stat.h>
#include <unistd.h>

/* An exporter writes a model, its materials and its textures one after another. */
enum { QUIET_MS = 100 };

typedef struct watched_file {
    int folder;
    char name[NAME_MAX + 1];
} watched_file;

struct watch {
    int events, stop; /* file descriptors */
    SDL_Thread *thread;
    atomic_bool changed;
    size_t count;
    watched_file files[];
};

struct timespec watch_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_REALTIME_COARSE, &now);
    return now;
}

static bool is_before(struct timespec a, struct timespec b)
{
    return a.tv_sec < b.tv_sec || (a.tv_sec == b.tv_sec && a.tv_nsec < b.tv_nsec);
}

/* A stamp from the future comes from another machine's clock, and says nothing. */
static bool changed_since(const char *path, struct timespec since)
{
    struct stat status;
    return stat(path, &status) == 0 && S_ISREG(status.st_mode) &&
           is_before(since, status.st_ctim) && !is_before(watch_now(), status.st_ctim);
}

static bool add_file(watch *watch, const char *path)
{
    watched_file *file = &watch->files[watch->count++];
    SDL_strlcpy(file->name, app_path_name(path), sizeof file->name);
    file->folder =
        inotify_add_watch(watch->events, app_path_folder(path).text, IN_CLOSE_WRITE | IN_MOVED_TO);
    return file->folder >= 0 || errno != ENOSPC;
}

static bool concerns(const watch *watch, const struct inotify_event *event)
{
    for (size_t i = 0; i < watch->count && event->len > 0; i++)
        if (watch->files[i].folder == event->wd && strcmp(watch->files[i].name, event->name) == 0)
            return true;
    return false;
}

static bool read_events(const watch *watch)
{
    alignas(struct inotify_event) char buffer[4096];
    const ssize_t size = read(watch->events, buffer, sizeof buffer);
    for (ssize_t at = 0; at < size;) {
        const struct inotify_event *event = (const struct inotify_event *)(buffer + at);
        if (concerns(watch, event))
            return true;
        at += (ssize_t)(sizeof *event + event->len);
    }
    return false;
}

static int keep_watch(void *context)
{
    watch *watch = context;
    struct pollfd sources[] = {{watch->events, POLLIN, 0}, {watch->stop, POLLIN, 0}};
    Uint64 due = 0;
    while (!sources[1].revents) {
        if (poll(sources, 2, due ? QUIET_MS / 2 : -1) > 0 && sources[0].revents &&
            read_events(watch))
            due = SDL_GetTicks64() + QUIET_MS;
        if (due && SDL_GetTicks64() >= due) {
            due = 0;
            watch->changed = true;
            wake_event_loop();
        }
    }
    return 0;
}

watch *watch_create(const char *const *paths, size_t count, struct timespec since)
{
    watch *watch = calloc(1, sizeof *watch + 2 * count * sizeof *watch->files);
    if (!watch)
        return NULL;
    watch->events = inotify_init1(IN_CLOEXEC);
    watch->stop = eventfd(0, EFD_CLOEXEC);
    bool ok = watch->events >= 0 && watch->stop >= 0;
    for (size_t i = 0; ok && i < count; i++) {
        /* A link can be replaced, and so can the file behind it. */
        ok = add_file(watch, paths[i]) && add_file(watch, app_path_resolve(paths[i]).text);
        watch->changed |= changed_since(paths[i], since);
    }
    if (ok && (watch->thread = SDL_CreateThread(keep_watch, "watch", watch)))
        return watch;
    const int cause = errno;
    watch_destroy(watch);
    errno = cause;
    return NULL;
}

void watch_destroy(watch *watch)
{
    if (!watch)
        return;
    eventfd_write(watch->stop, 1);
    SDL_WaitThread(watch->thread, NULL);
    close(watch->events);
    close(watch->stop);
    free(watch);
}

bool watch_changed(watch *watch)
{
    return watch && atomic_exchange(&watch->changed, false);
}
