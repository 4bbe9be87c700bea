/* The ways in which `check` finds plans and kernels to prove. Each prints what it found, as text or
 * as a JSON object a line, and returns the exit status: EXIT_USAGE if it proved nothing. */
#ifndef BENCH_CLI_CHECK_H
#define BENCH_CLI_CHECK_H

#include "bench/trial/trial.h"

typedef struct {
    axes axes;
    criteria criteria;
    bool json;
    double effort;
    char *waivers; /* the file, or NULL */
    struct junit *junit;
} check_options;

/* Each policy over all sizes, whatever the workloads' shapes. */
int check_policies(const check_options *o);

/* Just the plans that the axes name. */
int check_shapes(const check_options *o);

/* The plans in a file, or on standard input for "-". A file that cannot be read ends the program.
 */
int check_file(const check_options *o, const char *path);

/* Each operator over all sizes, or else at the workloads' shapes up to `most_elements`. */
int check_kernels(const check_options *o, bool all_sizes, int64_t most_elements);

/* The status of several policies or operators, of which some were faulty, proved or neither. One
 * that is neither counts only if the user named it. */
typedef struct {
    int faulty, sound, unproved;
} check_tally;

int tally_status(check_tally n, const char *named);

void show_unsound_plan(const trial *t);

#endif
