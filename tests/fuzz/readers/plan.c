/* Plan files, as `check --plan` reads, checks and shows them. */
#include "bench/cli/show_plan.h"
#include "bench/trial/plan_file.h"
#include "tests/fuzz/harness.h"

bool read_and_use(FILE *stream, tb_error *error) {
    static trial t;
    bool ok = true;
    while (ok && plan_follows(stream)) {
        axes owner = {0};
        ok = plan_read(stream, &owner, &t, error);
        if (ok)
            show_plan(&t);
        axes_free(&owner);
    }
    return ok;
}
