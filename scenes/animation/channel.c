/* Keyframe interpolation, by appendix C of the glTF 2.0 specification. */
#include "scenes/animation/rig_data.h"

/* The last key at or before `seconds`, or else the first. */
static size_t find_key(const gn_channel *channel, double seconds)
{
    GN_ASSERT(channel->key_count > 0);
    size_t low = 0;
    for (size_t high = channel->key_count; high - low > 1;) {
        const size_t middle = low + (high - low) / 2;
        if (channel->times[middle] <= seconds)
            low = middle;
        else
            high = middle;
    }
    return low;
}

/* The shares of two unit quaternions in the one a fraction `t` along the shorter arc. */
static void slerp_shares(const float *from, const float *to, double t, double shares[2])
{
    double dot = 0;
    for (int i = 0; i < 4; i++)
        dot += (double)from[i] * to[i];
    const double cosine = fabs(dot);
    if (cosine < 1 - 1e-6) {
        const double sine = sqrt(1 - cosine * cosine);
        const double angle = gn_atan2(sine, cosine);
        shares[0] = gn_sin((1 - t) * angle) / sine;
        shares[1] = gn_sin(t * angle) / sine;
    }
    if (dot < 0)
        shares[1] = -shares[1];
}

void gn_channel_apply(const gn_channel *channel, double seconds)
{
    const bool spline = channel->interpolation == GN_CUBIC_SPLINE;
    const size_t width = channel->width;
    const size_t stride = spline ? 3 * width : width;
    const size_t key = find_key(channel, seconds);
    const float *from = channel->values + key * stride + (spline ? width : 0);
    if (channel->interpolation == GN_STEP || key + 1 == channel->key_count ||
        seconds <= channel->times[key]) {
        for (size_t i = 0; i < width; i++)
            channel->target[i] = from[i];
        return;
    }

    const float *to = from + stride;
    const double span = (double)channel->times[key + 1] - channel->times[key];
    const double t = (seconds - channel->times[key]) / span;
    const double eased = spline ? t * t * (3 - 2 * t) : t;
    double shares[2] = {1 - eased, eased};
    if (channel->rotation && !spline)
        slerp_shares(from, to, t, shares);
    for (size_t i = 0; i < width; i++) {
        channel->target[i] = shares[0] * from[i] + shares[1] * to[i];
        if (spline) {
            const double leaving = from[width + i];
            const double arriving = from[2 * width + i];
            channel->target[i] += span * t * (1 - t) * ((1 - t) * leaving - t * arriving);
        }
    }
}
