/* The one elementwise loop. A kernel gives the step that makes one vector of output; this adds the
 * unrolling, the store kind, the unaligned head and the tail. It touches no byte outside the
 * operands, and the output may be one of the inputs. */
#ifndef KERNELS_SIMD_MAP_H
#define KERNELS_SIMD_MAP_H

#include "kernels/simd/vec.h"

typedef struct {
    char *out;
    const char *a, *b; /* a step of one input gets it twice */
    int64_t count;
    bool streaming;
} operands;

INLINE operands operands_of(const tb_tile *tile) {
    return (operands){tile->out.data, tile->in[0].data, tile->in[tile->call->input_count - 1].data,
                      tile->count, tile->streaming};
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

/* Below this size, aligning the output costs more than it saves. */
enum { ALIGN_FROM_BYTES = 4096 };

/* For heads and tails: runs the step on copies that have room for whole vectors. */
static __attribute__((noinline, unused)) void map_piecemeal(kernel f, operands x, constants k) {
    int64_t per_vec = VEC_BYTES / f.out_size;
    for (int64_t i = 0; i < x.count; i += per_vec) {
        int64_t count = tb_min(per_vec, x.count - i);
        vec a[16], b[16];
        for (int v = 0; v * f.out_size < f.in_size; v++)
            a[v] = b[v] = (vec){0};
        memcpy(a, x.a + i * f.in_size, count * f.in_size);
        memcpy(b, x.b + i * f.in_size, count * f.in_size);
        vec result = f.step(f.dtype, (const char *)a, (const char *)b, &k);
        memcpy(x.out + i * f.out_size, &result, count * f.out_size);
    }
}

INLINE void advance(operands *x, kernel f, int64_t count) {
    x->out += count * f.out_size;
    x->a += count * f.in_size;
    x->b += count * f.in_size;
    x->count -= count;
}

INLINE void map_vectors(kernel f, operands *x, const constants *k, int unroll, bool streaming) {
    int64_t per_vec = VEC_BYTES / f.out_size, stride = per_vec * f.in_size;
    for (; x->count >= unroll * per_vec; advance(x, f, unroll * per_vec)) {
        vec results[LINE_VECS];
        UNROLLED for (int v = 0; v < unroll; v++) results[v] =
            f.step(f.dtype, x->a + v * stride, x->b + v * stride, k);
        UNROLLED for (int v = 0; v < unroll;
                      v++)(streaming ? vec_stream : vec_store)(x->out + v * VEC_BYTES, results[v]);
    }
}

INLINE void vec_map(kernel f, operands x, constants k) {
    int64_t head = -(uintptr_t)x.out % LINE_BYTES;
    bool aligns = head % f.out_size == 0;
    if (head && aligns && (x.streaming || x.count * f.out_size >= ALIGN_FROM_BYTES)) {
        int64_t count = tb_min(head / f.out_size, x.count);
        map_piecemeal(f, (operands){x.out, x.a, x.b, count, false}, k);
        advance(&x, f, count);
    }
    if (x.streaming && aligns)
        map_vectors(f, &x, &k, LINE_VECS, true);
    else
        map_vectors(f, &x, &k, LINE_VECS, false);
    map_vectors(f, &x, &k, 1, false);
    if (x.count)
        map_piecemeal(f, x, k);
}

/* For a step whose output has the dtype of its inputs. */
INLINE kernel same_dtype(vec_step *step, tb_dtype dtype) {
    return (kernel){step, dtype, tb_dtype_size(dtype), tb_dtype_size(dtype)};
}

#endif
