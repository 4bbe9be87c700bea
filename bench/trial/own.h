/* The stages of a trial for an Ascend C operator. Its plan is its tiling function's answer, which
 * only its kernel can check. So planning launches the kernel, checked and in a child process, and
 * this process runs nothing that has not passed there. */
#ifndef BENCH_TRIAL_OWN_H
#define BENCH_TRIAL_OWN_H

#include <jansson.h>

#include "bench/axes/front.h"
#include "bench/sources/ascendc/launch.h"
#include "bench/trial/trial.h"

/* A probe follows addresses only, and counts as infeasible if it takes long. */
typedef enum {
    PROBE_NONE,
    PROBE_BRIEF,
    PROBE_PATIENT,
    PROBE_LAST_CORE /* brief, and wrong unless that core gets past 2^32 elements of the outputs */
} probe_kind;

/* A trial's `own`. */
typedef struct own_trial {
    own_tiling tiling; /* of the latest configuration; its kernel is NULL if there is none */
    tb_counts counts;
    tb_estimate estimate;
    tb_span_sink *spans;   /* for the caller to set: the child gives it the first launch's calls */
    bool ran_on_data;      /* and not only on addresses */
    bool gave_up;          /* on following them */
    bool tried_as_written; /* without --set */
    probe_kind probe;      /* for the caller to set */

    /* In memory that the child shares. `first` are the earliest outputs that were right. */
    tb_tensor outputs[TB_MAX_OUTPUTS], first[TB_MAX_OUTPUTS];
    char *first_flags;
} own_trial;

extern const trial_stages own_stages;

bool is_own_job(const tb_job *job);
void own_run(const tb_job *job);

/* The members "block_dim", "tiling_key", "workspace_bytes" and "tiling_data"; or none, if it has no
 * tiling. */
json_t *own_tiling_json(const trial *t);

/* Whether an output has a reference or a golden file, and whether every output has. */
bool is_compared(const trial *t, int output);
bool is_fully_compared(const trial *t);

/* Runs on data what planning followed only by its addresses, if memory can hold that. */
trial_verdict own_confirm(trial *t, const configuration *c);

/* Whether a kernel has run on data under this tiling key. */
bool has_key_run(const tb_op *op, uint64_t key);
void note_key_run(const tb_op *op, const own_tiling *tiling);

/* The numbers in the kernel's TILING_KEY_IS() of which that is not so, as an array; or NULL. */
json_t *keys_not_run(const tb_op *op);

/* For own.c: tiles and launches the trial's configuration, and judges what that writes. */
trial_verdict rehearse(trial *t, bool on_data);
trial_verdict retile(trial *t, tb_host_chip chip, own_tiling *tiling);
tb_host_chip chip_of(const configuration *c);
void forget_first(own_trial *own);
void fill_inputs(trial *t, data_kind kind);
bool outputs_agree(trial *t, const tb_tensor *outputs, const char *change);

#endif
