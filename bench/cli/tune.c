/* tilebench tune */
#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <strings.h>

#include "bench/axes/front.h"
#include "bench/base/clock.h"
#include "bench/base/memory.h"
#include "bench/base/system.h"
#include "bench/base/text.h"
#include "bench/cli/cli.h"
#include "bench/cli/commands.h"
#include "bench/cli/options.h"
#include "bench/cli/run_options.h"
#include "bench/compare/naming.h"
#include "bench/compare/speedup.h"
#include "bench/compare/totals.h"
#include "bench/measure/forecast.h"
#include "bench/measure/origin.h"
#include "bench/measure/progress.h"
#include "bench/results/describe.h"
#include "bench/results/writer.h"
#include "bench/tune/answer.h"
#include "bench/tune/choice.h"
#include "bench/tune/emit.h"
#include "bench/tune/patch.h"
#include "tiling/generation.h"

typedef enum { EMIT_NOTHING, EMIT_C, EMIT_ASCENDC, EMIT_PATCH } emit_kind;

typedef struct {
    run_options run;
    double budget_s, effort;
    bool json;
    emit_kind emit;
    char *class_name;

    json_t *record;
    run_writer writer;
    tb_error error;
    progress bar;
    tuned *winners;
    size_t answers;
    policy_totals totals;
    bool wrong;
} tuner;

/* A set of candidates, and what it has led to. */
typedef struct {
    choice choice;
    json_t *answers; /* for --json, until the choice is known */
} contest;

static bool is_identifier(const char *text) {
    const char *c = text;
    while (isalpha((unsigned char)*c) || *c == '_' || (c > text && isdigit((unsigned char)*c)))
        c++;
    return c > text && !*c;
}

static void require_room(const axes *a, const settings *s) {
    int64_t available = free_memory();
    for (size_t i = 0; !s->estimate && i < a->workload_count; i++) {
        batch b;
        batch_start(&b, &a->workloads[i], s);
        configuration_range all = axes_configurations(a, &a->workloads[i]);
        for (const configuration *c = all.first; c < all.end; c++)
            batch_add(&b, c);
        tb_error error;
        die_unless(fits_in_memory(&b, available, &error), &error);
        batch_free(&b);
    }
}

/* A tile or block of `auto` or `max` becomes its size, where that gives the same plan. */
static configuration with_sized_tile(trial *t, const point *p) {
    configuration given = *entry_of(p)->configuration, sized = given;
    if (given.for_matmul)
        sized.job.tiling.block = entry_of(p)->block;
    else
        sized.job.tiling.tile_bytes = p->counts.tile_bytes;
    bool same = !entry_of(p)->joins_tiles && trial_plan(t, &sized) == TRIAL_SOUND &&
                plan_hash(&t->plan) == entry_of(p)->plan_hash;
    return same ? sized : given;
}

static void take_winner(tuner *t, const workload *w, const batch *b, contest *in,
                        const outcome *o) {
    const candidate_set *c = in->choice.set;
    const point *p = o->best;
    configuration best = with_sized_tile(b->trial, p);
    if (t->json && c->is_own) {
        json_array_append_new(in->answers, answer_to_json(o));
    } else if (t->json) {
        print_json(answer_to_json(o));
    } else if (t->emit) {
        t->winners = grow(t->winners, t->answers, sizeof *t->winners);
        t->winners[t->answers] =
            (tuned){w, best, b->trial->footprint, p->counts, p->estimated, seconds_of(p)};
    } else {
        fputs(t->answers ? "\n" : "", stdout);
        print_answer(o, w, &best, c, plugin_flags());
    }
    t->answers++;
    fflush(stdout);
}

static void warn_of_trouble(const outcome *o, point_list points) {
    autofree char *name = describe_rivals(points.points[0]);
    for (size_t i = 0; i < points.count; i++) {
        const point *p = points.points[i];
        if (o->wrong ? p->status != STATUS_WRONG : o->best || p->status == STATUS_OK)
            continue;
        autofree char *tiling = describe_tiling(p, choices_among(points));
        warning("%s: %s, such as %s: %s", name,
                o->wrong ? "some configurations are wrong" : "every configuration is infeasible",
                tiling, p->reason);
        break;
    }
    if (o->best && o->best->uncompared)
        warning("%s: the values were compared with nothing; give --expect or --like", name);
    if (o->untried)
        warning("%s: the budget ended with %zu configurations untried", name, o->untried);
}

static void tune_one(tuner *t, const workload *w, contest *in) {
    const candidate_set *c = in->choice.set;
    batch b;
    batch_start(&b, w, &t->run.settings);
    batch_join(&b, t->record, (int64_t)t->bar.step);
    double now = seconds_now(), left = t->bar.started + t->budget_s - now;
    b.deadline = now + left / (double)(t->bar.steps - t->bar.step);
    autofree char *name = describe_workload(&b.blank);
    progress_step(&t->bar, name, 1);

    outcome o = race(&b, c);
    die_unless(!is_stuck(&b), &b.obstacle);
    autofree point_list points = batch_points(&b);
    bool awaits_choice = c->is_own && choice_add(&in->choice, w, &b);
    if (t->run.output && !awaits_choice)
        die_unless(writer_append(&t->writer, points), &t->error);
    progress_clear(&t->bar);
    warn_of_trouble(&o, points);
    if (o.best)
        take_winner(t, w, &b, in, &o);
    if (!c->is_own)
        totals_add(&t->totals, points);
    t->wrong |= o.wrong > 0;
    free(o.finalists.points);
    batch_free(&b);
}

static void give_choice(tuner *t, contest *in) {
    choice *c = &in->choice;
    bool patches = t->emit == EMIT_PATCH;
    tb_error why_not;
    bool chosen = choose(c, &t->run.settings, t->effort, patches, &why_not);
    json_t *records = choice_records(c);
    if (t->run.output)
        die_unless(writer_append_records(&t->writer, records), &t->error);
    json_decref(records);
    die_unless(chosen, &why_not);
    for (size_t i = 0; i < json_array_size(in->answers); i++) {
        json_t *answer = json_incref(json_array_get(in->answers, i));
        json_object_set_new(answer, "choice", choice_to_json(c));
        print_json(answer);
    }
    if (!t->json) {
        fputs(patches ? "" : "\n", stdout);
        print_choice(patches ? stderr : stdout, c);
    }
    if (patches && !c->chosen)
        die("there is no patch, since no safe candidate runs every workload");
    if (!patches || c->chosen == c->source)
        return;
    die_unless(print_patch(stdout, chosen_op(c), &c->edits, &t->error), &t->error);
    autofree char *folder = shell_word(chosen_op(c)->source->project->path);
    fprintf(stderr, "Apply it with: patch -p1 -d %s\n", folder);
}

static void take_effort(const option_row *row, char *text) {
    *(double *)row->context = amount_option("--effort", text, 1e6);
}

static emit_kind parse_emit(char *text) {
    static const char *const names[] = {[EMIT_C] = "c", "ascendc", "patch"};
    for (emit_kind kind = EMIT_C; text && kind <= EMIT_PATCH; kind++)
        if (!strcasecmp(trim(text), names[kind]))
            return kind;
    if (text)
        die("--emit '%s' is unknown; allowed: c, ascendc, patch", trim(text));
    return EMIT_NOTHING;
}

static void parse_tune_arguments(tuner *t, int argc, char **argv) {
    char *emit = NULL;
    add_options({"budget", "SECONDS", "The time for all workloads together (default no limit)",
                 .take = take_seconds, .context = &t->budget_s},
                {"json", NULL, "Print each winner as a point record", .on = &t->json},
                {"emit", "c|ascendc|patch",
                 "Print the winners as a C header, or as a tiling function for op_host; or the "
                 "choice for an Ascend C operator as a patch",
                 .text = &emit},
                {"effort", "FACTOR",
                 "Check that choice over its sizes so many times as long (default 0.2, or 1 for a "
                 "patch; 0 skips it)",
                 .take = take_effort, .context = &t->effort},
                {"class", "NAME", "The class of that function's operator (default as in AddCustom)",
                 .text = &t->class_name});
    parse_run_arguments(
        &t->run, argc, argv,
        "Finds each workload's best configuration among the axes' values, by a race in which "
        "the slow ones drop out early. -o saves the finalists. An Ascend C operator is tuned by "
        "its estimates, unless a flag asks for timing, and gets one choice for all workloads.");
    t->emit = parse_emit(emit);
    if (isnan(t->effort))
        t->effort = t->emit == EMIT_PATCH ? 1 : 0.2;
    t->class_name = t->class_name ? trim(t->class_name) : NULL;
    if (t->class_name && !is_identifier(t->class_name))
        die("--class '%s' is not a name in C++", t->class_name);
    if (t->json && t->emit)
        die("--json and --emit both print to standard output; give only one");
    if (t->class_name && t->emit != EMIT_ASCENDC)
        die("--class needs --emit ascendc");
}

static bool tunes_a_project(const axes *a) {
    const op_list *ops = &given_projects()->ops;
    for (int i = 0; i < ops->count; i++)
        if (!a->given[AXIS_OP] || strcasestr(a->given[AXIS_OP], ops->each[i]->name))
            return true;
    return false;
}

/* The host's timings say nothing of a chip. */
static void choose_defaults(tuner *t) {
    axes *a = &t->run.axes;
    bool is_project = tunes_a_project(a);
    if (t->emit == EMIT_PATCH && !is_project)
        die("--emit patch is for an Ascend C operator: give --ascendc PATH");
    t->run.settings.estimate |= t->emit >= EMIT_ASCENDC || (is_project && !t->run.asks_for_timing);
    if (t->emit == EMIT_ASCENDC) {
        a->defaults[AXIS_TARGET] = TB_USUAL_CHIP;
        a->defaults[AXIS_POLICY] = "auto";
        a->defaults[AXIS_BUFFERS] = "2";
    }
    if (is_project && t->run.settings.estimate && !a->scripted[AXIS_CORES]) {
        a->defaults[AXIS_CORES] = "all,1..all,3..all,5..all";
        a->scripted[AXIS_CORES] = true;
    }
}

static void require_emittable(tuner *t, const candidate_set *sets, size_t count) {
    const axes *a = &t->run.axes;
    if (t->emit == EMIT_PATCH && (count > 1 || !sets->is_own))
        die("--emit patch writes for one Ascend C operator on one chip; name them with --op and "
            "--target");
    if (t->emit == EMIT_NOTHING || t->emit == EMIT_PATCH)
        return;
    for (size_t i = 0; i < count; i++) {
        if (sets[i].configurations->for_op)
            die("--emit c and ascendc write tilings for our own kernels; for yours, give --emit "
                "patch");
        if (sets[i].configurations->for_matmul)
            die("--emit writes no tiling for a matmul; --json gives its block and grid");
    }
    if (t->emit == EMIT_ASCENDC)
        die_unless(suits_one_function(a, &t->error), &t->error);
}

static void tune_all(tuner *t, const candidate_set *sets, size_t count) {
    const axes *a = &t->run.axes;
    autofree contest *contests = allocate(count, sizeof *contests);
    for (size_t c = 0; c < count; c++)
        contests[c] =
            (contest){{.set = &sets[c], .keeps_records = t->run.output != NULL}, json_array()};
    for (size_t w = 0; w < a->workload_count; w++)
        for (size_t c = 0; c < count; c++)
            if (is_set_for(&sets[c], &a->workloads[w]))
                tune_one(t, &a->workloads[w], &contests[c]);
    for (contest *in = contests; in < contests + count; in++) {
        if (in->choice.row_count)
            give_choice(t, in);
        choice_free(&in->choice);
        json_decref(in->answers);
    }
}

int tune_command(int argc, char **argv) {
    tuner t = {
        .run.axes.defaults =
            {
                [AXIS_CORES] = "1..all",
                [AXIS_POLICY] = "all",
                [AXIS_TILE] = "auto,256..256K,max",
                [AXIS_BUFFERS] = "2,1",
            },
        .run.axes.matmul_defaults =
            {[AXIS_BLOCK] = "auto,64..256x64..512x64..512", [AXIS_BUFFERS] = "2"},
        .budget_s = INFINITY,
        .effort = NAN,
    };
    json_t *command = command_to_json(argc, argv);
    parse_tune_arguments(&t, argc, argv);
    axes *a = &t.run.axes;
    choose_defaults(&t);
    expand_run(&t.run);
    candidate_set *sets;
    size_t count = group_candidates(a, t.run.settings.estimate, &sets);
    require_emittable(&t, sets, count);
    die_unless(is_runnable(a->workload_count, a->configurations, a->configuration_count,
                           &t.run.settings, &t.error),
               &t.error);
    require_room(a, &t.run.settings);

    t.record = new_run_record(&t.run.settings, command, t.run.label);
    die_unless(record_sources(t.record, a, &t.error), &t.error);
    size_t batches = 0;
    for (size_t w = 0; w < a->workload_count; w++)
        for (size_t c = 0; c < count; c++)
            batches += is_set_for(&sets[c], &a->workloads[w]);
    json_object_set_new(t.record, "planned_batches", json_integer((json_int_t)batches));
    exit_on_signals();
    if (t.run.output)
        die_unless(writer_open(&t.writer, t.run.output, t.run.force ? OPEN_REPLACE : OPEN_NEW,
                               t.record, &t.error),
                   &t.error);
    t.bar = progress_start(batches, (double)batches);
    tune_all(&t, sets, count);
    if (!t.emit)
        (t.json ? print_totals_as_json : print_totals)(&t.totals);
    else if (t.answers && t.emit == EMIT_C)
        emit_table(stdout, t.winners, t.answers);
    else if (t.answers && t.emit == EMIT_ASCENDC)
        die_unless(emit_ascendc(stdout, a, t.winners, t.answers, t.class_name, &t.error), &t.error);

    totals_free(&t.totals);
    free(t.winners);
    candidate_sets_free(sets, count);
    die_unless(writer_close(&t.writer), &t.error);
    json_decref(t.record);
    axes_free(a);
    return t.wrong ? EXIT_WRONG : t.answers ? 0 : EXIT_USAGE;
}
