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
} operands;

INLINE operands operands_of(const tb_tile *tile) {
    return (operands){tile->out.data, tile->in[0].data, tile->in[tile->call->input_count - 1].data,
                      tile->count, tile->access};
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
            UNROLLED_FOR (int i = 0; i < f.in_size; i += f.out_size) {
                int64_t ahead = TB_PAGE_BYTES + i / f.out_size * LINE_BYTES;
                __builtin_prefetch(from.a + at * f.in_size + ahead);
                __builtin_prefetch(b_at(from, f, at) + ahead);
            }
        vec made[LINE_VECS];
        UNROLLED_FOR (int v = 0; v < LINE_VECS; v++)
            made[v] = step_at(f, from, k, at + v * per_vec);
        vec_put_line(from.out + at * f.out_size, made, streaming);
        at += at + part < end ? part : part + line - end;
    }
    advance(x, f, end);
}

INLINE void map_far(kernel f, operands *x, const constants *k) {
    int64_t head = tb_min(-(uintptr_t)x->out % LINE_BYTES / f.out_size, x->count);
    if (head)
        map_few(f, *x, *k, head);
    advance(x, f, head);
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

/* The same, where it needs no constants. It suits SPECIALISE_DTYPE. */
INLINE void map_plain(tb_dtype dtype, vec_step *step, operands x) {
    vec_map(same_dtype(step, dtype), x, (constants){0});
}

#endif
