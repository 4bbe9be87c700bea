/* What `explain` prints for a trial that has just been planned, with an explanation. */
#ifndef BENCH_CLI_SHOW_EXPLANATION_H
#define BENCH_CLI_SHOW_EXPLANATION_H

#include "bench/trial/trial.h"

void show_explanation(const trial *t);
void print_explanation_json(const trial *t);

#endif
