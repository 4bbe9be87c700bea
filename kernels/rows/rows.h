/* The kind of row operators: what its parts share. An operand is an input or, counting on from
 * those, an output; its index is also that of its queue. */
#ifndef KERNELS_ROWS_ROWS_H
#define KERNELS_ROWS_ROWS_H

#include "kernels/model/core.h"
#include "tilebench/rows.h"
#include "tiling/rows/rows.h"

/* A job keeps each operand's view along a row, and after all those its view from row to row. */
enum { TB_MAX_OPERANDS = TB_MAX_INPUTS + TB_MAX_ROW_OUTPUTS, TB_ROW_VIEWS = 2 * TB_MAX_OPERANDS };

static inline const tb_view *tb_along(const tb_job *job, int operand) {
    return &job->inputs[operand];
}

static inline const tb_view *tb_across(const tb_job *job, int operand) {
    return &job->inputs[TB_MAX_OPERANDS + operand];
}

/* Stands for an optional output that the caller does not want. */
#define TB_NO_OUTPUT ((tb_tensor){.rank = -1})

/* NULL for an output that is not wanted. */
static inline const tb_tensor *tb_row_operand(const tb_call *call, int operand) {
    int output = operand - call->input_count;
    if (output < 0)
        return &call->inputs[operand];
    return output <= call->more_count && tb_output(call, output)->rank >= 0
               ? tb_output(call, output)
               : NULL;
}

/* kind.c */
/* Bit d is set if rows run along axis d of the first input. */
uint32_t tb_row_axes(const tb_call *call);

/* footprint.c */
void tb_rows_footprint(const tb_call *call, tb_footprint *footprint, tb_view *views);

/* small.c: planning would take longer than the work of a small call of a built-in operator. That
 * is one which `auto` would give to one core as one tile, with its operands as they are. */
bool tb_rows_are_small(const tb_call *call);
void tb_run_small_rows(const tb_call *call);

/* reference.c */
void tb_rows_reference(const tb_call *call, int part, int parts, tb_expected_sink *sink);

/* A tile, at one pass over its rows. */
typedef struct tb_turn {
    tb_row_pass pass;
    bool opens, closes; /* the first and the last of its pass over these rows */
    int64_t index;
    int64_t row, rows; /* `rows` is 0 when there are no turns left */
    int64_t column, columns;
} tb_turn;

/* turns.c: a core's turns in the phase that is running, and the work of each. */
typedef struct {
    tb_core *core;
    const tb_share *share; /* of the columns */
    tb_share rest;
    tb_turn turn;
    bool cuts, shared;
} tb_turns;

/* False if the core has nothing to do in this phase. */
bool tb_start_turns(tb_turns *turns, tb_core *core);
tb_turn tb_next_turn(tb_turns *turns);
void tb_enter_turn(tb_core *core, const tb_turn *turn, tb_event stage);
/* The tile has its operands, its access and what is upcoming. */
void tb_compute_turn(const tb_turns *turns, const tb_turn *turn, tb_row_tile *tile);

/* Whether Compute sees this operand in this turn. */
static inline bool tb_turn_uses(const tb_job *job, const tb_turn *turn, int operand) {
    const tb_slot *slot = &job->footprint.slots[operand];
    return slot->kind == TB_SLOT_IN ? tb_pass_reads(&job->footprint, slot, turn->pass)
                                    : turn->pass != TB_SCAN;
}

/* Whether an output that Compute saw goes to global memory. A row's value goes there once. */
static inline bool tb_turn_stores(const tb_job *job, const tb_turn *turn, int operand) {
    return tb_along(job, operand)->tensor &&
           (job->footprint.slots[operand].spans != TB_EACH_ROW || !turn->column);
}

static inline tb_matrix *tb_tile_operand(tb_row_tile *tile, const tb_call *call, int operand) {
    return operand < call->input_count ? &tile->in[operand]
                                       : &tile->out[operand - call->input_count];
}

/* copy.c */
/* How the operand's part in this turn lies in the UB. The local tensor gives the place. */
tb_matrix tb_in_ub(const tb_job *job, const tb_turn *turn, int operand, tb_local local);
/* And how many elements that takes. */
int64_t tb_ub_count(const tb_job *job, const tb_turn *turn, int operand);
/* Where an element lies in global memory. */
char *tb_address_of(const tb_job *job, int operand, int64_t row, int64_t column);
/* CopyIn for an input, and CopyOut for an output. */
void tb_copy_rows(tb_core *core, const tb_turn *turn, int operand, tb_matrix in_ub);

/* Each runs all of the core's turns. */
void tb_stage_rows(tb_core *core);
void tb_direct_rows(tb_core *core);

#endif
