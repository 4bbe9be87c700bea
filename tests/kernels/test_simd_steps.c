/* The vector steps, each inside an operator with its own CopyIn, Compute and CopyOut. */
#include <math.h>

#include "kernels/simd/step.h"
#include "kernels/tensor/reference.h"
#include "tests/support/guarded.h"
#include "tests/support/unit.h"
#include "tilebench/steps.h"
#include "tiling/policies.h"

enum { A, B, OUT, MASK };
enum { KIND, RELATION, SCALAR };

static int declare(const tb_call *call, tb_buffer *buffers, int count) {
    (void)call;
    buffers[MASK] = (tb_buffer){TB_VECCALC, TB_MASK, 0};
    return count + 1;
}

static void copy_in(tb_core *core, const tb_tile *tile) {
    for (int input = A; input <= B; input++) {
        tb_local local = tb_alloc(core, input, tile->count);
        tb_copy_in(core, local, input, tile->start);
        tb_enqueue(core, input, local);
    }
}

static void compute(tb_core *core, const tb_tile *tile) {
    const tb_value *attrs = tile->call->attrs;
    tb_local a = tb_dequeue(core, A), b = tb_dequeue(core, B);
    tb_local out = tb_alloc(core, OUT, tile->count), mask = tb_temp(core, MASK, tile->count);
    switch (attrs[KIND].i) {
    case TB_ADD: tb_add(core, out, a, b); break;
    case TB_MUL: tb_mul(core, out, a, b); break;
    case TB_ADDS: tb_adds(core, out, a, attrs[SCALAR]); break;
    case TB_MULS: tb_muls(core, out, a, attrs[SCALAR]); break;
    case TB_DUPLICATE: tb_duplicate(core, out, attrs[SCALAR]); break;
    case TB_SUB: tb_sub(core, out, a, b); break;
    case TB_DIV: tb_div(core, out, a, b); break;
    case TB_MAXIMUM: tb_maximum(core, out, a, b); break;
    case TB_MINIMUM: tb_minimum(core, out, a, b); break;
    case TB_SUBS: tb_subs(core, out, a, attrs[SCALAR]); break;
    case TB_DIVS: tb_divs(core, out, a, attrs[SCALAR]); break;
    case TB_MAXS: tb_maxs(core, out, a, attrs[SCALAR]); break;
    case TB_MINS: tb_mins(core, out, a, attrs[SCALAR]); break;
    case TB_EXP: tb_exp(core, out, a); break;
    case TB_LOG: tb_log(core, out, a); break;
    case TB_TANH: tb_tanh(core, out, a); break;
    case TB_SQRT: tb_sqrt(core, out, a); break;
    case TB_RECIPROCAL: tb_reciprocal(core, out, a); break;
    case TB_SELECT:
        tb_compare(core, mask, a, attrs[RELATION].i, b);
        tb_select(core, out, mask, a, b);
        break;
    case TB_SELECTS:
        tb_compare(core, mask, a, attrs[RELATION].i, b);
        tb_selects(core, out, mask, a, attrs[SCALAR]);
        break;
    default: TB_ON_PAIR(core, attrs[KIND].i, out, a, b);
    }
    tb_enqueue(core, OUT, out);
    tb_free(core, A, a);
    tb_free(core, B, b);
}

static void copy_out(tb_core *core, const tb_tile *tile) {
    tb_local out = tb_dequeue(core, OUT);
    tb_copy_out(core, out, tile->start);
    tb_free(core, OUT, out);
}

#define RELATE(a, relation, b)                                                                     \
    ((bool[]){(a) < (b), (a) <= (b), (a) > (b), (a) >= (b), (a) == (b), (a) != (b)}[relation])

static bool holds(tb_dtype dtype, tb_value a, int64_t relation, tb_value b) {
    if (tb_dtype_kind(dtype) == TB_KIND_FLOATING)
        return RELATE(a.re, relation, b.re);
    return dtype == TB_U64 ? RELATE((uint64_t)a.i, relation, (uint64_t)b.i)
                           : RELATE(a.i, relation, b.i);
}

static tb_value product(tb_dtype dtype, tb_value a, tb_value b) {
    if (dtype == TB_C64)
        return (tb_value){.re = (float)a.re * (float)b.re - (float)a.im * (float)b.im,
                          .im = (float)a.re * (float)b.im + (float)a.im * (float)b.re};
    return (tb_value){(int64_t)((uint64_t)a.i * b.i), a.re * b.re - a.im * b.im,
                      a.re * b.im + a.im * b.re};
}

static tb_value reference(const tb_call *call, int64_t index) {
    int64_t kind = call->attrs[KIND].i;
    tb_value a = tb_read(call, A, index), b = tb_read(call, B, index), scalar = call->attrs[SCALAR];
    tb_value other = tb_step_forms[kind].sources == 2 ? b : scalar;
    if (call->dtype == TB_BOOL)
        other = tb_int(other.i != 0);
    switch (kind) {
    case TB_ADD:
    case TB_ADDS:
        return (tb_value){(int64_t)((uint64_t)a.i + other.i), a.re + other.re, a.im + other.im};
    case TB_SUB:
    case TB_SUBS:
        return (tb_value){(int64_t)((uint64_t)a.i - other.i), a.re - other.re, a.im - other.im};
    case TB_MUL:
    case TB_MULS: return product(call->dtype, a, other);
    case TB_DIV:
    case TB_DIVS: return tb_real(a.re / other.re);
    case TB_MAXIMUM:
    case TB_MAXS: return isnan(a.re) || holds(call->dtype, a, TB_GT, other) ? a : other;
    case TB_MINIMUM:
    case TB_MINS: return isnan(a.re) || holds(call->dtype, a, TB_LT, other) ? a : other;
    case TB_EXP: return tb_real(exp(a.re));
    case TB_LOG: return tb_real(log(a.re));
    case TB_TANH: return tb_real(tanh(a.re));
    case TB_SQRT: return tb_real(sqrt(a.re));
    case TB_RECIPROCAL: return tb_real(1 / a.re);
    case TB_DUPLICATE: return scalar;
    default: return holds(call->dtype, a, call->attrs[RELATION].i, b) ? a : other;
    }
}

/* One unit in the last place of the short types, and two of f32's. */
static tb_tolerance last_places(tb_dtype dtype) {
    return dtype == TB_F16    ? (tb_tolerance){0x1p-24, 0x1p-10}
           : dtype == TB_BF16 ? (tb_tolerance){0x1p-133, 0x1p-7}
                              : (tb_tolerance){0x1p-149, 0x1p-22};
}

static const tb_op stepper = {
    .name = "stepper",
    .inputs = 2,
    .dtypes = TB_ALL_DTYPES,
    .infer = tb_infer_elementwise,
    .reference = reference,
    .declare = declare,
    .copy_in = copy_in,
    .compute = compute,
    .copy_out = copy_out,
};

static void run_step(generator *g, const tb_isa *isa, tb_dtype dtype, tb_step_kind kind,
                     int relation) {
    int64_t length = random_between(g, 1, 5000), bytes = length * tb_dtype_size(dtype);
    tb_tensor tensors[3];
    for (int i = 0; i < 3; i++) {
        tensors[i] = (tb_tensor){guarded(i, bytes, true), dtype, 1, {length}, {1}};
        fill_awkwardly(g, dtype, tensors[i].data, length);
    }
    tb_call call;
    tb_error error;
    tb_op op = stepper;
    op.tolerance = kind == TB_EXP || kind == TB_LOG || kind == TB_TANH ? last_places : NULL;
    tb_call_init(&call, &op, tensors, 2);
    call.attrs[KIND] = tb_int(kind);
    call.attrs[RELATION] = tb_int(relation);
    call.attrs[SCALAR] = tb_int(3);
    assert_true(tb_call_bind(&call, &tensors[OUT], &error));
    tb_config config = {
        {&small_host, tb_policy_find("cyclic"), 4096, 2, 1 + relation % 2, TB_PATH_STAGED},
        1,
        TB_STORE_CACHED,
        isa,
        .cold = relation % 3 == 0};
    assert_true(expect_reference(&call, &config, tensors[OUT].data, bytes));
    config.tiling.path = TB_PATH_DIRECT;
    assert_true(!tb_job_create(&call, &config, &error) && strstr(error.message, "no direct path"));
}

static void every_step_gives_the_scalar_result(void **state) {
    (void)state;
    generator g = {.seed = 2};
    const tb_isa *isa;
    for (int i = 0; (isa = tb_isa_at(i)) && isa->supported(); i++) {
        for (tb_dtype dtype = 0; dtype < TB_MASK; dtype++) {
            for (tb_step_kind kind = TB_ADD; kind < TB_SUM_OF; kind++)
                if (tb_step_forms[kind].dtypes & TB_SET(dtype) &&
                    (kind < TB_COMPARE || kind > TB_CAST))
                    run_step(&g, isa, dtype, kind, (int)kind);
            for (int relation = TB_LT; tb_dtype_kind(dtype) != TB_KIND_COMPLEX && relation <= TB_NE;
                 relation++) {
                run_step(&g, isa, dtype, TB_SELECT, relation);
                run_step(&g, isa, dtype, TB_SELECTS, relation);
            }
        }
    }
}

static void check_reductions(const tb_isa *isa, tb_dtype dtype, int64_t count, double special) {
    generator g = {.seed = count};
    int size = tb_dtype_size(dtype);
    char *data = guarded(0, count * size, true);
    int64_t special_at = special && count ? random_between(&g, 0, count - 1) : -1;
    double sum = 0, largest = -INFINITY;
    for (int64_t i = 0; i < count; i++) {
        tb_encode(tb_real(i == special_at ? special : -1 - random_unit(&g)), TB_F64, dtype,
                  data + i * size);
        double x = tb_decode(dtype, data + i * size).re;
        sum += x;
        largest = isnan(largest) || largest > x ? largest : x;
    }
    tb_value got;
    tb_step step = {TB_SUM_OF, .a = {data, count, dtype, 0}, .result = &got};
    isa->loops->step(&step);
    assert_true(isnan(sum) ? isnan(got.re) : got.re == sum || fabs(got.re / sum - 1) < 3e-7);
    step.kind = TB_MAX_OF;
    isa->loops->step(&step);
    assert_true(isnan(largest) ? isnan(got.re) : got.re == largest);
}

static void sums_and_maxima_take_each_element_once(void **state) {
    (void)state;
    const tb_isa *isa;
    for (int i = 0; (isa = tb_isa_at(i)) && isa->supported(); i++)
        for (tb_dtype dtype = TB_F16; dtype <= TB_F32; dtype++)
            for (int64_t count = 0; count < 20000; count += count < 70 ? 1 : count / 3)
                for (int special = 0; special < 3; special++)
                    check_reductions(isa, dtype, count, (double[]){0, NAN, -INFINITY}[special]);
}

static void expect_failure(tb_dtype dtype, int kind, const char *message) {
    int32_t data[3][8] = {0};
    tb_tensor tensors[3];
    for (int i = 0; i < 3; i++)
        tensors[i] = (tb_tensor){data[i], dtype, 1, {8}, {1}};
    tb_call call;
    tb_error error;
    tb_call_init(&call, &stepper, tensors, 2);
    call.attrs[KIND] = tb_int(kind);
    assert_true(tb_call_bind(&call, &tensors[OUT], &error));
    tb_config config = {
        {&small_host, tb_policy_find("ceil"), 4096, 1, 1, TB_PATH_STAGED}, 1, .isa = tb_isa_best()};
    tb_job *job = tb_job_create(&call, &config, &error);
    assert_true(job && !tb_job_run(job, &error) && strstr(error.message, message));
    tb_job_destroy(job);
}

static void a_step_that_does_not_exist_fails_the_run(void **state) {
    (void)state;
    expect_failure(TB_F32, 99, "no step of kind 99");
    expect_failure(TB_F32, -1, "no step of kind -1");
    expect_failure(TB_F32, TB_SUM_OF, "no step of kind");
    expect_failure(TB_I32, TB_EXP, "tb_exp does not take i32");
    expect_failure(TB_BOOL, TB_SUB, "tb_sub does not take bool");
}

static void a_mask_sliced_inside_a_byte_is_off_its_block(void **state) {
    (void)state;
    _Alignas(32) char bits[128];
    tb_local mask = {bits, 1024, TB_MASK, 0};
    for (int offset = 0; offset <= 600; offset++)
        assert_true(((uintptr_t)tb_slice(mask, offset, 8).data % 32 == 0) == (offset % 256 == 0));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_step_gives_the_scalar_result),
        cmocka_unit_test(sums_and_maxima_take_each_element_once),
        cmocka_unit_test(a_step_that_does_not_exist_fails_the_run),
        cmocka_unit_test(a_mask_sliced_inside_a_byte_is_off_its_block)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
