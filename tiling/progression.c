#include "tiling/progression.h"

/* The sum of (first + k * step) / period over k < terms: the lattice points under a line. Once
 * the slope is below 1, the same points are counted with the axes swapped. */
static __int128 sum_of_quotients(int64_t first, int64_t step, int64_t terms, int64_t period) {
    __int128 sum = (__int128)terms * (terms - 1) / 2 * (step / period);
    sum += (__int128)terms * (first / period);
    step %= period;
    __int128 top = (__int128)step * terms + first % period;
    if (top < period)
        return sum;
    return sum + sum_of_quotients((int64_t)(top % period), period, (int64_t)(top / period), step);
}

int64_t tb_count_hits(int64_t first, int64_t step, int64_t terms, int64_t period, int64_t width) {
    if (step % period == 0 || terms == 1)
        return first % period < width ? terms : 0;
    /* Adding period - width raises the quotient of exactly those terms that miss. */
    return terms - (int64_t)(sum_of_quotients(first + period - width, step, terms, period) -
                             sum_of_quotients(first, step, terms, period));
}

int64_t tb_first_hit(int64_t first, int64_t step, int64_t period, int64_t width) {
    first %= period;
    step %= period;
    if (first < width)
        return 0;
    if (!step)
        return -1;
    /* A first hit comes just after a wrap, and wrap j lands on (first - j * period) mod step.
     * Mirrored within the width, those landings are a progression of their own. */
    int64_t later_wraps = tb_first_hit(width - 1 + period - first, period, step, width);
    if (later_wraps < 0)
        return -1;
    return (int64_t)(((__int128)(later_wraps + 1) * period - first + step - 1) / step);
}
