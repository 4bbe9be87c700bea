/* The record of who touched each global byte, against an array of them. */
#include "bench/base/random.h"
#include "kernels/machine/extents.h"
#include "tests/support/unit.h"

enum { BYTES = 3 * 4096 + 100, PUTS = 400 };

static void agrees_with_an_array(void **state) {
    (void)state;
    generator g = {.seed = 1};
    static int cores[BYTES];
    tb_ac_extents map = tb_ac_no_extents(BYTES);
    for (int put = 0; put < PUTS; put++) {
        bool is_in_order = put % 16 && map.end < BYTES - 2;
        int64_t begin = is_in_order ? map.end + random_between(&g, 0, 8) / 4
                                    : random_between(&g, 0, map.end * 9 / 10);
        int64_t end = begin + random_between(&g, 1, put % 200 < 199 ? 50 : 4000);
        tb_ac_extent extent = {
            begin, end < BYTES ? end : BYTES, {.core = random_between(&g, 1, 3)}};
        assert_true(tb_ac_put_extent(&map, &extent));
        for (int64_t at = begin; at < extent.end; at++)
            cores[at] = extent.by.core;
        for (int64_t at = 0; at < map.gapless; at++)
            assert_true(cores[at]);
        for (int64_t at = 0, next; at < BYTES;) {
            next = BYTES;
            const tb_ac_touch *by = tb_ac_touch_at(&map, at, &next);
            assert_true(next > at);
            for (; at < next; at++)
                if (cores[at] != (by ? by->core : 0))
                    fail_msg("byte %d after %d puts", (int)at, put);
        }
    }
    tb_ac_free_extents(&map);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(agrees_with_an_array)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
