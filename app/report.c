#include "app/report.h"

#include "base/printable.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

/* The bar is redrawn in place, and wiped before a message. */
static const char ERASE_LINE[] = "\r\x1b[K";
static bool bar_shown;

app_line app_printable(const char *text)
{
    app_line copy;
    snprintf(copy.text, sizeof copy.text, "%s", text);
    gn_make_printable(copy.text);
    return copy;
}

void app_say(const char *format, ...)
{
    gn_error line;
    va_list args;
    va_start(args, format);
    vsnprintf(line.message, sizeof line.message, format, args);
    va_end(args);
    gn_make_printable(line.message);
    fprintf(stderr, "%sgnomon: %s\n", bar_shown ? ERASE_LINE : "", line.message);
}

int app_report(const gn_error *err)
{
    app_say("%s", err->message);
    const bool users = err->status == GN_ERR_INPUT || err->status == GN_ERR_UNSUPPORTED ||
                       err->status == GN_ERR_LIMIT;
    return users ? APP_EXIT_INPUT : APP_EXIT_FAILURE;
}

void app_progress(size_t done, size_t total)
{
    enum { WIDTH = 40 };
    if (bar_shown)
        fputs(ERASE_LINE, stderr);
    bar_shown = done < total && isatty(STDERR_FILENO);
    if (!bar_shown)
        return;
    char bar[WIDTH + 1] = {0};
    memset(bar, '#', done * WIDTH / total);
    fprintf(stderr, "[%-*s] %zu/%zu", WIDTH, bar, done, total);
}
