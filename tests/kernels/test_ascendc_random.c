/* Random vector calls, sound or not. A checked launch must name a fault or run to the end, and then
 * an unchecked one must leave the same bytes. */
#include "bench/base/random.h"
#include "kernels/machine/launch.h"
#include "kernels/machine/runtime.h"
#include "tests/support/unit.h"
#include "tiling/target.h"

enum { BYTES = 8192, TRIALS = 4000 };

typedef struct {
    uint64_t seed;
    char after[BYTES];
} trial;

static tb_ac_operand draw_operand(generator *g, tb_ac_local whole, tb_ac_type type) {
    whole.at += 32 * random_between(g, -2, BYTES / 32 + 2) + !random_between(g, 0, 50);
    bool dense = random_between(g, 0, 1);
    return (tb_ac_operand){whole, type, dense ? 1 : (int)random_between(g, 0, 3),
                           dense ? 8 : (int)random_between(g, 0, 20)};
}

static tb_ac_lanes draw_lanes(generator *g) {
    tb_ac_form form = (tb_ac_form)random_between(g, TB_AC_BY_COUNT, TB_AC_BY_SET_MASK);
    uint64_t first = form == TB_AC_BY_COUNT    ? (uint64_t)random_between(g, -2, 600)
                     : form == TB_AC_BY_LENGTH ? (uint64_t)random_between(g, 0, 70)
                                               : random_next(g);
    return (tb_ac_lanes){form, random_between(g, 0, 5), {first, random_next(g)}};
}

static void make_a_call(generator *g, tb_ac_local whole) {
    static const tb_ac_call calls[] = {TB_AC_Add,
                                       TB_AC_MulAddDst,
                                       TB_AC_And,
                                       TB_AC_Muls,
                                       TB_AC_Cast,
                                       TB_AC_Compare,
                                       TB_AC_Select,
                                       TB_AC_ReduceMax,
                                       TB_AC_WholeReduceSum,
                                       TB_AC_BlockReduceMin,
                                       TB_AC_Brcb,
                                       TB_AC_Gather,
                                       TB_AC_GatherMask,
                                       TB_AC_Sort32};
    tb_ac_site site = {__FILE__, __LINE__,
                       .call = calls[random_next(g) % (sizeof calls / sizeof *calls)]};
    tb_ac_type type = random_between(g, 0, 1) ? TB_AC_F16 : TB_AC_F32;
    tb_ac_vector v = {.scalar = 0};
    v.to = draw_operand(g, whole, site.call == TB_AC_Cast ? TB_AC_F16 + TB_AC_F32 - type : type);
    v.a = draw_operand(g, whole, type);
    v.b = draw_operand(g, whole, type);
    v.lanes = draw_lanes(g);
    if (site.call == TB_AC_Muls || site.call == TB_AC_Cast || site.call == TB_AC_Brcb ||
        site.call == TB_AC_WholeReduceSum || site.call == TB_AC_BlockReduceMin)
        v.b.type = TB_AC_NO_TYPE;
    v.mode = site.call == TB_AC_Cast || site.call == TB_AC_Gather ? 0
             : site.call == TB_AC_Sort32                          ? 32
                                                                  : 2;
    if (site.call == TB_AC_Select)
        v.extra = draw_operand(g, whole, type).local;
    if (site.call == TB_AC_GatherMask)
        v.lanes.form = TB_AC_BY_LENGTH;
    if (site.call == TB_AC_Sort32)
        v.lanes.mask[0] = 32 * v.lanes.repeats;
    tb_ac_vector_call(site, &v);
}

/* The buffer after the one in use gives sources that run on something certain to read. */
static void kernel(uint8_t *const *addresses, void *context) {
    (void)addresses;
    trial *t = context;
    generator g = {.seed = t->seed};
    tb_ac_site site = {__FILE__, __LINE__, .call = TB_AC_InitBuffer};
    tb_ac_local whole = tb_ac_init_buffer(site, tb_ac_memory(TB_UB), BYTES);
    memset(tb_ac_local_address(site, tb_ac_init_buffer(site, tb_ac_memory(TB_UB), BYTES)), 0,
           BYTES);
    uint16_t *data = tb_ac_local_address(site, whole);
    for (int i = 0; i < BYTES / 2; i++) /* finite as f16 and as f32 */
        data[i] = (uint16_t)(0x3000 + (i * 2654435761U >> 20));
    make_a_call(&g, whole);
    memcpy(t->after, data, BYTES);
}

static void unchecked_agrees_with_checked(void **state) {
    (void)state;
    tb_target small = *tb_chip_find("ascend910b2");
    small.ub_bytes = 2 * BYTES;
    int sound = 0;
    for (uint64_t seed = 0; seed < TRIALS; seed++) {
        trial checked = {.seed = seed}, unchecked = {.seed = seed};
        tb_launch launch = {kernel, &checked, .cores = 1, .target = &small,
                            .mode = TB_LAUNCH_CHECKED};
        tb_launch_result result;
        if (!tb_launch_run(&launch, &result)) {
            assert_string_equal(result.found.site.file, __FILE__);
            continue;
        }
        launch.mode = TB_LAUNCH_UNCHECKED;
        launch.context = &unchecked;
        assert_true(tb_launch_run(&launch, &result));
        assert_memory_equal(checked.after, unchecked.after, BYTES);
        sound++;
    }
    assert_in_range(sound, TRIALS / 2, TRIALS * 9 / 10);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(unchecked_agrees_with_checked)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
