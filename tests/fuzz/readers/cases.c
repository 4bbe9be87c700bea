/* Case files. Small sub-cases also run, and a built-in operator must get them right. */
#include "bench/sources/cases/case_file.h"
#include "bench/trial/trial.h"
#include "tests/fuzz/harness.h"
#include "tiling/policies.h"

enum { MOST_RUN = 2, MOST_BYTES = 1 << 16 };

static void run(const sub_case *c) {
    for (int i = 0; i < c->workload.shapes.count; i++)
        if (c->workload.data[i].path)
            return;
    tb_tiling tiling = {&this_machine()->host, tb_policy_find("balanced"), 256, .cores = 3,
                        .buffers = 2,          .path = TB_PATH_STAGED};
    configuration one = {.job = {.tiling = tiling, .threads = 1, .isa = tb_isa_best()}};
    trial *t = trial_open(&c->workload, USUAL_CRITERIA);
    if (trial_fits(t, MOST_BYTES, &(tb_error){""}) && trial_run(t, &one) > TRIAL_INFEASIBLE)
        require(false, trial_reason(t, "; "));
    trial_close(t);
}

bool read_and_use(FILE *stream, tb_error *error) {
    case_file file;
    bool ok = case_file_read(&file, stream, "cases.json", NULL, (op_list){0}, error);
    for (size_t i = 0; ok && i < file.count && i < MOST_RUN; i++)
        if (!file.cases[i].skipped)
            run(&file.cases[i]);
    case_file_free(&file);
    return ok;
}
