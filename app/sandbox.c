#include "sandbox.h"

#include "file.h"
#include "interrupt.h"
#include "path.h"
#include "report.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/landlock.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

/* The rights of Landlock's first version (Linux 5.13); MAKE_SYM is the last of them. */
#define ALL_RIGHTS (2 * LANDLOCK_ACCESS_FS_MAKE_SYM - 1)
#define READ_RIGHTS (LANDLOCK_ACCESS_FS_READ_FILE | LANDLOCK_ACCESS_FS_READ_DIR)
#define RUN_RIGHTS (LANDLOCK_ACCESS_FS_READ_FILE | LANDLOCK_ACCESS_FS_EXECUTE)
#define WRITE_RIGHTS (READ_RIGHTS | LANDLOCK_ACCESS_FS_WRITE_FILE | LANDLOCK_ACCESS_FS_MAKE_REG)

enum { NO_RULES = -1, EXIT_NOT_STARTED = 127 };

/* In the child. The parent has threads, so only async-signal-safe calls may follow fork. */
static _Noreturn void become(const app_sandbox *sandbox, char **environment, int rules,
                             rlim_t memory)
{
    const int input = open("/dev/null", O_RDONLY);
    const int log = open(sandbox->log, O_WRONLY | O_CREAT | O_TRUNC, 0600);
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    setrlimit(RLIMIT_AS, &(struct rlimit){memory, memory}); /* fails if the limit is lower */
    if (dup2(input, STDIN_FILENO) >= 0 && dup2(log, STDOUT_FILENO) >= 0 &&
        dup2(log, STDERR_FILENO) >= 0 && chdir(sandbox->scratch) == 0 &&
        prctl(PR_SET_PDEATHSIG, SIGKILL) == 0 && prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 &&
        (rules == NO_RULES || syscall(SYS_landlock_restrict_self, rules, 0) == 0))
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
    const char *name = app_path_name(sandbox->argv[0]);
    const rlim_t half_of_memory = (rlim_t)sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE) / 2;
    const double deadline = now_seconds() + sandbox->seconds;
    const pid_t child = fork();
    if (child < 0)
        return APP_FAIL(err, GN_ERR_SYSTEM, "cannot start %s: %s", name, strerror(errno));
    if (child == 0)
        become(sandbox, environment, rules, half_of_memory);

    int status = 0;
    while (waitpid(child, &status, WNOHANG) == 0) {
        if (app_interrupted() || now_seconds() > deadline) {
            kill(child, SIGKILL);
            waitpid(child, NULL, 0);
            if (app_interrupted())
                return APP_FAIL(err, GN_ERR_CANCELLED, "interrupted");
            return APP_FAIL(err, GN_ERR_LIMIT, "%s took more than %g s; see --convert-seconds",
                            name, sandbox->seconds);
        }
        nanosleep(&(struct timespec){.tv_nsec = 1000000}, NULL);
    }
    if (WIFEXITED(status) && WEXITSTATUS(status) == EXIT_NOT_STARTED)
        return APP_FAIL(err, GN_ERR_SYSTEM, "cannot start %s confined to the model's folder",
                        sandbox->argv[0]);
    *succeeded = status == 0;
    return true;
}

/* A path that cannot be opened is granted nothing. */
static void grant(int rules, const char *path, uint64_t rights)
{
    const struct landlock_path_beneath_attr rule = {rights, open(path, O_PATH | O_CLOEXEC)};
    if (rule.parent_fd < 0)
        return;
    syscall(SYS_landlock_add_rule, rules, LANDLOCK_RULE_PATH_BENEATH, &rule, 0);
    close(rule.parent_fd);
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
    if (!run(&listing, environment, NO_RULES, &succeeded, err) ||
        !app_file_read(sandbox->log, &list, err))
        return false;
    for (char *path = list.data, *end; (path = strchr(path, '/')) && (end = strstr(path, " (0x"));
         path = end + 1) {
        *end = '\0';
        grant(rules, path, RUN_RIGHTS);
    }
    free(list.data);
    grant(rules, sandbox->argv[0], RUN_RIGHTS);
    grant(rules, "/etc/ld.so.cache", LANDLOCK_ACCESS_FS_READ_FILE);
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
            return run(sandbox, environment, NO_RULES, succeeded, err);

    const struct landlock_ruleset_attr forbidden = {.handled_access_fs = ALL_RIGHTS};
    const int rules = (int)syscall(SYS_landlock_create_ruleset, &forbidden, sizeof forbidden, 0);
    if (rules < 0)
        return APP_FAIL(err, GN_ERR_SYSTEM,
                        "the converter cannot be confined, since this system lacks Landlock; if "
                        "you trust the file, add --allow-folder /");
    grant(rules, sandbox->model, LANDLOCK_ACCESS_FS_READ_FILE);
    grant(rules, app_path_folder(sandbox->model).text, READ_RIGHTS);
    for (size_t i = 0; i < sandbox->more_folders.count; i++)
        grant(rules, sandbox->more_folders.items[i], READ_RIGHTS);
    grant(rules, sandbox->scratch, WRITE_RIGHTS);
    const bool ok = grant_program(rules, sandbox, environment[0], err) &&
                    run(sandbox, environment, rules, succeeded, err);
    close(rules);
    return ok;
}
