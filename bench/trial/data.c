#include "bench/trial/data.h"

#include <assert.h>
#include <math.h>
#include <string.h>

#include "bench/base/random.h"
#include "kernels/tensor/reference.h"

/* A real number, or one half of a complex one. Integers have no mantissa. */
typedef struct {
    int bits, mantissa;
} format;

static format format_of(tb_dtype dtype) {
    tb_kind kind = tb_dtype_kind(dtype);
    int bits = kind == TB_KIND_BOOL ? 1 : tb_dtype_bits(dtype) / (kind == TB_KIND_COMPLEX ? 2 : 1);
    assert(bits > 0);
    if (kind <= TB_KIND_INTEGER)
        return (format){bits, 0};
    return (format){bits, dtype == TB_BF16 ? 7 : bits == 16 ? 10 : bits == 32 ? 23 : 52};
}

static uint64_t ones(int bits) {
    return bits ? ~UINT64_C(0) >> (64 - bits) : 0;
}

enum { SPECIALS = 8, OUTLIER = 320 };
enum {
    SIGNED_REALS = TB_FLOATS | TB_SET(TB_F64) | TB_SET(TB_I8) | TB_SET(TB_I16) | TB_SET(TB_I32) |
                   TB_SET(TB_I64)
};

/* The bit patterns that numbers are made of. */
typedef struct {
    uint64_t random, fixed; /* an ordinary number is random bits within one mask, plus the other */
    uint64_t sign, specials[SPECIALS];
    uint64_t least, range; /* of the magnitudes in DATA_FINITE */
} recipe;

static recipe recipe_for(format f) {
    uint64_t sign = UINT64_C(1) << (f.bits - 1), most = sign - 1;
    if (f.bits == 1)
        return (recipe){.random = 1, .sign = 1};
    if (!f.mantissa)
        return (recipe){ones(f.bits), 0, sign, {0, 0, 1, 2, most, most, most - 1, most / 2 + 1}, 0,
                        most};
    uint64_t fraction = ones(f.mantissa), infinity = most & ~fraction, two = sign / 2;
    uint64_t nan = infinity | (fraction + 1) / 2, one = two - (fraction + 1);
    return (recipe){sign | ones(f.mantissa + 2), /* magnitudes from 2 up to 32 */
                    two,
                    sign,
                    {nan, nan | 1, infinity, infinity - 1, 0, 1, fraction, one},
                    one - 5 * (fraction + 1),
                    ones(f.mantissa + 3)};
}

static inline uint64_t number_at(const recipe *r, data_kind kind, uint64_t seed, int input,
                                 int64_t position) {
    uint64_t bits = random_at(seed + 2 + input, position);
    if (kind == DATA_PLAIN)
        return (bits & r->random) | r->fixed;
    /* All inputs share `common`: they tie at one position in 8, and are special at one in 4. */
    uint64_t common = random_at(seed, position), choice = common >> 56;
    bits = choice % 8 ? bits : random_at(seed + 1, position);
    uint64_t special = r->specials[bits >> 8 & (SPECIALS - 1)] | (bits & r->sign);
    if (kind == DATA_AWKWARD)
        return choice / 8 % 4 ? (bits & r->random) | r->fixed : special;
    /* The rarity changes from stretch to stretch, so that it suits rows of any length. */
    if (kind == DATA_SPARSE && !input && !(common & ones(4 + (position >> 10) % 4 * 3)))
        return r->specials[bits >> 8 & 3 ? 2 : 0] | (bits & r->sign);
    return (r->least + (bits & r->range)) | (kind == DATA_POSITIVE ? 0 : bits & r->sign);
}

/* Each step up from -16 is half as likely as the last. */
static void make_peaks(uint64_t seed, tb_dtype dtype, int64_t first, int64_t count,
                       char *elements) {
    for (int64_t i = 0; i < count; i++) {
        uint64_t bits = random_at(seed + 2, first + i);
        double value = __builtin_ctzll(bits | 1 << 14) - 16 + (double)(bits >> 48) / 65536;
        tb_encode(tb_real(value), TB_F64, dtype, elements + i * tb_dtype_size(dtype));
    }
}

void data_make(data_kind kind, uint64_t seed, int input, tb_dtype dtype, int64_t first,
               int64_t count, void *elements) {
    if (kind == DATA_PEAKED && !input && (TB_SET(dtype) & SIGNED_REALS)) {
        make_peaks(seed, dtype, first, count, elements);
        return;
    }
    format f = format_of(dtype);
    recipe r = recipe_for(f);
    int size = (f.bits + 7) / 8, parts = tb_dtype_size(dtype) / size;
    for (int64_t i = 0; i < count * parts; i++) {
        uint64_t number = number_at(&r, kind, seed, input, first * parts + i);
        switch (size) {
        case 1: ((uint8_t *)elements)[i] = number; break;
        case 2: ((uint16_t *)elements)[i] = number; break;
        case 4: ((uint32_t *)elements)[i] = number; break;
        default: ((uint64_t *)elements)[i] = number;
        }
    }
}

void data_mark_row(data_kind kind, uint64_t seed, const tb_tensor *tensor, int64_t first,
                   int64_t count, void *elements) {
    int64_t length = tensor->rank ? tensor->shape[tensor->rank - 1] : 1, all = tb_elements(tensor);
    tb_dtype dtype = tensor->dtype;
    if (length == all || tb_dtype_kind(dtype) != TB_KIND_FLOATING)
        return;
    int64_t outlier = all - 1 - length / 2 - first, size = tb_dtype_size(dtype);
    if (kind == DATA_PEAKED && outlier >= 0 && outlier < count)
        tb_encode(tb_real(OUTLIER), TB_F64, dtype, (char *)elements + outlier * size);
    if (kind != DATA_SPARSE || first >= length)
        return;
    data_make(DATA_FINITE, seed, 0, dtype, first, tb_min(count, length - first), elements);
    for (int64_t i = 0; i < tb_min(count, length * 3 / 4 - first); i++)
        tb_encode(tb_real(-INFINITY), TB_F64, dtype, (char *)elements + i * size);
}

/* The address of an element, and how many from it on lie `stride` apart. */
static char *locate(const tb_tensor *view, int64_t index, int64_t *run, int64_t *stride) {
    int64_t offset = 0, inner = 1;
    bool even = true;
    *run = 1;
    *stride = view->rank ? view->strides[view->rank - 1] : 1;
    for (int d = view->rank - 1; d >= 0; d--) {
        offset += index / inner % view->shape[d] * view->strides[d];
        even = even && view->strides[d] == inner * *stride;
        inner *= view->shape[d];
        if (even)
            *run = inner - index % inner;
    }
    return (char *)view->data + offset * tb_dtype_size(view->dtype);
}

static void transfer(const tb_tensor *view, int64_t first, int64_t count, char *dense, bool write) {
    int size = tb_dtype_size(view->dtype);
    for (int64_t run, stride; count; first += run, count -= run) {
        char *at = locate(view, first, &run, &stride);
        run = tb_min(run, count);
        int64_t piece = stride == 1 ? run * size : size;
        for (char *end = dense + run * size; dense < end; dense += piece, at += stride * size)
            memcpy(write ? at : dense, write ? dense : at, piece);
    }
}

void view_read(const tb_tensor *view, int64_t first, int64_t count, void *elements) {
    transfer(view, first, count, elements, false);
}

void view_write(const tb_tensor *view, int64_t first, int64_t count, const void *elements) {
    transfer(view, first, count, (char *)elements, true);
}
