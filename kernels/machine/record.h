/* A record of all that happened on the slowest cores' timelines, from which replay.h can time them
 * again with something changed. */
#ifndef KERNELS_MACHINE_RECORD_H
#define KERNELS_MACHINE_RECORD_H

#include "kernels/machine/runtime.h"
#include "kernels/machine/timeline.h"

enum { TB_MOST_EVENTS = 1 << 17, TB_KEPT_LOGS = 4, TB_LOGGED_QUEUES = 64 };

typedef enum {
    TB_CALL_EVENT,
    TB_CODE_EVENT, /* scalar code between calls */
    TB_RAISE_EVENT,
    TB_WAIT_EVENT,
    TB_BARRIER_EVENT,
    TB_OTHER_CORE_EVENT /* a wait for one */
} tb_pipe_event_kind;

typedef struct {
    tb_ac_site site;
    uint8_t kind, pipe;
    int8_t queue; /* of the buffer that is freed or allocated; else -1 */
    /* A call's number on its pipe; for a wait, the event that raised its signal, from 1. */
    int32_t number;
    float delay_ns; /* by which the other core comes after this one's last pipe */
    tb_cost cost;
    int32_t needs[TB_PIPE_COUNT]; /* the calls that must be done with its operands */
} tb_pipe_event;

typedef struct {
    tb_site site; /* its InitBuffer */
    tb_memory memory;
    tb_pipe filler;
    int buffers;
    int64_t bytes; /* of each */
} tb_logged_queue;

/* One core's events. A long run keeps only its first ones. */
typedef struct tb_log {
    struct tb_record *record;
    const tb_ac_site *site; /* where the core is */
    struct tb_log *next;
    tb_pipe_event *events;
    int32_t count, room;
    int64_t total;                 /* with those that found no room */
    int32_t issued[TB_PIPE_COUNT]; /* before the first */
    int32_t needs[TB_PIPE_COUNT];  /* of the current call */
    int32_t open_call;             /* its event, from 1; or 0 */
    tb_logged_queue queues[TB_LOGGED_QUEUES];
    int64_t used[TB_MEMORY_COUNT], capacity[TB_MEMORY_COUNT];
    int core;
    double end_ns;
    double own_ns; /* that, less its waits for a Cube core; the slowest core has the most */
    bool in_use;
} tb_log;

/* It starts as zeros. Cores with equally many events count as alike, and the slowest is kept. */
typedef struct tb_record {
    tb_log *all;
    tb_log *kept[TB_KEPT_LOGS]; /* the slowest first; NULL after the last */
    double end_ns;              /* of the last core */
    int64_t room;               /* for events, in all logs */
} tb_record;

/* Records a timeline that has just begun, if there is memory for that. */
void tb_record_begin(tb_record *r, tb_timeline *t, const tb_ac_site *site);
void tb_record_end(tb_timeline *t);
void tb_record_free(tb_record *r);

/* NULL if the log is full. */
tb_pipe_event *tb_log_event(tb_log *log, tb_pipe_event_kind kind, tb_pipe pipe);
/* The last event freed or allocated a buffer of this queue. */
void tb_log_queue(tb_log *log, int queue);
/* The current call's operands are in use until this call has finished. */
static inline void tb_log_need(tb_log *log, tb_pipe pipe, int32_t call) {
    log->needs[pipe] = call > log->needs[pipe] ? call : log->needs[pipe];
}
void tb_log_end_of_call(tb_log *log);

#endif
