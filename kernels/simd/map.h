/* The one elementwise loop. A kernel gives the step that makes one vector of output; this adds the
 * unrolling, the store kind, the unaligned head and the tail. It touches no byte outside the
 * operands, and the output may be one of the inputs. */
#ifndef KERNELS_SIMD_MAP_H
#define KERNELS_SIMD_MAP_H

#include "kernels/simd/loops.h"
#include "kernels/simd/vec.h"

typedef struct {
    char *out;
    const char *a, *b; /* a step of one input gets it twice */
    int64_t count;
    tb_access access;
    int64_t b_count; /* under TB_REPEATS and TB_CYCLES */
} operands;

INLINE operands operands_of(const tb_tile *tile) {
    const tb_local *b = &tile->in[tile->call->input_count - 1];
    return (operands){tile->out.data, tile->in[0].data, b->data,
                      tile->count,    tile->access,     b->count};
}

/* What a step needs besides its inputs. It stays in registers. */
typedef struct {
    vec v[3];
} constants;

typedef vec vec_step(tb_dtype dtype, const char *a, const char *b, const constants *k);

typedef struct {
    vec_step *step;
    tb_dtype dtype;        /* handed to the step */
    int in_size, out_size; /* bytes per element; an input's may be up to 16 times the output's */
} kernel;

/* Parts of less than a few pages end before the prefetcher has got going. */
enum { FAR_PARTS = 4, FAR_FROM_BYTES = 48 << 10 };

/* An odd number of lines, so that the parts do not compete for the same cache sets. */
INLINE int64_t part_bytes(int64_t bytes) {
    return ((bytes / FAR_PARTS / LINE_BYTES - 1) | 1) * LINE_BYTES;
}

/* Where b's element `at` lies. */
INLINE const char *b_at(operands x, kernel f, int64_t at) {
    return x.b + (at * f.in_size & -(int64_t) !(x.access & TB_REPEATS));
}

INLINE void advance(operands *x, kernel f, int64_t count) {
    x->out += count * f.out_size;
    x->a += count * f.in_size;
    x->b = b_at(*x, f, count);
    x->count -= count;
}

INLINE vec step_at(kernel f, operands x, const constants *k, int64_t at) {
    return f.step(f.dtype, x.a + at * f.in_size, b_at(x, f, at), k);
}

/* For less than a line: runs the step on copies that have room for whole vectors. */
static __attribute__((noinline, unused)) void map_piecemeal(const kernel *f, const operands *all,
                                                            const constants *k) {
    int64_t per_vec = VEC_BYTES >> __builtin_ctz(f->out_size);
    for (operands x = *all; x.count > 0; advance(&x, *f, per_vec)) {
        int64_t count = tb_min(per_vec, x.count);
        vec a[16], b[16];
        for (int v = 0; v * f->out_size < f->in_size; v++) {
            int64_t at = v * VEC_BYTES, bytes = tb_min(count * f->in_size - at, VEC_BYTES);
            a[v] = bytes > 0 ? vec_load_part(x.a + at, bytes, (vec){0}) : (vec){0};
            b[v] = bytes > 0 ? vec_load_part(x.b + at, bytes, (vec){0}) : (vec){0};
        }
        vec_store_part(x.out, count * f->out_size, f->step(f->dtype, (char *)a, (char *)b, k));
    }
}

/* Passes copies, so that the caller's own can stay in registers. */
INLINE void map_few(kernel f, operands x, constants k, int64_t count) {
    x.count = count;
    map_piecemeal(&f, &x, &k);
}

/* Prefetches what lies a page beyond the inputs of the line of output at element `at`. */
INLINE void fetch_ahead(kernel f, operands x, int64_t at) {
    UNROLLED_FOR (int i = 0; i < f.in_size; i += f.out_size) {
        int64_t ahead = TB_PAGE_BYTES + i / f.out_size * LINE_BYTES;
        __builtin_prefetch(x.a + at * f.in_size + ahead);
        __builtin_prefetch(b_at(x, f, at) + ahead);
    }
}

/* Whole lines that come from memory or go there. Only whole lines are streamed, and no other store
 * touches those. See TB_IN_PARTS for `parts`. */
INLINE void map_lines(kernel f, operands *x, const constants *k, int parts, bool streaming) {
    int64_t bytes = x->count * f.out_size, per_vec = VEC_BYTES / f.out_size;
    int64_t part = (parts > 1 ? part_bytes(bytes) : bytes & -LINE_BYTES) / f.out_size;
    int64_t end = parts * part, line = LINE_BYTES / f.out_size;
    const operands from = *x;
    const bool fetches = parts == 1 && x->access & TB_FAR;
    /* As one loop, so that the step's constants stay in registers. */
    for (int64_t at = 0, left = end; left; left -= line) {
        if (fetches)
            fetch_ahead(f, from, at);
        vec made[LINE_VECS];
        UNROLLED_FOR (int v = 0; v < LINE_VECS; v++)
            made[v] = step_at(f, from, k, at + v * per_vec);
        vec_put_line(from.out + at * f.out_size, made, streaming);
        at += at + part < end ? part : part + line - end;
    }
    advance(x, f, end);
}

/* Up to the output's next line. */
INLINE void map_head(kernel f, operands *x, const constants *k) {
    int64_t head = tb_min(-(uintptr_t)x->out % LINE_BYTES / f.out_size, x->count);
    if (head)
        map_few(f, *x, *k, head);
    advance(x, f, head);
}

INLINE void map_far(kernel f, operands *x, const constants *k) {
    map_head(f, x, k);
    while (x->count * f.out_size >= LINE_BYTES) {
        bool in_parts = x->access & TB_IN_PARTS && x->count * f.in_size >= FAR_FROM_BYTES;
        map_lines(f, x, k, in_parts ? FAR_PARTS : 1, x->access & TB_STREAMING);
    }
}

INLINE void map_vectors(kernel f, operands x, const constants *k) {
    int64_t per_vec = VEC_BYTES / f.out_size;
#pragma GCC unroll 2
    for (int64_t at = 0; at <= x.count - per_vec; at += per_vec)
        vec_store(x.out + at * f.out_size, step_at(f, x, k, at));
}

/* At least one vector. Ragged ends are covered by vectors that overlap the aligned ones. They are
 * made before anything is stored, so they are right in place too. */
INLINE void map_near(kernel f, operands x, const constants *k) {
    int64_t last_at = x.count - VEC_BYTES / f.out_size;
    char *first_to = x.out, *last_to = x.out + last_at * f.out_size;
    bool ragged = ((uintptr_t)first_to | (uintptr_t)last_to) % VEC_BYTES;
    vec first = {0}, last = {0};
    if (ragged) {
        first = step_at(f, x, k, 0);
        last = step_at(f, x, k, last_at);
        advance(&x, f, -(uintptr_t)x.out % VEC_BYTES / f.out_size);
    }
    map_vectors(f, x, k);
    if (ragged) {
        vec_store(first_to, first);
        vec_store(last_to, last);
    }
}

INLINE void vec_map(kernel f, operands x, constants k) {
    if (x.access & (TB_STREAMING | TB_FAR) && (uintptr_t)x.out % f.out_size == 0)
        map_far(f, &x, &k);
    if (x.count * f.out_size >= VEC_BYTES)
        map_near(f, x, &k);
    else if (x.count)
        map_few(f, x, k, x.count);
}

/* The element at `from`, all over a vector. */
INLINE vec vec_load_element(int size, const char *from) {
    uint64_t bits = 0;
    memcpy(&bits, from, tb_min(size, 8));
    return size == 16 ? vec_load_lanes(from, 0) : vec_splat(size, bits);
}

/* As much of the input b as a step reads, all of it the element at `from`. */
typedef struct {
    vec v[8];
} repeated;

INLINE void repeat(kernel f, const char *from, repeated *number) {
    const int count = f.in_size / f.out_size;
    UNROLLED_FOR (int v = 0; v < count; v++)
        number->v[v] = vec_load_element(f.in_size, from);
}

/* Rows of at least a vector, in the cache. To align each would cost more than it saves. */
INLINE void map_each_row(kernel f, operands x, const constants *k, tb_access hint, int64_t length) {
    const int64_t per_vec = VEC_BYTES / f.out_size, last_at = length - per_vec;
    operands row = {x.out, x.a, x.b, .access = hint};
    for (; x.count; x.count -= length, x.b += f.in_size) {
        repeated number;
        if (hint == TB_REPEATS) {
            repeat(f, x.b, &number);
            row.b = (const char *)&number;
        }
        vec last = step_at(f, row, k, last_at);
        for (int64_t at = 0; at < last_at; at += per_vec)
            vec_store(row.out + at * f.out_size, step_at(f, row, k, at));
        vec_store(row.out + last_at * f.out_size, last);
        row.out += length * f.out_size;
        row.a += length * f.in_size;
    }
}

/* vec_map() for an operator with the flag TB_OP_REPEATS. */
INLINE void vec_map_rows(kernel f, operands x, constants k) {
    repeated number;
    if (x.access & TB_CYCLES) {
        map_each_row(f, x, &k, TB_CYCLES, x.b_count);
    } else if (x.access & TB_REPEATS && x.b_count > 1) {
        map_each_row(f, x, &k, TB_REPEATS, x.count / x.b_count);
    } else {
        if (x.access & TB_REPEATS) {
            repeat(f, x.b, &number);
            x.b = (const char *)&number;
        }
        vec_map(f, x, k);
    }
}

/* A long step waits for its own results, and a CPU looks only so far ahead. So this form gives the
 * compiler several vectors to interleave. Such a step hides the cost of unaligned stores. */
INLINE void vec_map_laborious(kernel f, operands x, constants k) {
    enum { BATCH = 4, BATCH_BYTES = BATCH * VEC_BYTES };
    const int64_t per_vec = VEC_BYTES / f.out_size;
    const bool streaming = x.access & TB_STREAMING && (uintptr_t)x.out % f.out_size == 0;
    if (streaming)
        map_head(f, &x, &k);
    for (; x.count >= BATCH * per_vec; advance(&x, f, BATCH * per_vec)) {
        if (x.access & TB_FAR)
            UNROLLED_FOR (int line = 0; line < BATCH_BYTES / LINE_BYTES; line++)
                fetch_ahead(f, x, line * LINE_BYTES / f.out_size);
        vec made[BATCH];
        UNROLLED_FOR (int v = 0; v < BATCH; v++)
            made[v] = step_at(f, x, &k, v * per_vec);
        UNROLLED_FOR (int v = 0; v < BATCH; v += LINE_VECS)
            vec_put_line(x.out + v * VEC_BYTES, made + v, streaming);
    }
    for (; x.count >= per_vec; advance(&x, f, per_vec))
        vec_store(x.out, step_at(f, x, &k, 0));
    if (x.count)
        map_few(f, x, k, x.count);
}

/* Defines a step from an expression in `dtype` and the vectors `a` and `b`. */
#define DEFINE_STEP(name, expression)                                                              \
    INLINE vec name(tb_dtype dtype, const char *first, const char *second, const constants *k) {   \
        vec a = vec_load(first), b = vec_load(second);                                             \
        (void)dtype, (void)b, (void)k;                                                             \
        return expression;                                                                         \
    }

/* For a step whose output has the dtype of its inputs. */
INLINE kernel same_dtype(vec_step *step, tb_dtype dtype) {
    return (kernel){step, dtype, tb_dtype_size(dtype), tb_dtype_size(dtype)};
}

/* These are for such a step, where it needs no constants. They suit SPECIALISE_DTYPE. */
INLINE void map_plain(tb_dtype dtype, vec_step *step, operands x) {
    vec_map(same_dtype(step, dtype), x, (constants){0});
}

INLINE void map_rows(tb_dtype dtype, vec_step *step, operands x) {
    vec_map_rows(same_dtype(step, dtype), x, (constants){0});
}

INLINE void map_laborious(tb_dtype dtype, vec_step *step, operands x) {
    vec_map_laborious(same_dtype(step, dtype), x, (constants){0});
}

#endif
