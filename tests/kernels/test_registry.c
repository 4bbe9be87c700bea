/* Which operators the registry admits. */
#include <stdio.h>

#include "kernels/model/call.h"
#include "tests/support/unit.h"

static int count_ops(void) {
    int count = 0;
    while (tb_op_at(count))
        count++;
    return count;
}

static tb_op sound_op(const char *name) {
    tb_op op = *tb_op_find("less_equal_select");
    op.name = name;
    return op;
}

static void expect_refusal(const tb_op *op, const char *cause) {
    int before = count_ops();
    tb_error error;
    assert_false(tb_op_register(op, &error));
    assert_contains(error.message, cause);
    assert_int_equal(count_ops(), before);
}

#define REFUSED_WITH(change, cause)                                                                \
    do {                                                                                           \
        tb_op op = sound_op("mine");                                                               \
        change;                                                                                    \
        expect_refusal(&op, cause);                                                                \
    } while (0)

static void each_flaw_is_named(void **state) {
    (void)state;
    REFUSED_WITH(op.name = NULL, "needs a name");
    REFUSED_WITH(op.name = "", "needs a name");
    REFUSED_WITH(op.name = "ADD", "already an operator named 'ADD'");
    REFUSED_WITH(op.summary = NULL, "'mine' needs a summary");
    REFUSED_WITH(op.infer = NULL, "infer, reference and compute");
    REFUSED_WITH(op.reference = NULL, "infer, reference and compute");
    REFUSED_WITH(op.compute = NULL, "infer, reference and compute");
    REFUSED_WITH(op.dtypes = 0, "TB_SET()");
    REFUSED_WITH(op.dtypes |= TB_SET(TB_MASK), "TB_SET()");
    REFUSED_WITH(op.inputs = -1, "1 to 4 inputs");
    REFUSED_WITH(op.inputs = 0, "or else the function pieces");
    REFUSED_WITH(op.inputs = TB_MAX_INPUTS + 1, "1 to 4 inputs");
    REFUSED_WITH(op.copy_in = op.compute, "both copy_in and copy_out");
    REFUSED_WITH(op.copy_out = op.compute, "both copy_in and copy_out");
    REFUSED_WITH(op.flags = 1 << 20, "no flags but");
    REFUSED_WITH(op.flags = TB_OP_REPEATS, "no flags but");
}

static void operators_join_the_end_until_it_is_full(void **state) {
    (void)state;
    enum { MOST = 256 };
    static tb_op ops[MOST];
    static char names[MOST][16];
    int built_in = count_ops();
    for (int i = 0; i < MOST; i++) {
        snprintf(names[i], sizeof names[i], "op%d", i);
        ops[i] = sound_op(names[i]);
        tb_error error;
        assert_true(tb_op_register(&ops[i], &error));
        assert_ptr_equal(tb_op_at(built_in + i), &ops[i]);
    }
    assert_ptr_equal(tb_op_find("OP7"), &ops[7]);
    assert_ptr_equal(tb_op_for_isa(&ops[7], tb_isa_best()), &ops[7]);
    REFUSED_WITH(op.name = "Op7", "already an operator named 'Op7'");
    REFUSED_WITH(op.name = "one_more", "256 operators at most");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_flaw_is_named),
        cmocka_unit_test(operators_join_the_end_until_it_is_full),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
