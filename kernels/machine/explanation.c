#include "kernels/machine/explanation.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "kernels/machine/core.h"
#include "kernels/machine/replay.h"

/* Advice must save this share of the time, and a larger change this much more than a smaller. */
static const double LEAST_GAIN = 0.02;

typedef struct {
    const tb_launch_summary *launch;
    tb_explanation *explanation;
    tb_script *scripts[TB_KEPT_LOGS]; /* the slowest first */
    tb_replayed unchanged[TB_KEPT_LOGS];
    int count;
    double end_ns; /* of the last core */
} study;

typedef struct {
    double us;
    bool assumed;
    tb_replayed slowest;
} outcome;

typedef struct {
    char text[160];
} phrase;

static tb_line_time *line_of(tb_explanation *e, const tb_pipe_event *event) {
    tb_pipe pipe = event->pipe == TB_ALL_PIPES ? TB_PIPE_S : event->pipe;
    for (tb_line_time *l = e->lines; l < e->lines + e->line_count; l++)
        if (l->site.line == event->site.line && l->pipe == pipe &&
            !strcmp(l->site.file, event->site.file))
            return l;
    if (e->line_count == TB_MOST_LINES)
        return NULL;
    e->lines[e->line_count] = (tb_line_time){{event->site.file, event->site.line}, .pipe = pipe};
    return &e->lines[e->line_count++];
}

/* A long kernel's lines may not all fit, so those on the critical path are given a place first. */
static void list_lines(const study *s) {
    const tb_script *script = s->scripts[0];
    tb_explanation *e = s->explanation;
    double core_us = s->launch->estimate.core_us * script->log->end_ns / s->end_ns;
    double us = core_us / s->unchanged[0].ns;
    e->sampled = script->log->count < script->log->total ? 1e-3 / us : 1;
    int critical = 0;
    for (int i = 0; i < script->place_count; i++)
        critical += script->places[i].critical_ns > 0;
    for (const tb_place *p = script->places; p < script->places + script->place_count; p++) {
        critical -= p->critical_ns > 0;
        bool has_room = p->critical_ns > 0 || e->line_count + critical < TB_MOST_LINES;
        bool took_time = p->busy_ns + p->wait_ns + fabs(p->critical_ns) > 0;
        tb_line_time *l =
            has_room && took_time && p->first->site.file ? line_of(e, p->first) : NULL;
        if (!l)
            continue;
        if (!l->call && p->first->kind != TB_CODE_EVENT)
            l->call = tb_ac_name(p->first->site);
        l->calls = tb_max(l->calls, llround((double)p->count * us * 1e3));
        l->busy_us += us * p->busy_ns;
        l->wait_us += us * p->wait_ns;
        l->critical_us += us * p->critical_ns;
        l->assumed_us += us * p->assumed_ns;
    }
}

/* Each recorded core changes in the proportion of its replays, and the slowest decides. */
static outcome try_on(const study *s, tb_change change, int cores) {
    const tb_launch_summary *launch = s->launch;
    outcome o = {0};
    double ns = 0, before = 0;
    for (int i = 0; i < s->count; i++) {
        tb_replayed r = tb_replay(s->scripts[i], &change);
        double end = s->scripts[i]->log->end_ns;
        ns = fmax(ns, r.ns / s->unchanged[i].ns * end);
        before = fmax(before, end);
        if (!i)
            o.slowest = r;
        o.slowest.needs_flags |= r.needs_flags;
        for (int from = 0; from < TB_PIPE_COUNT; from++)
            for (int to = 0; to < TB_PIPE_COUNT; to++)
                o.slowest.flags[from][to] |= r.flags[from][to];
    }
    tb_estimate core = {.core_us = ns / before * launch->estimate.core_us};
    o.us = tb_core_estimate(launch->moved, launch->target, cores, core, 0).total_us;
    double saved = s->unchanged[0].ns - o.slowest.ns;
    o.assumed =
        cores == launch->cores && s->unchanged[0].assumed_ns - o.slowest.assumed_ns > saved / 2;
    return o;
}

static outcome try(const study *s, tb_change change) {
    return try_on(s, change, s->launch->cores);
}

static bool beats(double us, double other_us) {
    return us < (1 - LEAST_GAIN) * other_us;
}

__attribute__((format(printf, 4, 5))) static void
advise(const study *s, const outcome *o, const char *kind, const char *format, ...) {
    tb_explanation *e = s->explanation;
    int at = e->advice_count;
    while (at && e->advice[at - 1].estimate_us > o->us)
        at--;
    if (at == TB_MOST_ADVICE || !beats(o->us, s->launch->estimate.total_us))
        return;
    e->advice_count += e->advice_count < TB_MOST_ADVICE;
    tb_advice *a = &e->advice[at];
    memmove(a + 1, a, (e->advice_count - at - 1) * sizeof *a);
    *a = (tb_advice){kind, .estimate_us = o->us, .assumed = o->assumed};
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(a->change, sizeof a->change, format, arguments);
    va_end(arguments);
}

__attribute__((format(printf, 2, 3))) static void append(phrase *p, const char *format, ...) {
    size_t length = strlen(p->text);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(p->text + length, sizeof p->text - length, format, arguments);
    va_end(arguments);
}

typedef struct {
    tb_site each[TB_MOST_LINES];
    int count;
} site_list;

static void add_site(site_list *list, const char *file, int line) {
    for (int i = 0; i < list->count; i++)
        if (list->each[i].file == file && list->each[i].line == line)
            return;
    if (file && list->count < TB_MOST_LINES)
        list->each[list->count++] = (tb_site){file, line};
}

/* As "add.cpp:12, 14, add.h:3". */
static phrase show_sites(const tb_site *sites, int count) {
    enum { SHOWN = 6 };
    phrase p = {""};
    for (int i = 0; i < count && i < SHOWN; i++) {
        const char *slash = strrchr(sites[i].file, '/');
        append(&p, "%s", i ? ", " : "");
        if (!i || sites[i].file != sites[i - 1].file)
            append(&p, "%s:", slash ? slash + 1 : sites[i].file);
        append(&p, "%d", sites[i].line);
    }
    if (count > SHOWN)
        append(&p, " and %d more lines", count - SHOWN);
    return p;
}

static void find_sites(const study *s, unsigned having, site_list *list) {
    list->count = 0;
    for (int i = 0; i < s->count; i++)
        for (const tb_place *p = s->scripts[i]->places, *end = p + s->scripts[i]->place_count;
             p < end; p++)
            if (p->has & having)
                add_site(list, p->first->site.file, p->first->site.line);
}

static void advise_on_barriers(const study *s, const outcome *o, const char *where) {
    phrase flags = {""};
    for (int from = 0; from < TB_PIPE_COUNT; from++)
        for (int to = 0; to < TB_PIPE_COUNT; to++)
            if (o->slowest.flags[from][to])
                append(&flags, "%s%s_%s", *flags.text ? ", " : "", tb_pipes[from].name,
                       tb_pipes[to].name);
    if (*flags.text)
        advise(s, o, "barrier", "replace PipeBarrier<PIPE_ALL> at %s with flags: %s", where,
               flags.text);
    else
        advise(s, o, "barrier", "remove PipeBarrier<PIPE_ALL> at %s", where);
}

static const struct removal {
    unsigned what;
    const char *kind, *before, *after; /* the lines */
} removals[] = {
    {TB_BARRIERS},
    {TB_BANK_CONFLICTS, "banks", "avoid the bank conflicts at",
     ": start two sources an odd multiple of 256 bytes apart, and keep block strides odd"},
    {TB_UNALIGNED_COPIES, "alignment", "start the copies at",
     " on multiples of 512 bytes of global memory"},
    {TB_SHORT_BURSTS, "bursts", "make the strided bursts at", " multiples of 128 bytes"},
    {TB_CONTENDED_COPIES, "contention", "let each core start the copies at",
     " elsewhere: now they ask for the same 512 bytes at once"},
    {TB_REPEATED_COPIES, "repeated-copy", "move the copies at",
     " out of the loop: they bring the same bytes each time"},
    {TB_SCALAR_WAITS, "scalar-wait", "keep the value in the UB for which scalar code waits at",
     ", and spread it with Brcb; this gain is an upper bound"},
    {TB_ELEMENT_LOOPS, "scalar-loop", "replace GetValue and SetValue at",
     " with vector calls or copies; this gain is an upper bound"},
};

/* At all lines, or at one if that gains nearly as much. */
static void try_removal(const study *s, const struct removal *r) {
    enum { TRIED_ALONE = 8 };
    site_list sites;
    find_sites(s, r->what, &sites);
    if (!sites.count)
        return;
    outcome best = try(s, (tb_change){r->what});
    phrase where = show_sites(sites.each, sites.count);
    bool gains = beats(best.us, s->launch->estimate.total_us);
    for (int i = 0; gains && sites.count > 1 && i < sites.count && i < TRIED_ALONE; i++) {
        outcome alone = try(s, (tb_change){r->what, sites.each[i]});
        if (!beats(best.us, alone.us) && beats(alone.us, s->launch->estimate.total_us)) {
            best = alone;
            where = show_sites(&sites.each[i], 1);
            break;
        }
    }
    if (r->what == TB_BARRIERS)
        advise_on_barriers(s, &best, where.text);
    else
        advise(s, &best, r->kind, "%s %s%s", r->before, where.text, r->after);
}

/* Whether every memory holds these second buffers, with all buffers so many times as long. */
static bool fits(const tb_log *log, uint64_t doubled, double tile) {
    for (tb_memory m = 0; m < TB_MEMORY_COUNT; m++) {
        int64_t bytes = log->used[m];
        for (int q = 0; q < TB_LOGGED_QUEUES; q++)
            bytes += doubled >> q & 1 && log->queues[q].memory == m ? log->queues[q].bytes : 0;
        if (m != TB_COMPARE_MASK && (double)bytes * tile > (double)log->capacity[m])
            return false;
    }
    return true;
}

/* The queues whose one buffer is used more than once. */
static uint64_t single_queues(const tb_script *s) {
    int64_t uses[TB_LOGGED_QUEUES] = {0};
    uint64_t queues = 0;
    for (const tb_place *p = s->places; p < s->places + s->place_count; p++) {
        int q = (int)p->first->queue;
        if (q >= 0 && p->first->kind == TB_WAIT_EVENT && s->log->queues[q].buffers == 1 &&
            (uses[q] += p->count) >= tb_min(s->tiles, 2))
            queues |= UINT64_C(1) << q;
    }
    return queues;
}

static phrase show_queues(const tb_log *log, uint64_t queues) {
    site_list sites = {0};
    for (int q = 0; q < TB_LOGGED_QUEUES; q++)
        if (queues >> q & 1)
            add_site(&sites, log->queues[q].site.file, log->queues[q].site.line);
    return show_sites(sites.each, sites.count);
}

/* Barriers may keep a second buffer from helping, and one buffer may hide what barriers cost. */
static void try_buffers(const study *s) {
    const tb_log *log = s->scripts[0]->log;
    uint64_t queues = single_queues(s->scripts[0]);
    if (!queues)
        return;
    bool halves = !fits(log, queues, 1) || s->scripts[0]->tiles == 1;
    const char *first = halves ? "halve the tiles, and " : "";
    tb_change change = {.doubles = queues, .tile = halves ? 0.5 : 1};
    phrase where = show_queues(log, queues);
    outcome doubled = try(s, change);
    advise(s, &doubled, "buffers", "%sgive the queues at %s two buffers", first, where.text);
    site_list barriers;
    find_sites(s, change.removes = TB_BARRIERS, &barriers);
    if (!barriers.count)
        return;
    outcome unbarred = try(s, (tb_change){TB_BARRIERS}), both = try(s, change);
    if (!unbarred.slowest.needs_flags && beats(both.us, fmin(doubled.us, unbarred.us)))
        advise(s, &both, "buffers",
               "%sgive the queues at %s two buffers, and remove PipeBarrier<PIPE_ALL> at %s", first,
               where.text, show_sites(barriers.each, barriers.count).text);
}

static void try_longer_tiles(const study *s) {
    const tb_script *script = s->scripts[0];
    outcome best = {.us = s->launch->estimate.total_us};
    int64_t chosen = 0;
    int64_t most = script->by_rows ? script->tiles : tb_min(script->tiles, script->to_a_row);
    for (int64_t times = 2; times < 2 * most && fits(script->log, 0, (double)times); times *= 2) {
        outcome o = try(s, (tb_change){.tile = (double)times});
        if (beats(o.us, best.us)) {
            best = o;
            chosen = times;
        }
    }
    if (chosen)
        advise(s, &best, "tile",
               "make the tiles %" PRId64 " times as long, so that copies are longer%s", chosen,
               script->by_rows ? ": more rows in each, with their own vector calls" : "");
}

static void try_cores(const study *s) {
    const tb_launch_summary *launch = s->launch;
    const tb_estimate *e = &launch->estimate;
    outcome best = {.us = e->total_us};
    int chosen = 0;
    for (int step = 1, cores = 0; cores < launch->most_cores;
         step += cores >= 2 * step ? step : 0) {
        cores = (int)tb_min(cores + tb_min(step, 8), launch->most_cores);
        double work = launch->balance * launch->cores / cores;
        outcome o = work * e->core_us < 2 * e->total_us
                        ? try_on(s, (tb_change){.work = work}, cores)
                        : best;
        if (beats(o.us, best.us)) {
            best = o;
            chosen = cores;
        }
    }
    best.assumed = false;
    if (chosen == launch->cores)
        advise(s, &best, "balance",
               "share the work evenly: the slowest core has %.2g times the mean",
               1 / launch->balance);
    else if (chosen)
        advise(s, &best, "cores", "share the work evenly among %d core%s instead of %d%s", chosen,
               chosen > 1 ? "s" : "", launch->cores,
               s->scripts[0]->tiles > 1 ? ", in tiles of the same length" : "");
}

void tb_explain(const tb_record *record, const tb_launch_summary *launch, tb_explanation *e) {
    e->line_count = e->advice_count = 0;
    study s = {launch, e, .end_ns = record->end_ns};
    for (int i = 0; i < TB_KEPT_LOGS && record->kept[i] && record->kept[i]->end_ns > 0; i++) {
        if (!(s.scripts[i] = tb_script_open(record->kept[i], launch->target)))
            break;
        s.unchanged[s.count++] = tb_replay(s.scripts[i], &(tb_change){0});
    }
    if (s.count && s.unchanged[0].ns > 0) {
        list_lines(&s);
        for (size_t i = 0; i < sizeof removals / sizeof *removals; i++)
            try_removal(&s, &removals[i]);
        try_buffers(&s);
        try_longer_tiles(&s);
        try_cores(&s);
    }
    while (s.count)
        tb_script_close(s.scripts[--s.count]);
}
