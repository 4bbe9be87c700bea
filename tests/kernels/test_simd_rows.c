/* The row operators on every instruction set, against guard pages. */
#include <stdio.h>

#include "kernels/steps/checked.h"
#include "kernels/tensor/reference.h"
#include "tests/support/guarded.h"
#include "tests/support/rows.h"
#include "tests/support/unit.h"
#include "tilebench/rows.h"
#include "tiling/policies.h"

static const char *const names[] = {"softmax", "rms_norm", "layer_norm", "reduce_sum",
                                    "reduce_max"};
enum { OPS = 5 };

typedef struct {
    tb_call call;
    tb_tensor inputs[3], more[2];
} row_call;

typedef enum { DENSE, SLICED, STRIDED, TRANSPOSED } layout;

static void lay_out(generator *g, tb_tensor *t, int slot, layout how) {
    int64_t stride = how == STRIDED ? 2 : 1, span = 1;
    for (int i = 0; i < t->rank; i++) {
        int d = how == TRANSPOSED ? i : t->rank - 1 - i;
        t->strides[d] = stride;
        span += (t->shape[d] - 1) * stride;
        stride = stride * t->shape[d] + (how == SLICED);
    }
    t->data = guarded(slot, span * tb_dtype_size(t->dtype), random_between(g, 0, 1));
}

/* Numbers of one size, sometimes far from 0, and in some tensors a few special ones. */
static void fill(generator *g, const tb_tensor *t) {
    int64_t count = tb_elements(t), style = random_between(g, 0, 7);
    double offset = style == 1 ? 1000 : style == 2 ? 1 : 0, spread = style == 3 ? 100 : 4;
    for (int64_t i = 0; i < count; i++)
        tb_encode(tb_real(offset + spread * (random_unit(g) - 0.5)), TB_F64, t->dtype,
                  element_of(t, i));
    for (int i = 0; style >= 6 && i < 3; i++)
        fill_awkwardly(g, t->dtype, element_of(t, random_between(g, 0, count - 1)), 1);
}

/* `x` has the dtype and the shape. With `mixed`, operands have any layout and weights any dtype. */
static void make_call(generator *g, row_call *c, const tb_op *op, tb_tensor x, int dim,
                      bool mixed) {
    tb_call *call = &c->call;
    c->inputs[0] = c->inputs[1] = c->inputs[2] = x;
    tb_call_init(call, op, c->inputs, op->inputs);
    call->attrs[tb_op_dim(op)] = tb_int(dim);
    tb_row_kind.derive_inputs(call, c->inputs);
    if (mixed && op->rows->per_row & 1)
        call->row_axes = random_between(g, 0, (1 << x.rank) - 1);
    for (int i = 0; i < op->inputs; i++) {
        if (mixed && i && !random_between(g, 0, 3))
            c->inputs[i].dtype = TB_F32;
        lay_out(g, &c->inputs[i], i, mixed ? random_between(g, DENSE, TRANSPOSED) : DENSE);
        fill(g, &c->inputs[i]);
    }
    tb_tensor out;
    tb_error error;
    assert_true(tb_call_infer(call, &out, &error));
    if (op->inputs > 1)
        out.dtype = x.dtype;
    lay_out(g, &out, 3, mixed ? random_between(g, DENSE, TRANSPOSED) : DENSE);
    assert_true(tb_call_bind(call, &out, &error));
    call->more_outs = c->more;
    call->more_count = tb_row_kind.more_results(call, c->more);
    for (int i = 0; i < call->more_count; i++)
        lay_out(g, &c->more[i], 4 + i, mixed ? random_between(g, DENSE, TRANSPOSED) : DENSE);
}

static tb_config config_of(const tb_isa *isa, tb_path path, tb_store store) {
    return (tb_config){{&small_host, &tb_policy_auto, .cores = 1, .buffers = 1, .path = path},
                       .threads = 1,
                       store,
                       isa};
}

static void run_lengths(generator *g, const tb_op *op, tb_dtype dtype, const tb_isa *isa) {
    static const int64_t longer[] = {96, 127, 128, 129, 255, 256, 257, 513, 4096, 4099, 8224};
    for (int i = 0; i < 66 + 11; i++) {
        int64_t columns = i < 66 ? i + 1 : longer[i - 66];
        int64_t rows = columns <= 16 ? 35 : columns % 16 ? 2 : columns <= 256 ? 17 : 1;
        row_call c;
        make_call(g, &c, op, (tb_tensor){.dtype = dtype, 2, .shape = {rows, columns}}, 1, false);
        tb_config config =
            config_of(isa, TB_PATH_DIRECT, random_between(g, TB_STORE_CACHED, TB_STORE_STREAMING));
        assert_true(run_rows(&c.call, &config));
        expect_rows(&c.call, isa->name);
    }
}

/* Along the first axis, rows lie side by side. */
static void run_crossed(generator *g, const tb_op *op, tb_dtype dtype, const tb_isa *isa) {
    static const int64_t shapes[][2] = {{3, 1100}, {9, 37}, {8, 64}, {300, 19}};
    for (size_t i = 0; i < sizeof shapes / sizeof *shapes; i++) {
        row_call c;
        make_call(g, &c, op, (tb_tensor){.dtype = dtype, 2, .shape = {shapes[i][0], shapes[i][1]}},
                  0, false);
        tb_config config =
            config_of(isa, TB_PATH_DIRECT, random_between(g, TB_STORE_CACHED, TB_STORE_STREAMING));
        config.tiling.tile_bytes = TB_TILE_MAX;
        assert_true(run_rows(&c.call, &config));
        expect_rows(&c.call, isa->name);
    }
}

static void every_length_gives_the_reference(void **state) {
    (void)state;
    generator g = {.seed = 21};
    const tb_isa *isa;
    for (int i = 0; (isa = tb_isa_at(i)); i++)
        for (int o = 0; isa->supported() && o < OPS; o++)
            for (tb_dtype dtype = 0; dtype < TB_MASK; dtype++)
                if (tb_op_find(names[o])->dtypes & TB_SET(dtype)) {
                    run_lengths(&g, tb_op_find(names[o]), dtype, isa);
                    run_crossed(&g, tb_op_find(names[o]), dtype, isa);
                }
}

static tb_tensor random_input(generator *g, const tb_op *op) {
    tb_tensor x = {.rank = random_between(g, 0, 9) ? random_between(g, 1, 4) : 0};
    do
        x.dtype = random_between(g, 0, TB_I64);
    while (!(op->dtypes & TB_SET(x.dtype)) || (!x.rank && op->inputs > 1 && ++x.rank));
    for (int64_t d = 0, room = random_between(g, 0, 19) ? 2000 : 20000; d < x.rank; d++) {
        x.shape[d] = random_between(g, 1, tb_min(room, 4 << random_between(g, 0, 12)));
        room /= x.shape[d];
    }
    return x;
}

static tb_config random_config(generator *g) {
    const tb_isa *isa;
    while (!(isa = tb_isa_at(random_between(g, 0, 3))) || !isa->supported())
        ;
    tb_config config = config_of(isa, random_between(g, TB_PATH_STAGED, TB_PATH_DIRECT),
                                 random_between(g, TB_STORE_CACHED, TB_STORE_STREAMING));
    tb_tiling *t = &config.tiling;
    t->policy = tb_policy_at(random_between(g, 1, 6));
    t->cores = random_between(g, 1, 6);
    t->buffers = random_between(g, 1, 2);
    t->split = random_between(g, 0, 1) ? 0 : random_between(g, 1, t->cores);
    t->tile_bytes =
        random_between(g, 0, 2) ? 8 * random_between(g, 1, 4 << random_between(g, 0, 8)) : 0;
    config.cold = random_between(g, 0, 1);
    return config;
}

static void do_nothing(tb_checked_hooks *hooks) {
    (void)hooks;
}

static void expect_no_fault(const tb_call *call, const tb_config *config, const char *what) {
    tb_diagnostic found;
    tb_job *job = tb_job_create(call, config, &found.fault.detail);
    if (!tb_job_check(job, &config->tiling, &(tb_checked_hooks){.prepare = do_nothing}, &found))
        fail_msg("%s: %s", what, found.fault.detail.message);
    tb_job_destroy(job);
    expect_rows(call, what);
}

static void any_plan_gives_the_reference_and_the_same_bits_on_any_threads(void **state) {
    (void)state;
    generator g = {.seed = 22};
    int64_t judged = 0, elements = 0;
    for (int round = 0; round < 2500; round++) {
        const tb_op *op = tb_op_find(names[round % OPS]);
        tb_tensor x = random_input(&g, op);
        row_call c;
        make_call(&g, &c, op, x, random_between(&g, 0, tb_max(x.rank - 1, 0)),
                  random_between(&g, 0, 1));
        tb_config config = random_config(&g);
        if (!run_rows(&c.call, &config))
            continue;
        char what[32];
        snprintf(what, sizeof what, "round %d", round);
        judged += expect_rows(&c.call, what);
        elements += tb_elements(&c.call.out);
        if (round % 7 == 0) {
            uint64_t alone = hash_outputs(&c.call);
            config.threads = 3;
            run_rows(&c.call, &config);
            assert_true(hash_outputs(&c.call) == alone);
        } else if (round % 7 == 1) {
            expect_no_fault(&c.call, &config, what);
        }
    }
    assert_true(elements > 500000 && judged > elements * 9 / 10);
}

/* Runs the call in each of the three regimes. */
static void run_regimes(const tb_call *call) {
    for (int regime = 0; regime < 3; regime++) {
        tb_config config = config_of(tb_isa_best(), TB_PATH_STAGED, TB_STORE_CACHED);
        config.tiling.tile_bytes = regime ? 1024 : TB_TILE_MAX;
        config.tiling.cores = config.tiling.split = regime == 2 ? 4 : 1;
        assert_true(run_rows(call, &config));
        assert_true(expect_rows(call, "a regime") >= tb_elements(&call->out));
    }
}

static float *floats_for(generator *g, row_call *c, const char *op, int64_t rows, int64_t columns) {
    make_call(g, c, tb_op_find(op), (tb_tensor){.dtype = TB_F32, 2, .shape = {rows, columns}}, 1,
              false);
    for (int i = 1; i < c->call.input_count; i++)
        for (int64_t column = 0; column < columns; column++)
            ((float *)c->inputs[i].data)[column] = i == 1;
    return c->inputs[0].data;
}

static void leading_tiles_of_minus_infinity_make_no_nan(void **state) {
    (void)state;
    generator g = {.seed = 23};
    row_call c;
    float *x = floats_for(&g, &c, "softmax", 2, 9000);
    for (int i = 0; i < 2 * 9000; i++)
        x[i] = i < 8500 || i >= 9000 ? -INFINITY : -200;
    run_regimes(&c.call);
    const float *y = c.call.out.data;
    assert_true(y[0] == 0 && fabsf(y[8999] * 500 - 1) < 1e-6f && isnan(y[9000]));
}

static void a_mean_of_1000_does_not_cancel_a_deviation_of_1(void **state) {
    (void)state;
    generator g = {.seed = 24};
    row_call c;
    float *x = floats_for(&g, &c, "layer_norm", 3, 5000);
    for (int i = 0; i < 3 * 5000; i++)
        x[i] = (float)(1000 + sqrt(12) * (random_unit(&g) - 0.5));
    run_regimes(&c.call);
    assert_true(fabsf(*(float *)c.more[1].data - 1) < 0.02f);
}

static void a_long_sum_of_equal_terms_keeps_its_digits(void **state) {
    (void)state;
    generator g = {.seed = 25};
    for (int o = 0; o < OPS - 1; o++) {
        row_call c;
        float *x = floats_for(&g, &c, names[o], 1, 41000); /* more than the UB holds */
        for (int i = 0; i < 41000; i++)
            x[i] = i ? 0.1f : 0.7f;
        const tb_isa *isa;
        for (int i = 0; (isa = tb_isa_at(i)) && isa->supported(); i++) {
            tb_config config = config_of(isa, TB_PATH_DIRECT, TB_STORE_CACHED);
            assert_true(run_rows(&c.call, &config));
            expect_rows(&c.call, isa->name);
        }
    }
}

static void rows_read_side_by_side_give_the_same_bits(void **state) {
    (void)state;
    static const int64_t shapes[][2] = {{5, 2100}, {1, 41000}, {2, 9000}};
    generator g = {.seed = 26};
    const tb_isa *isa;
    for (int i = 0; (isa = tb_isa_at(i)) && isa->supported(); i++) {
        for (int n = 0; n < 2 * 3 * TB_DTYPE_COUNT; n++) {
            const tb_op *op = tb_op_find(n % 2 ? "reduce_sum" : "reduce_max");
            const int64_t *shape = shapes[n / 2 % 3];
            tb_tensor x = {.dtype = n / 6, 2, .shape = {shape[0], shape[1]}};
            if (!(op->dtypes & TB_SET(x.dtype)))
                continue;
            row_call c;
            make_call(&g, &c, op, x, 1, false);
            tb_target roomy = small_host;
            roomy.ub_bytes = 1 << 20;
            tb_config config = config_of(isa, TB_PATH_DIRECT, TB_STORE_CACHED);
            config.tiling.target = &roomy;
            assert_true(run_rows(&c.call, &config));
            uint64_t hash = hash_outputs(&c.call);
            config.cold = config.in_parts = true;
            assert_true(run_rows(&c.call, &config));
            expect_rows(&c.call, isa->name);
            assert_true(hash_outputs(&c.call) == hash);
        }
    }
}

/* Several groups in one tile, and a shorter one at its end. */
static void streamed_groups_give_the_same_bits(void **state) {
    (void)state;
    static const int64_t shapes[][2] = {{53, 32}, {53, 64}, {35, 160}, {11, 1184}, {3, 4096}};
    generator g = {.seed = 27};
    const tb_isa *isa;
    for (int i = 0; (isa = tb_isa_at(i)) && isa->supported(); i++) {
        for (int n = 0; n < 3 * 3 * 5; n++) {
            const int64_t *shape = shapes[n / 9];
            tb_dtype dtype = (tb_dtype[]){TB_F32, TB_F16, TB_BF16}[n / 3 % 3];
            row_call c;
            make_call(&g, &c, tb_op_find(names[n % 3]),
                      (tb_tensor){.dtype = dtype, 2, .shape = {shape[0], shape[1]}}, 1, false);
            if (dtype == TB_F32 && n / 9 == 3) /* its square is beyond f32, in the second group */
                *(float *)element_of(c.inputs, 4 * shape[1]) = 1e25F;
            tb_target roomy = small_host;
            roomy.ub_bytes = 1 << 20;
            tb_config config = config_of(isa, TB_PATH_DIRECT, TB_STORE_STREAMING);
            config.tiling.target = &roomy;
            assert_true(run_rows(&c.call, &config));
            expect_rows(&c.call, isa->name);
            uint64_t hash = hash_outputs(&c.call);
            config.store = TB_STORE_CACHED;
            assert_true(run_rows(&c.call, &config));
            assert_true(hash_outputs(&c.call) == hash);
            config.store = TB_STORE_STREAMING;
            c.call.out.data = c.inputs[0].data;
            assert_true(run_rows(&c.call, &config));
            assert_true(hash_outputs(&c.call) == hash);
        }
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_length_gives_the_reference),
        cmocka_unit_test(any_plan_gives_the_reference_and_the_same_bits_on_any_threads),
        cmocka_unit_test(leading_tiles_of_minus_infinity_make_no_nan),
        cmocka_unit_test(a_mean_of_1000_does_not_cancel_a_deviation_of_1),
        cmocka_unit_test(a_long_sum_of_equal_terms_keeps_its_digits),
        cmocka_unit_test(streamed_groups_give_the_same_bits),
        cmocka_unit_test(rows_read_side_by_side_give_the_same_bits),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
