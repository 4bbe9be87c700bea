/* The vector types, once an instruction set's header has defined VEC_BYTES. A `vec` is untyped
 * bytes, and casts to the others for free. */
#ifndef KERNELS_SIMD_TYPES_H
#define KERNELS_SIMD_TYPES_H

#define VECTOR __attribute__((vector_size(VEC_BYTES)))
typedef uint8_t vec VECTOR;
typedef uint16_t u16v VECTOR;
typedef uint32_t u32v VECTOR;
typedef uint64_t u64v VECTOR;
typedef int8_t i8v VECTOR;
typedef int16_t i16v VECTOR;
typedef int32_t i32v VECTOR;
typedef int64_t i64v VECTOR;
typedef float f32v VECTOR;
typedef double f64v VECTOR;

/* A vector of 16-bit floats, widened. */
typedef struct {
    f32v low, high;
} f32v2;

#endif
