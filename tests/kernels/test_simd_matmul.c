/* Matmul under its plans, and what its reference can see. */
#include "kernels/matmul/matmul.h"
#include "kernels/tensor/reference.h"
#include "tests/support/guarded.h"
#include "tests/support/rows.h"
#include "tests/support/unit.h"
#include "tiling/policies.h"

static const tb_dtype DTYPES[] = {TB_F32, TB_F16, TB_BF16, TB_I8};

typedef struct {
    tb_tensor inputs[2];
    tb_call call;
} product;

static void set_element(const tb_tensor *t, int64_t index, double value) {
    tb_encode(tb_real(value), TB_F64, t->dtype, element_of(t, index));
}

static double get_element(const tb_tensor *t, int64_t index) {
    return tb_decode(t->dtype, element_of(t, index)).re;
}

/* Dense, with its last two axes swapped in memory, or with gaps. */
static void place(generator *g, tb_tensor *t, int slot) {
    tb_make_contiguous(t);
    int64_t layout = random_between(g, 0, 3), bytes = tb_elements(t) * tb_dtype_size(t->dtype);
    if (layout == 1 && t->rank > 1) {
        t->strides[t->rank - 1] = t->shape[t->rank - 2];
        t->strides[t->rank - 2] = 1;
    }
    for (int d = 0; layout == 2 && d < t->rank; d++)
        t->strides[d] *= 2;
    t->data = guarded(slot, layout == 2 ? 2 * bytes : bytes, true);
}

static void bind_product(generator *g, product *p, bool signs) {
    for (int i = 0; i < 2; i++) {
        tb_tensor *t = &p->inputs[i];
        place(g, t, i);
        for (int64_t e = 0, count = tb_elements(t); e < count; e++)
            set_element(t, e, signs ? (random_next(g) & 1 ? 1 : -1) : 16 * random_unit(g) - 8);
    }
    tb_tensor out;
    tb_error error;
    tb_call_init(&p->call, tb_op_find("matmul"), p->inputs, 2);
    assert_true(tb_call_infer(&p->call, &out, &error));
    place(g, &out, 2);
    assert_true(tb_call_bind(&p->call, &out, &error));
}

static tb_config config_of(const char *policy, int cores) {
    return (tb_config){{&small_host, tb_policy_find(policy), .cores = cores, .buffers = 1},
                       .threads = 1,
                       .isa = tb_isa_best()};
}

static void draw_shapes(generator *g, product *p, tb_dtype dtype) {
    int64_t m = random_between(g, 1, 20), n = random_between(g, 1, 80);
    int64_t k = random_between(g, 0, 50);
    for (int i = 0; i < 2; i++) {
        tb_tensor *t = &p->inputs[i];
        *t = (tb_tensor){.dtype = dtype, .rank = (int)random_between(g, 1, 4), .shape = {k}};
        for (int d = 0; d < t->rank - 2; d++)
            t->shape[d] = random_between(g, 0, 2) ? t->rank - d - 1 : 1;
        if (t->rank > 1) {
            t->shape[t->rank - 2] = i ? k : m;
            t->shape[t->rank - 1] = i ? n : k;
        }
    }
}

static void any_plan_is_right_and_has_the_same_bits_on_any_threads(void **state) {
    (void)state;
    static const char *const policies[] = {"rows", "square", "split-k", "stream-k", "auto"};
    generator g = {.seed = 1};
    for (int turn = 0; turn < 200; turn++) {
        product p;
        draw_shapes(&g, &p, DTYPES[turn % 4]);
        bind_product(&g, &p, false);
        tb_config config = config_of(policies[turn % 5], (int)random_between(&g, 1, 6));
        if (random_between(&g, 0, 2))
            config.tiling.block = (tb_mnk){random_between(&g, 1, 16), random_between(&g, 5, 70),
                                           random_between(&g, 3, 30)};
        config.tiling.order = (tb_block_order)random_between(&g, 0, TB_ORDER_SWIZZLE);
        const tb_isa *isa = tb_isa_at((int)random_between(&g, 0, 2));
        config.isa = isa && isa->supported() ? isa : config.isa;
        assert_true(run_rows(&p.call, &config));
        assert_int_equal(expect_rows(&p.call, policies[turn % 5]), tb_elements(&p.call.out));
        uint64_t alone = hash_outputs(&p.call);
        config.threads = 2 + turn % 2;
        assert_true(run_rows(&p.call, &config));
        assert_true(hash_outputs(&p.call) == alone);
    }
}

typedef struct {
    tb_expected_sink sink;
    const tb_tensor *out;
    int64_t given, wrong, last_wrong;
} counter;

static void count_wrong(tb_expected_sink *sink, const tb_expected *run) {
    counter *c = (counter *)sink;
    tb_dtype dtype = c->out->dtype;
    tb_tolerance t = tb_matmul_tolerance(dtype);
    for (int64_t i = 0; i < run->count; i++, c->given++) {
        double expected = tb_decode(dtype, (char *)run->elements + i * tb_dtype_size(dtype)).re;
        double error = fabs(get_element(c->out, run->first + i) - expected);
        if (!(error <= t.absolute + t.relative * run->scales[i])) {
            c->wrong++;
            c->last_wrong = run->first + i;
        }
    }
}

static counter judge(const tb_call *call) {
    counter c = {{count_wrong}, &call->out};
    for (int part = 0; part < 2; part++)
        tb_matmul_reference(call, part, 2, &c.sink);
    return c;
}

/* With signs in any dtype, and with any numbers in f32. Otherwise the output's rounding hides it.
 */
static void checksums_find_one_dropped_term_in_a_large_product(void **state) {
    (void)state;
    enum { M = 60, N = 200, K = 400 };
    generator g = {.seed = 2};
    for (int turn = 0; turn < 6; turn++) {
        tb_dtype dtype = DTYPES[turn % 4];
        product p = {{{NULL, dtype, 2, {M, K}}, {NULL, dtype, 2, {K, N}}}};
        bind_product(&g, &p, turn < 4);
        tb_config config = config_of("auto", 1);
        assert_true(run_rows(&p.call, &config));
        counter right = judge(&p.call);
        assert_int_equal(right.wrong, 0);
        assert_in_range(right.given, M, M * N / 20);

        int64_t at = random_between(&g, 0, M * N - 1);
        double term = get_element(&p.inputs[0], at / N * K) * get_element(&p.inputs[1], at % N);
        set_element(&p.call.out, at, turn == 5 ? NAN : get_element(&p.call.out, at) - term);
        counter spoilt = judge(&p.call);
        assert_int_equal(spoilt.wrong, 1);
        assert_int_equal(spoilt.last_wrong, at);
    }
}

/* Every sum is 401, which bf16 rounds. */
static void rounded_sums_pass_as_they_should(void **state) {
    (void)state;
    product p = {{{NULL, TB_BF16, 2, {60, 401}}, {NULL, TB_BF16, 2, {401, 200}}}};
    bind_product(&(generator){3}, &p, true);
    for (int i = 0; i < 2; i++)
        for (int64_t e = 0; e < tb_elements(&p.inputs[i]); e++)
            set_element(&p.inputs[i], e, 1);
    tb_config config = config_of("auto", 1);
    assert_true(run_rows(&p.call, &config));
    assert_true(get_element(&p.call.out, 0) == 400);
    assert_int_equal(judge(&p.call).wrong, 0);
    set_element(&p.call.out, 1, 402);
    assert_int_equal(judge(&p.call).wrong, 1);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(any_plan_is_right_and_has_the_same_bits_on_any_threads),
        cmocka_unit_test(checksums_find_one_dropped_term_in_a_large_product),
        cmocka_unit_test(rounded_sums_pass_as_they_should),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
