#include "bench/measure/spans.h"

#include <inttypes.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>

#include "bench/base/clock.h"
#include "bench/base/errors.h"
#include "bench/base/memory.h"
#include "bench/results/point.h"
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

int64_t trace_job(FILE *out, const tb_job *job, int number, const char *title, int64_t most_spans) {
    int cores = tb_job_plan(job)->cores;
    recorder r = {
        {.event = on_event}, allocate(cores, sizeof *r.rows), most_spans / tb_max(cores, 1)};
    size_t count = cores * r.room;
    span *spans = allocate(count, sizeof *spans);
    explicit_bzero(spans, count * sizeof *spans); /* takes the page faults before the run */
    for (int core = 0; core < cores; core++)
        r.rows[core].spans = spans + core * r.room;

    tb_error error;
    double origin = seconds_now();
    if (!tb_job_observe(job, &r.observer, &error))
        die("%s", error.message);

    write_event(out, name_event("process_name", number, 0, format_text("host timings: %s", title)),
                number == 1);
    int64_t left_out = 0;
    for (int core = 0; core < cores; core++) {
        int64_t kept = tb_min(r.rows[core].seen, r.room);
        write_row(out, &r.rows[core], kept, number, core, origin);
        left_out += r.rows[core].seen - kept;
    }
    free(spans);
    free(r.rows);
    return left_out;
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
