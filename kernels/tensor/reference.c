#include "kernels/tensor/reference.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

typedef union {
    uint8_t u8;
    uint16_t u16;
    uint32_t u32;
    uint64_t u64;
    float f32[2];
    double f64[2];
} any_element;

/* With a constant size in each case, so that verifying a large tensor makes no call here. */
static void copy_element(void *to, const void *from, tb_dtype dtype) {
    switch (tb_dtype_size(dtype)) {
    case 1: memcpy(to, from, 1); break;
    case 2: memcpy(to, from, 2); break;
    case 4: memcpy(to, from, 4); break;
    default: memcpy(to, from, tb_dtype_size(dtype));
    }
}

static double power_of_two(int exponent) {
    return (any_element){.u64 = (uint64_t)(exponent + 1023) << 52}.f64[0];
}

/* The 16-bit floats go by way of f32's bits. They have no branches, so that loops over them become
 * vector code. */

typedef union {
    float value;
    int32_t bits;
} single;

enum { F32_INFINITY = 0x7f800000, F16_INFINITY = 0x7c00, F16_LEAST_NORMAL = 0x400 };
enum { F16_SHIFT = 23 - 10, F16_REBIAS = (127 - 15) << 23 };

static inline int32_t choose(bool first, int32_t a, int32_t b) {
    return (a & -first) | (b & ~-first);
}

static inline float decode_bf16(uint16_t bits) {
    return (single){.bits = (int32_t)((uint32_t)bits << 16)}.value;
}

static inline float decode_f16(uint16_t bits) {
    int32_t size = bits & 0x7fff, normal = (size << F16_SHIFT) + F16_REBIAS;
    int32_t subnormal = (single){(float)size * 0x1p-24F}.bits;
    int32_t word = choose(size < F16_LEAST_NORMAL, subnormal, normal);
    word |= choose(size >= F16_INFINITY, F32_INFINITY, 0);
    return copysignf((single){.bits = word}.value, decode_bf16(bits));
}

/* To nearest, ties to even. A carry raises the exponent. */
static inline int32_t rounded(int32_t size, int shift) {
    return (int32_t)(((uint32_t)size + (1U << (shift - 1)) - 1 + (size >> shift & 1)) >> shift);
}

static inline uint16_t encode_bf16(float value) {
    int32_t bits = (single){value}.bits, size = bits & INT32_MAX;
    return (bits >> 16 & 0x8000) | choose(size > F32_INFINITY, 0x7fc0, rounded(size, 16));
}

static inline uint16_t encode_f16(float value) {
    int32_t bits = (single){value}.bits, size = bits & INT32_MAX;
    /* Adding 0.5 leaves f16's least step as f32's last bit. */
    int32_t subnormal = (single){fabsf(value) + 0.5F}.bits - (single){0.5F}.bits;
    int32_t normal = rounded(size, F16_SHIFT) - (F16_REBIAS >> F16_SHIFT);
    int32_t half = choose(normal < F16_LEAST_NORMAL, subnormal, normal);
    half = choose(half > F16_INFINITY, F16_INFINITY, half);
    return (bits >> 16 & 0x8000) | choose(size > F32_INFINITY, 0x7e00, half);
}

tb_value tb_decode(tb_dtype dtype, const void *element) {
    any_element e = {0};
    copy_element(&e, element, dtype);
    switch (dtype) {
    case TB_F16: return tb_real(decode_f16(e.u16));
    case TB_BF16: return tb_real(decode_bf16(e.u16));
    case TB_F32: return tb_real(e.f32[0]);
    case TB_F64: return tb_real(e.f64[0]);
    case TB_C64: return (tb_value){.re = e.f32[0], .im = e.f32[1]};
    case TB_C128: return (tb_value){.re = e.f64[0], .im = e.f64[1]};
    case TB_BOOL: return tb_int(e.u8 != 0);
    case TB_I8: return tb_int((int8_t)e.u8);
    case TB_I16: return tb_int((int16_t)e.u16);
    case TB_I32: return tb_int((int32_t)e.u32);
    case TB_U64: return (tb_value){.i = (int64_t)e.u64, .re = (double)e.u64};
    default: return tb_int((int64_t)e.u64);
    }
}

static uint64_t saturate(double value, tb_dtype to) {
    bool is_signed = tb_dtypes[to].is_signed;
    int bits = tb_dtype_bits(to) - is_signed;
    uint64_t most = UINT64_MAX >> (64 - bits);
    if (isnan(value))
        return 0;
    if (value >= power_of_two(bits))
        return most;
    if (value <= (is_signed ? -power_of_two(bits) : 0))
        return is_signed ? ~most : 0;
    return value < 0 ? (uint64_t)(int64_t)value : (uint64_t)value;
}

void tb_encode(tb_value value, tb_dtype from, tb_dtype to, void *element) {
    bool whole = tb_dtype_kind(from) <= TB_KIND_INTEGER;
    double im = tb_dtype_kind(from) == TB_KIND_COMPLEX ? value.im : 0;
    /* A 64-bit integer must round to f32 at once, and not by way of f64. */
    double re = !whole ? value.re : from == TB_U64 ? (double)(uint64_t)value.i : (double)value.i;
    float narrow = !whole ? (float)re : from == TB_U64 ? (float)(uint64_t)value.i : (float)value.i;
    any_element e;
    if (to == TB_F16 || to == TB_BF16)
        e = (any_element){.u16 = to == TB_F16 ? encode_f16(narrow) : encode_bf16(narrow)};
    else if (to == TB_F32 || to == TB_C64)
        e = (any_element){.f32 = {narrow, (float)im}};
    else if (to == TB_F64 || to == TB_C128)
        e = (any_element){.f64 = {re, im}};
    else if (to == TB_BOOL)
        e = (any_element){.u8 = re != 0 || im != 0};
    else /* little-endian: the low bytes come first */
        e = (any_element){.u64 = whole ? (uint64_t)value.i : saturate(re, to)};
    copy_element(element, &e, to);
}

#define FOR_ALL(count) _Pragma("omp simd") for (int64_t i = 0; i < (count); i++)

void tb_decode_reals(tb_dtype dtype, const void *elements, int64_t count, double *values) {
    int size = tb_dtype_size(dtype);
    if (dtype == TB_F16)
        FOR_ALL (count)
            values[i] = decode_f16(((const uint16_t *)elements)[i]);
    else if (dtype == TB_BF16)
        FOR_ALL (count)
            values[i] = decode_bf16(((const uint16_t *)elements)[i]);
    else if (dtype == TB_F32)
        FOR_ALL (count)
            values[i] = ((const float *)elements)[i];
    else
        for (int64_t i = 0; i < count; i++)
            values[i] = tb_decode(dtype, (const char *)elements + i * size).re;
}

void tb_encode_reals(const double *values, int64_t count, tb_dtype to, void *elements) {
    int size = tb_dtype_size(to);
    if (to == TB_F16)
        FOR_ALL (count)
            ((uint16_t *)elements)[i] = encode_f16((float)values[i]);
    else if (to == TB_BF16)
        FOR_ALL (count)
            ((uint16_t *)elements)[i] = encode_bf16((float)values[i]);
    else if (to == TB_F32)
        FOR_ALL (count)
            ((float *)elements)[i] = (float)values[i];
    else
        for (int64_t i = 0; i < count; i++)
            tb_encode(tb_real(values[i]), TB_F64, to, (char *)elements + i * size);
}

tb_tolerance tb_usual_tolerance(tb_dtype dtype) {
    switch (dtype) {
    case TB_F16: return (tb_tolerance){1e-5, 1e-3};
    case TB_BF16: return (tb_tolerance){1e-5, 1.6e-2};
    case TB_F32:
    case TB_C64: return (tb_tolerance){1e-5, 1.3e-6};
    case TB_F64:
    case TB_C128: return (tb_tolerance){1e-7, 1e-7};
    default: return (tb_tolerance){0, 0};
    }
}

static bool same_part(double a, double b) {
    return isnan(a) ? isnan(b) : a == b && !signbit(a) == !signbit(b);
}

int64_t tb_first_difference(tb_dtype dtype, const void *a, const void *b, int64_t count) {
    int size = tb_dtype_size(dtype);
    if (!count || !memcmp(a, b, count * size))
        return -1;
    for (int64_t i = 0; i < count; i++) {
        const char *x = (const char *)a + i * size, *y = (const char *)b + i * size;
        if (!memcmp(x, y, size))
            continue;
        tb_value p = tb_decode(dtype, x), q = tb_decode(dtype, y);
        if (tb_dtype_kind(dtype) < TB_KIND_FLOATING || !same_part(p.re, q.re) ||
            !same_part(p.im, q.im))
            return i;
    }
    return -1;
}

tb_element_text tb_show_element(tb_dtype dtype, const void *element) {
    tb_element_text shown;
    /* A bool shows its byte, which a faulty kernel may leave at neither 0 nor 1. */
    tb_value value = tb_decode(dtype == TB_BOOL ? TB_U8 : dtype, element);
    int digits = dtype == TB_F64 || dtype == TB_C128 ? 17 : tb_dtype_size(dtype) == 2 ? 5 : 9;
    if (tb_dtype_kind(dtype) == TB_KIND_COMPLEX)
        snprintf(shown.text, sizeof shown.text, "%.*g%+.*gi", digits, value.re, digits, value.im);
    else if (tb_dtype_kind(dtype) == TB_KIND_FLOATING)
        snprintf(shown.text, sizeof shown.text, "%.*g", digits, value.re);
    else
        snprintf(shown.text, sizeof shown.text, dtype == TB_U64 ? "%" PRIu64 : "%" PRId64, value.i);
    return shown;
}
