#include "base/parallel.h"

#include <omp.h>
#include <stdatomic.h>

gn_team gn_team_make(int threads)
{
    return (gn_team){.threads = threads > 0 ? threads : omp_get_num_procs()};
}

void gn_parallel(gn_team *team, size_t count, gn_job *job, void *context)
{
    const double start = gn_now_ms();
    atomic_size_t next = 0;
    double busy_ms = 0;
#pragma omp parallel num_threads(team->threads) if (count > 1) reduction(+ : busy_ms)
    {
        const double arrived = gn_now_ms();
        const int thread = omp_get_thread_num();
        for (size_t index = next++; index < count; index = next++)
            job(context, index, thread);
        busy_ms += gn_now_ms() - arrived;
    }
    team->busy_ms += busy_ms;
    team->loop_ms += gn_now_ms() - start;
}

double gn_now_ms(void)
{
    return omp_get_wtime() * 1e3;
}
