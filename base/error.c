#include "base/error.h"

#include "base/printable.h"

#include <stdarg.h>
#include <stdio.h>

void gn_error_set(gn_error *err, gn_status status, const char *format, ...)
{
    if (!err)
        return;
    gn_error made = {.status = status};
    va_list args;
    va_start(args, format);
    vsnprintf(made.message, sizeof made.message, format, args);
    va_end(args);
    gn_make_printable(made.message);
    *err = made;
}

void gn_error_prefix(gn_error *err, const char *format, ...)
{
    if (!err)
        return;
    char prefix[sizeof err->message];
    va_list args;
    va_start(args, format);
    vsnprintf(prefix, sizeof prefix, format, args);
    va_end(args);
    gn_error_set(err, err->status, "%s%s", prefix, err->message);
}
