/* The reader of case files. JSON is written here with ' for ". */
#include <math.h>
#include <stdlib.h>

#include "bench/base/memory.h"
#include "bench/sources/cases/case_file.h"
#include "bench/sources/cases/op_names.h"
#include "kernels/model/call.h"
#include "tests/support/unit.h"

#define FLOATS "'type':'float','shape':[4]"

static tb_error error;

/* Frees the text. */
static bool read_text(char *text, case_file *file) {
    for (char *c = text; (c = strchr(c, '\''));)
        *c = '"';
    FILE *stream = fmemopen(text, strlen(text), "r");
    bool ok = case_file_read(file, stream, "suite/cases.json", NULL, (op_list){0}, &error);
    fclose(stream);
    free(text);
    return ok;
}

static char *case_text(const char *op, const char *more, const char *inputs, const char *output) {
    return format_text("[{'case_name':'c','op':'%s',%s'input_desc':[{%s}],'output_desc':[{%s}]}]",
                       op, more, inputs, output);
}

static void assert_refused(char *text, const char *message) {
    case_file file;
    assert_false(read_text(text, &file));
    assert_contains(error.message, message);
    case_file_free(&file);
}

static void the_last_list_varies_fastest_and_shorter_tensors_follow(void **state) {
    (void)state;
    case_file file;
    assert_true(read_text(case_text("NanToNum", "",
                                    "'format':['ND','NCHW'],'shape':[[1],[2],[3]],"
                                    "'type':['half','float'],'data_distribute':['uniform','tanh'],"
                                    "'value_range':[[0,1],[1,2]]",
                                    "'shape':[[1],[2],[3]],'type':['half','float']"),
                          &file));
    assert_int_equal(file.count, 48);
    for (int i = 0; i < 48; i++) {
        const sub_case *c = &file.cases[i];
        assert_int_equal(c->workload.data[0].a, i % 2);
        assert_ptr_equal(c->workload.data[0].distribution,
                         distribution_find(i / 2 % 2 ? "tanh" : "uniform", &error));
        assert_int_equal(c->workload.dtype, i / 4 % 2 ? TB_F32 : TB_F16);
        assert_int_equal(c->workload.out_dtypes.each[0], c->workload.dtype);
        assert_int_equal(c->workload.shape.sizes[0], i / 8 % 3 + 1);
        assert_int_equal(c->out_shapes.each[0].sizes[0], i / 8 % 3 + 1);
    }
    assert_string_equal(file.cases[47].name, "c_case_048");
    case_file_free(&file);
}

static void tensors_with_as_many_entries_pair_by_index(void **state) {
    (void)state;
    case_file file;
    assert_true(read_text(case_text("NanToNum", "", FLOATS ",'value_range':[[0,1],[1,2]]",
                                    "'shape':[4],'type':['float','double']"),
                          &file));
    assert_int_equal(file.count, 2);
    assert_int_equal(file.cases[1].workload.out_dtypes.each[0], TB_F64);
    case_file_free(&file);
}

static void case_spaces_and_blanks_change_nothing(void **state) {
    (void)state;
    case_file file;
    assert_true(read_text(
        case_text(" NAN_TO_NUM ",
                  "'Expect':' FAILED','error_threshold':null,'calc_expect_func_file':'',"
                  "'attr':[{'name':'NaN','value':'-inf'},{'name':'posinf','value':null}],",
                  "'TYPE':' Float16 ','shape':[4.0],'value':'a\\\\b.bin','value_range':[]", FLOATS),
        &file));
    const sub_case *c = file.cases;
    assert_true(c->expects_failure && !c->reference);
    assert_true(c->threshold.error == 0.01 && c->threshold.share == 0);
    assert_true(c->workload.attrs[0].re == -INFINITY &&
                c->workload.attrs[1].re == c->workload.op->attrs[1].fallback);
    assert_true(c->workload.data[0].a == 0.1 && c->workload.data[0].b == 1);
    assert_int_equal(c->workload.dtype, TB_F16);
    assert_string_equal(c->workload.data[0].path, "suite/a/b.bin");
    case_file_free(&file);
}

static void operators_are_found_by_their_projects_names(void **state) {
    (void)state;
    static const char *const names[][2] = {
        {"AddCustom", "add"},       {"AddTik2", "add"},
        {"AddAscendC", "add"},      {"Adds", "add"},
        {"Pack", "stack"},          {"LeTensor", "less_equal"},
        {"NanToNum", "nan_to_num"}, {"LessEqualSelectCustom", "less_equal_select"},
    };
    for (size_t i = 0; i < COUNT_OF(names); i++)
        assert_ptr_equal(op_for_case(names[i][0], &error), tb_op_find(names[i][1]));
    assert_null(op_for_case("AddRelu", &error));
    assert_null(op_for_case("Custom", &error));
}

static void bad_tensors_are_refused(void **state) {
    (void)state;
    static const char *const rows[][2] = {
        {"'shape':[4]", "c: input_desc[0]: type is missing"},
        {"'type':'float'", "shape is missing"},
        {"'type':'float8','shape':[4]", "type 'float8' is unknown; allowed: float16"},
        {"'type':'float','shape':[1.5]", "shape is [1.5], but must be"},
        {"'type':'float','shape':[-3]", "shape is [-3]"},
        {"'type':'float','shape':[1,1,1,1,1,1,1,1,1]", "up to 8"},
        {"'type':'float','shape':[4294967296,4294967296]", "more than 2^48"},
        {"'type':'float','shape':[-1]", "typical_shape is missing"},
        {"'type':'float','shape':[-1,2],'typical_shape':[4,3]", "does not fit the shape [-1, 2]"},
        {"'type':'float','shape':[2,-1],'typical_shape':[2,9],'shape_range':[[3,8]]",
         "outside shape_range in dimension 1"},
        {"'type':'float','shape':[[-1],[-1]],'typical_shape':[[1],[9]],'shape_range':[[3,8]]",
         "[1] lies outside"},
        {FLOATS ",'value':[1,2,3]", "value has 3 numbers, but the shape [4] needs 4"},
        {FLOATS ",'value':[1,2,3,'x']", "an entry of value is \"x\""},
        {FLOATS ",'value':[1,2,3,NaN]", "line 1 is not strict JSON"},
        {FLOATS ",'value_range':[1,'inf']", "a pair of finite numbers"},
        {FLOATS ",'data_distribute':'zipf'", "'zipf' is unknown; allowed: uniform, normal"},
        {FLOATS ",'type':'half'", "duplicate"},
        {"'shape':[4],'type':['half','float']},{'shape':[4],'type':['half','float','int8']",
         "input_desc[0]: type lists 2 values, but the tensor with the most sub-cases lists 3"},
    };
    for (size_t i = 0; i < COUNT_OF(rows); i++)
        assert_refused(case_text("Add", "", rows[i][0], FLOATS), rows[i][1]);
}

static void bad_cases_are_refused(void **state) {
    (void)state;
    static const char *const rows[][2] = {
        {"'expect':'maybe',", "expect is \"maybe\""},
        {"'error_threshold':[0.1,2],", "error_threshold is [0.1, 2]"},
        {"'error_threshold':['nan',0],", "error_threshold is"},
        {"'attr':{},", "attr is {}"},
        {"'attr':[{'name':'keep','value':1}],", "stack has no attribute 'keep'; it takes dim"},
        {"'attr':[{'name':'N','value':3}],", "N is 3, but input_desc lists 1"},
        {"'attr':[{'name':'axis','value':[0]}],", "axis is [0], but must be a number"},
        {"'attr':[{'name':'axis','value':0.5}],", "the number of a dimension"},
    };
    for (size_t i = 0; i < COUNT_OF(rows); i++)
        assert_refused(case_text("Pack", rows[i][0], FLOATS, FLOATS), rows[i][1]);
    assert_refused(format_text("[{'case_name':'c','op':'Add','input_desc':[{}]}]"),
                   "output_desc is missing");
    assert_refused(format_text("[{'case_name':'c','op':'Add'}]"), "input_desc is missing");
    assert_refused(format_text("[{'op':'Add'}]"), "entry 1: case_name is missing");
    assert_refused(format_text("[3]"), "entry 1: it is 3");
    assert_refused(format_text("{}"), "a list of cases");
    assert_refused(format_text("[{'compile_flag':1}]"), "holds no case");
}

static char *repeated(const char *item, int count) {
    char *list = allocate(count, strlen(item) + 1), *end = list;
    for (int i = 0; i < count; i++)
        end = stpcpy(stpcpy(end, i ? "," : ""), item);
    return list;
}

static void huge_expansions_are_refused_unmade(void **state) {
    (void)state;
    char *zeros = repeated("[]", 8192), *shapes = repeated("[4]", 5000);
    char *inputs = repeated("{" FLOATS "}", 60);
    char *wide = format_text("'format':[%s],'shape':[%s],'type':[%s],'data_distribute':[%s],"
                             "'value_range':[%s]",
                             zeros, zeros, zeros, zeros, zeros);
    char *many = format_text("'type':'float','shape':[%s]},%s,{" FLOATS, shapes, inputs);
    assert_refused(case_text("Add", "", wide, FLOATS), "36893488147419103232 sub-cases");
    assert_refused(case_text("Pack", "", many, FLOATS), "315000 tensors");
    free(zeros);
    free(shapes);
    free(inputs);
    free(wide);
    free(many);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_last_list_varies_fastest_and_shorter_tensors_follow),
        cmocka_unit_test(tensors_with_as_many_entries_pair_by_index),
        cmocka_unit_test(case_spaces_and_blanks_change_nothing),
        cmocka_unit_test(operators_are_found_by_their_projects_names),
        cmocka_unit_test(bad_tensors_are_refused),
        cmocka_unit_test(bad_cases_are_refused),
        cmocka_unit_test(huge_expansions_are_refused_unmade),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
