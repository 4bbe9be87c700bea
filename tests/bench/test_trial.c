/* The pipeline, on built-in operators whose output a test spoils after each tile. */
#include <stdlib.h>

#include "bench/base/memory.h"
#include "bench/trial/trial.h"
#include "tests/support/unit.h"
#include "tiling/policies.h"

static const tb_op *original;
static void (*spoil)(const tb_tile *tile);
static int64_t place;

static void compute(tb_core *core, const tb_tile *tile) {
    original->compute(core, tile);
    if (spoil)
        spoil(tile);
}

static trial *open_spoilt(const char *name, tb_dtype dtype, extents shape, layout_kind layout) {
    static tb_op op;
    original = tb_op_find(name);
    op = *original;
    op.compute = compute;
    workload w = workload_of(&op, dtype, shape);
    w.layout = layout;
    trial *t = trial_open(&w, USUAL_CRITERIA);
    t->threads = 3;
    return t;
}

/* `reason` is NULL if the trial is to be sound. */
static void expect(trial *t, void (*spoiler)(const tb_tile *tile), const char *reason) {
    tb_tiling tiling = {&this_machine()->host, tb_policy_find("balanced"), 4096, .cores = 3,
                        .buffers = 2};
    configuration c = {.job = {.tiling = tiling, .threads = 1, .isa = tb_isa_best()}};
    spoil = spoiler;
    assert_int_equal(trial_run(t, &c), reason ? TRIAL_WRONG : TRIAL_SOUND);
    if (reason)
        assert_contains(t->diagnostic.fault.detail.message, reason);
}

static void flip_signs(const tb_tile *tile) {
    for (int64_t at = place; at < tile->start + tile->count; at += 9001)
        if (at >= tile->start)
            ((uint32_t *)tile->out.data)[at - tile->start] ^= 1U << 31;
}

/* Also once the right output is known by its hash, and with the input overwritten. */
static void the_first_wrong_element_is_named(void **state) {
    (void)state;
    static const char *const ops[] = {"add", "nan_to_num_inplace", "stack"};
    static const int places[] = {0, 4095, 4096, 12345, 29998};
    for (size_t op = 0; op < COUNT_OF(ops); op++) {
        trial *t = open_spoilt(ops[op], TB_I32, (extents){2, {100, 300}},
                               op == 1 ? LAYOUT_STRIDED : LAYOUT_TRANSPOSED);
        for (size_t i = 0; i < COUNT_OF(places); i++) {
            char reason[32];
            snprintf(reason, sizeof reason, "element %d (core", places[i]);
            place = places[i];
            expect(t, flip_signs, reason);
            assert_int_equal(t->mismatches.count,
                             tb_ceil_div(tb_elements(&t->call.out) - place, 9001));
            expect(t, NULL, NULL);
        }
        trial_close(t);
    }
}

static void change_payloads(const tb_tile *tile) {
    for (float *x = tile->out.data, *end = x + tile->count; x < end; x++)
        *x = isnan(*x) ? nanf("77") : *x;
}

static void lose_nans(const tb_tile *tile) {
    for (float *x = tile->out.data, *end = x + tile->count; x < end; x++)
        *x = isnan(*x) ? 0 : *x;
}

static void write_in_output(const tb_tile *tile) {
    ((float *)tile->call->out.data)[place] = 0;
}

static void write_in_input(const tb_tile *tile) {
    ((float *)tile->call->inputs[1].data)[place] = 0;
}

static void stray_writes_are_wrong_but_another_nan_is_not(void **state) {
    (void)state;
    trial *t = open_spoilt("add", TB_F32, (extents){1, {3001}}, LAYOUT_CONTIGUOUS);
    expect(t, change_payloads, NULL);
    expect(t, lose_nans, "is 0, but the reference gives");
    place = 3001;
    expect(t, write_in_output, "past the end of the output");
    expect(t, write_in_input, "past the end of an input");
    place = -1;
    expect(t, write_in_output, "before the start of the output");
    place = 0;
    expect(t, write_in_input, "changed an input");
    expect(t, NULL, NULL);
    trial_close(t);
}

static void add_a_little(const tb_tile *tile) {
    for (float *x = tile->out.data, *end = x + tile->count; x < end; x++)
        *x *= fabsf(*x) < 100 ? 1 + 0x1p-22F : 1;
}

static void the_operator_states_its_tolerance_and_criteria_replace_it(void **state) {
    (void)state;
    for (int stated = 0; stated < 2; stated++) {
        for (int replaced = 0; replaced < 2; replaced++) {
            trial *t = open_spoilt("add", TB_F32, (extents){1, {999}}, LAYOUT_CONTIGUOUS);
            ((tb_op *)t->call.op)->tolerance = stated ? tb_usual_tolerance : NULL;
            if (replaced)
                t->criteria.absolute = t->criteria.relative = stated ? 0 : 1e-5;
            expect(t, add_a_little, stated != replaced ? NULL : "but the reference gives");
            trial_close(t);
        }
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_first_wrong_element_is_named),
        cmocka_unit_test(stray_writes_are_wrong_but_another_nan_is_not),
        cmocka_unit_test(the_operator_states_its_tolerance_and_criteria_replace_it),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
