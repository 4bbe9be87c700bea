#include "bench/tune/choice.h"

#include <limits.h>
#include <math.h>

#include "bench/base/errors.h"
#include "bench/base/memory.h"
#include "bench/base/text.h"
#include "bench/base/units.h"
#include "bench/compare/speedup.h"
#include "bench/results/describe.h"
#include "bench/sources/ascendc/versions.h"
#include "bench/tune/patch.h"

enum { MOST_SEARCHES = 6 };
static const double WORTH_A_CHANGE = 1.01, KEPT_PROMISE = 1.001;

bool choice_add(choice *c, const workload *w, const batch *b) {
    bool runs = false;
    for (const entry *e = b->entries; e < b->entries + b->count; e++)
        runs |= is_ok(&e->point);
    if (!runs)
        return false;
    choice_row row = {w, describe_workload(&b->blank), allocate(c->set->count, sizeof(double)),
                      allocate(c->set->count, sizeof(bool)),
                      allocate(c->set->count, sizeof(json_t *))};
    for (const entry *e = b->entries; e < b->entries + b->count; e++) {
        size_t index = e->configuration - c->set->configurations;
        row.seconds[index] = is_ok(&e->point) ? seconds_of(&e->point) : INFINITY;
        row.unconfirmed[index] = e->unconfirmed;
        row.records[index] = c->keeps_records ? point_to_json(&e->point) : NULL;
    }
    c->rows = grow(c->rows, c->row_count, sizeof row);
    c->rows[c->row_count++] = row;
    return true;
}

json_t *choice_records(const choice *c) {
    json_t *records = json_array();
    for (const choice_row *row = c->rows; row != c->rows + c->row_count; row++)
        for (size_t i = 0; i < c->set->count; i++)
            if (row->records[i])
                json_array_append(records, row->records[i]);
    return records;
}

double total_seconds(const choice *c, const configuration *config) {
    double total = 0;
    for (const choice_row *row = c->rows; row != c->rows + c->row_count; row++)
        total +=
            (double)tb_max(row->workload->calls, 1) * row->seconds[config - c->set->configurations];
    return total;
}

const ascendc_op *chosen_op(const choice *c) {
    return running_version(c->rows->workload->op, c->chosen);
}

/* Of those that are about as fast as the fastest, the one that changes least; or NULL. */
static const configuration *best_left(const choice *in, const double *totals) {
    const configuration *all = in->set->configurations, *end = all + in->set->count, *best = NULL;
    double least = INFINITY;
    for (const configuration *c = all; c < end; c++)
        least = fmin(least, totals[c - all]);
    int fewest = INT_MAX;
    for (const configuration *c = all; isfinite(least) && c < end; c++) {
        if (totals[c - all] > WORTH_A_CHANGE * least)
            continue;
        const ascendc_op *op = running_version(in->rows->workload->op, c);
        int changes = is_as_written(c) ? -1 : count_changes(op, c);
        if (!best || changes < fewest ||
            (changes == fewest && totals[c - all] < totals[best - all]))
            best = c, fewest = changes;
    }
    return best;
}

static const configuration *source_of(const candidate_set *set, const configuration *c) {
    const configuration *each = set->configurations;
    while (each->version != c->version || !is_as_written(each))
        each++;
    return each;
}

/* Runs a workload on data, after the source, whose outputs stand in for a missing reference.
 * Returns the estimate; or else infinity, and the reason. */
static double run_again(const choice *c, const choice_row *row, const configuration *config,
                        const settings *s, tb_error *why_not) {
    batch b;
    batch_start(&b, row->workload, s);
    b.trial->hides_warnings = true;
    if (!is_fully_compared(b.trial))
        trial_confirm(b.trial, c->source);
    entry *e = batch_add(&b, config);
    batch_confirm_estimates(&b);
    double seconds = is_ok(&e->point) ? seconds_of(&e->point) : INFINITY;
    if (!is_ok(&e->point))
        tb_fail(why_not, "on %s, %s", row->name, e->point.reason);
    batch_free(&b);
    return seconds;
}

/* Large workloads were estimated from their addresses alone. */
static bool is_right_on_data(const choice *c, const settings *s, tb_error *why_not) {
    for (const choice_row *row = c->rows; row < c->rows + c->row_count; row++)
        if (row->unconfirmed[c->chosen - c->set->configurations] &&
            isinf(run_again(c, row, c->chosen, s, why_not)))
            return false;
    return true;
}

/* An edit may reach further than --tiling did, since later lines may read the field. */
static bool patch_keeps_promise(const choice *c, const settings *s, tb_error *why_not) {
    configuration patched = *c->source;
    patched.version = &copy_op(chosen_op(c), &c->edits, UNTRACED)->version;
    for (const choice_row *row = c->rows; row < c->rows + c->row_count; row++) {
        double promised = row->seconds[c->chosen - c->set->configurations],
               seconds = run_again(c, row, &patched, s, why_not);
        if (isinf(seconds))
            return fail_within(why_not, "once it is patched in");
        if (seconds > KEPT_PROMISE * promised || promised > KEPT_PROMISE * seconds)
            return tb_fail(why_not, "once it is patched in, %s takes %s, and not %s", row->name,
                           show_seconds(seconds).text, show_seconds(promised).text);
    }
    return true;
}

/* Sets the verdict on `chosen`. False if no patch can be written. */
static bool examine(choice *c, safety *known, const settings *s, bool patches, tb_error *error) {
    tb_error why_not;
    if (patches && !edit_source(chosen_op(c), c->chosen, &c->edits, error))
        return fail_within(error, "cannot write a patch");
    if (patches ? patch_keeps_promise(c, s, &why_not) : is_right_on_data(c, s, &why_not)) {
        c->verdict =
            check_safety(known, chosen_op(c), c->chosen, patches ? &c->edits : NULL, &c->checked);
    } else {
        c->verdict = UNSAFE;
        c->checked = format_text("%s", why_not.message);
    }
    return true;
}

static void record_as_infeasible(const choice *c, const char *why) {
    autofree char *reason = format_text("tune passed it over: %s", why);
    for (const choice_row *row = c->rows; c->keeps_records && row < c->rows + c->row_count; row++) {
        json_t *record = row->records[c->chosen - c->set->configurations];
        FOR_EACH_FIELD(f, fields_with(ROLE_ESTIMATED))
        json_object_del(record, f->name);
        json_object_set_new(record, "status", json_string(status_names[STATUS_INFEASIBLE]));
        json_object_set_new(record, "reason", text_to_json(reason));
    }
}

static void pass_over(choice *c) {
    record_as_infeasible(c, c->checked);
    if (!c->passed_over++) {
        c->fastest_unsafe = c->chosen;
        c->why_unsafe = c->checked;
    } else {
        free(c->checked);
    }
    c->checked = NULL;
    edited_files_free(&c->edits);
}

bool choose(choice *c, const settings *s, double effort, bool patches, tb_error *error) {
    const candidate_set *set = c->set;
    autofree double *totals = allocate(set->count, sizeof *totals);
    for (size_t i = 0; i < set->count; i++)
        totals[i] = c->row_count && (i < set->candidates || !set->pins_cores)
                        ? total_seconds(c, &set->configurations[i])
                        : INFINITY;
    safety known = {s->criteria, effort};
    bool ok = true;
    for (int searches = 0; ok && (c->chosen = best_left(c, totals));) {
        c->source = source_of(set, c->chosen);
        c->verdict = SAFE;
        if (c->chosen == c->source)
            break;
        if (searches == MOST_SEARCHES) {
            c->checked = format_text("it is unchecked, since %d faster ones failed", searches);
        } else if (!(c->checked = break_shared_with_others(&known, chosen_op(c), c->chosen))) {
            searches++;
            if (!(ok = examine(c, &known, s, patches, error)) || c->verdict != UNSAFE)
                break;
        }
        pass_over(c);
        totals[c->chosen - set->configurations] = INFINITY;
    }
    safety_free(&known);
    return ok;
}

void choice_free(choice *c) {
    for (choice_row *row = c->rows; row != c->rows + c->row_count; row++) {
        for (size_t i = 0; i < c->set->count; i++)
            json_decref(row->records[i]);
        free(row->name), free(row->seconds), free(row->unconfirmed), free(row->records);
    }
    free(c->rows);
    free(c->checked);
    free(c->why_unsafe);
    edited_files_free(&c->edits);
}
