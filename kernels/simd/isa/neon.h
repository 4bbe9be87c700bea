/* The vector layer for NEON on 64-bit Arm. portable.h and vec.h say what each function does. */
#define VEC_BYTES 16
#define VEC_REGISTERS 32
#include "kernels/simd/types.h"

#include <arm_neon.h>

/* The only non-temporal store takes a pair of registers, and has no intrinsic. */
INLINE void vec_stream(void *to, vec v) {
    __asm__("stnp %d1, %d2, %0"
            : "=Q"(*(vec *)to)
            : "w"(vget_low_u8((uint8x16_t)v)), "w"(vget_high_u8((uint8x16_t)v)));
}

INLINE vec vec_blend(vec mask, vec if_set, vec if_clear) {
    return (vec)vbslq_u8((uint8x16_t)mask, (uint8x16_t)if_set, (uint8x16_t)if_clear);
}

INLINE i16v vec_with_sign(i16v magnitude, i16v sign) {
    return (i16v)vec_blend((vec)(sign < 0), (vec)-magnitude, (vec)magnitude);
}

INLINE f32v vec_fma_f32(f32v a, f32v b, f32v c) {
    return (f32v)vfmaq_f32((float32x4_t)c, (float32x4_t)a, (float32x4_t)b);
}

INLINE f64v vec_fma_f64(f64v a, f64v b, f64v c) {
    return (f64v)vfmaq_f64((float64x2_t)c, (float64x2_t)a, (float64x2_t)b);
}

INLINE f32v vec_sqrt(f32v x) {
    return (f32v)vsqrtq_f32((float32x4_t)x);
}

#define ZIP(type, suffix)                                                                          \
    (vec)(high ? vzip2q_##suffix((type)a, (type)b) : vzip1q_##suffix((type)a, (type)b))

INLINE vec vec_zip(int size, vec a, vec b, bool high) {
    return size == 1   ? ZIP(uint8x16_t, u8)
           : size == 2 ? ZIP(uint16x8_t, u16)
           : size == 4 ? ZIP(uint32x4_t, u32)
           : size == 8 ? ZIP(uint64x2_t, u64)
           : high      ? b
                       : a;
}

INLINE vec vec_pack_masks(int size, const vec *masks) {
    uint8x16_t v[8] = {0};
    UNROLLED_FOR (int i = 0; i < size; i++)
        v[i] = (uint8x16_t)masks[i];
    UNROLLED_FOR (int stage = 1; stage <= __builtin_ctz(size); stage++) {
        int left = size >> stage;
        UNROLLED_FOR (int i = 0; i < left; i++)
            v[i] = vuzp1q_u8(v[2 * i], v[2 * i + 1]);
    }
    return (vec)v[0];
}

INLINE uint64_t vec_mask_bits(vec mask) {
    uint8x16_t bits = (uint8x16_t)((u64v)mask & 0x8040201008040201);
    return vaddv_u8(vget_low_u8(bits)) | vaddv_u8(vget_high_u8(bits)) << 8;
}

INLINE vec vec_load_half(const void *from) {
    return (vec)vcombine_u8(vld1_u8(from), vdup_n_u8(0));
}

INLINE u32v vec_load_high_halves(const void *from) {
    return (u32v)vshll_n_u16(vreinterpret_u16_u8(vld1_u8(from)), 16);
}

INLINE vec vec_high_halves(u32v a, u32v b) {
    return (vec)vuzp2q_u16((uint16x8_t)a, (uint16x8_t)b);
}

INLINE f32v2 vec_widen_f16(vec v) {
    return (f32v2){(f32v)vcvt_f32_f16(vget_low_f16((float16x8_t)v)),
                   (f32v)vcvt_high_f32_f16((float16x8_t)v)};
}

INLINE vec vec_narrow_f16(f32v2 wide) {
    return (vec)vcvt_high_f16_f32(vcvt_f16_f32((float32x4_t)wide.low), (float32x4_t)wide.high);
}

INLINE vec vec_load_i8(int size, const void *from) {
    int8x8_t bytes = {0};
    memcpy(&bytes, from, VEC_BYTES / size);
    int16x8_t halves = vmovl_s8(bytes);
    return size == 2 ? (vec)halves : (vec)vmovl_s16(vget_low_s16(halves));
}

INLINE u32v vec_dot_i16(i16v a, i16v b) {
    int16x8_t x = (int16x8_t)a, y = (int16x8_t)b;
    return (u32v)vpaddq_s32(vmull_s16(vget_low_s16(x), vget_low_s16(y)), vmull_high_s16(x, y));
}
