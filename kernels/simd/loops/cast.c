/* Casts between any two dtypes: one plain loop, which the compiler specialises and vectorises.
 * f16 and bf16 go by way of f32. */
#include "kernels/simd/arithmetic.h"
#include "kernels/simd/loops.h"
#include "kernels/simd/map.h"

enum { HALVES = TB_SET(TB_F16) | TB_SET(TB_BF16), CHUNK = 512 };

/* Element i of an array that need not be aligned. */
#define AT(type, array, i)                                                                         \
    ((struct __attribute__((packed, may_alias)) { type value; } *)(array))[i].value

INLINE int64_t load_integer(tb_dtype dtype, const void *from, int64_t i) {
    return dtype == TB_BOOL  ? AT(uint8_t, from, i) != 0
           : dtype == TB_I8  ? AT(int8_t, from, i)
           : dtype == TB_U8  ? AT(uint8_t, from, i)
           : dtype == TB_I16 ? AT(int16_t, from, i)
           : dtype == TB_U16 ? AT(uint16_t, from, i)
           : dtype == TB_I32 ? AT(int32_t, from, i)
           : dtype == TB_U32 ? (int64_t)AT(uint32_t, from, i)
                             : AT(int64_t, from, i);
}

/* The real part as `type`, rounded once. */
#define LOAD_REAL(type, dtype, from, i)                                                            \
    ((dtype) == TB_F32    ? (type)AT(float, from, i)                                               \
     : (dtype) == TB_F64  ? (type)AT(double, from, i)                                              \
     : (dtype) == TB_C64  ? (type)AT(float, from, 2 * (i))                                         \
     : (dtype) == TB_C128 ? (type)AT(double, from, 2 * (i))                                        \
     : (dtype) == TB_U64  ? (type)AT(uint64_t, from, i)                                            \
                          : (type)load_integer(dtype, from, i))

INLINE double load_imaginary(tb_dtype dtype, const void *from, int64_t i) {
    return dtype == TB_C64    ? AT(float, from, 2 * i + 1)
           : dtype == TB_C128 ? AT(double, from, 2 * i + 1)
                              : 0;
}

INLINE uint64_t truncate_to(tb_dtype dtype, double x) {
    bool is_signed = tb_dtypes[dtype].is_signed;
    uint64_t most = UINT64_MAX >> (64 - tb_dtype_bits(dtype) + is_signed);
    int64_t least = is_signed ? -(int64_t)most - 1 : 0;
    return x >= (double)most    ? most
           : x > (double)least  ? (dtype == TB_U64 ? (uint64_t)x : (uint64_t)(int64_t)x)
           : x <= (double)least ? (uint64_t)least
                                : 0;
}

INLINE void cast_element(tb_dtype to_dtype, tb_dtype dtype, void *to, const void *from, int64_t i) {
    bool whole = tb_dtype_kind(dtype) <= TB_KIND_INTEGER;
    if (to_dtype == TB_F32) {
        AT(float, to, i) = LOAD_REAL(float, dtype, from, i);
    } else if (to_dtype == TB_F64) {
        AT(double, to, i) = LOAD_REAL(double, dtype, from, i);
    } else if (to_dtype == TB_C64) {
        AT(float, to, 2 * i) = LOAD_REAL(float, dtype, from, i);
        AT(float, to, 2 * i + 1) = (float)load_imaginary(dtype, from, i);
    } else if (to_dtype == TB_C128) {
        AT(double, to, 2 * i) = LOAD_REAL(double, dtype, from, i);
        AT(double, to, 2 * i + 1) = load_imaginary(dtype, from, i);
    } else if (to_dtype == TB_BOOL) {
        AT(uint8_t, to, i) =
            whole ? load_integer(dtype, from, i) != 0
                  : LOAD_REAL(double, dtype, from, i) != 0 || load_imaginary(dtype, from, i) != 0;
    } else {
        uint64_t bits = whole ? (uint64_t)load_integer(dtype, from, i)
                              : truncate_to(to_dtype, LOAD_REAL(double, dtype, from, i));
        int size = tb_dtype_size(to_dtype);
        if (size == 1)
            AT(uint8_t, to, i) = bits;
        else if (size == 2)
            AT(uint16_t, to, i) = bits;
        else if (size == 4)
            AT(uint32_t, to, i) = bits;
        else
            AT(uint64_t, to, i) = bits;
    }
}

INLINE void cast_pair(tb_dtype to_dtype, tb_dtype dtype, void *to, const void *from,
                      int64_t count) {
#pragma omp simd
    for (int64_t i = 0; i < count; i++)
        cast_element(to_dtype, dtype, to, from, i);
}

INLINE void cast_from(tb_dtype dtype, tb_dtype to_dtype, void *to, const void *from, int64_t count){
    SPECIALISE_DTYPE(to_dtype, ~HALVES, cast_pair, dtype, to, from, count)}

INLINE f32v load_floats(tb_dtype dtype, const char *from) {
    vec halves = vec_load_half(from);
    return dtype == TB_F32    ? (f32v)vec_load(from)
           : dtype == TB_BF16 ? (f32v)vec_load_high_halves(from)
                              : vec_widen_f16(halves).low;
}

/* The dtype of these steps is the input's. */
INLINE vec to_f32_step(tb_dtype dtype, const char *a, const char *b, const constants *k) {
    (void)b, (void)k;
    return (vec)load_floats(dtype, a);
}

INLINE vec to_f16_step(tb_dtype dtype, const char *a, const char *b, const constants *k) {
    (void)b, (void)k;
    return vec_to_halves(TB_F16, load_floats(dtype, a),
                         load_floats(dtype, a + F32_LANES * tb_dtype_size(dtype)));
}

INLINE vec to_bf16_step(tb_dtype dtype, const char *a, const char *b, const constants *k) {
    (void)b, (void)k;
    return vec_to_halves(TB_BF16, load_floats(dtype, a),
                         load_floats(dtype, a + F32_LANES * tb_dtype_size(dtype)));
}

INLINE void cast_floats(tb_dtype dtype, tb_dtype to_dtype, operands x) {
    int size = tb_dtype_size(dtype);
    if (to_dtype == TB_F32 && dtype != TB_F32)
        vec_map((kernel){to_f32_step, dtype, size, 4}, x, (constants){0});
    else if (to_dtype == TB_F16 && dtype != TB_F16)
        vec_map((kernel){to_f16_step, dtype, size, 2}, x, (constants){0});
    else if (to_dtype == TB_BF16 && dtype != TB_BF16)
        vec_map((kernel){to_bf16_step, dtype, size, 2}, x, (constants){0});
    else
        PER_ISA(tb_copy)(x.out, x.a, x.count * size, x.access);
}

void PER_ISA(tb_cast_floats)(void *to, tb_dtype to_dtype, const void *from, tb_dtype dtype,
                             int64_t count, tb_access access) {
    SPECIALISE_DTYPE(dtype, TB_FLOATS, cast_floats, to_dtype,
                     (operands){to, from, from, count, access})
}

static void half_to_bool(void *to, const void *from, int64_t count) {
#pragma omp simd
    for (int64_t i = 0; i < count; i++)
        AT(uint8_t, to, i) = (AT(uint16_t, from, i) & 0x7fff) != 0;
}

void PER_ISA(tb_cast)(void *to, tb_dtype to_dtype, const void *from, tb_dtype dtype,
                      int64_t count) {
    if (!is_half(dtype) && !is_half(to_dtype)) {
        SPECIALISE_DTYPE(dtype, ~HALVES, cast_from, to_dtype, to, from, count)
    } else if (!((TB_SET(dtype) | TB_SET(to_dtype)) & ~TB_FLOATS)) {
        PER_ISA(tb_cast_floats)(to, to_dtype, from, dtype, count, 0);
    } else if (to_dtype == TB_BOOL) {
        half_to_bool(to, from, count);
    } else {
        float singles[CHUNK] = {0};
        for (int64_t i = 0; i < count; i += CHUNK) {
            int64_t n = tb_min(CHUNK, count - i);
            PER_ISA(tb_cast)
            (singles, TB_F32, (const char *)from + i * tb_dtype_size(dtype), dtype, n);
            PER_ISA(tb_cast)
            ((char *)to + i * tb_dtype_size(to_dtype), to_dtype, singles, TB_F32, n);
        }
    }
}
