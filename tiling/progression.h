/* Questions about the terms of first + k * step, answered in the logarithmic time of Euclid's
 * algorithm however many terms there are. No argument may be negative. */
#ifndef TILING_PROGRESSION_H
#define TILING_PROGRESSION_H

#include <stdint.h>

/* How many of the first `terms` leave a remainder below `width` when divided by `period`, where
 * width <= period. */
int64_t tb_count_hits(int64_t first, int64_t step, int64_t terms, int64_t period, int64_t width);

/* The least k whose term leaves such a remainder, or -1 if none ever does. */
int64_t tb_first_hit(int64_t first, int64_t step, int64_t period, int64_t width);

#endif
