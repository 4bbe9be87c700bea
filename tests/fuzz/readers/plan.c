/* Plan files, as `check --plan` reads, checks and shows them. */
#include "bench/cli/show_plan.h"
#include "bench/trial/plan_file.h"
#include "tests/fuzz/harness.h"

bool read_and_use(FILE *stream, tb_error *error) {
    bool ok = true;
    while (ok && plan_follows(stream)) {
        axes owner = {0};
        trial *t = plan_read(stream, &owner, error);
        ok = t;
        if (t) {
            show_plan(t);
            trial_close(t);
        }
        axes_free(&owner);
    }
    return ok;
}
