/* The table of dtypes, and the rules for mixing them. */
#ifndef KERNELS_TENSOR_DTYPE_H
#define KERNELS_TENSOR_DTYPE_H

#include "tilebench/op.h"

enum { TB_DTYPE_COUNT = TB_MASK, TB_ALL_DTYPES = TB_SET(TB_DTYPE_COUNT) - 1 };

enum {
    TB_FLOATS = TB_SET(TB_F16) | TB_SET(TB_BF16) | TB_SET(TB_F32),
    TB_REALS = TB_ALL_DTYPES & ~(TB_SET(TB_C64) | TB_SET(TB_C128)),
};

/* In rising order of promotion. */
typedef enum { TB_KIND_BOOL, TB_KIND_INTEGER, TB_KIND_FLOATING, TB_KIND_COMPLEX } tb_kind;

typedef struct {
    const char *name;
    const char *aliases[3];
    int size; /* bytes */
    tb_kind kind;
    bool is_signed;
} tb_dtype_info;

/* In the header, so that a lookup folds away where a kernel is specialised for one dtype. */
static const tb_dtype_info tb_dtypes[] = {
    [TB_F16] = {"f16", {"float16", "fp16", "half"}, 2, TB_KIND_FLOATING, true},
    [TB_BF16] = {"bf16", {"bfloat16"}, 2, TB_KIND_FLOATING, true},
    [TB_F32] = {"f32", {"float32", "fp32", "float"}, 4, TB_KIND_FLOATING, true},
    [TB_F64] = {"f64", {"float64", "fp64", "double"}, 8, TB_KIND_FLOATING, true},
    [TB_I8] = {"i8", {"int8"}, 1, TB_KIND_INTEGER, true},
    [TB_U8] = {"u8", {"uint8"}, 1, TB_KIND_INTEGER, false},
    [TB_I16] = {"i16", {"int16"}, 2, TB_KIND_INTEGER, true},
    [TB_U16] = {"u16", {"uint16"}, 2, TB_KIND_INTEGER, false},
    [TB_I32] = {"i32", {"int32", "int"}, 4, TB_KIND_INTEGER, true},
    [TB_U32] = {"u32", {"uint32"}, 4, TB_KIND_INTEGER, false},
    [TB_I64] = {"i64", {"int64"}, 8, TB_KIND_INTEGER, true},
    [TB_U64] = {"u64", {"uint64"}, 8, TB_KIND_INTEGER, false},
    [TB_BOOL] = {"bool", {"boolean"}, 1, TB_KIND_BOOL, false},
    [TB_C64] = {"c64", {"complex64"}, 8, TB_KIND_COMPLEX, true},
    [TB_C128] = {"c128", {"complex128"}, 16, TB_KIND_COMPLEX, true},
    [TB_MASK] = {"mask", {0}, 0, TB_KIND_BOOL, false},
};

static inline int tb_dtype_size(tb_dtype dtype) {
    return tb_dtypes[dtype].size;
}

static inline int tb_dtype_bits(tb_dtype dtype) {
    return dtype == TB_MASK ? 1 : 8 * tb_dtypes[dtype].size;
}

static inline const char *tb_dtype_name(tb_dtype dtype) {
    return tb_dtypes[dtype].name;
}

static inline tb_kind tb_dtype_kind(tb_dtype dtype) {
    return tb_dtypes[dtype].kind;
}

/* By name or alias, in any letter case. */
bool tb_dtype_find(const char *name, tb_dtype *dtype);

/* The names in a set, as "f16 f32". */
typedef struct {
    char text[80];
} tb_dtype_list;
tb_dtype_list tb_dtype_names(uint32_t set);

/* As torch.promote_types, except that u16, u32 and u64 combine only with themselves. */
bool tb_promote(tb_dtype a, tb_dtype b, tb_dtype *promoted);

/* Whether a result may be cast to an output: never to a lower kind. */
static inline bool tb_can_cast(tb_dtype from, tb_dtype to) {
    return tb_dtype_kind(from) <= tb_dtype_kind(to);
}

#endif
