#include "commands.h"
#include "report.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static bool finished;

/* OpenMP exits with 1 if it cannot start a thread, which would read as "the pictures differ". */
static void correct_status(int status, void *unused)
{
    (void)unused;
    if (status == APP_EXIT_DIFFERENT && !finished)
        _exit(APP_EXIT_FAILURE);
}

/* After a frame, idle threads would spin for milliseconds on processors that others may need.
 * GNU's OpenMP reads this in its own constructor, and is linked statically so that it runs later.
 */
__attribute__((constructor(101))) static void configure_openmp(void)
{
    setenv("OMP_WAIT_POLICY", "passive", false);
    on_exit(correct_status, NULL);
}

static void print_usage(FILE *stream)
{
    fputs("gnomon: " APP_SUMMARY "\n\n"
          "Usage: gnomon COMMAND [OPTION...] [INPUT...]\n"
          "       gnomon --help | --version\n\n"
          "Commands, each with its own --help:\n",
          stream);
    for (const app_command *const *command = app_commands; *command; command++)
        fprintf(stream, "  %-10s%s\n", (*command)->name, (*command)->summary);
    fputs("\nTo begin: gnomon render showcase -o showcase.png\n", stream);
}

static int run(int argc, char **argv)
{
    if (argc < 2) {
        print_usage(stderr);
        return APP_EXIT_INPUT;
    }
    const char *word = argv[1];
    for (const app_command *const *command = app_commands; *command; command++)
        if (strcmp(word, (*command)->name) == 0)
            return (*command)->run(argc - 1, argv + 1);
    if (strcmp(word, "--help") == 0 || strcmp(word, "-h") == 0 || strcmp(word, "help") == 0) {
        print_usage(stdout);
    } else if (strcmp(word, "--version") == 0) {
        printf("gnomon %s\n", gn_version());
    } else {
        app_say("unknown command \"%s\"; see gnomon --help", word);
        return APP_EXIT_INPUT;
    }
    return APP_EXIT_OK;
}

int main(int argc, char **argv)
{
    const int status = run(argc, argv);
    finished = true;
    if (fflush(stdout) == 0)
        return status;
    app_say("cannot write to standard output: %s", strerror(errno));
    return APP_EXIT_FAILURE;
}
