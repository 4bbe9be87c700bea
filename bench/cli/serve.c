/* tilebench serve: the process behind `import tilebench`, which talks to it on standard input. */
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "bench/base/memory.h"
#include "bench/base/text.h"
#include "bench/cli/commands.h"
#include "bench/cli/options.h"
#include "bench/exec/deploy.h"
#include "bench/exec/serve.h"
#include "bench/worker/worker.h"

static tb_operator *open_operator(const char *name, const char *target) {
    target = target ? target : getenv("TILEBENCH_TARGET");
    deployment d = {given_projects(), plugin_flags(), target ? chip_named(target) : NULL};
    tb_error error;
    autofree char *builder = builder_of(&d, name, &error);
    die_unless(builder, &error);
    worker_stop(main_worker());
    if (d.projects->time_limit_s) {
        autofree char *seconds = format_text("%g", d.projects->time_limit_s);
        setenv("TILEBENCH_SECONDS", seconds, true);
    }
    tb_ac_on_fault(NULL);
    tb_operator *op = or_die(tb_operator_open(builder));
    if (!tb_operator_prototype(op))
        die("%s", aclGetRecentErrMsg());
    return op;
}

int serve_command(int argc, char **argv) {
    /* Until it is ready, messages go to Python, which raises them if it never is. */
    struct stat input;
    bool has_caller = !fstat(STDIN_FILENO, &input) && S_ISSOCK(input.st_mode);
    int errors = fcntl(STDERR_FILENO, F_DUPFD_CLOEXEC, 0);
    if (has_caller)
        dup2(STDIN_FILENO, STDERR_FILENO);
    char *target = NULL, *name = NULL;
    add_options({"target", "CHIP", "Whose rules apply (by default the one that the project names)",
                 .text = &target},
                {"op", "NAME", "The operator, where the project has several", .text = &name});
    parse_arguments(argc, argv, NULL, 0,
                    "Calls an operator for the Python package, which starts this command itself.");
    if (!has_caller)
        die("only the Python package starts this command; see docs/python.md");
    tb_operator *op = open_operator(name, target);
    dup2(errors, STDERR_FILENO);
    FILE *replies = or_die(fdopen(STDIN_FILENO, "w"));
    fputs("ready\n", replies);
    fflush(replies);
    while (serve_call(op, stdin, replies))
        continue;
    fclose(replies);
    return 0;
}
