/* Brings made-up data within the range that a spec gives. */
#include <math.h>

#include "bench/base/random.h"
#include "bench/data/bin_file.h"
#include "bench/data/data.h"
#include "kernels/simd/isa.h"
#include "kernels/tensor/reference.h"

enum { CHUNK = 512 };

static inline bool is_within(const input_data *range, double number) {
    return (number >= range->a) & (number <= range->b);
}

/* The number of the dtype that is nearest to this one, among those within the range. */
static void store_within(const input_data *range, double number, tb_dtype dtype, void *element) {
    number = fmin(fmax(number, range->a), range->b);
    if (tb_dtype_kind(dtype) <= TB_KIND_INTEGER)
        number = fmax(floor(number), ceil(range->a));
    for (int bit = -26; bit < 0; bit++) {
        tb_encode(tb_real(number), TB_F64, dtype, element);
        double stored = tb_decode(dtype, element).re;
        double step = ldexp(fmax(fabs(number), dtype == TB_F16 ? 0x1p-14 : 0x1p-126), bit);
        if (tb_dtype_kind(dtype) <= TB_KIND_INTEGER || is_within(range, stored) ||
            step > range->b - range->a)
            return;
        number += stored < range->a ? step : -step;
    }
}

/* Where new numbers are drawn from. A range with one far end, such as (0, inf), counts as 16 wide.
 */
typedef struct {
    const input_data *range;
    data_kind kind;
    uint64_t seed;
    double low, width;
    bool covers; /* half of the numbers within the range are drawn anew too */
} source;

static source source_for(const input_data *range, tb_dtype dtype, data_kind kind, uint64_t seed) {
    bool is_open = !dtype_holds(dtype, range->b) || (range->a < 0 && !dtype_holds(dtype, range->a));
    double width = is_open ? fmin(range->b - range->a, 16) : range->b - range->a;
    return (source){range,
                    kind,
                    seed,
                    !is_open ? range->a : fmin(fmax(-8, range->a), range->b - width),
                    width + (tb_dtype_kind(dtype) <= TB_KIND_INTEGER),
                    !is_open && (kind == DATA_FINITE || kind == DATA_EDGES || kind == DATA_LARGE)};
}

static inline int dice_at(const source *s, int64_t index) {
    return (int)(random_at(s->seed, 2 * index + 1) % 32);
}

static inline double draw(const source *s, int64_t index, double old) {
    if (s->kind == DATA_ZERO || s->kind == DATA_TINY || s->kind == DATA_TERMS)
        return old; /* it only moves to the nearest end */
    double share = random_unit(&(generator){s->seed, 2 * index});
    share = s->kind == DATA_OFFSET                           ? 1 - share / 64
            : s->kind == DATA_NEGATIVE                       ? share / 64
            : s->kind == DATA_EDGES && dice_at(s, index) < 2 ? dice_at(s, index)
                                                             : share;
    return s->low + share * s->width;
}

/* Floats are rounded all at once, and only those that end up outside get a second look. */
static void confine_chunk(const source *s, const tb_tensor *t, int64_t first, int count) {
    tb_cast_loop *cast = tb_isa_best()->loops->cast;
    double numbers[CHUNK], stored[CHUNK];
    int places[CHUNK + 1] = {0}, chosen = 0;
    cast(numbers, TB_F64, element_at(t, first), t->dtype, count);
    for (int i = 0; i < count; i++) {
        places[chosen] = i;
        int is_outside = !is_within(s->range, numbers[i]);
        chosen += is_outside | (s->covers && dice_at(s, first + i) < 16);
    }
    for (int n = 0; n < chosen; n++)
        numbers[places[n]] = draw(s, first + places[n], numbers[places[n]]);
    bool is_float = tb_dtype_kind(t->dtype) == TB_KIND_FLOATING;
    if (chosen && is_float) {
        cast(element_at(t, first), t->dtype, numbers, TB_F64, count);
        cast(stored, TB_F64, element_at(t, first), t->dtype, count);
    }
    for (const int *i = places; i < places + chosen; i++)
        if (!is_float || !is_within(s->range, stored[*i]) || !is_within(s->range, numbers[*i]))
            store_within(s->range, numbers[*i], t->dtype, element_at(t, first + *i));
}

void data_confine(const tb_tensor *t, const input_data *range, data_kind kind, uint64_t seed) {
    const source s = source_for(range, t->dtype, kind, seed);
    for (int64_t first = 0, count = tb_elements(t); first < count; first += CHUNK)
        confine_chunk(&s, t, first, (int)tb_min(count - first, CHUNK));
}
