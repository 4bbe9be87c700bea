#include "bench/measure/roof.h"

#include "bench/axes/axes.h"
#include "kernels/matmul/multiply.h"
#include "kernels/simd/loops.h"
#include "tiling/policies.h"

/* A loop takes so long that waking the team, and making its job, count for little. */
enum { PEAK_ROUNDS = 1 << 16, REPEATS = 32 };

/* The gap keeps loads and stores apart in their low 12 address bits. */
enum { COLUMNS = 3072, ROOM = 96 << 10, GAP = 1024 };

bool has_arithmetic_roof(const tb_op *op) {
    return tb_kind_of(op)->multiplies || op->flags & TB_OP_LABORIOUS;
}

/* The same operator and attributes, on the call's own data. Each row fits in L1, and all in L2. One
 * row alone would be slower, as its passes wait for each other. */
static double repeat_in_cache(const tb_call *given) {
    _Alignas(64) char memory[2 * ROOM + GAP];
    const tb_tensor *source = given->inputs;
    int size = tb_dtype_size(source->dtype);
    int64_t bytes = tb_distinct_elements(source) * size;
    for (int64_t at = 0; at < ROOM; at += bytes)
        memcpy(memory + at, source->data, tb_min(bytes, ROOM - at));
    tb_tensor in = {.data = memory,
                    .dtype = source->dtype,
                    .rank = 2,
                    .shape = {ROOM / size / COLUMNS, COLUMNS}};
    tb_tensor out;
    tb_make_contiguous(&in);

    tb_call call;
    tb_call_init(&call, given->op, &in, 1);
    memcpy(call.attrs, given->attrs, sizeof call.attrs);
    if (tb_op_dim(call.op) >= 0)
        call.attrs[tb_op_dim(call.op)] = tb_int(-1);
    call.out = (tb_tensor){.dtype = TB_MASK};
    const tb_config config = {
        {&this_machine()->host, &tb_policy_auto, TB_TILE_AUTO, 1, 1, TB_PATH_DIRECT},
        .threads = 1,
        .isa = tb_isa_best()};
    tb_error error;
    if (!tb_call_infer(&call, &out, &error) || tb_dtype_size(out.dtype) > size)
        return 0;
    out.data = memory + ROOM + GAP;
    tb_job *job = tb_call_bind(&call, &out, &error) ? tb_job_create(&call, &config, &error) : NULL;
    if (!job)
        return 0;
    int done = 0;
    while (done < REPEATS && tb_job_run(job, &error))
        done++;
    tb_job_destroy(job);
    return (double)(done * tb_elements(&in));
}

double run_arithmetic_loop(const tb_call *call, int threads) {
    double work = 0;
#pragma omp parallel num_threads(threads) reduction(+ : work)
    work += tb_kind_of(call->op)->multiplies
                ? (double)tb_isa_best()->loops->matmul->peak(call->dtype, PEAK_ROUNDS)
                : repeat_in_cache(call);
    return work;
}
