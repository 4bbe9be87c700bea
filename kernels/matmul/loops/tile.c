/* The microkernel's builds, and the loop that shows how fast they could be. */
#include "kernels/matmul/loops/tile.h"

/* Strips of 3 and 5 rows take two calls, which saves a third of the builds. */
typedef void tile_loop(const tile *t);
#define EACH_HEIGHT(ROW, ...)                                                                      \
    ROW(1, __VA_ARGS__) ROW(2, __VA_ARGS__) ROW(4, __VA_ARGS__) ROW(6, __VA_ARGS__)
#if VEC_REGISTERS == 32
#define EACH_WIDTH(ROW, form)                                                                      \
    EACH_HEIGHT(ROW, 1, form)                                                                      \
    EACH_HEIGHT(ROW, 2, form) EACH_HEIGHT(ROW, 3, form) EACH_HEIGHT(ROW, 4, form)
#else
#define EACH_WIDTH(ROW, form) EACH_HEIGHT(ROW, 1, form) EACH_HEIGHT(ROW, 2, form)
#endif

/* A width of 0 stands for an unpacked panel. */
#define DEFINE(rows, width, form)                                                                  \
    static void tile_##form##_##rows##x##width(const tile *t) {                                    \
        multiply_tile(form, (width) ? PACKED : IN_PLACE, rows, (width) ? (width) : PANEL_VECS, t); \
    }
#define ENTRY(rows, width, form) [form][width][rows] = tile_##form##_##rows##x##width,
#define DEFINE_PACKED(form) EACH_WIDTH(DEFINE, form)
#define DEFINE_UNPACKED(form) EACH_HEIGHT(DEFINE, 0, form)
#define PACKED_ENTRIES(form) EACH_WIDTH(ENTRY, form)
#define UNPACKED_ENTRIES(form) EACH_HEIGHT(ENTRY, 0, form)

EACH_ARITHMETIC(DEFINE_PACKED)
EACH_FORM(DEFINE_UNPACKED)

static tile_loop *const tile_loops[FORMS][1 + PANEL_VECS][1 + STRIP_ROWS] = {
    EACH_ARITHMETIC(PACKED_ENTRIES) EACH_FORM(UNPACKED_ENTRIES)};

void PER_ISA(tb_multiply_tile)(word_form form, bool packed, const tile *t) {
    tile_loop *const *by_rows = packed
                                    ? tile_loops[arithmetic_of(form)][(t->columns - 1) / LANES + 1]
                                    : tile_loops[form][0];
    if (by_rows[t->rows]) {
        by_rows[t->rows](t);
        return;
    }
    int64_t even = t->rows - 1;
    by_rows[even](t);
    tile last = *t;
    last.a += even * t->a_stride;
    last.sums += even * t->sums_stride;
    last.starts += even;
    by_rows[1](&last);
}

/* The operands come from a volatile, and the sums go to one, so the compiler can skip nothing. */
INLINE int64_t run_at_peak(word_form form, int64_t rounds) {
    enum { SUMS = STRIP_ROWS * PANEL_VECS };
    volatile f32v opaque = {0};
    f32v sums[SUMS];
    UNROLLED_FOR (int i = 0; i < SUMS; i++)
        sums[i] = opaque;
    vec factor = (vec)opaque;
    for (int64_t round = 0; round < rounds; round++) {
        UNROLLED_FOR (int i = 0; i < SUMS; i++) /* a constant product would leave the loop */
            sums[i] = multiply_add(form, (vec)sums[i], factor, sums[i]);
    }
    UNROLLED_FOR (int i = 0; i < SUMS; i++)
        opaque = sums[i];
    return 2 * rounds * SUMS * LANES * depth_of(form);
}

int64_t PER_ISA(tb_matmul_peak)(tb_dtype dtype, int64_t rounds) {
#define RUN(form)                                                                                  \
    if (arithmetic_of(form_of(dtype, true)) == (form))                                             \
        return run_at_peak(form, rounds);
    EACH_ARITHMETIC(RUN)
    return 0;
}
