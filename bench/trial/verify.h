/* Compares a call's output with the scalar reference, as often as needed, without keeping a copy
 * of either. The reference is slow, so a chunk of output that once agreed with it is known again
 * by its hash.
 *
 *     verifier_start(&v, &operands);
 *     for each job:  verifier_arm(&v, threads);  run it;  verifier_check(&v, ...);
 *     verifier_free(&v); */
#ifndef BENCH_TRIAL_VERIFY_H
#define BENCH_TRIAL_VERIFY_H

#include "bench/trial/operands.h"

typedef struct {
    operands *operands;
    struct accepted *chunks;
    bool inputs_ready;
    int64_t first_wrong; /* the element at which the last check failed, or -1 */
} verifier;

/* Until verifier_free(), nothing else may fill or rotate the operands. */
void verifier_start(verifier *v, operands *o);
void verifier_free(verifier *v);

/* Gives the inputs their awkward data, and poisons the output and the bytes around it. */
void verifier_arm(verifier *v, int threads);

/* False with the first differing element, and its core and tile under `plan`, which may be NULL. */
bool verifier_check(verifier *v, const tb_plan *plan, int threads, tb_error *difference);

/* Just the bytes around an output among operands: poison them, and say if a kernel wrote there. */
void guards_arm(const tb_tensor *out);
bool guards_hold(const tb_tensor *out, tb_error *difference);

#endif
