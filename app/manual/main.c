/* A program that the build runs to print the manual page or one shell's completions. */
#include "app/manual/manual.h"
#include "app/report.h"
#include "base/memory.h"

#include <stdio.h>
#include <string.h>

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*print)(void);
    } files[] = {
        {"man", app_print_man_page},
        {"bash", app_print_bash_completion},
        {"zsh", app_print_zsh_completion},
        {"fish", app_print_fish_completion},
    };
    for (size_t i = 0; argc == 2 && i < GN_COUNT(files); i++) {
        if (strcmp(argv[1], files[i].name) == 0) {
            files[i].print();
            return fflush(stdout) == 0 ? APP_EXIT_OK : APP_EXIT_FAILURE;
        }
    }
    app_say("usage: gnomon-manual man|bash|zsh|fish");
    return APP_EXIT_INPUT;
}
