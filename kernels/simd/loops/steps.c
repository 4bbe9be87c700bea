/* The vector steps of steps.h. */
#include "kernels/simd/arithmetic.h"
#include "kernels/simd/loops.h"
#include "kernels/simd/map.h"
#include "kernels/simd/step.h"

enum { REAL_DTYPES = TB_ALL_DTYPES & ~(TB_SET(TB_C64) | TB_SET(TB_C128)) };

INLINE vec add_step(tb_dtype dtype, const char *a, const char *b, const constants *k) {
    (void)k;
    return vec_add(dtype, vec_load(a), vec_load(b));
}

INLINE vec mul_step(tb_dtype dtype, const char *a, const char *b, const constants *k) {
    (void)k;
    return vec_mul(dtype, vec_load(a), vec_load(b));
}

INLINE void arithmetic(tb_dtype dtype, bool multiply, operands x) {
    x.access = 0; /* as a constant, which leaves the other loops out */
    if (multiply)
        vec_map(same_dtype(mul_step, dtype), x, (constants){0});
    else
        vec_map(same_dtype(add_step, dtype), x, (constants){0});
}

/* Steps work through their operands in chunks, so that a scalar can be a short array. */
enum { CHUNK_BYTES = 2048 };

static void fill(void *to, tb_dtype dtype, tb_value scalar, int64_t count) {
    vec pattern = vec_of(dtype, scalar);
    PER_ISA(tb_fill)(to, &pattern, tb_dtype_size(dtype), count);
}

INLINE void less_equal_bits(tb_dtype dtype, uint8_t *bits, const char *a, const char *b,
                            int64_t count) {
    int size = tb_dtype_size(dtype);
    int64_t i = 0;
    for (; i + VEC_BYTES <= count; i += VEC_BYTES) {
        uint64_t word = vec_mask_bits(vec_less_equal_bytes(dtype, a + i * size, b + i * size));
        memcpy(bits + i / 8, &word, VEC_BYTES / 8);
    }
    if (i < count) {
        char x[8 * VEC_BYTES] = {0}, y[8 * VEC_BYTES] = {0};
        memcpy(x, a + i * size, (count - i) * size);
        memcpy(y, b + i * size, (count - i) * size);
        uint64_t word = vec_mask_bits(vec_less_equal_bytes(dtype, x, y));
        memcpy(bits + i / 8, &word, (count - i + 7) / 8);
    }
}

static void mask_less_equal(uint8_t *bits, tb_dtype dtype, const char *a, const char *b,
                            int64_t count) {
    SPECIALISE_DTYPE(dtype, REAL_DTYPES, less_equal_bits, bits, a, b, count)
}

/* Every relation follows from a <= b and b <= a, of which NaN has neither. */
static void compare(uint8_t *bits, tb_dtype dtype, const char *a, tb_relation relation,
                    const char *b, int64_t count) {
    bool reversed = relation == TB_GT || relation == TB_GE;
    mask_less_equal(bits, dtype, reversed ? b : a, reversed ? a : b, count);
    if (relation == TB_LE || relation == TB_GE)
        return;
    uint8_t converse[CHUNK_BYTES / 8] = {0};
    mask_less_equal(converse, dtype, reversed ? a : b, reversed ? b : a, count);
    for (int64_t i = 0; i < (count + 7) / 8; i++) {
        uint8_t equal = bits[i] & converse[i];
        bits[i] = relation == TB_EQ ? equal : relation == TB_NE ? ~equal : bits[i] & ~equal;
    }
}

/* All ones in element i of a vector where bit i is set. */
INLINE vec expand_bits(int size, uint64_t bits) {
    vec own_bit = {0}, spread = vec_splat(size, bits);
    if (size == 2) /* an element has too few bits to tell 32 apart */
        spread =
            (vec)((((u32v){0} + (uint32_t)bits) >> (vec_indices() & 8) * 2 & 0xffff) * 0x10001);
    UNROLLED_FOR (int i = 0; i < VEC_BYTES / 2; i++)
        if (size > 1 && i < VEC_BYTES / size)
            own_bit[i * size + i % 16 / 8] = 1 << i % 8;
    if (size == 1) {
        u64v bytes = {0};
        UNROLLED_FOR (int i = 0; i < VEC_BYTES / 8; i++)
            bytes[i] = (bits >> 8 * i & 0xff) * UINT64_C(0x0101010101010101);
        spread = (vec)bytes;
        own_bit = vec_splat(8, 0x8040201008040201);
    }
    return ON_INTEGERS(size, spread & own_bit, ==, own_bit);
}

INLINE void select_by(int size, const uint8_t *bits, operands x) {
    int per_vec = VEC_BYTES / size;
    int64_t i = 0;
    for (; i + per_vec <= x.count; i += per_vec) {
        uint64_t word = 0;
        memcpy(&word, bits + i / 8, (per_vec + 7) / 8);
        vec mask = expand_bits(size, per_vec < 8 ? word >> i % 8 : word);
        vec_store(x.out + i * size,
                  vec_blend(mask, vec_load(x.a + i * size), vec_load(x.b + i * size)));
    }
    for (; i < x.count; i++)
        memmove(x.out + i * size, (bits[i / 8] >> i % 8 & 1 ? x.a : x.b) + i * size, size);
}

static void step_chunk(const tb_step *step, int64_t first, int64_t count, const char *b) {
    tb_dtype dtype = step->a.dtype;
    int size = tb_dtype_size(dtype);
    const char *a = (const char *)step->a.data + first * size;
    if (step->kind == TB_COMPARE) {
        compare((uint8_t *)step->to.data + first / 8, dtype, a, step->index, b, count);
        return;
    }
    operands x = {(char *)step->to.data + first * size, a, b, count, 0};
    if (step->kind == TB_SELECT || step->kind == TB_SELECTS) {
        SPECIALISE_SIZE(size, 8, select_by, (const uint8_t *)step->mask.data + first / 8, x)
    } else {
        SPECIALISE_DTYPE(dtype, TB_ALL_DTYPES, arithmetic,
                         step->kind == TB_MUL || step->kind == TB_MULS, x)
    }
}

void PER_ISA(tb_vector_step)(const tb_step *step) {
    tb_local to = step->to, a = step->a;
    if (step->kind == TB_DUPLICATE) {
        fill(to.data, to.dtype, step->scalar, to.count);
    } else if (step->kind == TB_CAST) {
        PER_ISA(tb_cast)(to.data, to.dtype, a.data, a.dtype, to.count);
    } else if (a.dtype != TB_MASK) {
        int size = tb_dtype_size(a.dtype);
        int64_t chunk = CHUNK_BYTES / size;
        vec scalars[CHUNK_BYTES / VEC_BYTES];
        if (!step->b.data)
            fill(scalars, a.dtype, step->scalar, tb_min(chunk, to.count));
        for (int64_t i = 0; i < to.count; i += chunk)
            step_chunk(step, i, tb_min(chunk, to.count - i),
                       step->b.data ? (const char *)step->b.data + i * size
                                    : (const char *)scalars);
    }
}
