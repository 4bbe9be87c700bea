/* Targets from platform files and from hwloc. */
#include <hwloc.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "tests/tiling/plans.h"
#include "tiling/timing.h"

#define SOC "[SoCInfo]\nai_core_cnt=20\nvector_core_cnt=40\nl2_size=100663296\n"
#define SPLIT "cube_vector_combine=split\nsupport_bf16=1\n"
#define CORE "[AICoreSpec]\nubblock_size=32\ncube_freq=1500\n"
#define UB "ub_size=196608\n"

static bool read_bytes(const char *bytes, size_t size, tb_target *target, tb_error *error) {
    static char path[32];
    snprintf(path, sizeof path, "/tmp/tilebench-XXXXXX");
    int file = mkstemp(path);
    assert_int_equal(write(file, bytes, size), size);
    close(file);
    bool ok = tb_target_read(path, target, error);
    unlink(path);
    return ok;
}

static tb_target read_text(const char *text) {
    tb_target target = {0};
    tb_error error;
    if (!read_bytes(text, strlen(text), &target, &error))
        fail_msg("%s", error.message);
    return target;
}

static void expect_split_chip(const char *text) {
    tb_target target = read_text(text);
    assert_int_equal(target.cores, 40);
    assert_int_equal(target.ub_bytes, 196608);
    assert_int_equal(target.block_bytes, 32);
    assert_int_equal(target.shared_cache_bytes, 96 << 20);
    assert_int_equal(target.mhz, 1500);
    assert_true(target.bf16 && target.partial_blocks);
    assert_ptr_equal(target.timing, tb_chip_find("ascend910b4")->timing);
}

static void a_file_reads_the_same_however_it_was_saved(void **state) {
    (void)state;
    expect_split_chip(SOC SPLIT CORE UB);
    expect_split_chip(CORE UB SOC "support_bf16=1\rcube_vector_combine=fuse,split");
    expect_split_chip(
        "\xef\xbb\xbf[socinfo]\r\n\r\n# a comment\r\nVector_Core_Cnt = 40 ; another\r\n"
        "    l2_size\t=\t100663296\r\n\tsupport_bf16=1\r\ncube_vector_combine=SPLIT\r\n"
        " [AICORESPEC] \r\nubblock_size=32\r\ncube_freq=1500\r\nub_size=196608\r\n");
}

static void other_sections_and_empty_values_do_not_count(void **state) {
    (void)state;
    expect_split_chip("ub_size=1\n" SOC SPLIT "ub_size=2\nunused=\n" CORE "ub_size=\n" UB UB
                      "[VectorCoreSpec]\nub_size=4096\nvector_core_cnt=none\n");
}

static void a_long_line_is_one_line(void **state) {
    (void)state;
    static char text[20000];
    for (int padding = 150; padding < 9000; padding += padding < 420 ? 1 : 4000) {
        snprintf(text, sizeof text, SOC SPLIT CORE "list=%0*dub_size=512\nub_size=%*s196608\n",
                 padding, 0, padding, "");
        expect_split_chip(text);
    }
}

static void joined_cores_count_as_ai_cores(void **state) {
    (void)state;
    tb_target target = read_text(SOC "cube_vector_combine=fuse\n" CORE UB);
    assert_int_equal(target.cores, 20);
    assert_false(target.partial_blocks || target.bf16);
    assert_int_equal(read_text(SOC CORE UB).cores, 20);
}

static void a_plain_file_is_not_calibrated(void **state) {
    (void)state;
    tb_target target =
        read_text("[SoCInfo]\nvector_core_cnt=48\nl2_size=201326592\n" SPLIT CORE UB);
    assert_false(target.timing->calibrated);
}

static void a_section_may_be_spelt_with_spaces(void **state) {
    (void)state;
    assert_true(read_text(SOC CORE UB "[Cost Model]\nlaunch_us=7\n").timing->launch_us == 7);
    assert_true(read_text(SOC CORE UB "[cost_model]\nLaunch us=7\n").timing->launch_us == 7);
}

static void a_file_starts_from_the_chip_that_it_names(void **state) {
    (void)state;
    tb_target target = read_text("[SoCInfo]\nbase_chip=Ascend950PR\nvector_core_cnt=40\n");
    assert_int_equal(target.generation->id, TB_GEN_950);
    assert_int_equal(target.cores, 40);
    assert_int_equal(target.ub_bytes, 248 << 10);
    assert_true(target.bf16);
    /* These figures are nearest to a 910B4. */
    assert_int_equal(read_text(SOC SPLIT "base_chip=ascend950pr\n" CORE UB).burst_bytes, 128);
}

static void a_chip_without_bf16_need_not_saturate(void **state) {
    (void)state;
    tb_target target = read_text(SOC "cube_vector_combine=split\n" CORE UB);
    assert_false(target.bf16 || target.generation->saturates);
    assert_true(read_text(SOC "support_bf16=1\n" CORE UB).generation->saturates);
}

static void a_prototypes_names_choose_chips(void **state) {
    (void)state;
    for (int id = 0; id < TB_GEN_COUNT; id++) {
        assert_int_equal(tb_generations[id].id, id);
        for (const char *const *name = tb_generations[id].configs; *name; name++)
            assert_int_equal(tb_chip_for_config(*name)->generation->id, id);
    }
    assert_string_equal(tb_chip_for_config("Ascend910")->name, "ascend910a");
    assert_string_equal(tb_chip_for_config("ascend910b4")->name, "ascend910b4");
    assert_null(tb_chip_for_config("ascend610"));
}

static void a_chip_reads_back_as_it_was_written(void **state) {
    (void)state;
    const tb_target *chip;
    for (int i = 0; (chip = tb_chip_at(i)); i++) {
        const double values[TB_FITTED_COUNT] = {1.5, 90, 640, 70};
        double read[TB_FITTED_COUNT];
        tb_fitted_timing fitted;
        tb_fit_timing(chip->timing, values, &fitted);
        tb_target mine = *chip;
        mine.timing = &fitted.timing;
        char *text = tb_target_text(&mine);
        tb_target back = read_text(text);
        free(text);
        assert_true(back.cores == chip->cores && back.ub_bytes == chip->ub_bytes &&
                    back.partial_blocks == chip->partial_blocks && back.bf16 == chip->bf16 &&
                    back.generation == chip->generation && back.lacks == chip->lacks &&
                    back.max_buffers == chip->max_buffers &&
                    back.burst_bytes == chip->burst_bytes && back.mhz == chip->mhz);
        assert_int_equal(back.timing->calibrated, TB_ON_PROFILES);
        tb_fitted_values(back.timing, read);
        for (int v = 0; v < TB_FITTED_COUNT; v++)
            assert_float_equal(read[v], values[v], 1e-4);
    }
}

static void a_missing_or_senseless_key_is_named(void **state) {
    (void)state;
    const char *const cases[][2] = {
        {"", "[SoCInfo] has no value for ai_core_cnt"},
        {SOC SPLIT CORE, "[AICoreSpec] has no value for ub_size"},
        {SOC SPLIT CORE "ub_size=\n", "no value for ub_size"},
        {"[SoCInfo]\nai_core_cnt=8\n" SPLIT CORE UB, "no value for vector_core_cnt"},
        {SOC CORE "ub_size=192K\n", "ub_size is '192K'"},
        {SOC CORE "ub_size=-1\n", "ub_size is '-1'"},
        {SOC CORE "ub_size=99999999999999999999\n", "from 256 to 1073741824"},
        {"[SoCInfo]\nai_core_cnt=0\n", "ai_core_cnt is '0'"},
        {SOC "support_bf16=maybe\n" CORE UB, "support_bf16 is 'maybe'"},
        {SOC "[AICoreSpec]\nubblock_size=48\ncube_freq=1\n" UB, "ubblock_size is '48'"},
        {SOC CORE UB "ub_size=4096\n", "ub_size twice, as '196608' and as '4096'"},
        {SOC CORE UB "[CostModel]\nlaunch_us=nan\n", "launch_us is 'nan'"},
        {SOC CORE UB "[CostModel]\nlunch_us=1\n", "has no key 'lunch_us'"},
        {SOC CORE UB "[CostModle]\nlaunch_us=1\n", "launch_us belongs in [CostModel]"},
        {SOC CORE UB "launch_us=1\n", "and not in [AICoreSpec]"},
        {"[SoCInfo]\nbase_chip=ascend911\n", "base_chip is 'ascend911'"},
        {SOC "\r\n[AICoreSpec\n", ":6: expected [section]"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        tb_target target;
        tb_error error;
        assert_false(read_bytes(cases[i][0], strlen(cases[i][0]), &target, &error));
        assert_contains(error.message, cases[i][1]);
    }
}

static void what_is_no_platform_file_is_refused(void **state) {
    (void)state;
    tb_target target;
    tb_error error;
    assert_false(tb_target_read("/no/such.ini", &target, &error));
    assert_contains(error.message, "cannot read /no/such.ini");
    assert_false(tb_target_read("/", &target, &error));
    assert_contains(error.message, "cannot read /");
    assert_false(read_bytes("\xff\xfe[\0S\0", 6, &target, &error));
    assert_contains(error.message, "UTF-8");

    static char endless[(16 << 20) + 1];
    memset(endless, 'x', sizeof endless);
    assert_false(read_bytes(endless, sizeof endless, &target, &error));
    assert_contains(error.message, "16 MiB");
}

static tb_target synthetic_host(const char *description) {
    hwloc_topology_t topology;
    hwloc_topology_init(&topology);
    assert_int_equal(hwloc_topology_set_synthetic(topology, description), 0);
    hwloc_topology_load(topology);
    tb_target host = tb_target_host(topology, hwloc_topology_get_topology_cpuset(topology));
    hwloc_topology_destroy(topology);
    return host;
}

static void the_hosts_ub_is_one_l2(void **state) {
    (void)state;
    tb_target host = synthetic_host("l3:2(size=8388608) l2:3(size=1048576) l1d:1(size=49152) pu:2");
    assert_int_equal(host.cores, 12);
    assert_int_equal(host.ub_bytes, 1 << 20);
    assert_int_equal(host.l1_bytes, 48 << 10);
    assert_int_equal(host.shared_cache_bytes, 16 << 20);
    assert_int_equal(synthetic_host("core:2 pu:1").ub_bytes, 512 << 10);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_file_reads_the_same_however_it_was_saved),
        cmocka_unit_test(other_sections_and_empty_values_do_not_count),
        cmocka_unit_test(a_long_line_is_one_line),
        cmocka_unit_test(joined_cores_count_as_ai_cores),
        cmocka_unit_test(a_plain_file_is_not_calibrated),
        cmocka_unit_test(a_section_may_be_spelt_with_spaces),
        cmocka_unit_test(a_file_starts_from_the_chip_that_it_names),
        cmocka_unit_test(a_chip_without_bf16_need_not_saturate),
        cmocka_unit_test(a_prototypes_names_choose_chips),
        cmocka_unit_test(a_chip_reads_back_as_it_was_written),
        cmocka_unit_test(a_missing_or_senseless_key_is_named),
        cmocka_unit_test(what_is_no_platform_file_is_refused),
        cmocka_unit_test(the_hosts_ub_is_one_l2),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
