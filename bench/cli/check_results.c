#include "bench/cli/check_results.h"

#include <inttypes.h>

#include "bench/base/json.h"
#include "bench/base/memory.h"
#include "bench/base/text.h"
#include "bench/cli/cli.h"

search_result search_or_die(const search_request *request) {
    search_result r;
    tb_error error;
    fflush(stdout);
    die_unless(search_run(request, &r, &error), &error);
    return r;
}

const char *why_unproved(const search_result *r) {
    return r->fails_on_guesses          ? "it fails on shapes that were only guessed"
           : *r->doubt.message          ? r->doubt.message
           : r->checked || r->too_large ? NULL
                                        : r->why_not.message;
}

void count_result(check_tally *n, const search_result *r) {
    ++*(is_faulty(r) ? &n->faulty : why_unproved(r) ? &n->unproved : &n->sound);
}

static json_t *finding_to_json(const finding *f) {
    const tb_diagnostic *d = &f->diagnostic;
    autofree char *flags = axes_flags(&f->workload, &f->configuration);
    if (!has_usual_data(&f->criteria) && has_tiling_function(f->workload.op))
        append_text(&flags, " ", "--data-kind %s:%" PRIu64, data_kind_name(f->criteria.data),
                    f->criteria.seed);
    /* clang-format off */
    json_t *members = json_pack("{so ss so so* so* so* so* ss* so}",
        "shape", sizes_to_json(f->workload.shape.sizes, f->workload.shape.rank),
        "fault", d->fault.name,
        "reason", text_to_json(d->fault.detail.message),
        "file", d->site.file ? text_to_json(d->site.file) : NULL,
        "line", d->site.file ? json_integer(d->site.line) : NULL,
        "core", d->fault.core >= 0 ? json_integer(d->fault.core) : NULL,
        "tile", d->fault.tile >= 0 ? json_integer(d->fault.tile) : NULL,
        "hint", d->hint,
        "flags", text_to_json(flags));
    /* clang-format on */
    return members;
}

json_t *result_to_json(const search_result *r, const finding *f, const char *subject_key,
                       const char *subject, const char *count_key) {
    const char *status = is_faulty(r)                               ? "wrong"
                         : *r->doubt.message || r->fails_on_guesses ? "unproved"
                         : r->checked                               ? "ok"
                         : r->too_large                             ? "not_run"
                                                                    : "infeasible";
    json_t *record = json_pack("{ss ss sI sI}", subject_key, subject, "status", status, count_key,
                               (json_int_t)r->checked, "infeasible", (json_int_t)r->infeasible);
    if (is_faulty(r))
        add_members(record, finding_to_json(f));
    else if (why_unproved(r))
        json_object_set_new(record, "reason", text_to_json(why_unproved(r)));
    if (r->fails_on_guesses)
        add_members(record, json_pack("{so ss*}", "guess", finding_to_json(f), "passing_shapes",
                                      r->passing_shapes));
    if (*r->sound_when.text)
        json_object_set_new(record, "sound_when", json_string(r->sound_when.text));
    return record;
}

void show_smallest(const workload *w) {
    autofree char *shape = w->shape.rank == 1 && !w->shapes.count
                               ? format_text("%" PRId64, w->shape.sizes[0])
                               : axis_text(AXIS_SHAPE, w, NULL);
    printf(" The smallest failing case has a shape of %s:", shape);
}

void show_rule(const search_result *r) {
    if (*r->sound_when.text)
        printf("  Of the sizes tried, it is sound when %s.\n", r->sound_when.text);
}
