/* One configuration of an Ascend C operator for all of its workloads, as its source can hold only
 * one: of the safe candidates, that with the least estimated time in all.
 *
 *     choice c = {.set = &candidates};
 *     for each workload:  race(); choice_add(&c, workload, &batch);
 *     choose(&c, ...);
 *     choice_free(&c); */
#ifndef BENCH_TUNE_CHOICE_H
#define BENCH_TUNE_CHOICE_H

#include "bench/measure/batch.h"
#include "bench/tune/candidates.h"
#include "bench/tune/safety.h"

typedef struct {
    const workload *workload;
    char *name;
    double *seconds; /* of each of the set's configurations; infinite unless it is ok */
    bool *unconfirmed;
    json_t **records; /* of their points, if those are kept; NULL where there is none */
} choice_row;

typedef struct {
    const candidate_set *set;
    bool keeps_records;
    choice_row *rows; /* of the workloads that some configuration runs */
    size_t row_count;

    /* From choose(). */
    const configuration *chosen; /* NULL if none runs every workload */
    const configuration *source; /* the chosen version as it is */
    safety_verdict verdict;
    char *checked;      /* the verdict in words; NULL if the source is chosen */
    size_t passed_over; /* faster candidates that were unsafe */
    const configuration *fastest_unsafe;
    char *why_unsafe;
    edited_files edits; /* if a patch was asked for */
} choice;

/* False if no configuration runs the workload, which is then left out. */
bool choice_add(choice *c, const workload *w, const batch *b);

/* The points for a run file, which the caller owns. After choose(), those that it passed over are
 * infeasible, so that no report advises them. */
json_t *choice_records(const choice *c);

/* With `patches`, it is the patched source that is checked, and that must get the estimates. */
bool choose(choice *c, const settings *s, double effort, bool patches, tb_error *error);

/* The time of one call of each workload, or of all its calls in a profile. */
double total_seconds(const choice *c, const configuration *config);

/* The version that was chosen. */
const ascendc_op *chosen_op(const choice *c);

/* choice_text.c. The caller owns the object. */
void print_choice(FILE *out, const choice *c);
json_t *choice_to_json(const choice *c);

void choice_free(choice *c);

#endif
