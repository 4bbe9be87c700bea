#include "bench/cli/run_options.h"

#include <math.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

#include "bench/base/memory.h"
#include "bench/base/system.h"
#include "bench/cli/cli.h"
#include "bench/cli/options.h"
#include "bench/results/writer.h"
#include "bench/trial/trial.h"
#include "tiling/generation.h"

enum { USUAL_ROUNDS = 15, USUAL_NOISY_ROUNDS = 25, USUAL_MOST_ROUNDS = 120, MOST_ROUNDS = 100000 };

void take_seconds(const option_row *row, char *text) {
    static const struct {
        const char *name;
        double seconds;
    } units[] = {{"", 1}, {"s", 1}, {"ms", 1e-3}, {"us", 1e-6}, {"min", 60}};
    char *unit;
    double number = strtod(text, &unit);
    unit += strspn(unit, " ");
    size_t length = strcspn(unit, " \r\n");
    for (size_t i = 0; i < COUNT_OF(units) && !unit[length + strspn(unit + length, " \r\n")]; i++) {
        /* In whole nanoseconds, which a run file gives back exactly. */
        double seconds = round(number * units[i].seconds * 1e9) / 1e9;
        if (length == strlen(units[i].name) && !strncasecmp(unit, units[i].name, length) &&
            seconds > 0 && seconds <= 86400) {
            *(double *)row->context = seconds;
            return;
        }
    }
    die("--%s '%s' is not a time from a nanosecond to a day, such as 0.5, 2ms or 3min", row->name,
        text);
}

static void complete_settings(run_options *o) {
    settings *s = &o->settings;
    bool chosen = s->repetitions || s->max_repetitions;
    char *const *given = o->axes.given;
    o->asks_for_timing = chosen || s->min_time_s > 0 || s->criteria.checked ||
                         given[AXIS_THREADS] || given[AXIS_CACHE] || given[AXIS_PIN] ||
                         given[AXIS_STORE] || given[AXIS_ISA] ||
                         (given[AXIS_TARGET] && strcasestr(given[AXIS_TARGET], "host"));
    s->min_time_s = s->min_time_s > 0 ? s->min_time_s : 0.0005;
    if (!s->max_repetitions)
        s->max_repetitions = chosen ? s->repetitions : USUAL_MOST_ROUNDS;
    s->noisy_repetitions = chosen ? s->max_repetitions : USUAL_NOISY_ROUNDS;
    if (!s->repetitions)
        s->repetitions = tb_min(USUAL_ROUNDS, s->max_repetitions);
    if (s->max_repetitions < s->repetitions)
        die("--max-repetitions %d is below --repetitions %d", s->max_repetitions, s->repetitions);
    if (s->estimate && s->criteria.checked)
        die("--estimate runs nothing, so it does not go with --checked");
    if (s->estimate && !o->axes.defaults[AXIS_TARGET])
        o->axes.defaults[AXIS_TARGET] = TB_USUAL_CHIP;
}

void parse_run_arguments(run_options *o, int argc, char **argv, const char *about) {
    settings *s = &o->settings;
    add_options(
        {"output", "RUN.jsonl", "The run file to write", 'o', .text = &o->output},
        {"force", NULL, "Replace the run file if it exists", .on = &o->force},
        {"label", "TEXT", "The run's name in reports", .text = &o->label},
        {"estimate", NULL,
         "Run nothing, and rank by the cost model for a chip (by default " TB_USUAL_CHIP ")",
         .on = &s->estimate},
        {"repetitions", "N", "Rounds for each workload (default 15, and more if they are quick)",
         NUMBER_IN(s->repetitions, 1, MOST_ROUNDS)},
        {"max-repetitions", "N",
         "The most rounds for a noisy workload (default 25, or --repetitions if that is given)",
         NUMBER_IN(s->max_repetitions, 1, MOST_ROUNDS)},
        {"min-time", "SECONDS", "The time that one sample fills (default 0.0005)",
         .take = take_seconds, .context = &s->min_time_s},
        {"seed", "N", "Of the data and of the order in each round (default 1)",
         NUMBER_IN(s->criteria.seed, 0, UINT32_MAX)});
    add_workload_options(&o->axes);
    add_criteria_options(&s->criteria);
    parse_arguments(argc, argv, NULL, 0, about);
    complete_settings(o);
}

static void stop(int signal_number) {
    static const char message[] = "\ntilebench: stopped; only the workload in progress is lost\n";
    wait_for_writers();
    ssize_t unused = write(STDERR_FILENO, message, sizeof message - 1);
    (void)unused;
    _exit(128 + signal_number);
}

void exit_on_signals(void) {
    sigaction(SIGINT, &(struct sigaction){.sa_handler = stop}, NULL);
    sigaction(SIGTERM, &(struct sigaction){.sa_handler = stop}, NULL);
}

void expand_run(run_options *o) {
    axes *a = &o->axes;
    a->takes_its_chip = o->settings.estimate; /* timings are of the host */
    expand_axes(a);
    if (!a->source || o->settings.estimate)
        return;
    int64_t memory = free_memory();
    size_t kept = 0;
    for (const workload *w = a->workloads; w < a->workloads + a->workload_count; w++) {
        trial *t = trial_open(w, o->settings.criteria);
        autofree char *flags = axes_flags(w, NULL);
        tb_error why_not;
        if (trial_fits(t, memory, &why_not))
            a->workloads[kept++] = *w;
        else
            warning("%s is left out: %s", flags, why_not.message);
        trial_close(t);
    }
    if (!(a->workload_count = kept))
        die("no workload of %s fits in memory", a->source_path);
}
