/* The kinds of made-up data. */
#include "bench/data/data.h"

#include <assert.h>
#include <math.h>
#include <string.h>

#include "bench/base/memory.h"
#include "bench/base/random.h"
#include "kernels/simd/isa.h"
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
    int64_t column;   /* and of its columns */
} stretch;

/* A kind starts from bit patterns, which it may then change. */
typedef struct {
    const char *name;
    bool is_plain, is_positive;
    bool replaces; /* its change ignores the patterns, except those of bools */
    enum { NO_SPECIALS, RARE_SPECIALS, MANY_SPECIALS } specials;
    void (*change)(stretch s);
    void (*renumber)(stretch s, double *numbers); /* likewise, for all elements as reals */
} kind_row;

static inline uint64_t pattern_at(const recipe *r, kind_row kind, uint64_t seed, int input,
                                  int64_t position) {
    if (kind.is_plain)
        return (random_at(seed + 2 + input, position) & r->random) | r->fixed;
    /* All inputs share `common`: they tie at one position in 8, and are special at one in 4. */
    uint64_t common = random_at(seed, position), choice = common >> 56;
    uint64_t bits = random_at(seed + 1 + (choice % 8 != 0) * (1 + input), position);
    uint64_t special = r->specials[bits >> 8 & (SPECIALS - 1)] | (bits & r->sign);
    if (kind.specials == MANY_SPECIALS)
        return choice / 8 % 4 ? (bits & r->random) | r->fixed : special;
    /* The rarity changes from stretch to stretch, so that it suits rows of any length. */
    if (kind.specials == RARE_SPECIALS && !input && !(common & ones(4 + (position >> 10) % 4 * 3)))
        return r->specials[bits >> 8 & 3 ? 2 : 0] | (bits & r->sign);
    return (r->least + (bits & r->range)) | (kind.is_positive ? 0 : bits & r->sign);
}

__attribute__((always_inline)) static inline void fill_patterns(kind_row kind, stretch s, recipe r,
                                                                int size) {
    int parts = tb_dtype_size(s.dtype) / size;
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

/* The usual cases get loops of their own. */
static void make_patterns(kind_row kind, stretch s) {
    format f = format_of(s.dtype);
    kind_row usual = {.is_positive = kind.is_positive};
    if (kind.is_plain || kind.specials || (f.bits != 16 && f.bits != 32))
        fill_patterns(kind, s, recipe_for(f), (f.bits + 7) / 8);
    else if (f.bits == 16)
        fill_patterns(usual, s, recipe_for(f), 2);
    else
        fill_patterns(usual, s, recipe_for(f), 4);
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

static bool is_whole(const stretch *s) {
    return tb_dtype_kind(s->dtype) == TB_KIND_INTEGER;
}

static void make_small(stretch s, double *numbers) {
    generator g = {s.seed + 999 + s.input, s.first};
    int low = tb_dtypes[s.dtype].is_signed ? -11 : 0, high = low ? 11 : 15;
    for (int64_t i = 0; i < s.count; i++)
        numbers[i] = low + floor(random_unit(&g) * (high - low + 1));
}

static void shift_down(stretch s, double *numbers) {
    for (int64_t i = 0; i < s.count; i++)
        numbers[i] = numbers[i] - 125;
}

static void make_zeros(stretch s) {
    memset(s.elements, 0, s.count * tb_dtype_size(s.dtype));
}

static void make_tiny(stretch s, double *numbers) {
    int low = tb_dtypes[s.dtype].is_signed ? -1 : 0;
    generator g = {s.seed + 999 + s.input, s.first};
    for (int64_t i = 0; s.dtype != TB_BOOL && i < s.count; i++)
        numbers[i] = is_whole(&s) ? (double)random_between(&g, low, 1) : numbers[i] / 256;
}

/* Integers get any number of bits, to beyond what f32 holds, and beyond 32 if they have more. */
static void make_large(stretch s, double *numbers) {
    int width = tb_dtype_bits(s.dtype), is_signed = tb_dtypes[s.dtype].is_signed;
    int most_bits = width == 64 ? 34 : (int)tb_min(width - is_signed, 26);
    for (int64_t i = 0; s.dtype != TB_BOOL && i < s.count; i++) {
        uint64_t bits = random_at(s.seed + 999 + s.input, s.first + i);
        if (s.dtype == TB_F16 && (bits >> 16) % tb_min(1 + (s.first + i) / 128, 1024))
            continue; /* ever fewer, so that no partial sum overflows */
        double size = (double)(bits >> 16 & ones(most_bits - (int)(bits & 255) % most_bits / 2));
        numbers[i] = !is_whole(&s) ? numbers[i] * 125 : is_signed && bits & 256 ? -size : size;
    }
}

/* The spread is some tens of steps of the dtype in 16 bits, and more in wider ones. */
static void make_offset(stretch s, double *numbers) {
    double mean = tb_dtype_bits(s.dtype) > 16 ? 1000 : s.dtype == TB_BF16 ? 30 : 100;
    if (is_whole(&s))
        make_small(s, numbers);
    for (int64_t i = 0; s.dtype != TB_BOOL && i < s.count; i++)
        numbers[i] = mean + numbers[i] / (is_whole(&s) ? 1 : 4);
}

static void make_negative(stretch s, double *numbers) {
    make_offset(s, numbers);
    for (int64_t i = 0; tb_dtypes[s.dtype].is_signed && i < s.count; i++)
        numbers[i] = -numbers[i];
}

/* One in 8 at first, and then ever fewer, so that long rows have just one, and some rows none. */
static void plant_non_finite(stretch s) {
    static const double kinds[] = {NAN, INFINITY, -INFINITY};
    for (int64_t i = 0; tb_dtype_kind(s.dtype) == TB_KIND_FLOATING && i < s.count; i++) {
        uint64_t bits = random_at(s.seed + 999 + s.input, s.first + i);
        if ((bits >> 8) % tb_min(8 + (s.first + i) / 8, 4096) == 0)
            store(&s, i, kinds[(bits & 255) % COUNT_OF(kinds)]);
    }
}

/* From 0 to 6, and 3 on average at even and at odd places. Neighbours differ by an odd number. */
static int level_at(const stretch *s, int64_t place) {
    int odd = (int)(place & 1);
    uint64_t bits = random_at(s->seed + 999 + s->input, place);
    return 2 * (int)(odd ? bits % 3 : bits % 4) + odd;
}

/* Each is the step from one level to the next, so neighbours add up to 6 at most, however many. */
static void make_terms(stretch s, double *numbers) {
    int level = level_at(&s, s.first);
    for (int64_t i = 0; s.dtype != TB_BOOL && i < s.count; i++) {
        int next = level_at(&s, s.first + i + 1);
        double step = next - level;
        level = next;
        numbers[i] = is_whole(&s) && !tb_dtypes[s.dtype].is_signed ? fabs(step) : step;
    }
}

/* Integers start from 1, so that they can divide. */
static void make_positive(stretch s, double *numbers) {
    generator g = {s.seed + 999 + s.input, s.first};
    for (int64_t i = 0; i < s.count; i++)
        numbers[i] = (double)random_between(&g, 1, 11);
}

/* bf16 holds whole numbers only up to 256, which sums of more than 4096 signs often pass. So long
 * columns of the second input get zeros, at other places than their neighbours. */
static void make_signs(stretch s) {
    int64_t period = s.input && s.dtype == TB_BF16 ? tb_ceil_div(s.column, 4096) : 1;
    int size = tb_dtype_size(s.dtype);
    uint64_t numbers[3][2] = {0};
    tb_encode(tb_int(1), TB_I32, s.dtype, numbers[1]);
    tb_encode(tb_int(-1), TB_I32, s.dtype, numbers[2]);
    for (int64_t i = 0, at = s.first; i < s.count; i++, at++) {
        bool is_zero = period > 1 && (at / s.row + at % s.row) % period;
        memcpy(s.elements + i * size,
               numbers[is_zero ? 0 : 1 + (random_at(s.seed + 999 + s.input, at) & 1)], size);
    }
}

static const kind_row KINDS[DATA_KIND_COUNT] = {
    [DATA_PLAIN] = {.is_plain = true},
    [DATA_FINITE] = {"ordinary"},
    [DATA_POSITIVE] = {"positive", .is_positive = true},
    [DATA_AWKWARD] = {.specials = MANY_SPECIALS},
    [DATA_SPARSE] = {.specials = RARE_SPECIALS, .change = mask_first_row},
    [DATA_PEAKED] = {.change = make_peaks},
    [DATA_SMALL] = {.renumber = make_small, .replaces = true},
    [DATA_FAR_BELOW] = {.renumber = shift_down},
    [DATA_SMALL_POSITIVE] = {.renumber = make_positive, .replaces = true},
    [DATA_ZERO] = {"zero", .change = make_zeros, .replaces = true},
    [DATA_TINY] = {"tiny", .renumber = make_tiny},
    [DATA_LARGE] = {"large", .renumber = make_large},
    [DATA_OFFSET] = {"offset", .renumber = make_offset},
    [DATA_NEGATIVE] = {"negative", .renumber = make_negative},
    [DATA_EDGES] = {"edges"},
    [DATA_NON_FINITE] = {"non-finite", .change = plant_non_finite},
    [DATA_SIGNS] = {.change = make_signs, .replaces = true},
    [DATA_TERMS] = {"terms", .renumber = make_terms, .replaces = true},
};

const char *data_kind_name(data_kind kind) {
    return KINDS[kind].name;
}

void data_make(data_kind kind, uint64_t seed, int input, const tb_tensor *like, int64_t first,
               int64_t count, void *elements) {
    int64_t row = like->rank ? like->shape[like->rank - 1] : 1;
    int64_t column = like->rank > 1 ? like->shape[like->rank - 2] : 1;
    stretch s = {seed, input, like->dtype, first, count, elements, row, tb_elements(like), column};
    const kind_row *k = &KINDS[kind];
    bool has_patterns = !k->replaces || s.dtype == TB_BOOL;
    if (has_patterns)
        make_patterns(*k, s);
    if (k->change)
        k->change(s);
    tb_cast_loop *cast = tb_isa_best()->loops->cast;
    double numbers[512];
    for (; k->renumber && count > 0; count -= s.count, s.first += s.count) {
        s.count = tb_min(count, COUNT_OF(numbers));
        if (has_patterns)
            cast(numbers, TB_F64, s.elements, s.dtype, s.count);
        k->renumber(s, numbers);
        cast(s.elements, s.dtype, numbers, TB_F64, s.count);
        s.elements += s.count * tb_dtype_size(s.dtype);
    }
}
