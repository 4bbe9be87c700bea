/* The microkernel: one template, built for each form of words and each size of tile. */
#include "kernels/matmul/loops/parts.h"

typedef enum { PACKED, IN_PLACE, STREAMED } panel_source;

INLINE void store_sums(word_form form, int rows, int vecs, f32v sums[][PANEL_VECS], const tile *t) {
    int64_t last = t->columns * WORD_BYTES - (vecs - 1) * VEC_BYTES, stride = t->sums_stride;
    bool accumulates = t->accumulates;
    const uint32_t *starts = t->starts;
    char *row = t->sums;
    UNROLLED_FOR (int r = 0; r < rows; r++, row += stride) {
        UNROLLED_FOR (int v = 0; v < vecs; v++) {
            char *to = row + v * VEC_BYTES;
            bool whole = v < vecs - 1 || last == VEC_BYTES;
            f32v sum = sums[r][v];
            if (form == I8_QUADS)
                sum = add_sums(form, sum, (f32v)broadcast_word(starts + r));
            if (accumulates)
                sum = add_sums(form, sum,
                               (f32v)(whole ? vec_load(to) : vec_load_part(to, last, (vec){0})));
            if (whole)
                vec_store(to, (vec)sum);
            else
                vec_store_part(to, last, (vec)sum);
        }
    }
}

/* If integer sums go straight to store_sums(), gcc keeps them on the stack throughout the loop. */
INLINE void store_by_way_of_memory(word_form form, int rows, int vecs, f32v sums[][PANEL_VECS],
                                   const tile *t) {
    f32v kept[STRIP_ROWS][PANEL_VECS];
    UNROLLED_FOR (int i = 0; i < rows * vecs; i++)
        kept[i / vecs][i % vecs] = sums[i / vecs][i % vecs];
    __asm__("" : "+m"(kept));
    store_sums(form, rows, vecs, kept, t);
}

/* As many lines as a word reads: further along the same rows, or else of what is upcoming. */
INLINE void prefetch_unpacked(word_form form, bool along_rows, int vecs, const tile *t,
                              const char *b, int64_t fetched) {
    enum { AHEAD = 8 * LINE_BYTES };
    const int64_t row_bytes = vecs * LANES * element_bytes(form);
    if (along_rows) {
        UNROLLED_FOR (int row = 0; row < depth_of(form); row++)
            UNROLLED_FOR (int64_t at = 0; at < row_bytes; at += LINE_BYTES)
                __builtin_prefetch(b + row * t->b_stride + AHEAD + at);
    } else {
        UNROLLED_FOR (int64_t at = 0; at < depth_of(form) * row_bytes; at += LINE_BYTES)
            __builtin_prefetch(*t->upcoming + fetched + at, 0, 2);
    }
}

/* Adds the products of one word of each row. */
INLINE void add_word(word_form form, panel_source source, int rows, int vecs,
                     f32v sums[][PANEL_VECS], vec *least, const tile *t, int64_t word) {
    const bool packed = source == PACKED;
    const int64_t vec_bytes = packed ? VEC_BYTES : LANES * element_bytes(form);
    const char *b = t->b + word * (packed ? PANEL_BYTES : depth_of(form) * t->b_stride);
    vec panel[PANEL_VECS];
    UNROLLED_FOR (int v = 0; v < vecs; v++) {
        const char *from = b + v * vec_bytes;
        panel[v] = packed ? vec_load(from) : load_across(form, from, t->b_stride);
        if (!packed)
            *least = watch(form, *least, panel[v]);
        if (packed && v < PREFETCHED_ROWS)
            __builtin_prefetch(t->upcoming[v] + word * t->step, 0, 2);
    }
    if (!packed)
        prefetch_unpacked(form, source == STREAMED, vecs, t, b, word * t->step);
    UNROLLED_FOR (int r = 0; r < rows; r++) {
        vec factor = broadcast_word(t->a + r * t->a_stride + word * WORD_BYTES);
        UNROLLED_FOR (int v = 0; v < vecs; v++)
            sums[r][v] = multiply_add(form, factor, panel[v], sums[r][v]);
    }
}

INLINE void multiply_tile(word_form form, panel_source source, int rows, int vecs, const tile *t) {
    f32v sums[STRIP_ROWS][PANEL_VECS];
    UNROLLED_FOR (int r = 0; r < rows; r++) {
        UNROLLED_FOR (int v = 0; v < vecs; v++) {
            sums[r][v] = (f32v){0};
            if (source == PACKED && v % LINE_VECS == 0)
                __builtin_prefetch(t->sums + r * t->sums_stride + v * VEC_BYTES, 1);
        }
    }
    vec least = NOTHING_SEEN;
    /* The CPU's prefetcher follows each load instruction, so each row of B gets its own. */
    if (source == STREAMED && t->words == STREAMED_WORDS) {
        UNROLLED_FOR (int word = 0; word < STREAMED_WORDS; word++)
            add_word(form, source, rows, vecs, sums, &least, t, word);
    } else {
        int64_t word = 0;
        do
            add_word(form, source, rows, vecs, sums, &least, t, word);
        while (++word < t->words);
    }
    if (element_bytes(form) == 1)
        store_by_way_of_memory(form, rows, vecs, sums, t);
    else
        store_sums(form, rows, vecs, sums, t);
    if (source != PACKED)
        report_tiny(form, least, t->met_tiny);
}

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

/* Memory is fastest if no more than two lines of a row are read at a time. */
INLINE void stream_tiles(int rows, word_form form, const tile *all) {
    const int vecs = form == F32_WORDS ? 2 : PANEL_VECS;
    tile t = *all;
    t.columns = (int64_t)vecs * LANES;
    for (int64_t left = all->columns; left; left -= t.columns) {
        multiply_tile(form, STREAMED, rows, vecs, &t);
        t.b += t.columns * element_bytes(form);
        t.sums += t.columns * WORD_BYTES;
    }
}

INLINE void stream_any_rows(word_form form, const tile *t) {
    if (t->rows == 3)
        stream_tiles(3, form, t);
    else
        SPECIALISE_SIZE(t->rows, STREAMED_ROWS, stream_tiles, form, t)
}

void PER_ISA(tb_stream_tiles)(word_form form, const tile *t) {
#define STREAM_TILES(constant)                                                                     \
    if (form == (constant))                                                                        \
        stream_any_rows(constant, t);
    EACH_FORM(STREAM_TILES)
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
