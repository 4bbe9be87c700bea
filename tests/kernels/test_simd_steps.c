/* The vector steps, each inside an operator with its own CopyIn, Compute and CopyOut. */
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
    case TB_SELECT:
        tb_compare(core, mask, a, attrs[RELATION].i, b);
        tb_select(core, out, mask, a, b);
        break;
    default:
        tb_compare(core, mask, a, attrs[RELATION].i, b);
        tb_selects(core, out, mask, a, attrs[SCALAR]);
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
    tb_value other = kind == TB_ADD || kind == TB_MUL || kind == TB_SELECT ? b : scalar;
    if (kind == TB_ADD || kind == TB_ADDS)
        return (tb_value){(int64_t)((uint64_t)a.i + other.i), a.re + other.re, a.im + other.im};
    if (kind == TB_MUL || kind == TB_MULS)
        return product(call->dtype, a, other);
    return kind != TB_DUPLICATE && holds(call->dtype, a, call->attrs[RELATION].i, b) ? a : other;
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
    tb_call_init(&call, &stepper, tensors, 2);
    call.attrs[KIND] = tb_int(kind);
    call.attrs[RELATION] = tb_int(relation);
    call.attrs[SCALAR] = tb_int(3);
    assert_true(tb_call_bind(&call, &tensors[OUT], &error));
    tb_config config = {
        {&small_host, tb_policy_find("cyclic"), 4096, 2, 1 + relation % 2, TB_PATH_STAGED},
        1,
        TB_STORE_CACHED,
        isa,
        relation % 3 == 0};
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
            for (tb_step_kind kind = TB_ADD; kind <= TB_DUPLICATE; kind++)
                run_step(&g, isa, dtype, kind, (int)kind);
            for (int relation = TB_LT; tb_dtype_kind(dtype) != TB_KIND_COMPLEX && relation <= TB_NE;
                 relation++) {
                run_step(&g, isa, dtype, TB_SELECT, relation);
                run_step(&g, isa, dtype, TB_SELECTS, relation);
            }
        }
    }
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
        cmocka_unit_test(a_mask_sliced_inside_a_byte_is_off_its_block)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
