/* The kinds of made-up data. */
#ifndef BENCH_DATA_MADE_UP_H
#define BENCH_DATA_MADE_UP_H

#include "bench/data/data.h"

/* Writes `count` elements of an input of this shape and dtype, densely, from index `first` on. */
void data_make(data_kind kind, uint64_t seed, int input, const tb_tensor *like, int64_t first,
               int64_t count, void *elements);

#endif
