#include "tests/support/rows.h"

#include <inttypes.h>

#include "kernels/tensor/reference.h"
#include "tests/support/guarded.h"
#include "tests/support/unit.h"
#include "tiling/check.h"

typedef struct {
    tb_expected_sink sink;
    const tb_call *call;
    const char *what;
    int64_t judged;
} judge;

static void take(tb_expected_sink *sink, const tb_expected *run) {
    judge *j = (judge *)sink;
    const tb_call *call = j->call;
    const tb_tensor *out = tb_output(call, run->output);
    tb_tolerance t = call->op->tolerance(out->dtype);
    for (int64_t i = 0; i < run->count; i++, j->judged++) {
        int64_t index = run->first + i * run->step;
        const char *got = element_of(out, index);
        const char *expected = (const char *)run->elements + i * tb_dtype_size(out->dtype);
        double error = fabs(tb_decode(out->dtype, got).re - tb_decode(out->dtype, expected).re);
        if (!(t.relative > 0 && error <= t.absolute + t.relative * run->scales[i] &&
              isfinite(error)) &&
            tb_first_difference(out->dtype, got, expected, 1) >= 0)
            fail_msg("%s: %s %s %s: element %" PRId64 " of output %d is %s, not %s", j->what,
                     call->op->name, tb_dtype_name(call->dtype), tb_show_shape(call->inputs).text,
                     index, run->output, tb_show_element(out->dtype, got).text,
                     tb_show_element(out->dtype, expected).text);
    }
}

int64_t expect_rows(const tb_call *call, const char *what) {
    judge j = {{take}, call, what, 0};
    tb_kind_of(call->op)->reference(call, 0, 1, &j.sink);
    return j.judged;
}

bool run_rows(const tb_call *call, const tb_config *config) {
    tb_fault fault;
    tb_job *job = tb_job_create(call, config, &fault.detail);
    if (!job)
        return false;
    for (int o = 0; o < tb_output_count(call); o++) {
        const tb_tensor *out = tb_output(call, o);
        int64_t count = out->data == call->inputs[0].data ? 0 : tb_elements(out);
        for (int64_t i = 0; i < count; i++)
            memset(element_of(out, i), 0x5a, tb_dtype_size(out->dtype));
    }
    const tb_tiling *tiling = &config->tiling;
    if (!tb_plan_check(tb_job_footprint(job), tiling->target, tiling->buffers, tb_job_plan(job),
                       &fault) ||
        !tb_job_run(job, &fault.detail))
        fail_msg("%s", fault.detail.message);
    tb_job_destroy(job);
    return true;
}

uint64_t hash_outputs(const tb_call *call) {
    uint64_t hash = 0;
    for (int o = 0; o < tb_output_count(call); o++) {
        const tb_tensor *out = tb_output(call, o);
        for (int64_t i = 0, count = tb_elements(out); i < count; i++) {
            uint64_t bits = 0;
            memcpy(&bits, element_of(out, i), tb_dtype_size(out->dtype));
            hash = random_at(hash, bits);
        }
    }
    return hash;
}
