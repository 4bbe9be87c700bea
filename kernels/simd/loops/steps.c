/* The vector steps of steps.h. */
#include "kernels/simd/arithmetic.h"
#include "kernels/simd/loops.h"
#include "kernels/simd/map.h"
#include "kernels/simd/step.h"

DEFINE_STEP(add_step, vec_add(dtype, a, b))
DEFINE_STEP(sub_step, vec_sub(dtype, a, b))
DEFINE_STEP(mul_step, vec_mul(dtype, a, b))
DEFINE_STEP(div_step, vec_div(dtype, a, b))
DEFINE_STEP(maximum_step, vec_extreme(dtype, true, a, b))
DEFINE_STEP(minimum_step, vec_extreme(dtype, false, a, b))
DEFINE_STEP(exp_step, vec_apply(dtype, vec_exp, a))
DEFINE_STEP(log_step, vec_apply(dtype, vec_log, a))
DEFINE_STEP(tanh_step, vec_apply(dtype, vec_tanh, a))
DEFINE_STEP(sqrt_step, vec_apply(dtype, vec_sqrt, a))
DEFINE_STEP(reciprocal_step, vec_apply(dtype, vec_reciprocal, a))

/* Local tensors are in the cache and start on whole blocks, so the plainest loop serves. */
INLINE void map_local(tb_dtype dtype, vec_step *step, operands x) {
    kernel f = same_dtype(step, dtype);
    x.access = 0; /* which the compiler must know */
    map_vectors(f, x, NULL);
    advance(&x, f, x.count & -(VEC_BYTES / f.out_size));
    if (x.count)
        map_few(f, x, (constants){0}, x.count);
}

static void arithmetic(tb_step_kind kind, tb_dtype dtype, operands x) {
#define MAP(dtype, set, step) SPECIALISE_DTYPE(dtype, set, map_local, step, x) break
    switch (kind) {
    case TB_ADD:
    case TB_ADDS: MAP(as_signed(dtype), WRAPPING_DTYPES, add_step);
    case TB_SUB:
    case TB_SUBS: MAP(as_signed(dtype), WRAPPING_DTYPES & ~TB_SET(TB_BOOL), sub_step);
    case TB_MUL:
    case TB_MULS: MAP(as_signed(dtype), WRAPPING_DTYPES, mul_step);
    case TB_DIV:
    case TB_DIVS: MAP(dtype, TB_FLOATS | TB_SET(TB_F64), div_step);
    case TB_MAXIMUM:
    case TB_MAXS: MAP(dtype, TB_REALS, maximum_step);
    case TB_MINIMUM:
    case TB_MINS: MAP(dtype, TB_REALS, minimum_step);
    case TB_EXP: MAP(dtype, TB_FLOATS, exp_step);
    case TB_LOG: MAP(dtype, TB_FLOATS, log_step);
    case TB_TANH: MAP(dtype, TB_FLOATS, tanh_step);
    case TB_SQRT: MAP(dtype, TB_FLOATS, sqrt_step);
    case TB_RECIPROCAL: MAP(dtype, TB_FLOATS, reciprocal_step);
    default: break; /* tb_core_step() refuses unknown steps */
    }
}

/* Steps work through their operands in chunks, so that a scalar can be a short array. */
enum { CHUNK_BYTES = 2048 };

/* Chunks are added in double, so the error does not grow with the length. */
static tb_value reduce(bool sums, tb_local a) {
    enum { CHUNK = CHUNK_BYTES / 4 };
    f32v neutral = vec_f32(sums ? 0 : -__builtin_inff()), largest = neutral;
    f32v chunk[CHUNK / F32_LANES];
    double sum = 0;
    for (int64_t first = 0; first < a.count; first += CHUNK) {
        int64_t count = tb_min(CHUNK, a.count - first), last = (count - 1) / F32_LANES;
        chunk[last] = neutral;
        PER_ISA(tb_cast_floats)
        (chunk, TB_F32, (char *)a.data + first * tb_dtype_size(a.dtype), a.dtype, count, 0);
        for (int64_t live = last + 1; live > 1; live -= live / 2) /* pairwise */
            for (int64_t i = 0, j = live - 1; i < j; i++, j--)
                chunk[i] = sums ? chunk[i] + chunk[j] : vec_maximum(chunk[i], chunk[j]);
        if (sums)
            sum += vec_sum_across(chunk[0])[0];
        else
            largest = vec_maximum(largest, chunk[0]);
    }
    return tb_real(sums ? sum : vec_max_across(largest)[0]);
}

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
    SPECIALISE_DTYPE(dtype, TB_REALS, less_equal_bits, bits, a, b, count)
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
        arithmetic(step->kind, dtype, x);
    }
}

void PER_ISA(tb_vector_step)(const tb_step *step) {
    tb_local to = step->to, a = step->a;
    if (step->result) {
        *step->result = reduce(step->kind == TB_SUM_OF, a);
    } else if (step->kind == TB_DUPLICATE) {
        fill(to.data, to.dtype, step->scalar, to.count);
    } else if (step->kind == TB_CAST) {
        PER_ISA(tb_cast)(to.data, to.dtype, a.data, a.dtype, to.count);
    } else if (step->b.data && step->kind != TB_COMPARE) {
        step_chunk(step, 0, to.count, step->b.data);
    } else {
        int size = tb_dtype_size(a.dtype);
        int64_t chunk = CHUNK_BYTES >> __builtin_ctz(size);
        vec scalars[CHUNK_BYTES / VEC_BYTES];
        if (!step->b.data)
            fill(scalars, a.dtype, step->scalar, tb_min(chunk, to.count));
        for (int64_t i = 0; i < to.count; i += chunk)
            step_chunk(step, i, tb_min(chunk, to.count - i),
                       step->b.data ? (const char *)step->b.data + i * size
                                    : (const char *)scalars);
    }
}
