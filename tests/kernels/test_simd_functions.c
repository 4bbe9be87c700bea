/* The operators that approximate, over their whole range: on every 16-bit float, and on f32 in
 * steps through all bit patterns and more finely near 0. */
#include "tests/support/guarded.h"
#include "tests/support/unit.h"
#include "tiling/policies.h"

enum { COUNT = 1 << 16 };

static void run_all_values(const char *name, int attribute, tb_dtype dtype, const tb_isa *isa) {
    int64_t size = tb_dtype_size(dtype), halves = strcmp(name, "swiglu") ? 1 : 2;
    char *in = guarded(0, halves * COUNT * size, true), *out = guarded(1, COUNT * size, true);
    for (int64_t i = 0; i < halves * COUNT; i++) {
        uint32_t bits = i < COUNT ? i * 65537 : i * 2654435761U;
        float near = (float)(i % COUNT - (COUNT >> 1)) / 4096;
        memcpy(in + i * size, size == 4 && i % 2 ? (void *)&near : &bits, size);
    }
    tb_tensor x = {in, dtype, 1, {halves * COUNT}, {1}}, y = {out, dtype, 1, {COUNT}, {1}};
    tb_call call;
    tb_error error;
    tb_call_init(&call, tb_op_find(name), &x, 1);
    call.attrs[0] = tb_int(attribute);
    assert_true(tb_call_bind(&call, &y, &error));
    tb_config config = {
        {&small_host, tb_policy_find("ceil"), TB_TILE_AUTO, 1, 1, TB_PATH_DIRECT}, 1, .isa = isa};
    assert_true(expect_reference(&call, &config, out, COUNT * size));
}

static void every_value_is_within_the_tolerance(void **state) {
    (void)state;
    const tb_isa *isa;
    for (int i = 0; (isa = tb_isa_at(i)) && isa->supported(); i++) {
        for (tb_dtype dtype = TB_F16; dtype <= TB_F32; dtype++) {
            run_all_values("exp", 0, dtype, isa);
            run_all_values("gelu", 0, dtype, isa);
            run_all_values("gelu", 1, dtype, isa);
            run_all_values("swiglu", 0, dtype, isa);
        }
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(every_value_is_within_the_tolerance)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
