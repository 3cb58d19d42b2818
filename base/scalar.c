#include "base/scalar.h"

#include <math.h>

#define LN_2 0.69314718055994530942

/* The sum of x^(2k+1) / (2k+1), with `square` = -x^2 for atan and +x^2 for atanh; |x| < 0.2. */
static double odd_series(double x, double square)
{
    double sum = 0;
    for (int n = 23; n > 0; n -= 2)
        sum = 1.0 / n + square * sum;
    return x * sum;
}

double gn_sin(double degrees)
{
    double angle = fmod(degrees, 360);
    if (fabs(angle) > 180)
        angle -= copysign(360, angle);
    if (fabs(angle) > 90)
        angle = copysign(180, angle) - angle;
    if (fabs(angle) == 90)
        return angle / 90;
    const double x = angle * (GN_PI / 180);
    double sum = 1;
    for (int n = 22; n > 0; n -= 2)
        sum = 1 - sum * x * x / (n * (n + 1));
    return x * sum;
}

double gn_cos(double degrees)
{
    return gn_sin(90 - fmod(degrees, 360));
}

double gn_tan(double degrees)
{
    return gn_sin(degrees) / gn_cos(degrees);
}

double gn_atan2(double y, double x)
{
    const double larger = GN_MAX(fabs(x), fabs(y));
    if (larger == 0)
        return 0;
    double t = GN_MIN(fabs(x), fabs(y)) / larger;
    for (int halvings = 0; halvings < 2; halvings++)
        t /= 1 + sqrt(1 + t * t);
    double angle = odd_series(t, -t * t) * (4 * 180 / GN_PI);
    if (fabs(y) > fabs(x))
        angle = 90 - angle;
    return copysign(x < 0 ? 180 - angle : angle, y);
}

double gn_exp2(double x)
{
    x = GN_CLAMP(x, -2000, 2000);
    const double whole = floor(x + 0.5);
    const double rest = (x - whole) * LN_2;
    double sum = 1;
    for (int n = 14; n > 0; n--)
        sum = 1 + sum * rest / n;
    return ldexp(sum, (int)whole);
}

double gn_log2(double x)
{
    int exponent;
    double mantissa = frexp(x, &exponent);
    if (mantissa < sqrt(0.5)) {
        mantissa *= 2;
        exponent--;
    }
    const double t = (mantissa - 1) / (mantissa + 1);
    return exponent + odd_series(t, t * t) * (2 / LN_2);
}

double gn_pow(double base, double exponent)
{
    return base > 0 ? gn_exp2(exponent * gn_log2(base)) : 0;
}

double gn_srgb_to_linear(double encoded)
{
    return encoded <= 0.04045 ? encoded / 12.92 : gn_pow((encoded + 0.055) / 1.055, 2.4);
}

double gn_linear_to_srgb(double linear)
{
    return linear <= 0.0031308 ? linear * 12.92 : 1.055 * gn_pow(linear, 1 / 2.4) - 0.055;
}
