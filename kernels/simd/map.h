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

/* For less than a vector or two: runs the step on copies that have room for whole vectors. */
static __attribute__((noinline, unused)) void map_piecemeal(kernel f, operands x, constants k) {
    int64_t per_vec = VEC_BYTES / f.out_size;
    for (int64_t i = 0; i < x.count; i += per_vec) {
        int64_t count = tb_min(per_vec, x.count - i);
        vec a[16], b[16];
        for (int v = 0; v * f.out_size < f.in_size; v++)
            a[v] = b[v] = (vec){0};
        memcpy(a, x.a + i * f.in_size, count * f.in_size);
        memcpy(b, b_at(x, f, i), count * f.in_size);
        vec result = f.step(f.dtype, (const char *)a, (const char *)b, &k);
        memcpy(x.out + i * f.out_size, &result, count * f.out_size);
    }
}

INLINE void advance(operands *x, kernel f, int64_t count) {
    x->out += count * f.out_size;
    x->a += count * f.in_size;
    x->b = b_at(*x, f, count);
    x->count -= count;
}

/* Makes `vecs` vectors of output from element `at` on. */
INLINE void map_at(kernel f, operands x, const constants *k, int64_t at, int vecs, bool streaming) {
    int64_t per_vec = VEC_BYTES / f.out_size;
    vec results[LINE_VECS];
    UNROLLED_FOR (int v = 0; v < vecs; v++) {
        int64_t offset = v * per_vec * f.in_size;
        results[v] = f.step(f.dtype, x.a + at * f.in_size + offset, b_at(x, f, at) + offset, k);
    }
    char *out = x.out + at * f.out_size;
    if (streaming)
        UNROLLED_FOR (int v = 0; v < vecs; v++)
            vec_stream(out + v * VEC_BYTES, results[v]);
    else
        UNROLLED_FOR (int v = 0; v < vecs; v++)
            vec_store(out + v * VEC_BYTES, results[v]);
}

INLINE void map_in_order(kernel f, operands *x, const constants *k, int vecs, bool streaming) {
    int64_t unit = vecs * VEC_BYTES / f.out_size, end = x->count & -unit;
    for (int64_t at = 0; at < end; at += unit)
        map_at(f, *x, k, at, vecs, streaming);
    advance(x, f, end);
}

/* A core's prefetcher keeps only a few lines of each stream on their way from memory, so working
 * on several parts side by side fetches more at once. */
INLINE void map_in_parts(kernel f, operands *x, const constants *k, bool streaming) {
    if (x->count * f.in_size < FAR_FROM_BYTES)
        return;
    int64_t line = LINE_BYTES / f.out_size, part = part_bytes(x->count * f.out_size) / f.out_size;
    for (int64_t first = 0; first < part; first += line)
        for (int64_t at = first; at < FAR_PARTS * part; at += part)
            map_at(f, *x, k, at, LINE_VECS, streaming);
    advance(x, f, FAR_PARTS * part);
}

INLINE void map_cached(kernel f, operands x, const constants *k) {
    /* The first and last vectors overlap the others. They are made before anything is stored, so
     * they are right in place too. */
    int64_t last_at = x.count - VEC_BYTES / f.out_size;
    char *first_to = x.out, *last_to = x.out + last_at * f.out_size;
    vec first = f.step(f.dtype, x.a, x.b, k);
    vec last = f.step(f.dtype, x.a + last_at * f.in_size, b_at(x, f, last_at), k);
    advance(&x, f, -(uintptr_t)x.out % VEC_BYTES / f.out_size);
    if (x.access & TB_FAR)
        map_in_parts(f, &x, k, false);
    map_in_order(f, &x, k, LINE_VECS, false);
    map_in_order(f, &x, k, 1, false);
    vec_store(first_to, first);
    vec_store(last_to, last);
}

/* Only whole lines are streamed, and no other store touches those. */
INLINE void map_streaming(kernel f, operands *x, const constants *k) {
    int64_t head = tb_min(-(uintptr_t)x->out % LINE_BYTES / f.out_size, x->count);
    if (head)
        map_piecemeal(f, (operands){x->out, x->a, x->b, head, x->access}, *k);
    advance(x, f, head);
    if (x->access & TB_FAR)
        map_in_parts(f, x, k, true);
    map_in_order(f, x, k, LINE_VECS, true);
}

INLINE void vec_map(kernel f, operands x, constants k) {
    if (x.access & TB_STREAMING && (uintptr_t)x.out % f.out_size == 0)
        map_streaming(f, &x, &k);
    if (x.count * f.out_size >= VEC_BYTES)
        map_cached(f, x, &k);
    else if (x.count)
        map_piecemeal(f, x, k);
}

/* For a step whose output has the dtype of its inputs. */
INLINE kernel same_dtype(vec_step *step, tb_dtype dtype) {
    return (kernel){step, dtype, tb_dtype_size(dtype), tb_dtype_size(dtype)};
}

#endif
