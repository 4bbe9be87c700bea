/* The microkernel: one template, built for each form of words and each size of tile. */
#ifndef KERNELS_MATMUL_LOOPS_TILE_H
#define KERNELS_MATMUL_LOOPS_TILE_H

#include "kernels/matmul/loops/parts.h"

/* A streamed panel is read in place too. It has STREAMED_WORDS, and its caller prefetches. */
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
    if (source == IN_PLACE) { /* as many lines as the word reads */
        UNROLLED_FOR (int64_t at = 0; at < depth_of(form) * vecs * vec_bytes; at += LINE_BYTES)
            __builtin_prefetch(*t->upcoming + word * t->step + at, 0, 2);
    }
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
    if (source == STREAMED) {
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

#endif
