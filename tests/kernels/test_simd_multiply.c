/* Multiplying blocks, on every path and instruction set. Small whole numbers make each sum exact,
 * and the operands end at guard pages. */
#include "kernels/matmul/multiply.h"
#include "kernels/tensor/reference.h"
#include "tests/support/guarded.h"
#include "tests/support/unit.h"

typedef enum { DENSE_ROWS, DENSE_COLUMNS, PADDED_ROWS, SPREAD, LAYOUTS } layout;

static int64_t below(int64_t end) {
    static generator g = {.seed = 1};
    return random_between(&g, 0, end - 1);
}

/* The gaps hold NaNs, or -1. */
static tb_grid make_operand(int slot, tb_dtype dtype, int64_t rows, int64_t columns, layout l,
                            int8_t *values) {
    int64_t size = tb_dtype_size(dtype), padded = columns + 1 + 40000 / (rows * size + 1);
    const int64_t strides[][2] = {{columns, 1}, {1, rows}, {padded, 1}, {2 * columns, 2}};
    tb_grid grid = {NULL, strides[l][0] * size, strides[l][1] * size};
    int64_t last = (rows - 1) * grid.row_stride + (columns - 1) * grid.column_stride;
    int64_t bytes = rows && columns ? last + size : 0;
    grid.data = memset(guarded(slot, bytes, true), 0xff, bytes);
    for (int64_t i = 0; i < rows * columns; i++) {
        values[i] = (int8_t)(dtype == TB_I8 ? below(256) - 128 : below(15) - 7);
        tb_encode(tb_int(values[i]), TB_I8, dtype, tb_grid_at(grid, i / columns, i % columns).data);
    }
    return grid;
}

static void expect_product(tb_dtype dtype, int64_t m, int64_t n, int64_t k, layout of_a,
                           layout of_b) {
    enum { BEFORE = 5 };
    static int8_t a[1 << 16], b[1 << 16];
    static int32_t before[1 << 14], expected[1 << 14];
    tb_dtype sum_dtype = tb_sum_dtype(dtype);
    int64_t pitch = n + below(2), count = m && n ? (m - 1) * pitch + n : 0;
    tb_multiplication p = {dtype, m, n, k, .sums_stride = pitch * 4, .accumulates = below(2)};
    p.a = make_operand(0, dtype, m, k, of_a, a);
    p.b = make_operand(1, dtype, k, n, of_b, b);
    p.sums = guarded(2, count * 4, true);
    for (int64_t i = 0; i < count; i++) {
        int64_t row = i / pitch, column = i % pitch;
        int64_t sum = p.accumulates || column == n ? BEFORE : 0;
        for (int64_t j = 0; column < n && j < k; j++)
            sum += (int64_t)a[row * k + j] * b[j * n + column];
        tb_encode(tb_int(BEFORE), TB_I32, sum_dtype, &before[i]);
        tb_encode(tb_int(sum), TB_I32, sum_dtype, &expected[i]);
    }
    const tb_isa *isa;
    bool met_tiny = false;
    p.met_tiny = below(4) ? &met_tiny : NULL;
    for (int i = 0; (isa = tb_isa_at(i)) && isa->supported(); i++) {
        memcpy(p.sums, before, count * 4);
        assert_true(isa->loops->matmul->multiply(&p));
        assert_false(met_tiny);
        int64_t at = tb_first_difference(sum_dtype, p.sums, expected, count);
        if (at >= 0)
            fail_msg("%s, %s: %dx%dx%d in layouts %d and %d is wrong at row %d, column %d",
                     isa->name, tb_dtype_name(dtype), (int)m, (int)n, (int)k, of_a, of_b,
                     (int)(at / pitch), (int)(at % pitch));
    }
}

static const tb_dtype DTYPES[] = {TB_F32, TB_F16, TB_BF16, TB_I8};

static void every_size_of_tile_is_right(void **state) {
    (void)state;
    for (int d = 0; d < 4; d++)
        for (int m = 0; m <= 9; m++)
            for (int n = 0; n <= 70; n += 1 + n / 8)
                expect_product(DTYPES[d], m, n, below(6), DENSE_ROWS, DENSE_ROWS);
}

static void every_path_takes_every_layout(void **state) {
    (void)state;
    static const int most[][3] = {{60, 140, 40}, {9, 140, 140}, {9, 9, 400}, {40, 4, 200}};
    for (int d = 0; d < 4; d++)
        for (int shape = 0; shape < 4; shape++)
            for (int l = 0; l < LAYOUTS * LAYOUTS; l++)
                expect_product(DTYPES[d], 1 + below(most[shape][0]), 1 + below(most[shape][1]),
                               1 + below(most[shape][2]), l / LAYOUTS, l % LAYOUTS);
}

static void few_rows_take_a_large_matrix_in_place(void **state) {
    (void)state;
    for (int d = 0; d < 4; d++) {
        for (int m = 1; m <= 13; m++) {
            expect_product(DTYPES[d], m, 128 + m / 2, m, DENSE_ROWS, PADDED_ROWS);
            expect_product(DTYPES[d], m, 128 + m / 2, 60 + m, DENSE_ROWS, PADDED_ROWS);
        }
        expect_product(DTYPES[d], 7, 5, 2200, DENSE_ROWS, DENSE_COLUMNS);
        expect_product(DTYPES[d], 20, 130, 141, DENSE_COLUMNS, PADDED_ROWS);
        expect_product(DTYPES[d], 15, 5, 1700, DENSE_ROWS, DENSE_COLUMNS);
        expect_product(DTYPES[d], 150, 2, 300, DENSE_COLUMNS, DENSE_ROWS);
        expect_product(DTYPES[d], 3, 4, 4200, DENSE_ROWS, DENSE_COLUMNS);
        for (int turn = 0; turn < 4; turn++)
            expect_product(DTYPES[d], 17 + turn, 70, 259, DENSE_ROWS,
                           turn ? DENSE_COLUMNS : SPREAD);
    }
}

/* One term is a subnormal number times 2^100, and the rest of that operand is zeros. */
static void expect_tiny_term(int64_t m, int64_t n, int64_t k, layout of_a, layout of_b) {
    static int8_t unused[1 << 16];
    static float sums[1 << 14];
    const uint16_t tiny = 0x0040, huge = (127 + 100) << 7, zero = 0;
    bool met_tiny = false, in_a = below(2);
    tb_multiplication p = {TB_BF16, m, n, k, .sums = (char *)sums, .sums_stride = n * 4};
    p.a = make_operand(0, TB_BF16, m, k, of_a, unused);
    p.b = make_operand(1, TB_BF16, k, n, of_b, unused);
    int64_t row = below(m), column = below(n), term = below(2) ? below(k) : k - 1;
    for (int64_t j = 0; j < k; j++)
        memcpy((in_a ? tb_grid_at(p.a, row, j) : tb_grid_at(p.b, j, column)).data, &zero, 2);
    memcpy(tb_grid_at(p.a, row, term).data, in_a ? &tiny : &huge, 2);
    memcpy(tb_grid_at(p.b, term, column).data, in_a ? &huge : &tiny, 2);
    p.met_tiny = &met_tiny;
    assert_true(tb_multiply(&p));
    p.met_tiny = NULL;
    assert_true(!met_tiny || tb_multiply(&p));
    if (sums[row * n + column] != 0x1p-27f)
        fail_msg("%dx%dx%d in layouts %d and %d lost a tiny term", (int)m, (int)n, (int)k, of_a,
                 of_b);
}

static void no_path_loses_a_tiny_bf16_unnoticed(void **state) {
    (void)state;
    static const int most[][3] = {{80, 140, 40}, {20, 200, 140}, {4, 200, 300}, {40, 4, 300}};
    for (int shape = 0; shape < 4; shape++)
        for (int l = 0; l < 4 * LAYOUTS * LAYOUTS; l++)
            expect_tiny_term(1 + below(most[shape][0]), 1 + below(most[shape][1]),
                             1 + below(most[shape][2]), l / LAYOUTS % LAYOUTS, l % LAYOUTS);
}

static void the_peak_loop_counts_its_operations(void **state) {
    (void)state;
    const tb_isa *isa;
    for (int i = 0; (isa = tb_isa_at(i)) && isa->supported(); i++) {
        int64_t singles = isa->loops->matmul->peak(TB_F32, 1);
        assert_true(singles >= 96);
        assert_int_equal(isa->loops->matmul->peak(TB_F16, 3), 3 * singles);
        assert_in_range(isa->loops->matmul->peak(TB_I8, 1), 2 * singles, 4 * singles);
        assert_in_range(isa->loops->matmul->peak(TB_BF16, 1), singles, 2 * singles);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_size_of_tile_is_right),
        cmocka_unit_test(every_path_takes_every_layout),
        cmocka_unit_test(few_rows_take_a_large_matrix_in_place),
        cmocka_unit_test(no_path_loses_a_tiny_bf16_unnoticed),
        cmocka_unit_test(the_peak_loop_counts_its_operations),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
