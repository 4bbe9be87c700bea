#include "kernels/machine/record.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Cores that wait for each other are all recorded at once. */
enum { FIRST_ROOM = 256, MOST_ROOM = 16 * TB_MOST_EVENTS };

void tb_record_begin(tb_record *r, tb_timeline *t, const tb_ac_site *site) {
    tb_log *log = r->all;
    while (log && log->in_use)
        log = log->next;
    if (!log && (log = calloc(1, sizeof *log))) {
        log->next = r->all;
        r->all = log;
    }
    if (!(t->log = log))
        return;
    *log = (tb_log){
        r, site, log->next, log->events, .room = log->room, .core = t->core, .in_use = true};
    memcpy(log->issued, t->issued, sizeof log->issued);
}

void tb_record_end(tb_timeline *t) {
    tb_log *log = t->log, **kept = log->record->kept;
    log->end_ns = tb_timeline_end(t);
    log->own_ns = log->end_ns - t->served_ns;
    log->record->end_ns = fmax(log->record->end_ns, log->end_ns);
    t->log = NULL;
    int at = 0;
    while (at < TB_KEPT_LOGS - 1 && kept[at] && kept[at]->total != log->total)
        at++;
    if (kept[at] && kept[at]->own_ns >= log->own_ns) {
        log->in_use = false;
        return;
    }
    if (kept[at])
        kept[at]->in_use = false;
    for (; at && kept[at - 1]->own_ns < log->own_ns; at--)
        kept[at] = kept[at - 1];
    kept[at] = log;
}

void tb_record_free(tb_record *r) {
    for (tb_log *log = r->all, *next; log; log = next) {
        next = log->next;
        free(log->events);
        free(log);
    }
    *r = (tb_record){0};
}

static bool make_room(tb_log *log) {
    int32_t more = log->room ? log->room : FIRST_ROOM;
    if (log->room >= TB_MOST_EVENTS || (log->room && log->record->room + more > MOST_ROOM))
        return false;
    tb_pipe_event *events = realloc(log->events, (log->room + more) * sizeof *events);
    if (!events)
        return false;
    log->events = events;
    log->room += more;
    log->record->room += more;
    return true;
}

tb_pipe_event *tb_log_event(tb_log *log, tb_pipe_event_kind kind, tb_pipe pipe) {
    if (log->total++ > log->count || (log->count == log->room && !make_room(log)))
        return NULL;
    tb_pipe_event *e = &log->events[log->count++];
    *e = (tb_pipe_event){*log->site, kind, pipe, .queue = -1};
    if (kind == TB_CALL_EVENT)
        log->open_call = log->count;
    return e;
}

void tb_log_queue(tb_log *log, int queue) {
    if (log->count && log->count == log->total)
        log->events[log->count - 1].queue = (int8_t)queue;
}

void tb_log_end_of_call(tb_log *log) {
    if (log->open_call)
        memcpy(log->events[log->open_call - 1].needs, log->needs, sizeof log->needs);
    memset(log->needs, 0, sizeof log->needs);
    log->open_call = 0;
}
