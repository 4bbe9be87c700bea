/* Contiguous copies, and the plain loops that measure the limit. */
#include "kernels/simd/loops.h"
#include "kernels/simd/map.h"

INLINE vec copy_step(tb_dtype dtype, const char *a, const char *b, const constants *k) {
    (void)dtype, (void)b, (void)k;
    return vec_load(a);
}

static __attribute__((noinline)) void copy_any(char *to, const char *from, int64_t bytes,
                                               tb_access access) {
    vec_map(same_dtype(copy_step, TB_U8), (operands){to, from, from, bytes, access},
            (constants){0});
}

/* The staged path makes many short copies of whole lines, and these skip all the set-up. */
void PER_ISA(tb_copy)(void *to, const void *from, int64_t bytes, tb_access access) {
    if (!access && bytes >= FAR_FROM_BYTES && to != from)
        memcpy(to, from, bytes); /* which on some CPUs need not read the lines that it fills */
    else if (((uintptr_t)to | bytes) % LINE_BYTES ||
             (access & TB_IN_PARTS && bytes >= FAR_FROM_BYTES))
        copy_any(to, from, bytes, access);
    else if (access & TB_STREAMING)
        for (int64_t at = 0; at < bytes; at += LINE_BYTES)
            vec_copy_line((char *)to + at, (const char *)from + at, true);
    else
        _Pragma("GCC unroll 2") for (int64_t at = 0; at < bytes; at += LINE_BYTES)
            vec_copy_line((char *)to + at, (const char *)from + at, false);
}

void PER_ISA(tb_fetch)(void *to, const void *from, int64_t bytes, int64_t ahead,
                       tb_owed_fetches *owed) {
    const char *source = from, *later = source + ahead;
    int64_t step = LINE_BYTES, at = 0;
    if (owed->count < TB_MOST_OWED && bytes <= ahead) {
        step /= 2;
        owed->from[owed->count] = later + bytes / 2;
        owed->bytes[owed->count++] = bytes / 2;
    }
    for (; at <= bytes - LINE_BYTES; at += LINE_BYTES, later += step) {
        __builtin_prefetch(later);
        vec_copy_line((char *)to + at, source + at, false);
    }
    if (at < bytes)
        memcpy((char *)to + at, source + at, bytes - at);
}

void PER_ISA(tb_deliver)(void *to, const void *from, int64_t bytes, tb_access access,
                         tb_owed_fetches *owed) {
    const bool joins = owed->count && !(((uintptr_t)to | bytes) % LINE_BYTES);
    const int64_t along = joins ? bytes / 2 : 0;
    for (int i = 0; i < owed->count; i++) /* what the loop below does not reach */
        for (int64_t at = along; at < owed->bytes[i]; at += LINE_BYTES)
            __builtin_prefetch(owed->from[i] + at);
    if (joins) {
        const char *first = owed->from[0], *last = owed->from[owed->count - 1];
        for (int64_t at = 0; at < bytes; at += LINE_BYTES) {
            __builtin_prefetch(first + at / 2);
            __builtin_prefetch(last + at / 2);
            vec_copy_line((char *)to + at, (const char *)from + at, access & TB_STREAMING);
        }
    } else {
        PER_ISA(tb_copy)(to, from, bytes, access);
    }
    owed->count = 0;
}

/* The dtype only carries how many input vectors go into one of output. */
INLINE vec mix_step(tb_dtype dtype, const char *a, const char *b, const constants *k) {
    (void)k;
    vec mixed = {0};
    UNROLLED_FOR (int i = 0; i < tb_dtype_size(dtype); i++)
        mixed += vec_load(a + i * VEC_BYTES) + vec_load(b + i * VEC_BYTES);
    return mixed;
}

INLINE void mix(int ratio, operands x) {
    static const tb_dtype of_size[] = {[1] = TB_U8, [2] = TB_U16, [4] = TB_U32, [8] = TB_U64};
    vec_map((kernel){mix_step, of_size[ratio], ratio, 1}, x, (constants){0});
}

void PER_ISA(tb_traffic)(void *out, const void *a, const void *b, int64_t bytes, int ratio,
                         tb_access access) {
    SPECIALISE_SIZE(ratio, 8, mix, (operands){out, a, b, bytes, access})
}

void PER_ISA(tb_read_only)(const void *from, int64_t bytes, tb_access access) {
    int64_t part = access & TB_READS_IN_PARTS && bytes >= FAR_FROM_BYTES ? part_bytes(bytes) : 0;
    for (int64_t at = 0; at < part; at += LINE_BYTES)
        UNROLLED_FOR (int p = 0; p < FAR_PARTS; p++)
            (void)((const volatile char *)from)[p * part + at];
    for (int64_t at = FAR_PARTS * part; at < bytes; at += LINE_BYTES) {
        __builtin_prefetch((const char *)from + at + TB_PAGE_BYTES);
        (void)((const volatile char *)from)[at];
    }
}
