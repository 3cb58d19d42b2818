#include "app/input/sandbox.h"

#include "app/file.h"
#include "app/interrupt.h"
#include "app/path.h"
#include "base/error.h"
#include "base/platform/confinement.h"
#include "base/platform/host.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum { EXIT_NOT_STARTED = 127 };

/* Runs in the child, and replaces it by the program. The parent has threads, so only
 * async-signal-safe calls may follow fork. */
static _Noreturn void exec_child(const app_sandbox *sandbox, char **environment, int rules,
                                 rlim_t memory)
{
    const int input = open("/dev/null", O_RDONLY);
    const int log = open(sandbox->log, O_WRONLY | O_CREAT | O_TRUNC, 0600);
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    setrlimit(RLIMIT_AS, &(struct rlimit){memory, memory}); /* fails if the limit is lower */
    if (dup2(input, STDIN_FILENO) >= 0 && dup2(log, STDOUT_FILENO) >= 0 &&
        dup2(log, STDERR_FILENO) >= 0 && chdir(sandbox->scratch) == 0 &&
        gn_confinement_enter(rules))
        execve(sandbox->argv[0], (char *const *)sandbox->argv, environment);
    _exit(EXIT_NOT_STARTED);
}

static double now_seconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

static bool run(const app_sandbox *sandbox, char **environment, int rules, bool *succeeded,
                gn_error *err)
{
    const char *name = gn_path_name(sandbox->argv[0]);
    const rlim_t half_of_memory = gn_host_memory_bytes() / 2;
    const double deadline = now_seconds() + sandbox->seconds;
    const pid_t child = fork();
    if (child < 0)
        return GN_FAIL(err, GN_ERR_SYSTEM, "cannot start %s: %s", name, strerror(errno));
    if (child == 0)
        exec_child(sandbox, environment, rules, half_of_memory);

    int status = 0;
    while (waitpid(child, &status, WNOHANG) == 0) {
        if (app_interrupted() || now_seconds() > deadline) {
            kill(child, SIGKILL);
            waitpid(child, NULL, 0);
            if (app_interrupted())
                return GN_FAIL(err, GN_ERR_CANCELLED, "interrupted");
            return GN_FAIL(err, GN_ERR_LIMIT, "%s took more than %g s; see --convert-seconds", name,
                           sandbox->seconds);
        }
        nanosleep(&(struct timespec){.tv_nsec = 1000000}, NULL);
    }
    if (WIFEXITED(status) && WEXITSTATUS(status) == EXIT_NOT_STARTED)
        return GN_FAIL(err, GN_ERR_SYSTEM, "cannot start %s confined to the model's folder",
                       sandbox->argv[0]);
    *succeeded = status == 0;
    return true;
}

/* The program and its shared libraries, but not the rest of /usr. As with ldd, the dynamic loader
 * lists them instead of running the program: "libz.so.1 => /lib/libz.so.1 (0x7f...)". */
static bool grant_program(int rules, const app_sandbox *sandbox, char *library_path, gn_error *err)
{
    app_sandbox listing = *sandbox;
    listing.argv = (const char *[]){sandbox->argv[0], NULL};
    char *environment[] = {"LD_TRACE_LOADED_OBJECTS=1", library_path, NULL};
    bool succeeded;
    app_bytes list;
    if (!run(&listing, environment, GN_NO_RULES, &succeeded, err) ||
        !app_file_read(sandbox->log, &list, err))
        return false;
    for (char *path = list.data, *end; (path = strchr(path, '/')) && (end = strstr(path, " (0x"));
         path = end + 1) {
        *end = '\0';
        gn_confinement_grant(rules, path, GN_GRANT_RUN_FILE);
        /* iconv loads its modules from beside the C library. */
        app_path modules;
        if (strstr(path, "/libc.so") &&
            app_path_format(&modules, "%s/gconv", app_path_folder(path).text))
            gn_confinement_grant(rules, modules.text, GN_GRANT_READ_FOLDER);
    }
    free(list.data);
    gn_confinement_grant(rules, sandbox->argv[0], GN_GRANT_RUN_FILE);
    gn_confinement_grant(rules, "/etc/ld.so.cache", GN_GRANT_READ_FILE);
    return true;
}

/* The one variable that the program inherits, as "NAME=VALUE", or NULL. */
static char *find_library_path(void)
{
    static const char prefix[] = "LD_LIBRARY_PATH=";
    char **variable = environ;
    while (*variable && strncmp(*variable, prefix, sizeof prefix - 1) != 0)
        variable++;
    return *variable;
}

bool app_sandbox_run(const app_sandbox *sandbox, bool *succeeded, gn_error *err)
{
    char *environment[] = {find_library_path(), NULL};
    for (size_t i = 0; i < sandbox->more_folders.count; i++)
        if (app_path_same_file(sandbox->more_folders.items[i], "/"))
            return run(sandbox, environment, GN_NO_RULES, succeeded, err);

    const int rules = gn_confinement_create();
    if (rules == GN_NO_RULES)
        return GN_FAIL(err, GN_ERR_SYSTEM,
                       "the converter cannot be confined, since this system lacks Landlock; if "
                       "you trust the file, add --allow-folder /");
    gn_confinement_grant(rules, sandbox->model, GN_GRANT_READ_FILE);
    gn_confinement_grant(rules, app_path_folder(sandbox->model).text, GN_GRANT_READ_FOLDER);
    for (size_t i = 0; i < sandbox->more_folders.count; i++)
        gn_confinement_grant(rules, sandbox->more_folders.items[i], GN_GRANT_READ_FOLDER);
    gn_confinement_grant(rules, sandbox->scratch, GN_GRANT_WRITE_FOLDER);
    const bool ok = grant_program(rules, sandbox, environment[0], err) &&
                    run(sandbox, environment, rules, succeeded, err);
    close(rules);
    return ok;
}
