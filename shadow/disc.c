#include "shadow/disc.h"

#include "base/scalar.h"

#include <math.h>

static void put(gn_disc *disc, int i, double radius, double degrees)
{
    disc->x[i] = (float)(radius * gn_cos(degrees));
    disc->y[i] = (float)(radius * gn_sin(degrees));
    disc->radius[i] = (float)radius;
    disc->count = i + 1;
}

void gn_disc_spiral(gn_disc *disc, int count, double power)
{
    for (int i = 0; i < count; i++)
        put(disc, i, gn_pow((i + 0.5) / count, power), i * GN_GOLDEN_ANGLE);
}

static double next_random(uint32_t *state)
{
    *state = *state * 1664525 + 1013904223;
    return *state * 0x1p-32;
}

/* The squared distance from the last tap to the nearest other. */
static float room_around_last(const gn_disc *disc)
{
    const int last = disc->count - 1;
    float least = INFINITY;
    for (int i = 0; i < last; i++) {
        const float dx = disc->x[i] - disc->x[last], dy = disc->y[i] - disc->y[last];
        least = GN_MIN(least, dx * dx + dy * dy);
    }
    return least;
}

void gn_disc_poisson(gn_disc *disc, int count)
{
    uint32_t state = 1;
    put(disc, 0, 0, 0);
    for (int i = 1; i < count; i++) {
        double best_room = -1, best_radius = 0, best_angle = 0;
        for (int candidate = 0; candidate < 16; candidate++) {
            const double radius = sqrt(next_random(&state)), angle = 360 * next_random(&state);
            put(disc, i, radius, angle);
            const float room = room_around_last(disc);
            if (room > best_room) {
                best_room = room;
                best_radius = radius;
                best_angle = angle;
            }
        }
        put(disc, i, best_radius, best_angle);
    }
}

void gn_disc_turns(gn_disc *disc)
{
    /* A magic square, so that every row and column of pixels is spread round the circle. */
    static const int ORDER[GN_TURNS] = {1, 6, 5, 8, 4, 0, 3, 2, 7};
    for (int i = 0; i < GN_TURNS; i++)
        put(disc, i, 1, ORDER[i] * (360.0 / GN_TURNS));
}
