/* The vector layer. A source that includes this is compiled once per instruction set.
 *
 * Arithmetic is written with the compiler's vector types. An instruction set's header in isa/ adds
 * only what those cannot say; each such function is documented in isa/portable.h or here. */
#ifndef KERNELS_SIMD_VEC_H
#define KERNELS_SIMD_VEC_H

#include <string.h>

#include "kernels/tensor/dtype.h"

#define INLINE static inline __attribute__((always_inline))
#define UNROLLED_FOR _Pragma("GCC unroll 32") for

/* `omp simd` is only a wish: a loop serves many dtypes, and some versions of it stay scalar. */
#ifdef __clang__
#pragma clang diagnostic ignored "-Wpass-failed"
#endif

/* PER_ISA(tb_name) is tb_name_avx2 in the AVX2 build. */
#define PER_ISA(name) JOIN(name, TB_ISA)
#define JOIN(a, b) JOIN_EXPANDED(a, b)
#define JOIN_EXPANDED(a, b) a##_##b

#include TB_ISA_HEADER

enum { LINE_BYTES = 64, LINE_VECS = LINE_BYTES / VEC_BYTES };

/* With memcpy() instead, gcc takes the halves of a 64-byte vector by way of the stack. */
typedef vec unaligned_vec __attribute__((aligned(1), may_alias));

INLINE vec vec_load(const void *from) {
    return *(const unaligned_vec *)from;
}

/* Short of registers, gcc would load the vector again for each instruction that uses it. */
INLINE vec vec_load_once(const void *from) {
    return *(const volatile unaligned_vec *)from;
}

INLINE void vec_store(void *to, vec v) {
    *(unaligned_vec *)to = v;
}

INLINE void vec_put_line(char *to, const vec *line, bool streaming) {
    UNROLLED_FOR (int v = 0; v < LINE_VECS; v++)
        if (streaming)
            vec_stream(to + v * VEC_BYTES, line[v]);
        else
            vec_store(to + v * VEC_BYTES, line[v]);
}

INLINE void vec_copy_line(char *to, const char *from, bool streaming) {
    vec line[LINE_VECS];
    UNROLLED_FOR (int v = 0; v < LINE_VECS; v++)
        line[v] = vec_load(from + v * VEC_BYTES);
    vec_put_line(to, line, streaming);
}

#if VEC_BYTES == 16 /* wider instruction sets have their own */
/* a > b ? a : b, and a < b ? a : b. So b is the result if either is a NaN. */
INLINE f32v vec_max_f32(f32v a, f32v b) {
    return (f32v)vec_blend((vec)(a > b), (vec)a, (vec)b);
}

INLINE f32v vec_min_f32(f32v a, f32v b) {
    return (f32v)vec_blend((vec)(a < b), (vec)a, (vec)b);
}

/* Loads each 16-byte lane from `stride` bytes after the one before. */
INLINE vec vec_load_lanes(const char *from, int64_t stride) {
    (void)stride;
    return vec_load(from);
}

/* Vector `index` of the sequence: the first lanes of all `count` vectors, then their second. */
INLINE vec vec_lanes_in_order(const vec *v, int count, int index) {
    (void)count;
    return v[index];
}
#endif

#ifndef VEC_HAS_MASKS
/* The first `bytes` of a vector, from 0 to VEC_BYTES, from memory; the others from `rest`. */
INLINE vec vec_load_part(const void *from, int64_t bytes, vec rest) {
    memcpy(&rest, from, bytes);
    return rest;
}

INLINE void vec_store_part(void *to, int64_t bytes, vec v) {
    memcpy(to, &v, bytes);
}

/* a > b ? yes : no, and a == b ? yes : no, for signed elements of 2 or 4 bytes. */
INLINE vec vec_if_greater(int size, vec a, vec b, vec yes, vec no) {
    return vec_blend(size == 2 ? (vec)((i16v)a > (i16v)b) : (vec)((i32v)a > (i32v)b), yes, no);
}

INLINE vec vec_if_equal(int size, vec a, vec b, vec yes, vec no) {
    return vec_blend(size == 2 ? (vec)((i16v)a == (i16v)b) : (vec)((i32v)a == (i32v)b), yes, no);
}
#endif

/* Element i of the result is element index[i] of v. */
INLINE u32v vec_permute(u32v v, u32v index) {
#ifdef __clang__
    u32v picked = v;
    UNROLLED_FOR (int i = 0; i < VEC_BYTES / 4; i++)
        picked[i] = v[index[i]];
    return picked;
#else
    return __builtin_shuffle(v, index);
#endif
}

/* 0, 1, 2 and so on. */
INLINE u32v vec_indices(void) {
    static const uint32_t indices[] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
    return (u32v)vec_load(indices);
}

/* Neighbouring groups of `bytes` change places: a power of two from 4 to half a vector. */
INLINE vec vec_swap(vec v, int bytes) {
    return (vec)vec_permute((u32v)v, vec_indices() ^ (uint32_t)bytes / 4);
}

/* The low `size` bytes of `bits` in every element of that size. */
INLINE vec vec_splat(int size, uint64_t bits) {
    return size == 1   ? (vec){0} + (uint8_t)bits
           : size == 2 ? (vec)((u16v){0} + (uint16_t)bits)
           : size == 4 ? (vec)((u32v){0} + (uint32_t)bits)
                       : (vec)((u64v){0} + bits);
}

/* Interleaves `count` vectors, a power of two, within each 16-byte lane. With as many vectors as a
 * lane has elements, that is a transpose. */
INLINE void vec_interleave(int size, int count, vec *v) {
    UNROLLED_FOR (int stage = 0; stage < __builtin_ctz(count); stage++) {
        vec zipped[16];
        UNROLLED_FOR (int i = 0; i < count; i++)
            zipped[i] = vec_zip(size, v[i / 2], v[i / 2 + count / 2], i % 2);
        UNROLLED_FOR (int i = 0; i < count; i++)
            v[i] = zipped[i];
    }
}

/* Calls function(DTYPE, ...) with the dtype as a constant, which makes the compiler build one
 * version of an INLINE function for each dtype of the set. */
#define SPECIALISE_DTYPE(dtype, set, function, ...)                                                \
    switch (dtype) {                                                                               \
        DTYPE_CASE(TB_F16, set, function, __VA_ARGS__)                                             \
        DTYPE_CASE(TB_BF16, set, function, __VA_ARGS__)                                            \
        DTYPE_CASE(TB_F32, set, function, __VA_ARGS__)                                             \
        DTYPE_CASE(TB_F64, set, function, __VA_ARGS__)                                             \
        DTYPE_CASE(TB_I8, set, function, __VA_ARGS__)                                              \
        DTYPE_CASE(TB_U8, set, function, __VA_ARGS__)                                              \
        DTYPE_CASE(TB_I16, set, function, __VA_ARGS__)                                             \
        DTYPE_CASE(TB_U16, set, function, __VA_ARGS__)                                             \
        DTYPE_CASE(TB_I32, set, function, __VA_ARGS__)                                             \
        DTYPE_CASE(TB_U32, set, function, __VA_ARGS__)                                             \
        DTYPE_CASE(TB_I64, set, function, __VA_ARGS__)                                             \
        DTYPE_CASE(TB_U64, set, function, __VA_ARGS__)                                             \
        DTYPE_CASE(TB_BOOL, set, function, __VA_ARGS__)                                            \
        DTYPE_CASE(TB_C64, set, function, __VA_ARGS__)                                             \
        DTYPE_CASE(TB_C128, set, function, __VA_ARGS__)                                            \
    case TB_MASK: break;                                                                           \
    }
#define DTYPE_CASE(dtype, set, function, ...)                                                      \
    CONSTANT_CASE(dtype, (set)&TB_SET(dtype), function, __VA_ARGS__)

/* The same for a power of two from 1 up to `most`, which is 16 at most. */
#define SPECIALISE_SIZE(size, most, function, ...)                                                 \
    switch (size) {                                                                                \
        CONSTANT_CASE(1, 1 <= (most), function, __VA_ARGS__)                                       \
        CONSTANT_CASE(2, 2 <= (most), function, __VA_ARGS__)                                       \
        CONSTANT_CASE(4, 4 <= (most), function, __VA_ARGS__)                                       \
        CONSTANT_CASE(8, 8 <= (most), function, __VA_ARGS__)                                       \
        CONSTANT_CASE(16, (most) > 8, function, __VA_ARGS__)                                       \
    }

#define CONSTANT_CASE(value, wanted, function, ...)                                                \
    case value:                                                                                    \
        if (wanted)                                                                                \
            function(value, __VA_ARGS__);                                                          \
        break;

#endif
