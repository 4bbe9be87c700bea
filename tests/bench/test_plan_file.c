/* The reader of plan files. */
#include <stdlib.h>

#include "bench/base/memory.h"
#include "bench/base/random.h"
#include "bench/trial/plan_file.h"
#include "tests/support/unit.h"

#define ADD "{\"op\":\"add\",\"dtype\":\"f16\",\"target\":\"ascend910a\","
#define SHAPE "\"shape\":[64],"
#define CORES "\"cores\":[{\"start\":0,\"length\":64,\"tile\":32}]}"

static trial *t;
static tb_error error;

static bool read_text(const char *text) {
    FILE *in = fmemopen((void *)text, strlen(text), "r");
    axes owner = {0};
    if (t)
        trial_close(t);
    t = plan_read(in, &owner, &error);
    axes_free(&owner);
    fclose(in);
    return t;
}

static void expect_fault(const char *text, const char *name, int core) {
    assert_true(read_text(text));
    assert_int_equal(t->verdict, TRIAL_FAULTY);
    assert_string_equal(t->faults[0].name, name);
    assert_int_equal(t->faults[0].core, core);
}

static void the_step_defaults_to_the_tile(void **state) {
    (void)state;
    assert_true(read_text(ADD SHAPE "\"cores\":[{\"start\":0,\"length\":64.0,\"tile\":32}]}"));
    assert_int_equal(t->verdict, TRIAL_SOUND);
    assert_int_equal(t->plan.shares[0].step, 32);
}

static void what_the_file_says_reaches_the_checker(void **state) {
    (void)state;
    expect_fault(ADD SHAPE "\"buffers\":3," CORES, "too-many-buffers", -1);
    expect_fault(ADD SHAPE "\"ub\":256," CORES, "ub-overflow", 0);
    expect_fault(ADD SHAPE "\"dynamic\":true," CORES, "unsupported", -1);
    expect_fault(ADD SHAPE "\"cores\":[]}", "gap", -1);
    expect_fault(ADD SHAPE "\"cores\":[{\"start\":-1,\"length\":0,\"tile\":0},"
                           "{\"start\":0,\"length\":-63,\"tile\":32}]}",
                 "out-of-bounds", 1);
    expect_fault("{\"op\":\"stack\",\"dtype\":\"f16\",\"inputs\":3," SHAPE CORES, "gap", 0);
    assert_contains(t->faults[0].detail.message, "64 to 191");
}

static void a_bad_field_is_named(void **state) {
    (void)state;
    const char *const cases[][2] = {
        {ADD, "not JSON"},
        {"[1]", "the plan is [1]"},
        {"{}", "op is missing"},
        {"{\"op\":\"all\"}", "one value"},
        {"{\"op\":\"add\",\"dtype\":\"f17\"}", "dtype 'f17' is unknown"},
        {ADD CORES, "shape is missing"},
        {ADD "\"shape\":[0]," CORES, "shape '0' has a size below 1"},
        {ADD "\"shape\":[4294967296,4294967296]," CORES, "2^48"},
        {ADD "\"shape\":[1,1,1,1,1,1,1,1,1]," CORES, "too many dimensions"},
        {ADD SHAPE SHAPE CORES, "duplicate"},
        {ADD SHAPE "\"buffers\":0," CORES, "buffers is 0"},
        {ADD SHAPE "\"attrs\":\"nosuch=1\"," CORES, "attrs is"},
        {ADD SHAPE "\"layout\":\"transposed\"," CORES, "two dimensions"},
        {ADD SHAPE "\"cores\":8}", "cores is 8"},
        {ADD SHAPE "\"cores\":[{\"start\":0.5}]}", "cores[0].start is 0.5"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        assert_false(read_text(cases[i][0]));
        assert_contains(error.message, cases[i][1]);
    }
}

static void damaged_plans_get_a_verdict_or_a_message(void **state) {
    (void)state;
    static const char sample[] =
        "{\"op\":\"stack\",\"dtype\":\"i8\",\"shape\":[100000,40000],\"inputs\":200,\"dim\":-1,"
        "\"ub\":200000,\"buffers\":2,\"cores\":[{\"start\":0,\"length\":400000000000,\"tile\":100,"
        "\"step\":200},{\"start\":100,\"length\":400000000000,\"tile\":100,\"step\":200}]}";
    generator g = {.seed = 1};
    int verdicts[TRIAL_FAULTY + 1] = {0};
    for (int round = 0; round < 10000; round++) {
        char *text = format_text("%s", sample);
        for (int changes = round % 3; changes > 0; changes--) {
            char *at = &text[random_between(&g, 0, sizeof sample - 2)];
            *at = "019-e. ,\"}"[random_between(&g, 0, 9)];
        }
        error.message[0] = '\0';
        if (read_text(text))
            verdicts[t->verdict]++;
        else
            assert_true(*error.message);
        free(text);
    }
    assert_true(verdicts[TRIAL_SOUND] > 3000 && verdicts[TRIAL_FAULTY] > 100);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_step_defaults_to_the_tile),
        cmocka_unit_test(what_the_file_says_reaches_the_checker),
        cmocka_unit_test(a_bad_field_is_named),
        cmocka_unit_test(damaged_plans_get_a_verdict_or_a_message),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
