/* A race's outcome, for people and for programs. */
#ifndef BENCH_TUNE_ANSWER_H
#define BENCH_TUNE_ANSWER_H

#include "bench/tune/race.h"

/* These need an outcome with a best point. */
void print_answer(const outcome *o, const workload *w, const configuration *best,
                  const candidate_set *c, const char *more_flags);

/* The best point's record, with `margins` and `ties` added. The caller owns it. */
json_t *answer_to_json(const outcome *o);

#endif
