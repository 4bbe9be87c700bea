/* What the table of calls and a chip's generation allow, and that nothing else decides it. */
#include <math.h>

#include "kernels/machine/core.h"
#include "tests/support/unit.h"
#include "tiling/target.h"

#define AT(name) ((tb_ac_site){__FILE__, __LINE__, .call = (name)})

enum { COUNT = 64, BYTES = 8 * COUNT };

typedef struct {
    tb_ac_call call;
    tb_ac_type type, source_type;
    int count;
    char a[BYTES], b[BYTES], result[BYTES];
} request;

static tb_ac_operand operand_of(tb_ac_type type, const char *values) {
    tb_ac_local local = tb_ac_init_buffer(AT(TB_AC_InitBuffer), tb_ac_memory(TB_UB), BYTES);
    memcpy(tb_ac_local_address(AT(TB_AC_GetPhyAddr), local), values, BYTES);
    return (tb_ac_operand){local, type, 1, 8};
}

static void kernel(uint8_t *const *addresses, void *context) {
    request *r = context;
    tb_ac_site site = AT(r->call);
    tb_ac_vector v = {operand_of(r->type, r->result), operand_of(r->source_type, r->a),
                      operand_of(r->source_type, r->b), .lanes = {TB_AC_BY_COUNT, 0, {r->count}}};
    tb_ac_global out = {(char *)addresses[0], tb_ac_owner_of(addresses[0])};
    tb_ac_local rows[16];
    for (int i = 0; i < 16; i++)
        rows[i] = v.a.local;
    memcpy(&v.scalar, r->b, tb_ac_size(r->type));
    if (r->call == TB_AC_Cast || r->call == TB_AC_Copy ||
        (r->call >= TB_AC_Adds && r->call < TB_AC_Power))
        v.b.type = TB_AC_NO_TYPE;
    switch (r->call) {
    case TB_AC_DataCopyPad:
        tb_ac_copy_out(site, out, v.a.local, &(tb_ac_copy){1, 2, .type = r->type});
        break;
    case TB_AC_SyncAll: tb_ac_sync_all(site, true); break;
    case TB_AC_Select:
        v.mode = 2;
        v.extra = v.a.local;
        tb_ac_vector_call(site, &v);
        break;
    case TB_AC_SetAtomicMax: tb_ac_set(site, r->type, 0, 0); break;
    case TB_AC_FetchEventID: tb_ac_event(site, (tb_ac_hop){TB_PIPE_V, TB_PIPE_S}, r->count); break;
    case TB_AC_InitBuffer:
        tb_ac_init_queue(site, tb_ac_memory(TB_UB), (tb_ac_hop){TB_PIPE_MTE2, TB_PIPE_V}, 1,
                         r->count, 32);
        break;
    case TB_AC_Transpose:
    case TB_AC_TransDataTo5HD: tb_ac_transpose(site, rows, rows, r->type, 1, 0, 0); break;
    default: tb_ac_vector_call(site, &v);
    }
    tb_ac_barrier(AT(TB_AC_PipeBarrier), TB_ALL_PIPES);
    tb_ac_copy_out(AT(TB_AC_DataCopy), out, v.to.local, &(tb_ac_copy){1, BYTES, .type = TB_AC_U8});
}

static tb_launch_result result;

/* The name of the fault or else of the warning, or "". */
static const char *outcome(const tb_target *target, request *r) {
    tb_global out = {"out", TB_GLOBAL_INPUT, TB_U8, r->result, .bytes = BYTES};
    tb_launch launch = {kernel, r, &out, 1, 1, .target = target, .mode = TB_LAUNCH_CHECKED};
    if (!tb_launch_run(&launch, &result))
        return result.found.fault.name;
    return result.warning_count ? "warning" : "";
}

static void each_generation_has_its_own_rules(void **state) {
    (void)state;
    static const char *const chips[] = {"ascend910a", "ascend310p3", "ascend910b2", "ascend950pr",
                                        "ascend310b1"};
    static const char no[] = "operand-type", cut[] = "unaligned";
    static const struct {
        tb_ac_call call;
        tb_ac_type type, source_type;
        int count;
        const char *outcomes[5];
    } cases[] = {
        {TB_AC_Add, TB_AC_I32, TB_AC_I32, COUNT, {"", "", "", "", ""}},
        {TB_AC_Add, TB_AC_I64, TB_AC_I64, COUNT, {no, no, no, "", no}},
        {TB_AC_Exp, TB_AC_BF16, TB_AC_BF16, COUNT, {no, no, no, "", no}},
        {TB_AC_Copy, TB_AC_BF16, TB_AC_BF16, COUNT, {no, no, "", "", no}},
        {TB_AC_ShiftLeft, TB_AC_BF16, TB_AC_BF16, COUNT, {no, no, no, no, no}},
        {TB_AC_Cast, TB_AC_F32, TB_AC_I8, COUNT, {no, no, no, "", no}},
        {TB_AC_Compare, TB_AC_U8, TB_AC_F32, 8, {cut, cut, cut, "", ""}},
        {TB_AC_DataCopyPad, TB_AC_F16, TB_AC_F16, 0, {cut, cut, "", "", ""}},
        {TB_AC_SetAtomicMax, TB_AC_F32, TB_AC_F32, 0, {no, no, "", "", ""}},
        {TB_AC_AddRelu, TB_AC_I32, TB_AC_I32, COUNT, {no, no, no, "", no}},
        {TB_AC_Compare, TB_AC_U8, TB_AC_I16, 128, {no, no, no, "", no}},
        {TB_AC_Compare, TB_AC_U8, TB_AC_I32, COUNT, {no, no, no, "", no}},
        {TB_AC_Silu, TB_AC_F32, TB_AC_F32, COUNT, {no, "", "", "", ""}},
        {TB_AC_Select, TB_AC_F32, TB_AC_F32, COUNT, {no, "", "", "", ""}},
        {TB_AC_SyncAll, TB_AC_U8, TB_AC_U8, 0, {no, no, "", "", ""}},
        {TB_AC_Transpose, TB_AC_F32, TB_AC_F32, 0, {no, no, no, no, no}},
        {TB_AC_FetchEventID, TB_AC_U8, TB_AC_U8, 4, {"out-of-bounds", "", "", "", ""}},
        {TB_AC_InitBuffer, TB_AC_U8, TB_AC_U8, 9, {"queue", "warning", "warning", "", "warning"}},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++)
        for (int chip = 0; chip < 5; chip++) {
            request r = {cases[i].call, cases[i].type, cases[i].source_type,
                         .count = cases[i].count};
            const char *found = outcome(tb_chip_find(chips[chip]), &r);
            if (strcmp(found, cases[i].outcomes[chip]) != 0)
                fail_msg("case %zu on %s: '%s' %s", i, chips[chip], found,
                         result.found.fault.detail.message);
        }
}

static void no_rule_follows_from_an_unrelated_field(void **state) {
    (void)state;
    tb_target changed = *tb_chip_find("ascend910b2");
    changed.bf16 = changed.partial_blocks = false;
    changed.max_buffers = 0;
    request r = {TB_AC_Add, TB_AC_I64, TB_AC_I64, .count = 1};
    assert_string_equal(outcome(&changed, &r), "operand-type");
    r = (request){TB_AC_DataCopyPad, TB_AC_F16, .source_type = TB_AC_F16};
    assert_string_equal(outcome(&changed, &r), "");

    r = (request){TB_AC_Add, TB_AC_F16, TB_AC_F16, 1, "\xff\x7b", .b = "\xff\x7b"}; /* 65504 */
    assert_string_equal(outcome(&changed, &r), "");
    assert_memory_equal(r.result, "\x00\x7c", 2);
    changed = *tb_chip_find("ascend310p3");
    changed.bf16 = true;
    assert_string_equal(outcome(&changed, &r), "");
    assert_memory_equal(r.result, "\xff\x7b", 2);
}

static void a_type_that_only_we_lack_is_no_fault(void **state) {
    (void)state;
    request r = {TB_AC_TransDataTo5HD, TB_AC_I8, .source_type = TB_AC_I8};
    assert_string_equal(outcome(tb_chip_find("ascend910b2"), &r), "unsupported");
    assert_true(result.found.could_not_run);
}

/* A chip that saturates takes the formula, and any other the step. */
static void each_step_agrees_with_its_formula(void **state) {
    (void)state;
    for (tb_ac_call call = 0; call < TB_AC_NO_CALL; call++) {
        if (!tb_ac_calls[call].step)
            continue;
        float a[COUNT], b[COUNT], by_step[COUNT], by_formula[COUNT];
        for (int i = 0; i < COUNT; i++) {
            a[i] = 0.1F * (float)(i + 1);
            b[i] = 3.25F - 0.1F * (float)i;
        }
        request r = {call, TB_AC_F32, TB_AC_F32, .count = COUNT};
        memcpy(r.a, a, sizeof a);
        memcpy(r.b, b, sizeof b);
        assert_string_equal(outcome(tb_chip_find("ascend910b2"), &r), "");
        memcpy(by_step, r.result, sizeof by_step);
        memset(r.result, 0, sizeof r.result);
        assert_string_equal(outcome(tb_chip_find("ascend310p3"), &r), "");
        memcpy(by_formula, r.result, sizeof by_formula);
        for (int i = 0; i < COUNT; i++)
            assert_true(fabsf(by_step[i] - by_formula[i]) <= 1e-6F * (1 + fabsf(by_formula[i])));
    }
}

/* The integer steps of Arm's FRECPE and FRSQRTE. `a` is x in 512ths, and the result in 256ths. */
static int estimate_of(tb_ac_call call, int a) {
    if (call == TB_AC_Reciprocal)
        return ((1 << 19) / (2 * a + 1) + 1) / 2;
    int b = 512;
    for (a = a < 256 ? 2 * a + 1 : 2 * (a | 1); a * (b + 1) * (b + 1) < 1 << 28;)
        b++;
    return (b + 1) / 2;
}

static void estimates_have_8_bits(void **state) {
    (void)state;
    for (int a = 128; a < 512; a++)
        for (int root = a < 256; root < 2; root++) {
            request r = {root ? TB_AC_Rsqrt : TB_AC_Reciprocal, TB_AC_F32, TB_AC_F32, .count = 4};
            float x[] = {(float)a / 512, ((float)a + 0.99F) * 32, 0, INFINITY}, y[4];
            memcpy(r.a, x, sizeof x);
            assert_string_equal(outcome(tb_chip_find("ascend910b2"), &r), "");
            memcpy(y, r.result, sizeof y);
            assert_true(y[0] == (float)estimate_of(r.call, a) / 256);
            assert_true(y[1] == y[0] / (root ? 128 : 16384) && y[2] == INFINITY && y[3] == 0);
        }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_generation_has_its_own_rules),
        cmocka_unit_test(no_rule_follows_from_an_unrelated_field),
        cmocka_unit_test(a_type_that_only_we_lack_is_no_fault),
        cmocka_unit_test(each_step_agrees_with_its_formula),
        cmocka_unit_test(estimates_have_8_bits),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
