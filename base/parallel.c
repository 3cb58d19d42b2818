/* OpenMP supplies the threads, but the waiting is done here. Its barriers need every thread, and
 * either sleep, which makes a frame's many short loops slow, or spin, which takes the processor
 * from the very thread that is awaited when programs share a machine. */
#include "base/parallel.h"

#include "base/processors.h"

#include <omp.h>
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdbool.h>

/* Waking a sleeper takes some tens of microseconds, which is little beside a wait this long. */
#define SLEEP_AFTER_MS 0.5

typedef struct loop {
    gn_job *job;
    void *context;
    size_t count;
    atomic_size_t next;
    atomic_llong busy_ns;
} loop;

/* The leader opens a loop, works, closes it, and waits until nobody is inside. A helper steps
 * inside before it looks at `open`, so it either finds nothing or is waited for. */
typedef struct gn_crew {
    loop *_Atomic open;
    atomic_uint calls, inside, sleepers;
    atomic_bool dismissed;
    atomic_int leader_place; /* its processor */
    pthread_mutex_t lock;
    pthread_cond_t changed;
} gn_crew;

gn_team gn_team_make(int threads)
{
    return (gn_team){.threads = threads > 0 ? threads : gn_processor_count()};
}

/* Yielding costs nothing on an idle machine, and on a busy one gives the processor away. */
static void await_change(gn_crew *crew, const atomic_uint *value, unsigned old)
{
    const double deadline = gn_now_ms() + SLEEP_AFTER_MS;
    while (*value == old && gn_now_ms() < deadline)
        sched_yield();
    if (*value != old)
        return;
    pthread_mutex_lock(&crew->lock);
    crew->sleepers++;
    while (*value == old)
        pthread_cond_wait(&crew->changed, &crew->lock);
    crew->sleepers--;
    pthread_mutex_unlock(&crew->lock);
}

static void announce_change(gn_crew *crew)
{
    if (crew->sleepers == 0)
        return;
    /* Whoever holds the lock has yet to fall asleep, and would miss the signal. */
    pthread_mutex_lock(&crew->lock);
    pthread_mutex_unlock(&crew->lock);
    pthread_cond_broadcast(&crew->changed);
}

static void work(loop *l, int thread)
{
    const double start = gn_now_ms();
    for (size_t index = l->next++; index < l->count; index = l->next++)
        l->job(l->context, index, thread);
    l->busy_ns += (long long)((gn_now_ms() - start) * 1e6);
}

/* Linux often starts or wakes a thread on the processor of the thread that asked, and may leave
 * the two there for many frames while another processor idles. */
static void step_aside(int place)
{
    cpu_set_t allowed, elsewhere;
    if (sched_getcpu() != place || sched_getaffinity(0, sizeof allowed, &allowed) != 0 ||
        CPU_COUNT(&allowed) < omp_get_num_threads())
        return;
    elsewhere = allowed;
    CPU_CLR(place, &elsewhere);
    sched_setaffinity(0, sizeof elsewhere, &elsewhere);
    sched_setaffinity(0, sizeof allowed, &allowed);
}

static void help(gn_crew *crew, int thread)
{
    for (unsigned seen = crew->calls; !crew->dismissed; seen = crew->calls) {
        step_aside(crew->leader_place);
        crew->inside++;
        loop *open = crew->open;
        if (open)
            work(open, thread);
        if (--crew->inside == 0)
            announce_change(crew);
        await_change(crew, &crew->calls, seen);
    }
}

static void call_helpers(gn_crew *crew)
{
    crew->calls++;
    announce_change(crew);
}

static void lead(gn_crew *crew, loop *l)
{
    crew->leader_place = sched_getcpu();
    crew->open = l;
    call_helpers(crew);
    work(l, 0);
    crew->open = NULL;
    for (unsigned inside; (inside = crew->inside) != 0;)
        await_change(crew, &crew->inside, inside);
}

void gn_team_run(gn_team *team, void (*task)(void *context), void *context)
{
    if (team->crew || team->threads == 1) {
        task(context);
        return;
    }
    gn_crew crew = {.leader_place = sched_getcpu(),
                    .lock = PTHREAD_MUTEX_INITIALIZER,
                    .changed = PTHREAD_COND_INITIALIZER};
#pragma omp parallel num_threads(team->threads)
    if (omp_get_thread_num() == 0) {
        team->crew = &crew;
        task(context);
        team->crew = NULL;
        crew.dismissed = true;
        call_helpers(&crew);
    } else {
        help(&crew, omp_get_thread_num());
    }
    pthread_cond_destroy(&crew.changed);
    pthread_mutex_destroy(&crew.lock);
}

typedef struct lone_loop {
    gn_team *team;
    loop *loop;
} lone_loop;

static void lead_lone_loop(void *context)
{
    const lone_loop *lone = context;
    lead(lone->team->crew, lone->loop);
}

void gn_parallel(gn_team *team, size_t count, gn_job *job, void *context)
{
    const double start = gn_now_ms();
    loop l = {.job = job, .context = context, .count = count};
    if (count > 1 && team->threads > 1)
        gn_team_run(team, lead_lone_loop, &(lone_loop){team, &l});
    else
        work(&l, 0);
    team->busy_ms += (double)l.busy_ns * 1e-6;
    team->loop_ms += gn_now_ms() - start;
}

double gn_now_ms(void)
{
    return omp_get_wtime() * 1e3;
}
