#include "tests/support/guarded.h"

#include <inttypes.h>
#include <math.h>
#include <sys/mman.h>
#include <unistd.h>

#include "kernels/tensor/reference.h"
#include "tests/support/unit.h"
#include "tiling/generation.h"

const tb_target small_host = {
    .name = "host",
    .is_host = true,
    .generation = &tb_generations[TB_GEN_HOST],
    .cores = 4,
    .ub_bytes = 256 << 10,
    .block_bytes = 32,
    .burst_bytes = 64,
    .partial_blocks = true,
    .bf16 = true,
    .l1_bytes = 4 << 10,
    .shared_cache_bytes = 1 << 20,
};

char *guarded(int slot, int64_t bytes, bool at_end) {
    static char *slots[GUARDED_SLOTS];
    assert_true(bytes <= GUARDED_BYTES && slot < GUARDED_SLOTS);
    if (!slots[slot]) {
        long page = sysconf(_SC_PAGESIZE);
        char *all =
            mmap(NULL, GUARDED_BYTES + 2 * page, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        assert_true(all != MAP_FAILED &&
                    !mprotect(all + page, GUARDED_BYTES, PROT_READ | PROT_WRITE));
        slots[slot] = all + page;
    }
    return slots[slot] + (at_end ? GUARDED_BYTES - bytes : 0);
}

void fill_awkwardly(generator *g, tb_dtype dtype, void *data, int64_t count) {
    static const double awkward[] = {0,     -0.0, 1,   -1,       2,         0.5, 65504, 6e-8,
                                     1e-40, 255,  128, INFINITY, -INFINITY, NAN, -NAN,  3e38};
    int size = tb_dtype_size(dtype);
    for (char *element = data; count--; element += size) {
        uint64_t bits[2] = {random_next(g), random_next(g)}, pick = random_next(g);
        tb_value value = {.re = awkward[bits[0] % 16], .im = awkward[bits[1] % 16]};
        if (pick % 4 == 1)
            value = (tb_value){.re = random_unit(g) * 200 - 100, .im = random_unit(g)};
        if (pick % 4 < 2 || dtype == TB_BOOL)
            tb_encode(value, TB_C128, dtype, element);
        else
            memcpy(element, bits, size);
        if (dtype == TB_BOOL)
            *element = (char)(pick >> 8 & 1);
    }
}

char *element_of(const tb_tensor *t, int64_t index) {
    int64_t offset = 0;
    for (int d = t->rank - 1; d >= 0; index /= t->shape[d--])
        offset += index % t->shape[d] * t->strides[d];
    return (char *)t->data + offset * tb_dtype_size(t->dtype);
}

bool goes_by_elements(const tb_op *op) {
    return tb_kind_of(op)->reference == tb_reference_by_element;
}

static bool is_right(const tb_call *call, const void *got, const void *expected) {
    tb_dtype dtype = call->out.dtype;
    if (tb_first_difference(dtype, got, expected, 1) < 0)
        return true;
    if (!call->op->tolerance)
        return false;
    tb_tolerance own = call->op->tolerance(call->result_dtype), out = call->op->tolerance(dtype);
    tb_value a = tb_decode(dtype, got), b = tb_decode(dtype, expected);
    return isfinite(b.re) && a.im == b.im &&
           fabs(a.re - b.re) <= own.absolute + fmax(own.relative, out.relative) * fabs(b.re);
}

bool expect_reference(const tb_call *call, const tb_config *config, char *storage, int64_t bytes) {
    static char expected[GUARDED_BYTES], before[GUARDED_BYTES];
    tb_error error;
    tb_job *job = tb_job_create(call, config, &error);
    if (!job)
        return false;
    tb_dtype dtype = call->out.dtype;
    int64_t count = tb_elements(&call->out), size = tb_dtype_size(dtype);
    tb_reference(call, 0, count, expected);
    memcpy(before, storage, bytes);
    assert_true(tb_job_run(job, &error));
    tb_job_destroy(job);

    for (int64_t i = 0; i < count; i++) {
        char *got = element_of(&call->out, i);
        if (!is_right(call, got, expected + i * size))
            fail_msg("%s %s to %s %s, %s, path %d, store %d, %s: element %" PRId64 " is %s, not %s",
                     call->op->name, tb_dtype_name(call->dtype), tb_dtype_name(dtype),
                     tb_show_shape(&call->out).text, config->isa->name, config->tiling.path,
                     config->store, config->tiling.policy->name, i,
                     tb_show_element(dtype, got).text,
                     tb_show_element(dtype, expected + i * size).text);
        memcpy(before + (got - storage), got, size);
    }
    assert_true(!memcmp(before, storage, bytes));
    return true;
}
