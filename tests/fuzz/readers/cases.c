/* Case files. Small sub-cases also run, and a built-in operator must get every bit right. */
#include "bench/trial/judge.h"
#include "tests/fuzz/harness.h"
#include "tiling/policies.h"

enum { MOST_RUN = 2, MOST_ELEMENTS = 2048 };

static bool is_small_and_needs_no_file(const sub_case *c) {
    for (int i = 0; i <= c->input_count; i++)
        if (tb_elements(&c->tensors[i]) > MOST_ELEMENTS ||
            (i < c->input_count && c->sources[i].path))
            return false;
    return true;
}

static void run(sub_case *c) {
    tb_tiling tiling = {&this_machine()->host, tb_policy_find("balanced"), 256, .cores = 3,
                        .buffers = 2,          .path = TB_PATH_STAGED};
    configuration one = {.job = {.tiling = tiling, .threads = 1, .isa = tb_isa_best()}};
    c->threshold = (threshold){0};
    judgement j = judge_case(c, &one, 1);
    require(!j.failed || !j.ran, j.reason);
    judgement_free(&j);
}

bool read_and_use(FILE *stream, tb_error *error) {
    case_file file;
    bool ok = case_file_read(&file, stream, "cases.json", NULL, error);
    for (size_t i = 0; ok && i < file.count; i++) {
        tb_call call;
        if (sub_case_call(&file.cases[i], &call, error) && i < MOST_RUN &&
            is_small_and_needs_no_file(&file.cases[i]))
            run(&file.cases[i]);
    }
    case_file_free(&file);
    return ok;
}
