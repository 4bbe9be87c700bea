#include "bench/measure/pipe_spans.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#include "bench/base/json.h"
#include "bench/base/memory.h"

typedef struct {
    tb_pipe_span span;
    char name[32], line[96];
} kept_span;

typedef struct {
    tb_span_sink sink;
    size_t bytes;
    int64_t most, per_core, count, left_out;
    int64_t seen[TB_MAX_CORES];
    kept_span spans[];
} recorder;

static void keep(tb_span_sink *sink, const tb_pipe_span *span) {
    recorder *r = (recorder *)sink;
    if (span->core >= TB_MAX_CORES || r->seen[span->core]++ >= r->per_core || r->count == r->most) {
        r->left_out++;
        return;
    }
    kept_span *kept = &r->spans[r->count++];
    kept->span = *span;
    snprintf(kept->name, sizeof kept->name, "%s", span->name);
    if (span->site.file)
        snprintf(kept->line, sizeof kept->line, "%s:%d", basename(span->site.file),
                 span->site.line);
}

tb_span_sink *pipe_recorder_create(int cores, int64_t most_spans) {
    size_t bytes = sizeof(recorder) + most_spans * sizeof(kept_span);
    recorder *r = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    r = or_die(r == MAP_FAILED ? NULL : r);
    r->sink.add = keep;
    r->bytes = bytes;
    r->most = most_spans;
    r->per_core = tb_max(most_spans / tb_max(cores, 1), 1);
    return &r->sink;
}

static void write_event(FILE *out, const char *before, json_t *event) {
    fputs(before, out);
    json_dumpf(event, out, JSON_COMPACT | JSON_REAL_PRECISION(12));
    json_decref(event);
}

static json_t *naming(const char *what, int process, int row, char *name) {
    json_t *event = json_pack("{ss ss si si s{so}}", "name", what, "ph", "M", "pid", process, "tid",
                              row, "args", "name", text_to_json(name));
    free(name);
    return event;
}

int64_t pipe_recorder_finish(tb_span_sink *sink, FILE *out, int number, const char *title) {
    recorder *r = (recorder *)sink;
    write_event(out, number == 1 ? "" : ",\n",
                naming("process_name", number, 0, format_text("estimated: %s", title)));
    bool named[TB_MAX_CORES * TB_PIPE_COUNT] = {0};
    for (const kept_span *k = r->spans; k < r->spans + r->count; k++) {
        const tb_pipe_span *s = &k->span;
        int row = s->core * TB_PIPE_COUNT + (int)s->pipe;
        if (!named[row])
            write_event(out, ",\n",
                        naming("thread_name", number, row,
                               format_text("%score %d %s (%s)", s->cube_core ? "Cube " : "",
                                           s->cube_core ? s->cube_core - 1 : s->core,
                                           tb_pipes[s->pipe].name, tb_pipes[s->pipe].title)));
        named[row] = true;
        write_event(out, ",\n",
                    json_pack("{so ss si si sf sf s{so sI}}", "name", text_to_json(k->name), "ph",
                              "X", "pid", number, "tid", row, "ts", s->begin_ns / 1e3, "dur",
                              (s->end_ns - s->begin_ns) / 1e3, "args", "line",
                              text_to_json(k->line), "bytes", (json_int_t)s->bytes));
    }
    int64_t left_out = r->left_out;
    munmap(r, r->bytes);
    return left_out;
}
