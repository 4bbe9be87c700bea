/* Every operator, dtype and instruction set, at every tail length, against guard pages. */
#include "kernels/tensor/reference.h"
#include "tests/support/guarded.h"
#include "tests/support/unit.h"
#include "tiling/policies.h"

static void run_length(const tb_op *op, tb_dtype dtype, const tb_isa *isa, int64_t length) {
    generator g = {.seed = length};
    length *= op->flags & TB_OP_DIM_AXIS ? 2 : 1; /* swiglu halves it */
    tb_tensor inputs[4], out;
    int count = op->inputs ? op->inputs : 4;
    bool at_end = length % 4 != 3;
    for (int i = 0; i < count; i++) {
        inputs[i] =
            (tb_tensor){guarded(i, length * tb_dtype_size(dtype), at_end), dtype, 1, {length}, {1}};
        fill_awkwardly(&g, dtype, inputs[i].data, length);
    }
    tb_call call;
    tb_error error;
    tb_call_init(&call, op, inputs, count);
    if (!op->inputs)
        call.attrs[0] = tb_int(-1);
    call.out.dtype = (dtype + length) % TB_DTYPE_COUNT; /* for cast */
    assert_true(tb_call_infer(&call, &out, &error));
    int64_t bytes = tb_elements(&out) * tb_dtype_size(out.dtype);
    out.data = op->flags & TB_OP_IN_PLACE ? inputs[0].data : guarded(count, bytes, at_end);
    assert_true(tb_call_bind(&call, &out, &error));

    for (int variant = 0; variant < 4; variant++) {
        if (variant % 2 == TB_PATH_STAGED && length % 8 != 2 && length != 1027)
            continue; /* the paths share their loops */
        tb_config config = {{&small_host, tb_policy_find("ceil"), TB_TILE_AUTO, 1, 1, variant % 2},
                            1,
                            variant / 2 ? TB_STORE_STREAMING : TB_STORE_CACHED,
                            isa,
                            length > 1000,
                            length > 3000};
        if (op->flags & TB_OP_IN_PLACE)
            fill_awkwardly(&g, dtype, out.data, length);
        else
            memset(out.data, 0xa5, bytes);
        assert_true(expect_reference(&call, &config, out.data, bytes));
    }
}

static void run_lengths(const tb_op *op, tb_dtype dtype, const tb_isa *isa) {
    for (int64_t length = 0; length <= 4 * 64 / tb_max(tb_dtype_size(dtype), 2) + 8; length++)
        run_length(op, dtype, isa, length);
    /* Long enough for the loop that takes several parts side by side. */
    if (TB_SET(dtype) & (TB_SET(TB_F16) | TB_SET(TB_F32) | TB_SET(TB_C128)))
        run_length(op, dtype, isa, (50 << 10) / tb_dtype_size(dtype) + 5);
    run_length(op, dtype, isa, 1027);
}

static void every_length_gives_the_reference(void **state) {
    (void)state;
    const tb_isa *isa;
    const tb_op *op;
    for (int i = 0; (isa = tb_isa_at(i)); i++)
        for (int o = 0; isa->supported() && (op = tb_op_at(o)); o++)
            for (tb_dtype dtype = 0; dtype < TB_MASK; dtype++)
                if (op->dtypes & TB_SET(dtype) && goes_by_elements(op))
                    run_lengths(op, dtype, isa);
}

static void run_transpose(const tb_isa *isa, tb_dtype dtype, int64_t rows, int64_t columns) {
    generator g = {.seed = rows};
    int64_t bytes = rows * columns * tb_dtype_size(dtype);
    tb_tensor in = {guarded(0, bytes, true), dtype, 2, {rows, columns}, {columns, 1}};
    tb_tensor out = {guarded(1, bytes, true), dtype, 2, {columns, rows}, {rows, 1}};
    fill_awkwardly(&g, dtype, in.data, rows * columns);
    memset(out.data, 0xa5, bytes);
    tb_call call;
    tb_error error;
    tb_call_init(&call, tb_op_find("transpose"), &in, 1);
    assert_true(tb_call_bind(&call, &out, &error));
    tb_config config = {
        {&small_host, tb_policy_find("ceil"), TB_TILE_AUTO, 1 + (columns > 128), 1, TB_PATH_DIRECT},
        1,
        TB_STORE_STREAMING,
        .isa = isa};
    assert_true(expect_reference(&call, &config, out.data, bytes));
}

/* Rows of the output that are whole lines or not, and that end near the edge of a band. */
static void streamed_transposes_give_the_reference(void **state) {
    (void)state;
    static const int64_t shapes[][2] = {{64, 64},  {67, 131}, {257, 65},
                                        {320, 70}, {321, 64}, {583, 66}};
    static const tb_dtype dtypes[] = {TB_U8, TB_U16, TB_U32, TB_U64, TB_C128};
    const tb_isa *isa;
    for (int i = 0; (isa = tb_isa_at(i)) && isa->supported(); i++)
        for (size_t d = 0; d < sizeof dtypes / sizeof *dtypes; d++) {
            for (size_t s = 0; s < sizeof shapes / sizeof *shapes; s++)
                run_transpose(isa, dtypes[d], shapes[s][0], shapes[s][1]);
            /* Each core has more than a page of each row of the input. */
            int64_t size = tb_dtype_size(dtypes[d]), columns = 8192 / size + 70;
            for (int64_t bytes = 64; bytes <= 768 && bytes * columns <= GUARDED_BYTES;
                 bytes += bytes < 256 ? 192 : 512)
                run_transpose(isa, dtypes[d], bytes / size, columns);
        }
}

static void a_broadcast_row_is_right_from_any_start(void **state) {
    (void)state;
    generator g = {.seed = 5};
    for (int64_t columns = 2; columns < 300; columns += 1 + columns / 2) {
        int64_t rows = 20000 / columns, bytes = rows * columns * 4;
        tb_dtype dtype = columns % 2 ? TB_F16 : TB_F32;
        tb_tensor in[] = {
            {guarded(0, columns * tb_dtype_size(dtype), true), dtype, 1, {columns}, {1}},
            {guarded(1, bytes, true), TB_F32, 2, {rows, columns}, {columns, 1}}};
        fill_awkwardly(&g, dtype, in[0].data, columns);
        fill_awkwardly(&g, TB_F32, in[1].data, rows * columns);
        tb_call call;
        tb_error error;
        tb_call_init(&call, tb_op_find("sub"), in, 2);
        assert_true(tb_call_bind(&call, &in[1], &error));
        tb_config config = {{&small_host, tb_policy_find(columns % 3 ? "cyclic" : "even"), 4000, 3,
                             1, TB_PATH_DIRECT},
                            1,
                            .isa = tb_isa_best()};
        assert_true(expect_reference(&call, &config, in[1].data, bytes));
    }
}

static void fill_with_small_numbers(generator *g, const tb_tensor *t) {
    for (int64_t i = 0; i < tb_elements(t); i++)
        tb_encode(tb_int(random_between(g, 1, 9)), TB_I64, t->dtype, element_of(t, i));
}

static void run_rows_at_once(const tb_op *op, tb_dtype dtype, tb_access hint, int64_t columns) {
    enum { ROWS = 3 };
    generator g = {.seed = columns};
    int64_t count = ROWS * columns, own = hint == TB_CYCLES ? columns : ROWS;
    int size = tb_dtype_size(dtype);
    tb_tensor in[] = {{guarded(0, count * size, true), dtype, 2, {ROWS, columns}, {columns, 1}},
                      {guarded(1, own * size, true), dtype, 2, {1, 1}, {1, 1}}},
              out;
    in[1].shape[hint == TB_CYCLES] = own;
    fill_with_small_numbers(&g, &in[0]);
    fill_with_small_numbers(&g, &in[1]);
    tb_call call;
    tb_error error;
    tb_call_init(&call, op, in, 2);
    assert_true(tb_call_infer(&call, &out, &error));
    int64_t bytes = count * tb_dtype_size(out.dtype);
    out.data = out.dtype == dtype ? in[0].data : guarded(2, bytes, true);
    assert_true(tb_call_bind(&call, &out, &error));
    void *expected = guarded(3, bytes, true);
    tb_reference(&call, 0, count, expected);
    tb_local locals[] = {{in[0].data, count, dtype, 0}, {in[1].data, own, dtype, 0}};
    op->compute(NULL,
                &(tb_tile){&call, 0, 0, count, locals, {out.data, count, out.dtype, 0}, hint});
    assert_memory_equal(out.data, expected, bytes);
}

static void compute_broadcasts_a_row_or_a_column_in_place(void **state) {
    (void)state;
    const tb_isa *isa;
    const tb_op *op;
    for (int i = 0; (isa = tb_isa_at(i)) && isa->supported(); i++)
        for (int o = 0; (op = tb_op_at(o)); o++)
            for (tb_dtype dtype = 0; op->flags & TB_OP_REPEATS && dtype < TB_MASK; dtype++)
                for (int turn = 0; op->dtypes & TB_SET(dtype) && turn < 4; turn++)
                    run_rows_at_once(tb_op_for_isa(op, isa), dtype,
                                     turn % 2 ? TB_CYCLES : TB_REPEATS, turn / 2 ? 256 : 259);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_length_gives_the_reference),
        cmocka_unit_test(a_broadcast_row_is_right_from_any_start),
        cmocka_unit_test(compute_broadcasts_a_row_or_a_column_in_place),
        cmocka_unit_test(streamed_transposes_give_the_reference)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
