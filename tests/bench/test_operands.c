/* The data and the memory that points are measured on. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "bench/base/memory.h"
#include "bench/trial/trial.h"
#include "kernels/tensor/reference.h"
#include "tests/support/unit.h"

enum { N = 4096, THREADS = 3 };

static tb_call call;
static operands o;

static void create(const char *op, tb_dtype dtype, extents shape, layout_kind layout,
                   cache_state cache) {
    workload w = workload_of(tb_op_find(op), dtype, shape);
    w.layout = layout;
    tb_error error;
    assert_true(workload_call(&w, &call, &error));
    assert_true(operands_create(&o, &call, cache, false, &error));
}

static void destroy(void) {
    operands_free(&o);
    call_free(&call);
}

static double real_at(tb_dtype dtype, const void *data, int index) {
    return tb_decode(dtype, (const char *)data + index * tb_dtype_size(dtype)).re;
}

static void data_suits_its_purpose_in_every_dtype(void **state) {
    (void)state;
    static uint64_t a[2 * N], b[2 * N];
    for (tb_dtype dtype = 0; dtype < (tb_dtype)TB_DTYPE_COUNT; dtype++) {
        bool floating = tb_dtype_kind(dtype) >= TB_KIND_FLOATING;
        data_make(DATA_PLAIN, 1, 0, &(tb_tensor){.dtype = dtype}, 0, N, a);
        for (int i = 0; floating && i < N; i++)
            assert_in_range((int)fabs(real_at(dtype, a, i)), 2, 31);

        data_make(DATA_POSITIVE, 1, 0, &(tb_tensor){.dtype = dtype}, 0, N, a);
        data_make(DATA_FINITE, 1, 0, &(tb_tensor){.dtype = dtype}, 0, N, b);
        for (int i = 0; floating && i < N; i++) {
            assert_in_range((int)(32 * real_at(dtype, a, i)), 1, 255);
            assert_true(fabs(real_at(dtype, b, i)) == real_at(dtype, a, i));
        }

        data_make(DATA_AWKWARD, 1, 0, &(tb_tensor){.dtype = dtype}, 0, N, a);
        data_make(DATA_AWKWARD, 1, 1, &(tb_tensor){.dtype = dtype}, 0, N, b);
        int nans = 0, highest = 0, lowest = 0, ties = 0, less = 0;
        for (int i = 0; i < N; i++) {
            double x = real_at(dtype, a, i), y = real_at(dtype, b, i);
            nans += isnan(x) != 0;
            highest += x == INFINITY;
            lowest += x == -INFINITY;
            ties += x == y;
            less += x < y;
            assert_true(dtype != TB_BOOL || ((uint8_t *)a)[i] <= 1);
        }
        assert_true(ties > N / 16 && less > N / 8);
        assert_true(!floating || (nans > N / 32 && highest > N / 128 && lowest > N / 128));

        data_make(DATA_AWKWARD, 1, 0, &(tb_tensor){.dtype = dtype}, 1000, 50, b);
        assert_memory_equal(b, (char *)a + 1000 * tb_dtype_size(dtype), 50 * tb_dtype_size(dtype));
    }
}

static void any_part_of_any_kind_can_be_made_alone(void **state) {
    (void)state;
    enum { ROWS = 3, ROW = 50, ALL = ROWS * ROW, PART = 7 };
    const tb_tensor like = {.dtype = TB_F32, .rank = 2, .shape = {ROWS, ROW}};
    float whole[ALL], part[PART];
    for (data_kind kind = DATA_PLAIN; kind <= DATA_FAR_BELOW; kind++) {
        data_make(kind, 5, 0, &like, 0, ALL, whole);
        for (int first = 0; first + PART <= ALL; first++) {
            data_make(kind, 5, 0, &like, first, PART, part);
            assert_memory_equal(part, whole + first, sizeof part);
        }
    }
}

static void every_layout_holds_the_same_elements(void **state) {
    (void)state;
    enum { ROW = 7, ALL = 3 * 5 * ROW };
    int32_t expected[ALL];
    data_make(DATA_AWKWARD, 7, 1, &(tb_tensor){.dtype = TB_I32}, 0, ALL, expected);
    for (layout_kind layout = 0; layout <= LAYOUT_BROADCAST; layout++) {
        create("add", TB_I32, (extents){3, {3, 5, ROW}}, layout, CACHE_WARM);
        assert_true(data_fill(&call, NULL, DATA_AWKWARD, 7, THREADS, &(tb_error){""}));
        for (int i = 0; i < ALL; i++)
            assert_int_equal(tb_read(&call, 1, i).i,
                             expected[layout == LAYOUT_BROADCAST ? i % ROW : i]);
        destroy();
    }
}

static void bases_are_aligned_and_staggered(void **state) {
    (void)state;
    create("add", TB_F32, (extents){1, {1 << 16}}, LAYOUT_CONTIGUOUS, CACHE_WARM);
    uintptr_t bases[] = {(uintptr_t)call.inputs[0].data, (uintptr_t)call.inputs[1].data,
                         (uintptr_t)call.out.data};
    for (int i = 0; i < 3; i++) {
        assert_int_equal(bases[i] % 64, 0);
        assert_in_range((bases[i] - bases[(i + 1) % 3]) % 4096, 1024, 3072);
    }
    assert_in_range(operands_bytes(&call, CACHE_WARM), 3 << 18, (3 << 18) + 4 * 4096);
    destroy();
}

static void cold_copies_outgrow_the_caches_before_one_comes_again(void **state) {
    (void)state;
    create("add", TB_F32, (extents){1, {1 << 16}}, LAYOUT_CONTIGUOUS, CACHE_COLD);
    assert_true(data_fill(&call, NULL, DATA_PLAIN, 7, THREADS, &(tb_error){""}));
    operands_copy(&o, &o, THREADS);
    const void *first = call.inputs[1].data;
    int64_t bytes = 0;
    do {
        operands_rotate(&o);
        assert_int_equal(memcmp(call.inputs[1].data, first, 1 << 18), 0);
        bytes += 2 << 18; /* the inputs alone */
    } while (call.inputs[1].data != first);
    assert_true(bytes >= 6 * cache_capacity());
    destroy();
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(data_suits_its_purpose_in_every_dtype),
        cmocka_unit_test(any_part_of_any_kind_can_be_made_alone),
        cmocka_unit_test(every_layout_holds_the_same_elements),
        cmocka_unit_test(bases_are_aligned_and_staggered),
        cmocka_unit_test(cold_copies_outgrow_the_caches_before_one_comes_again),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
