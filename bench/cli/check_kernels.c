/* Starts the search for each operator's kernel, and prints what it found. */
#include <inttypes.h>
#include <sys/mman.h>
#include <unistd.h>

#include "bench/base/errors.h"
#include "bench/base/files.h"
#include "bench/base/json.h"
#include "bench/base/memory.h"
#include "bench/base/text.h"
#include "bench/cli/check_results.h"
#include "bench/cli/cli.h"
#include "bench/cli/options.h"
#include "bench/cli/show_ascendc.h"
#include "bench/sources/ascendc/operator.h"
#include "tiling/generation.h"

enum { MOST_LINES_SHOWN = 12 };

/* `plan` shows more, but only of the first fault, and it takes no other data or tolerance. */
static bool are_usual(const criteria *c) {
    return has_usual_data(c) && isnan(c->absolute) && isnan(c->relative);
}

static void show_finding(const finding *f) {
    const tb_fault *fault = &f->diagnostic.fault;
    autofree char *flags = axes_flags(&f->workload, &f->configuration);
    autofree char *more = judging_flags(&f->criteria);
    printf("\n%s\n", f->reason);
    if (has_tiling_function(f->workload.op) && f->criteria.data != DATA_FINITE)
        printf("  data: %s, as docs/spec.md describes it\n", data_kind_name(f->criteria.data));
    printf("  see it: tilebench ");
    if (has_tiling_function(f->workload.op))
        printf("%s %s%s\n", are_usual(&f->criteria) && !f->is_further ? "plan" : "check", flags,
               more);
    else
        printf("trace %s%s --dump %d:%" PRId64 "\n", flags, more, (int)tb_max(fault->core, 0),
               tb_max(fault->tile, 0));
}

static void show_faults(const search_request *request, const search_result *r) {
    for (const finding *f = r->findings; f < r->findings + r->finding_count; f++) {
        autofree char *name = versioned_name(f->workload.op);
        bool is_empty = !product_of(&f->workload.shape);
        if (f > r->findings)
            printf("%s: another fault.", name);
        else if (f->is_rare)
            printf("%s: FAULTY %s; no fault was found at other sizes.", name,
                   is_empty ? "on an empty tensor" : "past 2^32 elements");
        else
            printf("%s: FAULTY kernel.", name);
        if (!request->keeps_shapes && !f->is_rare)
            show_smallest(&f->workload);
        show_finding(f);
    }
    show_rule(r);
}

static void show_guess(const search_result *r) {
    autofree char *name = versioned_name(r->findings->workload.op);
    printf("%s: NOT PROVED. Nothing says which calls it is meant for, and it fails on a guess:",
           name);
    show_finding(r->findings);
    if (r->passing_shapes)
        printf("  It passes at the shapes %s. If those are the ones that it is meant for, start a "
               "spec.py in its folder with:\n    shapes = \"%s\"\n",
               r->passing_shapes, r->passing_shapes);
    else
        puts(
            "  No guess passed. State its shapes with --shape, or in a spec.py in its folder, as:\n"
            "    shapes = \"MxN+N\"");
}

static json_t *outputs_not_compared(const tb_op *op, const search_result *r) {
    json_t *names = json_array();
    for (int i = 0; r->uncompared >> i; i++)
        if (r->uncompared >> i & 1)
            json_array_append_new(
                names,
                text_to_json(prototype_of(op)->params[prototype_of(op)->input_count + i].name));
    return names;
}

static json_t *lines_not_run(const search_result *r) {
    json_t *lines = json_array();
    for (const tb_site *at = r->lines_not_run; at < r->lines_not_run + r->line_count; at++) {
        autofree char *line = format_text("%s:%d", at->file, at->line);
        json_array_append_new(lines, text_to_json(line));
    }
    return lines;
}

/* An array; or NULL if there are none. */
static json_t *keys_not_run(const search_result *r) {
    json_t *keys = NULL;
    for (size_t i = 0; i < r->key_count; i++) {
        if (r->keys[i].has_run)
            continue;
        keys = keys ? keys : json_array();
        json_array_append_new(keys, json_integer((json_int_t)r->keys[i].key));
    }
    return keys;
}

static void show_lines_not_run(const search_result *r) {
    autofree char *lines = NULL;
    for (size_t i = 0; i < (size_t)tb_min((int64_t)r->line_count, MOST_LINES_SHOWN); i++) {
        const tb_site *at = &r->lines_not_run[i];
        if (i && !strcmp(at->file, at[-1].file))
            append_text(&lines, ", ", "%d", at->line);
        else
            append_text(&lines, "; ", "%s:%d", at->file, at->line);
    }
    if (r->line_count > MOST_LINES_SHOWN)
        append_text(&lines, ", ", "and %zu more, which --json lists",
                    r->line_count - MOST_LINES_SHOWN);
    if (lines)
        printf("  Calls that never ran: %s\n", lines);
}

static void show_what_was_left_out(const tb_op *op, const search_result *r) {
    autofree char *names = NULL, *keys = NULL;
    json_t *outputs = outputs_not_compared(op, r);
    for (size_t i = 0; i < json_array_size(outputs); i++)
        append_text(&names, ", ", "%s", json_string_value(json_array_get(outputs, i)));
    json_decref(outputs);
    if (names) {
        printf("  Outputs that were compared with no reference: %s\n", names);
        show_that_values_go_unchecked();
    }
    show_lines_not_run(r);
    for (size_t i = 0; i < r->key_count; i++)
        if (!r->keys[i].has_run)
            append_text(&keys, ", ", "%" PRIu64, r->keys[i].key);
    if (keys)
        printf("  No run had the tiling key %s, so that code goes unchecked; choose --shape, "
               "--dtype or --attr to reach it.\n",
               keys);
    if (r->refused_shapes)
        printf("  The tiling function refuses calls that the spec allows; the smallest has the "
               "shape %s.\n  If that is meant, let the reference raise ValueError for them.\n",
               r->refused_shapes);
    if (*r->misinferred.message)
        printf("  %s. The kernel was checked with the reference's.\n", r->misinferred.message);
    if (r->has_doubt)
        puts("  A warning names what may fail on a chip, and cannot be decided here.");
    if (r->failed_attrs)
        printf("  It fails with --attr %s, which was a guess; list that value in the spec's attrs, "
               "or refuse it in the reference.\n",
               r->failed_attrs);
    if (r->failed_guess)
        printf(
            "  It fails at the shape %s, which was a guess; --shape or a spec makes that count.\n",
            r->failed_guess);
    if (r->not_followed)
        puts("  Sizes past 2^32 elements were not fully checked, for lack of time or memory; give "
             "one with --shape.");
}

static void show_chips(const search_request *request) {
    autofree char *chips = NULL;
    for (size_t i = 0; i < request->configuration_count; i++) {
        const char *name = request->configurations[i].job.tiling.target->name;
        if (!i || strcmp(name, request->configurations[i - 1].job.tiling.target->name) != 0)
            append_text(&chips, ", ", "%s", name);
    }
    printf(" on %s", chips);
}

static void show_kernel(const search_request *request, const search_result *r) {
    const tb_op *op = request->workloads->op;
    autofree char *name = versioned_name(op);
    if (*r->doubt.message) {
        printf("%s: NOT PROVED: %s\n", name, r->doubt.message);
    } else if (r->checked) {
        printf("%s: %s in %" PRId64 " checked run%s", name,
               left_nothing_out(r) ? "the kernel is sound" : "no fault found", r->checked,
               plural(r->checked));
        if (has_tiling_function(op))
            show_chips(request);
        putchar('\n');
    }
    if (r->too_large)
        printf("%s: the kernel was not run above %" PRId64 " elements; --checked runs it\n", name,
               request->most_elements);
    if (!r->checked && !r->too_large)
        printf("%s: the kernel could not run in any case: %s\n", name, r->why_not.message);
    else if (r->infeasible)
        printf("  %" PRId64 " other case%s could not run, which is no fault. One reason: %s\n",
               r->infeasible, plural(r->infeasible), r->why_not.message);
    if (r->checked)
        show_what_was_left_out(op, r);
    if (r->timed_out)
        puts("  The clock ended the search, so another machine may find more.");
    else if (r->is_cut_short)
        puts("  The budget ran out before the search did; --effort 4 goes on for longer.");
}

static void print_kernel_json(const tb_op *op, const search_result *r) {
    for (size_t i = 0; !i || i < r->finding_count; i++) {
        json_t *record =
            result_to_json(r, r->findings ? r->findings + i : NULL, "op", op->name, "runs");
        if (own_version(op))
            json_object_set_new(record, "version", text_to_json(own_version(op)->name));
        const char *verdict = is_faulty(r)          ? "faulty"
                              : why_unproved(r)     ? "not proved"
                              : left_nothing_out(r) ? "sound"
                                                    : "no fault found";
        add_members(record,
                    json_pack("{ss sI so so}", "verdict", verdict, "too_large",
                              (json_int_t)r->too_large, "outputs_not_compared",
                              outputs_not_compared(op, r), "lines_not_run", lines_not_run(r)));
        if (!is_faulty(r))
            add_members(record,
                        json_pack("{so* so* so* so* so*}", "keys_not_run", keys_not_run(r),
                                  "has_doubt", r->has_doubt ? json_true() : NULL, "not_followed",
                                  r->not_followed ? json_integer(r->not_followed) : NULL,
                                  "budget_ran_out", r->is_cut_short ? json_true() : NULL,
                                  "timed_out", r->timed_out ? json_true() : NULL));
        if (!is_faulty(r))
            add_members(record, json_pack("{ss* ss*}", "refused_shape", r->refused_shapes,
                                          "wrong_inference",
                                          *r->misinferred.message ? r->misinferred.message : NULL));
        print_json(record);
    }
}

/* The axes have one chip that the prototype names. This adds the others. The caller frees them. */
static configuration *on_every_chip(const axes *a, const workload *w, size_t *count) {
    const tb_op *op = w->op;
    configuration_range its = axes_configurations(a, w);
    const tb_host_prototype *p = prototype_of(op);
    size_t each = *count = its.end - its.first;
    configuration *all = allocate(each * (1 + p->chip_count), sizeof *all);
    memcpy(all, its.first, each * sizeof *all);
    for (int c = 0; !a->given[AXIS_TARGET] && !a->scripted[AXIS_TARGET] && c < p->chip_count; c++) {
        const tb_target *chip = tb_chip_for_config(p->chips[c]);
        bool is_new = chip;
        for (size_t i = 0; is_new && i < *count; i++)
            is_new = strcmp(all[i].job.tiling.target->name, chip->name) != 0;
        if (!chip || (is_new && a->given[AXIS_UB]))
            warning("%s is not checked for %s, %s", op->name, p->chips[c],
                    chip ? "since --ub is for one --target" : "which tilebench does not know");
        for (size_t i = 0; is_new && !a->given[AXIS_UB] && i < each; i++) {
            tb_tiling *tiling = &(all[*count] = all[i], &all[(*count)++])->job.tiling;
            tiling->target = chip;
            tiling->cores = a->given[AXIS_CORES] ? tiling->cores : chip->cores;
        }
    }
    return all;
}

char *usual_waivers(const tb_op *op) {
    const project_op *source = ((const ascendc_op *)op)->source;
    const char *end = NULL;
    for (const char *at = source->host_file; (at = strstr(at, "op_host/")); at++)
        end = at;
    char *path =
        end ? format_text("%.*swaivers.txt", (int)(end - source->host_file), source->host_file)
            : format_text("%s/waivers.txt", source->project->path);
    if (!access(path, F_OK))
        return path;
    free(path);
    return NULL;
}

/* Workers mark them as used, so they lie in shared memory. */
static tb_waivers *read_waivers(const char *path) {
    void *shared =
        mmap(NULL, sizeof(tb_waivers), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    tb_error error;
    note_input(path);
    die_unless(tb_waivers_read(or_die(shared == MAP_FAILED ? NULL : shared), path, &error), &error);
    worker_stop(main_worker());
    return shared;
}

static void show_waivers(const tb_waivers *waivers, const char *path, bool json) {
    int used = 0;
    for (const tb_waiver *w = waivers->each; w < waivers->each + waivers->count; w++) {
        used += w->is_used;
        if (!w->is_used)
            warning("%s:%d: the waiver of %s is unused", path, w->written_at, w->name);
    }
    if (used && !json)
        printf("  %d waiver%s of %s hid faults.\n", used, plural(used), path);
}

static void check_kernel(const check_options *o, search_request request, check_tally *n) {
    const tb_op *op = request.workloads->op;
    autofree configuration *configurations = NULL;
    autofree char *waivers = NULL;
    if (has_tiling_function(op)) {
        configurations = on_every_chip(&o->axes, request.workloads, &request.configuration_count);
        request.configurations = configurations;
        waivers = o->waivers ? format_text("%s", o->waivers) : usual_waivers(op);
        request.waivers = waivers ? read_waivers(waivers) : NULL;
    }
    search_result r = search_or_die(&request);
    if (o->json)
        print_kernel_json(op, &r);
    else if (r.fails_on_guesses)
        show_guess(&r);
    else
        (is_faulty(&r) ? show_faults : show_kernel)(&request, &r);
    if (request.waivers) {
        show_waivers(request.waivers, waivers, o->json);
        munmap(request.waivers, sizeof *request.waivers);
    }
    count_result(n, &r);
    autofree char *name = versioned_name(op);
    add_to_junit(o->junit, name, &r);
    search_result_free(&r);
}

int check_kernels(const check_options *o, bool all_sizes, int64_t most_elements) {
    const axes *a = &o->axes;
    require_threads(a->configurations, a->configuration_count);
    search_request request = {.configurations = a->configurations,
                              .configuration_count = a->configuration_count,
                              .runs_kernels = true,
                              .keeps_shapes = !all_sizes,
                              .criteria = o->criteria,
                              .most_elements = most_elements,
                              .path_chosen = a->given[AXIS_PATH],
                              .split_chosen = a->given[AXIS_SPLIT],
                              .effort = o->effort,
                              .hides_progress = o->json && !isatty(STDERR_FILENO),
                              .cores_chosen = a->given[AXIS_CORES],
                              .is_full = all_sizes && !a->given[AXIS_SHAPE] &&
                                         !a->given[AXIS_ATTR] && !a->given[AXIS_DTYPE] &&
                                         !a->given[AXIS_TARGET]};
    request.criteria.checked = true;
    check_tally n = {0};
    for (const workload *w = a->workloads, *end = w + a->workload_count; w < end;) {
        request.workloads = w;
        for (request.workload_count = 0; w < end && w->op == request.workloads->op; w++)
            request.workload_count++;
        check_kernel(o, request, &n);
    }
    return tally_status(n, a->given[AXIS_OP]);
}
