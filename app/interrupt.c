#include "app/interrupt.h"

#include "base/assert.h"
#include "base/memory.h"

#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <unistd.h>

/* A handler rather than a signal mask, since any of the program's threads may get the signal.
 * SIGXFSZ is ignored, so that passing a quota is a failed write like any other. */
static const int SIGNALS[] = {SIGINT, SIGTERM, SIGHUP, SIGPIPE, SIGXFSZ};
static struct sigaction previous[GN_COUNT(SIGNALS)];
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static int holders;
static atomic_int pending;

static void note(int signal_number)
{
    pending = signal_number;
}

void app_interrupts_hold(void)
{
    pthread_mutex_lock(&lock);
    for (size_t i = 0; holders == 0 && i < GN_COUNT(SIGNALS); i++) {
        sigaction(SIGNALS[i], NULL, &previous[i]);
        const bool ignored = SIGNALS[i] == SIGXFSZ || previous[i].sa_handler == SIG_IGN;
        const struct sigaction action = {.sa_handler = ignored ? SIG_IGN : note,
                                         .sa_flags = SA_RESTART};
        sigaction(SIGNALS[i], &action, NULL);
    }
    holders++;
    pthread_mutex_unlock(&lock);
}

bool app_interrupted(void)
{
    return pending != 0;
}

void app_interrupts_release(void)
{
    pthread_mutex_lock(&lock);
    GN_ASSERT(holders > 0);
    if (--holders == 0) {
        for (size_t i = 0; i < GN_COUNT(SIGNALS); i++)
            sigaction(SIGNALS[i], &previous[i], NULL);
        const int signal_number = atomic_exchange(&pending, 0);
        /* Not raise(), which addresses this thread: the library's threads block signals. */
        if (signal_number)
            kill(getpid(), signal_number);
    }
    pthread_mutex_unlock(&lock);
}
