/* What the machine's files offer each other, on the state of a launch. */
#ifndef KERNELS_MACHINE_CORE_H
#define KERNELS_MACHINE_CORE_H

#include "kernels/machine/state.h"

/* Keeps the general case out of the function that has the quick one. */
#define TB_AC_APART __attribute__((noinline))
/* The same for what sound kernels seldom need. */
#define TB_AC_RARE __attribute__((noinline, cold))

/* calls.c: the table. */

typedef struct tb_ac_formula tb_ac_formula;
/* Of contiguous elements. The scalar stands in for a source that is NULL. */
typedef void tb_ac_computation(const tb_ac_core *c, const tb_ac_formula *f, char *to, const char *a,
                               const char *b, int64_t count);
/* Carries out a vector call that has begun. */
typedef void tb_ac_instruction(tb_ac_core *c, const tb_ac_vector *v);

typedef void tb_ac_row_function(tb_ac_core *c, const tb_ac_rowwise *call, int64_t row);

typedef enum { TB_AC_SUM, TB_AC_MOST, TB_AC_LEAST } tb_ac_goal;

typedef struct {
    const char *name;
    tb_pipe pipe;
    uint32_t types[TB_GEN_COUNT];
    int cycles;

    /* These follow from its meaning. */
    tb_ac_goal goal; /* of a reduction, as is the scope */
    void (*on_floats)(const tb_ac_formula *, float *to, const float *a, const float *b, int count);
    void (*on_integers)(const tb_ac_formula *, uint64_t *to, const uint64_t *a, const uint64_t *b,
                        int count);
    void (*sets)(tb_ac_core *c, tb_ac_type type, uint64_t value, uint64_t high);
    tb_ac_instruction *run;
    tb_ac_row_function *on_row;
    tb_ac_computation *compute; /* if each element is made from the same element of the sources */
    enum {
        TB_AC_OVER_ALL,
        TB_AC_OVER_REPEAT,
        TB_AC_OVER_BLOCK,
        TB_AC_OVER_PAIR,
        TB_AC_OVER_PADDED_ROW
    } scope;

    /* A row may set these. */
    int f16_cycles;    /* where they differ */
    int start_cycles;  /* that it takes beyond those of every vector call */
    tb_step_kind step; /* of the vector layer, which is faster than the formula */
    enum { TB_AC_USUAL, TB_AC_WORKS, TB_AC_WRONG } in_place; /* USUAL: doubtful with scratch */
    bool is_timed;                                           /* its cycles were measured */
    bool reads_dst;
    bool widens;     /* it also takes f16 sources for an f32 destination */
    bool casts;      /* its pairs of types are in cast.c */
    bool bitwise;    /* so doubt is followed bit by bit */
    bool multiplies; /* so an integer 0 settles the result */
    bool averages;
    bool spoils_tmp;  /* the chip's library needs scratch: a tmp tensor, or else spare UB */
    bool estimates;   /* it is good to about 8 bits */
    bool accumulates; /* a repeat may read its second source from an earlier one's result */
    bool borrows_ub;  /* it uses the start of the UB, and is still reading when it returns */
    struct {
        const char *name, *hint;
    } if_missing; /* the fault on a chip without it */
} tb_ac_call_info;
extern const tb_ac_call_info tb_ac_calls[TB_AC_NO_CALL + 1];

tb_ac_instruction tb_ac_map, tb_ac_sequence, tb_ac_compare, tb_ac_select, tb_ac_reduce, tb_ac_brcb,
    tb_ac_gather, tb_ac_gather_blocks, tb_ac_gather_mask, tb_ac_sort;

tb_ac_row_function tb_ac_simple_softmax, tb_ac_softmax_gradient, tb_ac_normalise, tb_ac_running_sum,
    tb_ac_top, tb_ac_pad, tb_ac_fold, tb_ac_quantise, tb_ac_dequantise;

static inline const tb_ac_call_info *tb_ac_row(const tb_ac_core *c) {
    return &tb_ac_calls[c->site.call];
}

/* NULL for a site that is no call. */
static inline const char *tb_ac_name(tb_ac_site site) {
    return site.step ? tb_step_forms[site.step - 1].name : tb_ac_calls[site.call].name;
}

static inline int tb_ac_bits(tb_ac_type type) {
    return type == TB_AC_I4 ? 4 : tb_dtype_bits((tb_dtype)type);
}

static inline int tb_ac_size(tb_ac_type type) {
    return (tb_ac_bits(type) + 7) / 8;
}

static inline bool tb_ac_is_real(tb_ac_type type) {
    return type <= TB_AC_F64;
}

const char *tb_ac_type_name(tb_ac_type type);
void tb_ac_check_type(tb_ac_core *c, tb_ac_type type);
/* A fault if the chip lacks this form of the call. */
void tb_ac_require(tb_ac_core *c, tb_call_form form, const char *what, const char *hint);
/* Enters a call, checks its type, and issues it on its pipe unless a route decides that. */
tb_ac_core *tb_ac_begin(tb_ac_site site, tb_ac_type type);

/* faults.c. Each message is led by the call's name. */

#define TB_AC_FORMAT(n) __attribute__((format(printf, n, (n) + 1)))
typedef enum {
    TB_AC_WARNING, /* may be sound */
    TB_AC_FAULT,   /* a checked launch goes on, and an unchecked one ignores it */
    TB_AC_FATAL,
    TB_AC_LACKING /* tilebench lacks something, and has no verdict on the kernel */
} tb_ac_severity;

/* Returns only from the first two: true if it is a fault, and not waived. */
TB_AC_RARE bool tb_ac_report(tb_ac_core *c, tb_ac_severity severity, const char *name,
                             const char *hint, const char *format, ...) TB_AC_FORMAT(5);
#define tb_ac_warn(c, ...) tb_ac_report(c, TB_AC_WARNING, __VA_ARGS__)
#define tb_ac_fault(c, ...) tb_ac_report(c, TB_AC_FAULT, __VA_ARGS__)
#define tb_ac_fail(c, ...) (tb_ac_report(c, TB_AC_FATAL, __VA_ARGS__), __builtin_unreachable())
#define tb_ac_give_up(c, ...) (tb_ac_report(c, TB_AC_LACKING, __VA_ARGS__), __builtin_unreachable())
#define tb_ac_fault_or_warn(c, is_fault, ...)                                                      \
    tb_ac_report(c, (is_fault) ? TB_AC_FAULT : TB_AC_WARNING, __VA_ARGS__)
/* Adds a finding to the result, unless it is waived or there already. Returns as above. */
bool tb_ac_record(tb_ac_run *run, tb_ac_severity severity, const tb_diagnostic *d);
/* Ends the launch with the faults that it has. */
_Noreturn void tb_ac_stop(tb_ac_core *c);

/* The origin of this kind at the current call. The first description of it is kept. */
uint8_t tb_ac_origin_here(tb_ac_core *c, tb_ac_doubt_kind kind, const char *format, ...)
    TB_AC_FORMAT(3);
tb_diagnostic tb_ac_explain(const tb_ac_run *run, uint8_t origin);

typedef struct {
    char text[160];
} tb_ac_text;
/* As "DataCopy at add.cpp:12". */
tb_ac_text tb_ac_show_call(tb_ac_site site);

/* As "elements 3 to 5 of z", from bytes. */
tb_ac_text tb_ac_show_place(const tb_ac_tensor *t, int64_t at, int64_t bytes);

static inline bool tb_ac_is_fault(const tb_ac_run *run, uint8_t origin) {
    return origin && run->origins[origin].kind >= TB_AC_FILLER;
}

static inline uint8_t tb_ac_worse(const tb_ac_core *c, uint8_t a, uint8_t b) {
    return !a || (b && c->run->origins[a].kind <= TB_AC_FILLER &&
                  c->run->origins[b].kind > c->run->origins[a].kind)
               ? b
               : a;
}

/* crew.c: which cores a launch has. */

tb_ac_crew tb_ac_crew_of(const tb_launch *launch, tb_kernel_type type);
/* Cores take their turns group by group, and in each the Cube core comes first. */
void tb_ac_identify(const tb_ac_crew *crew, int turn, tb_ac_identity *self);
/* As "core 3", "vector core 3" or "Cube core 1". */
tb_ac_text tb_ac_show_core(const tb_ac_run *run, int64_t core);
/* What GetBlockIdx() gives there. */
static inline int tb_ac_block_of(const tb_ac_run *run, int64_t core) {
    return (int)(core >= run->crew.first_cube ? core - run->crew.first_cube : core);
}
static inline int64_t tb_ac_group_of(const tb_ac_core *c) {
    return c->self.block / c->self.sub_blocks;
}
static inline bool tb_ac_is_mixed(const tb_ac_run *run) {
    return run->crew.cubes && run->crew.vectors;
}
/* Warns if the launch has no core of the kind that this call is for. */
void tb_ac_note_skipped(tb_ac_core *c, tb_ac_site site);
/* Whether a call on this memory is for the other kind of core, and so does nothing here. */
static inline bool tb_ac_skips(tb_ac_site site, tb_memory memory) {
    tb_ac_core *c = tb_ac_running;
    if (c->own_memories & TB_SET(memory))
        return false;
    tb_ac_note_skipped(c, site);
    return true;
}
static inline tb_memory tb_ac_memory_of(tb_ac_local local) {
    return tb_ac_running->buffers[local.buffer].memory;
}
/* The same for a call on this tensor. One without a buffer is left to the call's checks. */
static inline bool tb_ac_skips_tensor(tb_ac_site site, tb_ac_local local) {
    return local.buffer && tb_ac_skips(site, tb_ac_memory_of(local));
}

/* across.c: what cores know of each other. These do nothing in an unchecked launch. */

/* The message leaves when this pipe's calls so far have finished. */
void tb_ac_send(tb_ac_core *c, tb_pipe pipe, tb_ac_message *message);
/* Holds all later calls until it has arrived. */
void tb_ac_receive(tb_ac_core *c, const tb_ac_message *message);
/* Takes a core's calls to have finished, up to and with those after so many signals. */
void tb_ac_assume_finished(tb_ac_core *c, int64_t core, uint32_t signals);

/* cross_flags.c */

/* A barrier of a launch with both kinds of core. */
void tb_ac_sync_mixed(tb_ac_core *c, bool only_vectors);
/* After the last core. It warns of flags that nothing has waited for. */
void tb_ac_judge_cross_flags(tb_ac_run *run);
void tb_ac_free_cross_flags(tb_ac_run *run);

/* cores.c: cores on threads. */

/* The groups from `first` to before `end`. */
void tb_ac_run_cores(tb_ac_run *run, int first, int end);
/* Lets this thread's other cores run. False if none of them, nor this one, can ever go on: that is,
 * if no core has called it with `progress` for a whole round. */
bool tb_ac_yield(tb_ac_core *c, bool progress);
/* The same, for a core that waits only for its own group: it starts no other. */
bool tb_ac_yield_to_group(tb_ac_core *c);
/* The calling core has done something that another may be waiting for. */
void tb_ac_note_progress(void);

/* Before a checked core first uses one of its memories. */
void tb_ac_make_ready(tb_ac_core *c, tb_memory memory);
/* Makes these bytes of a checked core unwritten. */
void tb_ac_poison(tb_ac_core *c, int64_t at, int64_t bytes);

/* Begins and ends what the named file keeps for a core. */
void tb_ac_begin_buffers(tb_ac_core *c);
void tb_ac_end_buffers(tb_ac_core *c);
void tb_ac_end_flags(tb_ac_core *c);
void tb_ac_end_matmuls(tb_ac_core *c);
void tb_ac_free_variables(tb_ac_core *c);
void tb_ac_free_mailboxes(tb_ac_run *run);
/* calloc(), which gives up where that fails. */
void *tb_ac_zeroed(tb_ac_core *c, int64_t count, size_t size);

/* buffers.c and queues.c */

/* Returns the first of these new buffers. `queue` is -1 for a TBuf. */
int tb_ac_lay_out(tb_ac_core *c, tb_ac_pool *pool, int64_t count, int64_t bytes, int queue);
static inline tb_ac_local tb_ac_tensor_of(const tb_ac_core *c, int buffer) {
    const tb_ac_buffer *b = &c->buffers[buffer];
    return (tb_ac_local){b->at, (uint32_t)b->bytes, buffer, b->lease};
}
/* How many ids of this event the queues hold just now. */
int tb_ac_flags_of_queues(const tb_ac_core *c, tb_ac_hop hop);

/* Accounts for what the kernel's own code has done since its last call. */
void tb_ac_catch_up(tb_ac_core *c);

static inline void tb_ac_checked_entry(tb_ac_core *c) {
    if (--c->calls_left < 0 || c->scalars.refers || c->scalars.kept_count || c->guard_count ||
        c->basic_blocks || c->timeline.log)
        tb_ac_catch_up(c);
}

/* Every call starts here. */
static inline tb_ac_core *tb_ac_enter(tb_ac_site site) {
    tb_ac_core *c = tb_ac_running;
    if (c->checked)
        tb_ac_checked_entry(c);
    c->site = site;
    return c;
}

static inline void tb_ac_fill_mask(tb_ac_core *c) {
    c->counts = false;
    c->mask[0] = c->mask[1] = UINT64_MAX;
}

/* views.c, races.c and shadow.c: the rules of a core's own memories. */

TB_AC_RARE void tb_ac_judge_lease(tb_ac_core *c, tb_ac_local local, const char *role,
                                  tb_ac_severity severity);
TB_AC_RARE void tb_ac_report_unaligned(tb_ac_core *c, tb_ac_local local, const char *role,
                                       int alignment);

/* Whether the tensor is still this core's. The severity is for one that has been freed. */
static inline void tb_ac_check_lease(tb_ac_core *c, tb_ac_local local, const char *role,
                                     tb_ac_severity severity) {
    const tb_ac_buffer *b = &c->buffers[local.buffer];
    if (!local.buffer || local.buffer >= c->buffer_count || b->lease != local.lease ||
        b->state == TB_AC_IS_FREE)
        tb_ac_judge_lease(c, local, role, severity);
}

static inline tb_ac_view tb_ac_open(tb_ac_core *c, tb_ac_local local, const char *role,
                                    int alignment) {
    if (c->checked)
        tb_ac_check_lease(c, local, role, TB_AC_FAULT);
    if (c->checked && local.at & (alignment - 1))
        tb_ac_report_unaligned(c, local, role, alignment);
    const tb_ac_buffer *buffer = &c->buffers[local.buffer];
    return (tb_ac_view){local.at, buffer->at + buffer->bytes, local.buffer, buffer->memory, role};
}

/* The address of a region: bursts from the view's start on. */
#define tb_ac_bursts(view, bursts, bytes, step)                                                    \
    (&(tb_region){(view)->memory, (view)->at, bytes, bursts, .stride = (step)})

/* These do nothing in a launch that has no use for them. Offsets are from the view's start. */
static inline void tb_ac_issue(tb_ac_core *c, tb_pipe pipe) {
    if (!c->checked)
        return;
    c->pipe = pipe;
    if (pipe != TB_PIPE_S)
        c->recent[pipe][(uint32_t)tb_issue(&c->timeline, pipe) % TB_AC_RECENT_CALLS] = c->site;
}
/* Counts and times the current call, by the access that sets its pace. */
void tb_ac_spend(tb_ac_core *c, const tb_region *access);
/* Times a call of a Cube core, whose rates give its cost. */
void tb_ac_spend_ns(tb_ac_core *c, int64_t bytes, double ns);
/* For a copy that is timed in that way, in a checked launch. */
void tb_ac_count_copy(tb_ac_core *c, bool in, int64_t bytes);
/* For a checked launch: a vector call on elements of so many bits. The operands, which may be NULL,
 * are its destination and its two sources. */
void tb_ac_spend_repeats(tb_ac_core *c, int64_t repeats, int bits, const tb_blocks operands[3]);
/* Checks an access for bounds and races, and records it. The second takes one burst. */
void tb_ac_access(tb_ac_core *c, const tb_ac_view *view, const tb_region *access, bool writes);
void tb_ac_use(tb_ac_core *c, const tb_ac_view *view, int64_t offset, int64_t bytes, bool writes);
/* The part of that which finds races. The bytes are from `at` to `end` of the core's memories. */
void tb_ac_order(tb_ac_core *c, const tb_ac_view *view, int64_t at, int64_t end, bool writes);
/* Whether the current call has read this byte's block already. To do so again changes nothing. */
static inline bool tb_ac_has_read(const tb_ac_core *c, int64_t at) {
    return c->stamps[false][c->pipe][(uint64_t)at / TB_AC_BLOCK] == c->timeline.issued[c->pipe];
}
/* Where these bytes' bits may be made unknown. */
uint8_t *tb_ac_unknown_to_write(tb_ac_core *c, int64_t at, int64_t bytes);
/* The worst origin among these bytes; 0 if they can be trusted. */
uint8_t tb_ac_doubt(tb_ac_core *c, const tb_ac_view *view, int64_t offset, int64_t bytes);
uint8_t tb_ac_doubt_bit(tb_ac_core *c, const tb_ac_view *view, int64_t bit);
/* How many bytes from there on can be trusted. */
int64_t tb_ac_trusted(const tb_ac_core *c, const tb_ac_view *view, int64_t offset, int64_t bytes);
void tb_ac_mark(tb_ac_core *c, int64_t at, int64_t bytes, uint8_t origin);
void tb_ac_mark_bit(tb_ac_core *c, int64_t at, int64_t bit, uint8_t origin);
/* The current call leaves its own values at the start of this scratch tensor. */
void tb_ac_spoil(tb_ac_core *c, const tb_ac_view *scratch, int64_t bytes);
/* Copies bytes with their doubts. */
void tb_ac_move(tb_ac_core *c, int64_t to, const tb_ac_view *from, int64_t offset, int64_t bytes);

/* scalar.c, pointers.c and scratch.c */

/* The origin of a call's scalar, if scalar code has made it from garbage. */
uint8_t tb_ac_doubt_scalar(tb_ac_core *c, tb_ac_type type, tb_ac_scalar value);
/* Scalar code has read this value, from byte `at` of the core's memories or else -1. */
void tb_ac_take(tb_ac_core *c, uint8_t origin, const void *value, tb_ac_type type, int64_t at);
void tb_ac_end_scalars(tb_ac_core *c);

void tb_ac_check_guards(tb_ac_core *c);
/* A call writes these bytes. */
void tb_ac_lower_guards(tb_ac_core *c, int64_t at, int64_t end);
void tb_ac_guard_tensor(tb_ac_tensor *t);
void tb_ac_check_tensor_guard(tb_ac_run *run, const tb_ac_tensor *t);

/* After a high-level call that has read and written so many bytes: checks its scratch, and spoils
 * it. `tmp` may have no buffer. */
void tb_ac_use_scratch(tb_ac_core *c, tb_ac_local tmp, int64_t need, const tb_region *result,
                       const tb_region *source);

/* global.c: global memory's rules. */

/* How many of its bytes are the kernel's. */
static inline int64_t tb_ac_own_bytes(const tb_global *g) {
    return tb_min(tb_round_up(tb_max(g->bytes - g->system_bytes, 0), TB_AC_BLOCK), g->bytes);
}

tb_ac_stretch tb_ac_reach_anywhere(tb_ac_core *c, tb_ac_global global, int64_t bytes,
                                   tb_ac_type type, bool writes);
/* Whether these bytes lie within the tensor that SetGlobalBuffer pointed into. */
static inline bool tb_ac_is_inside(tb_ac_global global, int64_t bytes) {
    const tb_ac_tensor *t = global.owner;
    return t && global.data >= t->data && global.data - t->data <= t->global->bytes - bytes;
}
/* The part of an access that exists. The rest is a fault, unless it is padding. */
static inline tb_ac_stretch tb_ac_reach(tb_ac_core *c, tb_ac_global global, int64_t bytes,
                                        tb_ac_type type, bool writes) {
    tb_ac_tensor *t = (tb_ac_tensor *)global.owner;
    return tb_ac_is_inside(global, bytes) ? (tb_ac_stretch){t, global.data - t->data, bytes}
                                          : tb_ac_reach_anywhere(c, global, bytes, type, writes);
}
/* Returns the worst doubt, and marks the UB from `to` on unless that is negative. */
uint8_t tb_ac_note_read(tb_ac_core *c, tb_ac_stretch from, int64_t to);
/* Before the launch. Lowers `end` to where the answer may change. */
bool tb_ac_held_a_value(const tb_ac_tensor *t, int64_t at, int64_t *end);
void tb_ac_check_user_part(tb_ac_core *c, tb_ac_stretch to);
/* Call it before the bytes change. `values` may be NULL where they are not known. */
void tb_ac_check_write(tb_ac_core *c, tb_ac_stretch to, const void *values);
void tb_ac_note_write(tb_ac_core *c, tb_ac_stretch to, uint8_t origin);
void tb_ac_note_dropped(tb_ac_core *c, tb_ac_stretch to, uint8_t origin);

/* outputs.c */

/* If the sought byte is among these, blames the call that made it in the UB, or else this one. */
void tb_ac_blame(tb_ac_core *c, tb_ac_stretch to, const uint8_t *marks);
/* After the last core. */
void tb_ac_judge_outputs(tb_ac_run *run);

#endif
