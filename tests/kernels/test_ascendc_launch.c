/* The modes of a launch, and its estimate. The kernels call the runtime as kernel_operator.h does.
 */
#include <stdlib.h>

#include "kernels/machine/launch.h"
#include "kernels/machine/runtime.h"
#include "tests/support/unit.h"
#include "tiling/target.h"

#define AT(name) ((tb_ac_site){__FILE__, __LINE__, .call = TB_AC_##name})

typedef struct {
    int64_t elements, tile;
    int buffers, additions;
    bool drains, wraps;
} tiling;

static tb_ac_global global_at(uint8_t *address, int64_t element) {
    return (tb_ac_global){(char *)address + 2 * element, tb_ac_owner_of(address)};
}

static int add_line;

/* Adds i16, in equal shares of whole blocks. */
static void add(uint8_t *const *addresses, void *context) {
    const tiling *t = context;
    const tb_ac_hop hops[] = {
        {TB_PIPE_MTE2, TB_PIPE_V}, {TB_PIPE_MTE2, TB_PIPE_V}, {TB_PIPE_V, TB_PIPE_MTE3}};
    int64_t all = t->wraps ? (uint32_t)t->elements : t->elements;
    int64_t share = tb_round_up(tb_ceil_div(all, tb_ac_self()->cores), 16);
    int64_t first = share * tb_ac_self()->core, end = tb_min(first + share, all);
    uint32_t queues[3];
    for (int i = 0; i < 3; i++)
        queues[i] = tb_ac_init_queue(AT(InitBuffer), tb_ac_memory(TB_UB), hops[i], 1, t->buffers,
                                     2 * t->tile);
    for (int64_t at = first; at < end; at += t->tile) {
        int64_t count = tb_round_up(tb_min(t->tile, end - at), 16);
        tb_ac_copy copy = {1, 2 * count, .type = TB_AC_I16, .counted = true};
        tb_ac_operand sides[3];
        for (int i = 0; i < 3; i++) {
            sides[i] = (tb_ac_operand){tb_ac_alloc(AT(AllocTensor), queues[i]), TB_AC_I16, 1, 8};
            if (i == 2)
                break;
            tb_ac_copy_in(AT(DataCopy), sides[i].local, global_at(addresses[i], at), &copy);
            tb_ac_enqueue(AT(EnQue), queues[i], sides[i].local, hops[i]);
            tb_ac_dequeue(AT(DeQue), queues[i]);
        }
        tb_ac_vector v = {sides[2], sides[0], sides[1], .lanes = {TB_AC_BY_COUNT, 0, {count}}};
        for (int i = 0; i <= t->additions; i++)
            tb_ac_vector_call(AT(Add), &v), add_line = __LINE__;
        tb_ac_enqueue(AT(EnQue), queues[2], sides[2].local, hops[2]);
        tb_ac_copy_out(AT(DataCopy), global_at(addresses[2], at),
                       tb_ac_dequeue(AT(DeQue), queues[2]), &copy);
        for (int i = 0; i < 3; i++)
            tb_ac_free(AT(FreeTensor), queues[i], sides[i].local);
        if (t->drains)
            tb_ac_barrier(AT(PipeBarrier), TB_ALL_PIPES);
    }
}

static tb_global globals[3];
static tb_launch_result result;

static tb_launch launch_of(tiling *t, int cores, tb_launch_mode mode) {
    for (int i = 0; i < 3; i++)
        globals[i] = (tb_global){&"xyz"[i], i < 2 ? TB_GLOBAL_INPUT : TB_GLOBAL_OUTPUT, TB_I16,
                                 NULL, 2 * t->elements};
    return (tb_launch){add,          t,
                       globals,      3,
                       cores,        .target = tb_chip_find("ascend910b1"),
                       .mode = mode, .whole_outputs = true};
}

static void every_mode_adds_and_stays_inside(void **state) {
    (void)state;
    for (int way = 0; way < 4; way++) {
        enum { COUNT = 1999 };
        tb_launch launch = launch_of(&(tiling){COUNT, 64, .buffers = 2}, 5,
                                     way ? TB_LAUNCH_UNCHECKED : TB_LAUNCH_CHECKED);
        launch.threads = way;
        launch.access = way == 3 ? TB_FAR | TB_STREAMING : 0;
        launch.sought.global = &globals[2];
        launch.sought.byte = 2 * 1998;
        int16_t *data[3];
        for (int i = 0; i < 3; i++) {
            globals[i].data = data[i] = malloc(2 * COUNT);
            for (int e = 0; e < COUNT; e++)
                data[i][e] = i < 2 ? (int16_t)(e * (i + 1) - 7) : -1;
        }
        assert_true(tb_launch_run(&launch, &result));
        assert_false(result.found.could_not_run);
        for (int e = 0; e < COUNT; e++)
            assert_int_equal(data[2][e], 3 * e - 14);
        if (!way) {
            assert_int_equal(result.blamed.site.line, add_line);
            assert_int_equal(result.blamed.fault.core, 4);
            assert_int_equal(result.counts.bytes_out, 4000);
            assert_int_equal(result.counts.ub_bytes, 6 * 128);
            assert_int_equal(result.warning_count, 0);
        }
        for (int i = 0; i < 3; i++)
            free(data[i]);
    }
}

static void a_size_that_wraps_is_found_without_memory(void **state) {
    (void)state;
    tiling t = {(INT64_C(1) << 32) + 4096, 16384, 2, .wraps = true};
    tb_launch launch = launch_of(&t, 8, TB_LAUNCH_ADDRESSES);
    assert_false(tb_launch_run(&launch, &result));
    assert_string_equal(result.found.fault.name, "gap");
    assert_contains(result.found.fault.detail.message, "elements 4096 to 4294971391");
    assert_contains(result.found.hint, "32-bit");
}

static void an_endless_kernel_is_stopped(void **state) {
    (void)state;
    tb_launch launch = launch_of(&(tiling){4096, 0, .buffers = 1}, 1, TB_LAUNCH_ADDRESSES);
    launch.most_calls = 1000;
    assert_false(tb_launch_run(&launch, &result));
    assert_string_equal(result.found.fault.name, "endless-loop");
}

static void what_tilebench_lacks_is_no_fault_of_the_kernel(void **state) {
    (void)state;
    tiling t = {INT64_C(1) << 60, 16384, .buffers = 2};
    tb_launch launch = launch_of(&t, 8, TB_LAUNCH_ADDRESSES);
    assert_false(tb_launch_run(&launch, &result));
    assert_true(result.found.could_not_run);
    t = (tiling){(INT64_C(1) << 32) + 4096, 16384, 2, .wraps = true};
    for (int cores = 0; cores < 2; cores++) {
        launch = launch_of(&t, cores, TB_LAUNCH_ADDRESSES);
        launch.only_last_core = true;
        assert_false(tb_launch_run(&launch, &result));
        assert_false(result.found.could_not_run);
    }
}

static tb_estimate estimate(tiling t, int cores) {
    tb_launch launch = launch_of(&t, cores, TB_LAUNCH_ADDRESSES);
    assert_true(tb_launch_run(&launch, &result));
    return result.estimate;
}

static void the_estimate_meets_the_published_timings(void **state) {
    (void)state;
    const int64_t n = 8192 * 8192;
    assert_in_range(estimate((tiling){n, 4096, .buffers = 1}, 1).flushed_us, 6910 * 0.97,
                    6910 * 1.03);
    assert_in_range(estimate((tiling){n, 16384, .buffers = 2}, 48).flushed_us, 264 * 0.9,
                    264 * 1.25);
}

static void the_estimate_shows_what_a_kernel_does(void **state) {
    (void)state;
    const int64_t n = 1 << 20;
    tb_estimate two = estimate((tiling){n, 8192, 2, .additions = 8}, 1);
    tb_estimate one = estimate((tiling){n, 8192, 1, .additions = 8}, 1);
    tb_estimate drained = estimate((tiling){n, 8192, 2, 8, .drains = true}, 1);
    tb_estimate brief = estimate((tiling){n, 128, .buffers = 2}, 1);
    tb_estimate heavy = estimate((tiling){n, 8192, 2, .additions = 40}, 1);
    assert_true(one.total_us > 1.5 * two.total_us && drained.total_us > one.total_us);
    assert_true(brief.total_us > 10 * two.total_us);
    assert_contains(estimate((tiling){n, 16384, .buffers = 2}, 1).bottleneck, "copies in");
    assert_contains(one.bottleneck, "wait for each other");
    assert_contains(drained.bottleneck, "barriers");
    assert_contains(brief.bottleneck, "short copies");
    assert_contains(heavy.bottleneck, "vector work");
    /* Blocks beyond the chip's 48 cores wait for a second round. */
    tiling t = {96 * 8192, 8192, .buffers = 1};
    assert_true(estimate(t, 96).core_us > estimate(t, 48).core_us);
}

/* In each round, every core counts itself in, and all must then see the same count. */
static void take_rounds(uint8_t *const *addresses, void *context) {
    tb_ac_local local = tb_ac_init_buffer(AT(InitBuffer), tb_ac_memory(TB_UB), 32);
    tb_ac_global count = global_at(addresses[0], 0);
    *(int16_t *)tb_ac_local_element(AT(SetValue), local, TB_AC_I16, TB_AC_WRITE, 1) = 1;
    tb_ac_set(AT(SetAtomicAdd), TB_AC_I16, 0, 0);
    for (int round = 1; round <= 20; round++) {
        tb_ac_copy_out(AT(DataCopyPad), count, local, &(tb_ac_copy){1, 2, .type = TB_AC_I16});
        tb_ac_sync_all(AT(SyncAll), true);
        if (*(int16_t *)tb_ac_global_element(AT(GetValue), count, TB_AC_I16, TB_AC_READ, 0) !=
            round * tb_ac_self()->cores)
            *(bool *)context = false;
        tb_ac_sync_all(AT(SyncAll), true);
    }
}

static void cores_wait_for_each_other_on_any_threads(void **state) {
    (void)state;
    for (int threads = 0; threads <= 3; threads++) {
        int16_t count = 0;
        bool agreed = true;
        tb_global global = {"count", TB_GLOBAL_INPUT, TB_I16, &count, sizeof count};
        tb_launch launch = {take_rounds,
                            &agreed,
                            &global,
                            1,
                            7,
                            .target = tb_chip_find("ascend910b2"),
                            .mode = threads ? TB_LAUNCH_UNCHECKED : TB_LAUNCH_CHECKED,
                            .threads = threads};
        assert_true(tb_launch_run(&launch, &result));
        assert_true(agreed && count == 140);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_mode_adds_and_stays_inside),
        cmocka_unit_test(a_size_that_wraps_is_found_without_memory),
        cmocka_unit_test(an_endless_kernel_is_stopped),
        cmocka_unit_test(what_tilebench_lacks_is_no_fault_of_the_kernel),
        cmocka_unit_test(the_estimate_meets_the_published_timings),
        cmocka_unit_test(the_estimate_shows_what_a_kernel_does),
        cmocka_unit_test(cores_wait_for_each_other_on_any_threads),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
