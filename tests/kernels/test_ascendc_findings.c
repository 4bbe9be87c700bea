/* What a checked launch reports when it goes on after a fault, and what a waiver changes. */
#include "kernels/machine/launch.h"
#include "kernels/machine/runtime.h"
#include "tests/support/unit.h"
#include "tiling/target.h"

#define AT(name) ((tb_ac_site){__FILE__, __LINE__, .call = TB_AC_##name})

enum { BYTES = 256 };

static uint8_t memory[2 * BYTES];
static tb_launch_result result;

static tb_ac_local buffer_of(int64_t bytes) {
    return tb_ac_init_buffer(AT(InitBuffer), tb_ac_memory(TB_UB), bytes);
}

static void fill(tb_ac_local local, int64_t bytes) {
    tb_ac_vector v = {{local, TB_AC_U16, 1, 8},
                      {.type = TB_AC_NO_TYPE},
                      {.type = TB_AC_NO_TYPE},
                      .lanes = {TB_AC_BY_COUNT, 0, {bytes / 2}},
                      .scalar = 0x0707};
    tb_ac_vector_call(AT(Duplicate), &v);
    tb_ac_barrier(AT(PipeBarrier), TB_ALL_PIPES);
}

static void copy_out(uint8_t *tensor, int64_t at, tb_ac_local from, int64_t bytes) {
    tb_ac_copy_out(AT(DataCopy), (tb_ac_global){(char *)tensor + at, tb_ac_owner_of(tensor)}, from,
                   &(tb_ac_copy){1, bytes, .type = TB_AC_U8});
}

static bool has_name(void *name, const tb_diagnostic *d) {
    return strstr(name, d->fault.name);
}

static bool run(void (*kernel)(uint8_t *const *, void *), void *context, tb_global global,
                const char *waived) {
    memset(memory, 0, sizeof memory);
    tb_launch launch = {kernel,
                        context,
                        &global,
                        1,
                        1,
                        .target = tb_chip_find("ascend910b2"),
                        .mode = TB_LAUNCH_CHECKED,
                        .whole_outputs = true,
                        .waives = has_name,
                        .waiver = (void *)waived};
    return tb_launch_run(&launch, &result);
}

static const tb_global output = {"y", TB_GLOBAL_OUTPUT, TB_U8, memory, .bytes = BYTES};

static void spills(uint8_t *const *addresses, void *so_far) {
    tb_ac_local local = buffer_of(BYTES);
    for (int i = 0; i < 3; i++)
        fill(local, BYTES + 32);
    *(int *)so_far = tb_launch_so_far()->fault_count;
    copy_out(addresses[0], 0, local, BYTES + 64);
}

static void each_fault_is_reported_once_unless_it_is_waived(void **state) {
    (void)state;
    int so_far = 0;
    assert_false(run(spills, &so_far, output, ""));
    assert_int_equal(so_far, 1);
    assert_int_equal(result.fault_count, 2);
    assert_string_equal(result.found.fault.name, "buffer-too-small");
    assert_string_equal(result.faults[1].fault.name, "out-of-bounds");
    assert_false(run(spills, &so_far, output, "buffer-too-small"));
    assert_int_equal(result.fault_count, 1);
    assert_string_equal(result.found.fault.name, "out-of-bounds");
    assert_true(run(spills, &so_far, output, "buffer-too-small out-of-bounds"));
    assert_int_equal(result.waived_count, 4);
    assert_memory_equal(memory + BYTES - 1, "\7\0", 2);
    assert_null(tb_launch_so_far());
}

static void fills_the_ub(uint8_t *const *addresses, void *context) {
    (void)addresses, (void)context;
    buffer_of(1 << 20);
}

static void runs_away(uint8_t *const *addresses, void *context) {
    (void)context;
    for (tb_ac_local local = buffer_of(BYTES);;)
        copy_out(addresses[0], 2 * BYTES, local, BYTES);
}

static void some_faults_end_the_launch(void **state) {
    (void)state;
    assert_false(run(fills_the_ub, NULL, output, "ub-overflow"));
    assert_int_equal(result.fault_count, 1);
    assert_false(run(runs_away, NULL, output, ""));
    assert_int_equal(result.fault_count, 1);
}

/* Two ranges, as their starts and lengths. */
static void writes_parts(uint8_t *const *addresses, void *context) {
    const int *parts = context;
    tb_ac_local local = buffer_of(BYTES);
    fill(local, BYTES);
    for (int i = 0; i < 4; i += 2)
        copy_out(addresses[0], parts[i], local, parts[i + 1]);
}

static void the_hint_for_a_gap_fits_its_place(void **state) {
    (void)state;
    assert_false(run(writes_parts, (int[]){0, 128, 128, 96}, output, ""));
    assert_contains(result.found.hint, "rounds down");
    assert_false(run(writes_parts, (int[]){0, 96, 128, 128}, output, ""));
    assert_contains(result.found.hint, "the step");
    assert_false(run(writes_parts, (int[]){0, 0, 0, 0}, output, ""));
    assert_contains(result.found.hint, "no call writes");
    assert_false(run(writes_parts, (int[]){32, 96, 128, 128}, output, ""));
    assert_null(result.found.hint);
}

static void pokes(uint8_t *const *addresses, void *at) {
    addresses[0][*(int *)at] = 1;
}

static void nothing_may_write_beyond_its_own_bytes(void **state) {
    (void)state;
    tb_global workspace = {"workspace", TB_GLOBAL_WORKSPACE, TB_U8,
                           memory,      2 * BYTES,           .system_bytes = BYTES};
    tb_global spared = {"x", TB_GLOBAL_INPUT, TB_U8, memory, BYTES, .spare_bytes = BYTES};
    for (int i = 0; i < 2; i++) {
        assert_true(run(pokes, &(int){BYTES - 1}, i ? workspace : spared, ""));
        assert_false(run(pokes, &(int){BYTES}, i ? workspace : spared, ""));
        assert_contains(result.found.fault.detail.message, "a raw pointer writes byte 256");
    }
    assert_true(run(writes_parts, (int[]){0, 32, 224, 32}, workspace, ""));
    assert_false(run(writes_parts, (int[]){0, 32, 256, 32}, workspace, ""));
    assert_int_equal(result.fault_count, 1);
    assert_contains(result.found.fault.detail.message, "besides the system's");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_fault_is_reported_once_unless_it_is_waived),
        cmocka_unit_test(some_faults_end_the_launch),
        cmocka_unit_test(the_hint_for_a_gap_fits_its_place),
        cmocka_unit_test(nothing_may_write_beyond_its_own_bytes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
