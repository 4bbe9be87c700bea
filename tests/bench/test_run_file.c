#include <stdlib.h>

#include "bench/base/memory.h"
#include "bench/results/run_file.h"
#include "tests/support/unit.h"

#define RUN "{\"record\":\"run\",\"format\":1,\"machine\":{\"host\":\"h\"}}"
#define POINT_WITH(fields)                                                                         \
    "{\"record\":\"point\",\"op\":\"add\",\"dtype\":\"f32\",\"shape\":[8,2]," fields "}"
#define OK "\"status\":\"ok\",\"bytes\":4000000000,"
#define POINT POINT_WITH(OK "\"tile_bytes\":256.0,\"store\":\"cached\",\"samples_s\":[3,1,2]")
#define BOM "\xef\xbb\xbf"

static tb_error error;

static bool read_bytes(results *r, const char *text, size_t size) {
    FILE *stream = fmemopen((void *)text, size, "r");
    *r = (results){0};
    bool valid = results_read(r, stream, "file", &error);
    fclose(stream);
    return valid;
}

static void a_minimal_point_is_completed(void **state) {
    (void)state;
    results r;
    assert_true(read_bytes(&r, RUN "\n" POINT, strlen(RUN "\n" POINT)));
    const point *p = r.points;
    assert_true(p->median_s == 2 && p->gbps == 2 && p->origin == r.runs[0]);
    assert_string_equal(p->tile, "256");
    assert_string_equal(p->store_choice, "cached");
    assert_string_equal(p->host, "h");
    assert_string_equal(p->pin, "");
    assert_true(r.unterminated && !r.torn_line);
    results_free(&r);
}

static void files_as_people_save_them_are_read(void **state) {
    (void)state;
    static const char *const texts[] = {
        RUN "\n" POINT "\n" RUN "\n" POINT "\n",
        BOM RUN "\r\n" POINT "\r\n" BOM RUN "\r\n" POINT "\r\n",
        "\n" RUN "\n \t\n" POINT " \n" RUN "\n{\"record\":\"later\"}\n" POINT "\n\n",
        RUN "\n" POINT BOM RUN "\n" POINT,
    };
    for (size_t i = 0; i < COUNT_OF(texts); i++) {
        results r;
        assert_true(read_bytes(&r, texts[i], strlen(texts[i])));
        assert_true(r.run_count == 2 && r.point_count == 2 && !r.torn_line);
        assert_string_not_equal(r.points[0].run, r.points[1].run);
        results_free(&r);
    }
}

static void damage_is_named(void **state) {
    (void)state;
    static const char *const cases[][2] = {
        {RUN "\n\n{\"rec\n" POINT, "line 3: not a JSON record"},
        {"my notes", "line 1: not a JSON record"},
        {"[1]", "line 1: no 'record' field"},
        {"\xff\xfe{", "UTF-16"},
        {POINT, "line 1: a point comes before any run record"},
        {RUN "\n{\"record\":\"run\",\"format\":2}", "line 2: format 2 is newer"},
        {RUN "{\"record\":\"Point\"}", "'Point' is neither 'run' nor 'point'"},
        {"{\"record\":\"run\"}", "'format' must be 1"},
        {RUN POINT_WITH("\"bytes\":1"), "has no 'status'"},
        {RUN POINT_WITH("\"status\":\"ok\",\"samples_s\":[1]"), "has no 'bytes'"},
        {RUN POINT_WITH("\"status\":\"fine\""), "'status' must be ok, infeasible or wrong"},
        {RUN POINT_WITH(OK "\"samples_s\":[]"), "needs 'samples_s'"},
        {RUN POINT_WITH(OK "\"samples_s\":[1,0]"), "'samples_s' must be"},
        {RUN POINT_WITH(OK "\"cores\":1.5"), "'cores' must be a whole number"},
        {RUN POINT_WITH(OK "\"estimated\":true"), "needs 'estimate_us'"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        results r;
        assert_false(read_bytes(&r, cases[i][0], strlen(cases[i][0])));
        assert_contains(error.message, cases[i][1]);
        results_free(&r);
    }
}

static void a_cut_anywhere_costs_only_its_line(void **state) {
    (void)state;
    static const char text[] = RUN "\n" POINT "\n" POINT "\n";
    size_t line = 1, start = 0;
    for (size_t size = 1; size < sizeof text; size++) {
        results r;
        assert_true(read_bytes(&r, text, size));
        bool whole = text[size] == '\n', ended = text[size - 1] == '\n';
        assert_int_equal(r.intact_bytes, whole || ended ? size : start);
        assert_int_equal(r.torn_line, whole || ended ? 0 : line);
        assert_int_equal(r.unterminated, whole);
        assert_int_equal(r.run_count + r.point_count, line - !(whole || ended));
        if (ended)
            line++, start = size;
        results_free(&r);
    }
}

static void runs_differ_by_value(void **state) {
    (void)state;
    json_t *a = json_loads("{\"m\":{\"host\":\"a\",\"cpus\":2,\"t\":1.0}}", 0, NULL);
    json_t *b = json_loads("{\"m\":{\"host\":\"b\",\"t\":1,\"os\":\"x\",\"cpus\":8}}", 0, NULL);
    char *difference = run_difference(a, b, "m");
    assert_string_equal(difference, "host a and b, cpus 2 and 8, os none and x");
    assert_null(run_difference(a, a, "m"));
    assert_null(run_difference(a, b, "absent"));
    free(difference);
    json_decref(a);
    json_decref(b);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_minimal_point_is_completed),
        cmocka_unit_test(files_as_people_save_them_are_read),
        cmocka_unit_test(damage_is_named),
        cmocka_unit_test(a_cut_anywhere_costs_only_its_line),
        cmocka_unit_test(runs_differ_by_value),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
