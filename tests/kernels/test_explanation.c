/* Advice is held to what the changed kernel is then estimated at, and the timeline's costs to the
 * published rankings. The kernels call the runtime as kernel_operator.h does. */
#include <math.h>

#include "kernels/machine/launch.h"
#include "kernels/machine/runtime.h"
#include "tests/support/unit.h"
#include "tiling/target.h"

#define AT(name) ((tb_ac_site){__FILE__, __LINE__, .call = TB_AC_##name})

enum { ELEMENTS = 3 << 17, MOST_BYTES = 64 << 20 };

/* Of a kernel that adds f32. */
typedef struct {
    int cores, tile, buffers, additions;
    int padding;     /* bytes after the first input's buffers */
    int offset;      /* of the data in global memory */
    int burst;       /* bytes, with a gap after each; 0 for one burst */
    int elements;    /* that scalar code reads in each tile */
    int extra_tiles; /* of core 0 */
    enum { QUEUES, QUEUES_AND_BARRIER, BARRIER_FOR_FLAG, BARRIERS } order;
    bool waits; /* scalar code reads a result, before the last addition */
    int row;    /* elements: each row of a tile has its own additions, and a sum */
    enum { STREAMED, SAME_EACH_TIME, ONCE } second; /* how the second input is copied */
    int bias; /* elements: the second input is only one row of so many */
} shape;

static tb_ac_global global_at(uint8_t *address, int64_t byte) {
    return (tb_ac_global){(char *)address + byte, tb_ac_owner_of(address)};
}

static void add_once(const tb_ac_local *t, int count) {
    tb_ac_vector v = {{t[2], TB_AC_F32, 1, 8},
                      {t[0], TB_AC_F32, 1, 8},
                      {t[1], TB_AC_F32, 1, 8},
                      .lanes = {TB_AC_BY_COUNT, 0, {count}}};
    tb_ac_vector_call(AT(Add), &v);
}

static void compute_row(const shape *s, const tb_ac_local *t) {
    for (int i = 0; i < s->additions; i++)
        add_once(t, s->row);
    tb_ac_vector v = {{t[2], TB_AC_F32, 1, 1},
                      {t[0], TB_AC_F32, 1, 8},
                      {t[1], TB_AC_F32, 1, 8},
                      .lanes = {TB_AC_BY_COUNT, 0, {s->row}}};
    tb_ac_vector_call(AT(ReduceSum), &v);
}

static void compute(const shape *s, const tb_ac_local *t) {
    for (int at = 0; s->row && at < s->tile; at += s->row)
        compute_row(s, t);
    if (s->row)
        return;
    for (int i = 0; i < s->additions; i++)
        add_once(t, s->tile);
    if (s->waits)
        tb_ac_local_element(AT(GetValue), t[2], TB_AC_F32, TB_AC_READ, 0);
    for (int i = 0; i < s->elements; i++)
        tb_ac_local_element(AT(GetValue), t[0], TB_AC_F32, TB_AC_READ, 0);
    tb_ac_vector v = {{t[2], TB_AC_F32, 1, 8},
                      {t[2], TB_AC_F32, 1, 8},
                      {.type = TB_AC_NO_TYPE},
                      .lanes = {TB_AC_BY_COUNT, 0, {s->tile}}};
    tb_ac_vector_call(AT(Abs), &v);
}

static void flag(tb_pipe from, tb_pipe to) {
    tb_ac_event(AT(SetFlag), (tb_ac_hop){from, to}, 7);
    tb_ac_event(AT(WaitFlag), (tb_ac_hop){from, to}, 7);
}

static void add(uint8_t *const *addresses, void *context) {
    const shape *s = context;
    const tb_ac_hop in = {TB_PIPE_MTE2, TB_PIPE_V}, hops[] = {in, in, {TB_PIPE_V, TB_PIPE_MTE3}};
    int64_t bytes = 4 * s->tile, tiles = ELEMENTS / s->tile / s->cores;
    bool queued = s->order != BARRIERS;
    uint32_t queues[3];
    tb_ac_local t[3];
    for (int i = 0; i < 3; i++) {
        if (queued)
            queues[i] = tb_ac_init_queue(AT(InitBuffer), tb_ac_memory(TB_UB), hops[i], 1,
                                         s->buffers, bytes);
        else
            t[i] = tb_ac_init_buffer(AT(InitBuffer), tb_ac_memory(TB_UB), bytes);
        if (!i && s->padding)
            tb_ac_init_buffer(AT(InitBuffer), tb_ac_memory(TB_UB), s->padding);
    }
    tb_ac_copy whole = {1, bytes, .type = TB_AC_F32}, first = whole;
    if (s->burst)
        first = (tb_ac_copy){bytes / s->burst, s->burst, .source_gap = 512 - s->burst,
                             .type = TB_AC_F32};
    int64_t core = tb_ac_self()->core;
    for (int64_t k = core ? 0 : -s->extra_tiles; k < tiles; k++) {
        int64_t at = s->offset + (s->extra_tiles + core * tiles + k) * bytes;
        if (queued) {
            t[0] = tb_ac_alloc(AT(AllocTensor), queues[0]);
            t[1] = tb_ac_alloc(AT(AllocTensor), queues[1]);
            t[2] = tb_ac_alloc(AT(AllocTensor), queues[2]);
        }
        tb_ac_copy_in(AT(DataCopyPad), t[0], global_at(addresses[0], at), &first);
        if (s->second != ONCE || !k)
            tb_ac_copy_in(AT(DataCopyPad), t[1],
                          global_at(addresses[1], s->second ? 0
                                                  : s->bias ? at % (4 * s->bias)
                                                            : at),
                          &whole);
        if (s->order == BARRIERS)
            tb_ac_barrier(AT(PipeBarrier), TB_ALL_PIPES);
        else
            flag(TB_PIPE_MTE2, TB_PIPE_V);
        compute(s, t);
        if (s->order >= BARRIER_FOR_FLAG)
            tb_ac_barrier(AT(PipeBarrier), TB_ALL_PIPES);
        else
            flag(TB_PIPE_V, TB_PIPE_MTE3);
        tb_ac_copy_out(AT(DataCopyPad), global_at(addresses[2], at), t[2], &whole);
        for (int i = 0; queued && i < 3; i++)
            tb_ac_free(AT(FreeTensor), queues[i], t[i]);
        if (s->order == QUEUES_AND_BARRIER)
            tb_ac_barrier(AT(PipeBarrier), TB_ALL_PIPES);
    }
}

static tb_explanation explanation;

static tb_estimate run(void (*entry)(uint8_t *const *, void *), void *context, int cores) {
    tb_global globals[3];
    for (int i = 0; i < 3; i++)
        globals[i] =
            (tb_global){"x", i < 2 ? TB_GLOBAL_INPUT : TB_GLOBAL_OUTPUT, TB_F32, NULL, MOST_BYTES};
    if (entry == add && ((shape *)context)->bias)
        globals[1].bytes = 4 * ((shape *)context)->bias;
    tb_launch launch = {entry,
                        context,
                        globals,
                        3,
                        cores,
                        .target = tb_chip_find("ascend910b2"),
                        .mode = TB_LAUNCH_ADDRESSES,
                        .explanation = &explanation};
    static tb_launch_result result;
    if (!tb_launch_run(&launch, &result))
        fail_msg("%s", result.found.fault.detail.message);
    return result.estimate;
}

static tb_estimate explain(shape s) {
    return run(add, &s, s.cores);
}

static void expect_near(double value, double expected, double share) {
    if (!(fabs(value / expected - 1) <= share))
        fail_msg("%g is not within %g%% of %g", value, 100 * share, expected);
}

static const tb_advice *advice_with(const char *words) {
    for (int i = 0; i < explanation.advice_count; i++)
        if (strstr(explanation.advice[i].change, words))
            return &explanation.advice[i];
    return NULL;
}

static void following_advice_gives_what_it_promised(void **state) {
    (void)state;
    const struct {
        const char *advice;
        shape before, after;
    } cases[] = {
        {"two buffers", {1, 4096, 1, 6}, {1, 4096, 2, 6}},
        {"halve the tiles, and give", {1, 12288, 1, 4}, {1, 6144, 2, 4}},
        {"remove PipeBarrier", {1, 4096, 2, 6, .order = QUEUES_AND_BARRIER}, {1, 4096, 2, 6}},
        {"two buffers, and remove", {1, 4096, 1, 6, .order = QUEUES_AND_BARRIER}, {1, 4096, 2, 6}},
        {"with flags: V_MTE3", {1, 4096, 2, 6, .order = BARRIER_FOR_FLAG}, {1, 4096, 2, 6}},
        {"64 times as long", {2, 128, 2, 1}, {2, 8192, 2, 1}},
        {"32 times as long, so that copies are longer: more rows",
         {2, 256, 1, 6, .row = 256},
         {2, 8192, 1, 6, .row = 256}},
        {"tiles 4 times as long", {2, 128, 2, 1, .bias = 512}, {2, 512, 2, 1, .bias = 512}},
        {"out of the loop",
         {1, 4096, 1, 1, .second = SAME_EACH_TIME},
         {1, 4096, 1, 1, .second = ONCE}},
        {"bank conflicts", {1, 4096, 2, 20}, {1, 4096, 2, 20, .padding = 256}},
        {"multiples of 512", {1, 4096, 2, 1, .offset = 32}, {1, 4096, 2, 1}},
        {"multiples of 128", {1, 4096, 2, 1, .burst = 32}, {1, 4096, 2, 1, .burst = 128}},
        {"Brcb", {1, 256, 2, 6, .waits = true}, {1, 256, 2, 6}},
        {"GetValue", {1, 4096, 2, 1, .elements = 512}, {1, 4096, 2, 1, .elements = 1}},
        {"48 cores instead of 2", {2, 1024, 2, 99}, {48, 1024, 2, 99}},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        double before = explain(cases[i].before).total_us;
        const tb_advice *advice = advice_with(cases[i].advice);
        for (int k = 0; !advice && k < explanation.advice_count; k++)
            print_message("%s\n", explanation.advice[k].change);
        if (!advice)
            fail_msg("no advice has '%s'", cases[i].advice);
        double promised = advice ? advice->estimate_us : before;
        assert_true(promised < before);
        expect_near(explain(cases[i].after).total_us, promised, 0.04);
        assert_null(advice_with(cases[i].advice));
    }
}

static void what_gains_nothing_is_not_advised(void **state) {
    (void)state;
    explain((shape){1, 4096, 1, 6, .order = QUEUES_AND_BARRIER});
    for (int i = 0; i < explanation.advice_count; i++)
        if (!strcmp(explanation.advice[i].kind, "buffers"))
            assert_contains(explanation.advice[i].change, "and remove");
    /* Its copies set the pace, and have 16 KiB each. */
    assert_null(strstr(explain((shape){4, 4096, 2, 1}).bottleneck, "short"));
    assert_null(advice_with("buffers"));
    assert_null(advice_with("bank"));
    assert_null(advice_with("loop"));
    assert_string_equal(explanation.advice->kind, "cores");
    /* These barriers are needed. */
    explain((shape){1, 4096, 1, 2, .order = BARRIERS});
    assert_null(advice_with("remove"));
    explain((shape){48, 1024, 2, 20, .extra_tiles = 64});
    assert_contains(explanation.advice->change, "evenly");
}

static void the_lines_add_up(void **state) {
    (void)state;
    const shape shapes[] = {{3, 1024, 1, 3, .waits = true},
                            {2, 2048, 2, 9, .order = QUEUES_AND_BARRIER},
                            {96, 512, 2, 1},
                            {1, 16, 2, 2}}; /* which outgrows its record */
    for (size_t i = 0; i < sizeof shapes / sizeof *shapes; i++) {
        tb_estimate e = explain(shapes[i]);
        double critical = 0, busy[TB_PIPE_COUNT] = {0};
        for (int k = 0; k < explanation.line_count; k++) {
            critical += explanation.lines[k].critical_us;
            busy[explanation.lines[k].pipe] += explanation.lines[k].busy_us;
        }
        expect_near(critical, e.core_us, 1e-6);
        expect_near(busy[TB_PIPE_MTE2], e.copy_in_us, 1e-3);
        expect_near(busy[TB_PIPE_V], e.vector_us, 1e-3);
        assert_int_equal(explanation.sampled < 1, shapes[i].tile == 16);
    }
}

/* Vector calls on one buffer of f32, to the end of the list. */
typedef struct {
    tb_ac_call call;
    int count, block_stride; /* a stride goes with one repeat for each 64 elements */
    int second;              /* where Add's second source starts */
} step;

static void take_steps(uint8_t *const *addresses, void *context) {
    (void)addresses;
    tb_ac_local from = tb_ac_init_buffer(AT(InitBuffer), tb_ac_memory(TB_UB), 120 << 10);
    tb_ac_local to = tb_ac_init_buffer(AT(InitBuffer), tb_ac_memory(TB_UB), 64 << 10);
    tb_ac_local work = tb_ac_init_buffer(AT(InitBuffer), tb_ac_memory(TB_UB), 4 << 10);
    for (const step *s = context; s->count; s++) {
        tb_ac_vector v = {{to, TB_AC_F32, 1, 1},
                          {from, TB_AC_F32, 1, 8},
                          {.type = TB_AC_NO_TYPE},
                          .lanes = {TB_AC_BY_COUNT, 0, {s->count}}};
        if (s->call == TB_AC_Add || s->call == TB_AC_ReduceSum)
            v.b = (tb_ac_operand){s->call == TB_AC_Add ? from : work, TB_AC_F32, 1, 8};
        v.b.local.at += 4 * s->second;
        if (s->block_stride) {
            v.to.block_stride = s->block_stride;
            v.lanes = (tb_ac_lanes){TB_AC_BY_LENGTH, s->count / 64, {64}};
        }
        tb_ac_vector_call((tb_ac_site){__FILE__, __LINE__, .call = s->call}, &v);
    }
}

#define CYCLES(...) (1800 * run(take_steps, (step[]){__VA_ARGS__, {0}}, 1).core_us)

/* Huawei's best practices 0025 and 0031. */
static void vector_calls_rank_as_published(void **state) {
    (void)state;
    for (int stride = 1; stride <= 16; stride *= 2)
        expect_near(CYCLES({TB_AC_Abs, 6400, stride}) - TB_CALL_CYCLES, 100 * fmax(stride / 2.0, 1),
                    1e-6);
    expect_near(CYCLES({TB_AC_Add, 6400, .second = 8192}) - TB_CALL_CYCLES, 200, 1e-6);
    expect_near(CYCLES({TB_AC_Add, 6400, .second = 8192 + 64}) - TB_CALL_CYCLES, 100, 1e-6);

    step halvings[12] = {0}, *next = halvings;
    for (int count = 30000; count > 64; count = (count + 15) / 16 * 8)
        *next++ = (step){TB_AC_Add, count / 2, .second = (count + 15) / 16 * 8};
    *next = (step){TB_AC_WholeReduceSum, 64};
    double halving = 1800 * run(take_steps, halvings, 1).core_us;
    const tb_ac_call block = TB_AC_BlockReduceSum, whole = TB_AC_WholeReduceSum;
    double wholly = CYCLES({whole, 30000}, {whole, 469}, {whole, 8});
    expect_near(wholly / halving, 242.0 / 172, 0.15);
    assert_true(CYCLES({TB_AC_ReduceSum, 30000}) > wholly);

    double mixed = CYCLES({block, 256}, {whole, 32});
    assert_true(mixed < CYCLES({whole, 256}, {whole, 4}));
    assert_true(mixed < CYCLES({block, 256}, {block, 32}, {block, 4}));
}

static void copy_rows(uint8_t *const *addresses, void *context) {
    const tb_ac_copy *copy = context;
    tb_ac_local to = tb_ac_init_buffer(AT(InitBuffer), tb_ac_memory(TB_UB), 32 << 10);
    for (int64_t row = 0; row < 16; row += copy->bursts, to.at += 2048)
        tb_ac_copy_in(AT(DataCopyPad), to, global_at(addresses[0], row << 14), copy);
}

static void one_strided_copy_beats_many(void **state) {
    (void)state;
    tb_ac_copy one = {16, 2048, .source_gap = 14 << 10, .type = TB_AC_F32}, many = one;
    many.bursts = 1;
    assert_true(4 * run(copy_rows, &one, 1).core_us < run(copy_rows, &many, 1).core_us);
}

/* Each core takes a column of 32 bytes from each of 16 matrices, from the first or from its own. */
static void copy_columns(uint8_t *const *addresses, void *staggered) {
    tb_ac_copy column = {512, 32, .source_gap = 480, .type = TB_AC_F32};
    tb_ac_local to = tb_ac_init_buffer(AT(InitBuffer), tb_ac_memory(TB_UB), 16 << 10);
    for (int64_t core = tb_ac_self()->core, i = 0; i < 64; i++) {
        int64_t matrix = (i + (staggered ? core : 0)) % 16;
        tb_ac_copy_in(AT(DataCopyPad), to, global_at(addresses[0], (matrix << 18) + 32 * core),
                      &column);
    }
}

static void cores_that_copy_the_same_bytes_are_slower(void **state) {
    (void)state;
    double staggered = run(copy_columns, "", 16).total_us;
    expect_near(run(copy_columns, NULL, 16).total_us, 1.15 * staggered, 0.01);
    expect_near(advice_with("same 512 bytes")->estimate_us, staggered, 1e-6);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(following_advice_gives_what_it_promised),
        cmocka_unit_test(what_gains_nothing_is_not_advised),
        cmocka_unit_test(the_lines_add_up),
        cmocka_unit_test(vector_calls_rank_as_published),
        cmocka_unit_test(one_strided_copy_beats_many),
        cmocka_unit_test(cores_that_copy_the_same_bytes_are_slower),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
