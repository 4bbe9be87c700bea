#include "bench/measure/spans.h"

#include <inttypes.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>

#include "bench/base/clock.h"
#include "bench/base/memory.h"
#include "bench/results/point.h"
#include "bench/trial/timed.h"
#include "kernels/steps/checked.h"

typedef struct {
    tb_event stage;
    tb_tile_place tile;
    double begin, end;
} span;

/* Only the core's own thread writes to it, and no two share a cache line. */
typedef struct {
    span whole, *spans;
    int64_t seen;
    int cpu;
    char padding[64];
} row;

typedef struct {
    tb_observer observer;
    row *rows;
    int64_t room; /* in each row */
} recorder;

static void on_event(tb_observer *observer, tb_core *core, tb_event event) {
    const recorder *r = (recorder *)observer;
    row *own = &r->rows[core->index];
    if (event == TB_CORE_BEGIN) {
        own->cpu = sched_getcpu();
        own->whole.begin = core->phase ? own->whole.begin : seconds_now();
    } else if (event == TB_CORE_END) {
        own->whole.end = seconds_now();
    } else if (own->seen >= r->room) {
        own->seen += event == TB_STAGE_END;
    } else if (event == TB_STAGE_END) {
        own->spans[own->seen++].end = seconds_now();
    } else {
        const tb_tile *tile = &core->tile;
        own->spans[own->seen] =
            (span){event, {tile->index, tile->start, tile->count}, .begin = seconds_now()};
    }
}

/* Takes the event over. */
static void write_event(FILE *out, json_t *event, bool is_first) {
    fputs(is_first ? "" : ",\n", out);
    json_dumpf(event, out, JSON_COMPACT | JSON_REAL_PRECISION(15));
    json_decref(event);
}

static json_t *name_event(const char *kind, int process, int core, char *name) {
    json_t *event = json_pack("{ss ss si si s{so}}", "ph", "M", "name", kind, "pid", process, "tid",
                              core, "args", "name", text_to_json(name));
    free(name);
    return event;
}

/* In whole nanoseconds, so that rounding makes no span outlast the one around it. */
static double microseconds(double seconds) {
    return (double)(int64_t)(seconds * 1e9) / 1e3;
}

static json_t *span_event(const char *name, int process, int core, const span *s, double origin,
                          json_t *args) {
    double begin = microseconds(s->begin - origin), end = microseconds(s->end - origin);
    return json_pack("{ss ss si si sf sf so}", "ph", "X", "name", name, "pid", process, "tid", core,
                     "ts", begin, "dur", microseconds((end - begin + 5e-4) / 1e6), "args", args);
}

static void write_row(FILE *out, const row *r, int64_t kept, int process, int core, double origin) {
    write_event(
        out,
        name_event("thread_name", process, core, format_text("core %d on CPU %d", core, r->cpu)),
        false);
    json_t *totals = json_pack("{sI sI}", "stages", (json_int_t)r->seen, "left_out",
                               (json_int_t)(r->seen - kept));
    write_event(out, span_event("Core", process, core, &r->whole, origin, totals), false);
    for (const span *s = r->spans; s < r->spans + kept; s++) {
        json_t *tile = json_pack("{sI sI sI}", "tile", (json_int_t)s->tile.index, "start",
                                 (json_int_t)s->tile.start, "count", (json_int_t)s->tile.count);
        write_event(out, span_event(tb_stage_name(s->stage), process, core, s, origin, tile),
                    false);
    }
}

void trace_begin(FILE *out) {
    fputs("{\"displayTimeUnit\":\"ns\",\"traceEvents\":[\n", out);
}

typedef struct {
    int number;
    int64_t most_spans, left_out;
} tracing;

static bool trace_here(trial *t, operands *o, void *state) {
    tracing *asked = state;
    if (!pin_team(t->threads, t->pin, &t->why_not) || !trial_call_job(t))
        return false;
    operands_rotate(o); /* to a copy that no cache holds, if it is to be cold */
    const tb_job *job = t->running;
    int cores = tb_job_plan(job)->cores;
    recorder r = {
        {.event = on_event}, allocate(cores, sizeof *r.rows), asked->most_spans / tb_max(cores, 1)};
    size_t count = cores * r.room;
    span *spans = allocate(count, sizeof *spans);
    explicit_bzero(spans, count * sizeof *spans); /* takes the page faults before the run */
    for (int core = 0; core < cores; core++)
        r.rows[core].spans = spans + core * r.room;

    double origin = seconds_now();
    bool ran = tb_job_observe(job, &r.observer, &t->why_not);
    for (int core = 0; ran && core < cores; core++) {
        int64_t kept = tb_min(r.rows[core].seen, r.room);
        write_row(worker_file(t->worker), &r.rows[core], kept, asked->number, core, origin);
        asked->left_out += r.rows[core].seen - kept;
    }
    free(spans);
    free(r.rows);
    return ran;
}

int64_t trace_job(FILE *out, trial *t, const planned_job *j, int number, const char *title,
                  int64_t most_spans) {
    write_event(out, name_event("process_name", number, 0, format_text("host timings: %s", title)),
                number == 1);
    tracing asked = {number, most_spans};
    if (trial_prepare_timing(t) == TRIAL_SOUND)
        trial_time(
            t, j,
            (timed_work){trace_here, &asked, sizeof asked, t->threads, 1e-4 * (double)most_spans});
    worker_empty_file(t->worker, t->verdict == TRIAL_SOUND ? out : NULL);
    return asked.left_out;
}

void trace_end(FILE *out, int64_t left_out, bool estimated) {
    fprintf(out,
            "\n],\"otherData\":{\"timings\":\"%s\","
            "\"left_out\":%" PRId64 "}}\n",
            estimated ? "estimated for an NPU; not measured"
                      : "measured on the host, where a process is not named as estimated; they do "
                        "not predict an NPU's",
            left_out);
}
