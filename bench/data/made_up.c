/* The kinds of made-up data. */
#include "bench/data/data.h"

#include <assert.h>
#include <math.h>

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

/* The elements that are asked for. */
typedef struct {
    uint64_t seed;
    int input;
    tb_dtype dtype;
    int64_t first, count;
    char *elements;
    int64_t row, all; /* the elements of the tensor's rows, and of all of it */
} stretch;

/* A kind starts from bit patterns, which it may then change. */
typedef struct {
    bool is_plain, is_positive;
    enum { NO_SPECIALS, RARE_SPECIALS, MANY_SPECIALS } specials;
    void (*change)(stretch s);
} kind_row;

static inline uint64_t pattern_at(const recipe *r, kind_row kind, uint64_t seed, int input,
                                  int64_t position) {
    uint64_t bits = random_at(seed + 2 + input, position);
    if (kind.is_plain)
        return (bits & r->random) | r->fixed;
    /* All inputs share `common`: they tie at one position in 8, and are special at one in 4. */
    uint64_t common = random_at(seed, position), choice = common >> 56;
    bits = choice % 8 ? bits : random_at(seed + 1, position);
    uint64_t special = r->specials[bits >> 8 & (SPECIALS - 1)] | (bits & r->sign);
    if (kind.specials == MANY_SPECIALS)
        return choice / 8 % 4 ? (bits & r->random) | r->fixed : special;
    /* The rarity changes from stretch to stretch, so that it suits rows of any length. */
    if (kind.specials == RARE_SPECIALS && !input && !(common & ones(4 + (position >> 10) % 4 * 3)))
        return r->specials[bits >> 8 & 3 ? 2 : 0] | (bits & r->sign);
    return (r->least + (bits & r->range)) | (kind.is_positive ? 0 : bits & r->sign);
}

static void make_patterns(kind_row kind, stretch s) {
    format f = format_of(s.dtype);
    recipe r = recipe_for(f);
    int size = (f.bits + 7) / 8, parts = tb_dtype_size(s.dtype) / size;
    for (int64_t i = 0; i < s.count * parts; i++) {
        uint64_t pattern = pattern_at(&r, kind, s.seed, s.input, s.first * parts + i);
        switch (size) {
        case 1: ((uint8_t *)s.elements)[i] = pattern; break;
        case 2: ((uint16_t *)s.elements)[i] = pattern; break;
        case 4: ((uint32_t *)s.elements)[i] = pattern; break;
        default: ((uint64_t *)s.elements)[i] = pattern;
        }
    }
}

static void store(const stretch *s, int64_t i, double number) {
    tb_encode(tb_real(number), TB_F64, s->dtype, s->elements + i * tb_dtype_size(s->dtype));
}

/* In a first input that has several rows of floats, one row differs from the rest. */
static bool has_odd_row(const stretch *s) {
    return !s->input && s->row < s->all && tb_dtype_kind(s->dtype) == TB_KIND_FLOATING;
}

/* The first row is -inf up to its last quarter, as attention scores under a mask are. */
static void mask_first_row(stretch s) {
    if (!has_odd_row(&s))
        return;
    s.count = tb_min(s.count, s.row - s.first);
    make_patterns((kind_row){.specials = NO_SPECIALS}, s);
    for (int64_t i = 0; i < tb_min(s.count, s.row * 3 / 4 - s.first); i++)
        store(&s, i, -INFINITY);
}

/* Each step up from -16 is half as likely as the last. The last row has an element whose
 * exponential overflows f32, and whose square f16. */
static void make_peaks(stretch s) {
    int64_t outlier = has_odd_row(&s) ? s.all - 1 - s.row / 2 : -1;
    for (int64_t i = 0; !s.input && TB_SET(s.dtype) & SIGNED_REALS && i < s.count; i++) {
        uint64_t bits = random_at(s.seed + 2, s.first + i);
        double peak = __builtin_ctzll(bits | 1 << 14) - 16 + (double)(bits >> 48) / 65536;
        store(&s, i, s.first + i == outlier ? OUTLIER : peak);
    }
}

static void make_small(stretch s) {
    generator g = {s.seed + 999 + s.input, s.first};
    int low = tb_dtypes[s.dtype].is_signed ? -11 : 0, high = low ? 11 : 15;
    for (int64_t i = 0; i < s.count; i++)
        store(&s, i, low + floor(random_unit(&g) * (high - low + 1)));
}

static void shift_down(stretch s) {
    for (int64_t i = 0; i < s.count; i++)
        store(&s, i, tb_decode(s.dtype, s.elements + i * tb_dtype_size(s.dtype)).re - 125);
}

static const kind_row KINDS[] = {
    [DATA_PLAIN] = {.is_plain = true},
    [DATA_FINITE] = {.specials = NO_SPECIALS},
    [DATA_POSITIVE] = {.is_positive = true},
    [DATA_AWKWARD] = {.specials = MANY_SPECIALS},
    [DATA_SPARSE] = {.specials = RARE_SPECIALS, .change = mask_first_row},
    [DATA_PEAKED] = {.change = make_peaks},
    [DATA_SMALL] = {.change = make_small},
    [DATA_FAR_BELOW] = {.change = shift_down},
};

void data_make(data_kind kind, uint64_t seed, int input, const tb_tensor *like, int64_t first,
               int64_t count, void *elements) {
    int64_t row = like->rank ? like->shape[like->rank - 1] : 1;
    stretch s = {seed, input, like->dtype, first, count, elements, row, tb_elements(like)};
    make_patterns(KINDS[kind], s);
    if (KINDS[kind].change)
        KINDS[kind].change(s);
}
