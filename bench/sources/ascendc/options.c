#include "bench/sources/ascendc/options.h"

#include "bench/axes/table.h"
#include "bench/base/errors.h"
#include "bench/base/memory.h"
#include "bench/base/text.h"
#include "bench/sources/ascendc/versions.h"
#include "tiling/generation.h"

const char *usual_target(const tb_host_prototype *p) {
    const tb_target *best = NULL;
    for (int c = 0; c < p->chip_count; c++) {
        const tb_target *chip = tb_chip_for_config(p->chips[c]);
        if (chip && (!best || chip->generation->id < best->generation->id))
            best = chip;
    }
    return best ? best->name : p->chip_count ? NULL : TB_USUAL_CHIP;
}

static bool check_tensor(const char *item, op_list ops, tb_error *error) {
    autofree char *known = NULL;
    bool found = false;
    for (int o = 0; o < ops.count; o++) {
        const tb_host_prototype *p = prototype_of(ops.each[o]);
        for (int i = 0; i < p->input_count + p->output_count; i++) {
            found |= data_spec(item, p->params[i].name) != NULL;
            append_text(&known, ", ", "%s", p->params[i].name);
        }
    }
    return found || tb_fail(error, "--data '%s' names no tensor; there are %s", item,
                            known ? known : "none");
}

/* Without Python, only a check that has no other reference must stop. */
static bool can_do_without_spec(const tb_op *base, const axes *a, tb_error *error) {
    const ascendc_op *op = (const ascendc_op *)base;
    const char *lack = op->spec.lack.message;
    if (*lack && a->takes_letters && !op->options->like && !op->options->expectations.count)
        return tb_fail(error, "%s; install it, or give --expect, --like or --spec none", lack);
    if (*lack && !(op->options->only_shows && op->spec.is_read && !op->spec.wants_data))
        warning("%s; going on without its reference", lack);
    return true;
}

/* For a search. The weights' shapes follow from this one. */
static void take_shapes_of_like(ascendc_op *op) {
    static const extents rows = {2, {SIZE_ELLIPSIS, -'N'}};
    static const shape_list any_rows = {1, &rows};
    if (op->domain.pattern_count || !op->options->like || !op->options->like->rows)
        return;
    op->domain.states_shapes = true;
    op->domain.pattern_count = 1;
    op->domain.patterns = &any_rows;
}

static bool choose_op(axes *a, tb_error *error) {
    for (int i = 0; i < a->added.count; i++)
        append_text(&a->given[AXIS_OP], ",", "%s", a->added.each[i]->name);
    return a->added.count == 1 ||
           tb_fail(error, "there are %d operators, so choose with --op from: %s", a->added.count,
                   a->given[AXIS_OP]);
}

/* `ops` are the projects' among those chosen. Without any, a case file is to choose. */
static bool set_defaults(axes *a, op_list ops, tb_error *error) {
    bool has_others = ops.count < a->lists[AXIS_OP].count;
    const tb_op *first = ops.count ? *ops.each : a->added.count == 1 ? *a->added.each : NULL;
    if (first && !prepare_op(first, error))
        return false;
    for (int i = 0; first && i < tb_max(ops.count, 1); i++)
        if (!can_do_without_spec(i ? ops.each[i] : first, a, error))
            return false;
    for (int i = 0; a->takes_letters && i < ops.count; i++)
        take_shapes_of_like((ascendc_op *)ops.each[i]);
    autofree char *dtypes = NULL;
    for (int i = 0; i < ops.count; i++) {
        autofree char *choices = dtype_choices(ops.each[i]);
        append_text(&dtypes, ",", "%s", choices);
    }
    if (!a->scripted[AXIS_DTYPE])
        a->defaults[AXIS_DTYPE] = dtypes && *dtypes ? pool_text(&a->storage, dtypes) : NULL;
    if (!a->scripted[AXIS_TARGET])
        a->defaults[AXIS_TARGET] = first ? usual_target(prototype_of(first)) : TB_USUAL_CHIP;
    for (int i = 0; i < tb_max(ops.count, first != NULL) && !a->given[AXIS_TARGET]; i++) {
        const tb_op *op = i ? ops.each[i] : first;
        if (!prepare_op(op, error))
            return false;
        if (!usual_target(prototype_of(op)))
            return tb_fail(
                error,
                "%s is written for %s, which tilebench lacks; name another chip with --target",
                op->name, prototype_of(op)->chips[0]);
    }
    a->defaults[AXIS_POLICY] = has_others ? OWN_POLICY ",auto" : OWN_POLICY;
    if (!a->scripted[AXIS_CORES])
        a->defaults[AXIS_CORES] = NULL;
    static const axis_id ours[] = {AXIS_TILE, AXIS_BUFFERS, AXIS_PATH, AXIS_DIM, AXIS_INPUTS};
    for (size_t i = 0; i < COUNT_OF(ours); i++) {
        a->defaults[ours[i]] = NULL;
        const char *given = a->given[ours[i]];
        if (given && !has_others && strcmp(given, "auto") != 0 && strcmp(given, "staged") != 0)
            return tb_fail(error,
                           "--%s has no say over an Ascend C operator; change a constant of its "
                           "source with --set, or an attribute with --attr",
                           axis_name(ours[i]));
    }
    return true;
}

/* Workloads are bound to the first of the versions that are chosen. */
static bool choose_versions(axes *a, tb_error *error) {
    if (!axis_table[AXIS_VERSION].item_at(a, 0))
        return !a->given[AXIS_VERSION] ||
               tb_fail(error,
                       "--version needs several --ascendc projects that define one operator");
    if (!a->scripted[AXIS_VERSION])
        a->defaults[AXIS_VERSION] = "all";
    const char *text = a->given[AXIS_VERSION] ? a->given[AXIS_VERSION] : a->defaults[AXIS_VERSION];
    if (!axis_parse(a, AXIS_VERSION, text, error))
        return false;
    a->added.each = pool_copy(&a->storage, a->added.each, a->added.count, sizeof(tb_op *));
    for (int i = 0; i < a->added.count; i++)
        a->added.each[i] = chosen_version(a, a->added.each[i], 0);
    return true;
}

/* A search takes one version at a time, so there they may differ. */
static bool prepare_versions(const axes *a, const tb_op *op, tb_error *error) {
    const tb_op *other;
    for (int i = 1; !a->takes_letters && (other = chosen_version(a, op, i)); i++)
        if (!prepare_op(op, error) || !prepare_op(other, error) ||
            !takes_same_calls(op, other, error))
            return false;
    return true;
}

/* A project's operator hides the built-in one of its name, unless a policy asks for that too. */
static bool add_namesakes(axes *a, tb_error *error) {
    if (!a->given[AXIS_POLICY])
        return true;
    axis_list *ops = &a->lists[AXIS_OP], *policies = &a->lists[AXIS_POLICY];
    if (!axis_parse(a, AXIS_POLICY, a->given[AXIS_POLICY], error))
        return false;
    bool wants_own = false, wants_others = false;
    for (int i = 0; i < policies->count; i++)
        *(strcmp(item_name(policies->values[i].item), OWN_POLICY) ? &wants_others : &wants_own) =
            true;
    for (int i = 0, named = ops->count; wants_others && i < named; i++) {
        const tb_op *op = ops->values[i].item, *namesake = tb_op_find(op->name);
        if (!namesake || namesake == op)
            continue;
        if (wants_own)
            ops->values = grow(ops->values, ops->count, sizeof *ops->values);
        ops->values[wants_own ? ops->count++ : i] = (axis_value){.item = namesake};
    }
    return true;
}

bool ascendc_adjust_axes(const ascendc_options *o, axes *a, tb_error *error) {
    a->added = o->ops;
    if (!choose_versions(a, error))
        return false;
    if (!o->ops.count)
        return true;
    if (!a->given[AXIS_OP] && (a->source || a->only_configurations)) {
        for (int i = 0; i < a->added.count; i++)
            if (!prepare_versions(a, a->added.each[i], error))
                return false;
        return set_defaults(a, (op_list){0}, error);
    }
    if (!(a->given[AXIS_OP] || choose_op(a, error)) ||
        !axis_parse(a, AXIS_OP, a->given[AXIS_OP], error) || !add_namesakes(a, error))
        return false;
    const axis_list *chosen = &a->lists[AXIS_OP];
    op_list ops = {.each = pool_allocate(&a->storage, chosen->count, sizeof(tb_op *))};
    for (int i = 0; i < chosen->count; i++) {
        const tb_op *op = chosen->values[i].item;
        if (!prepare_op(op, error) || !prepare_versions(a, op, error))
            return false;
        if (op->kind == &ascendc_kind)
            ops.each[ops.count++] = op;
    }
    for (size_t i = 0; ops.count && i < o->data.count; i++)
        if (!check_tensor(o->data.items[i], ops, error))
            return false;
    return !ops.count || set_defaults(a, ops, error);
}

static bool is_same_file(const char *a, const char *b) {
    autofree char *x = realpath(a, NULL), *y = realpath(b, NULL);
    return x && y && !strcmp(x, y);
}

ascendc_op *new_ascendc_op(const ascendc_options *o, const project_op *source) {
    ascendc_op *op = allocate(1, sizeof *op);
    *op = (ascendc_op){{source->name, source->host_file, 1, TB_ALL_DTYPES,
                        .tolerance = ascendc_tolerance, .kind = &ascendc_kind},
                       .source = source,
                       .options = o};
    return op;
}

static bool add_op(ascendc_options *o, const project_op *source, tb_error *error) {
    ascendc_op *first = NULL;
    for (int i = 0; i < o->ops.count; i++)
        if (!strcmp(o->ops.each[i]->name, source->name))
            first = (ascendc_op *)o->ops.each[i];
    for (const ascendc_op *other = first; other; other = other->next_version) {
        const project_op *known = other->source;
        if (!strcmp(known->host_file, source->host_file) ||
            (is_same_file(known->project->path, source->project->path) &&
             is_same_file(known->host_file, source->host_file)))
            return true; /* a project named twice */
        if (!o->takes_versions || known->project == source->project)
            return tb_fail(error, "both %s and %s define %s", known->host_file, source->host_file,
                           source->class_name);
    }
    ascendc_op *op = new_ascendc_op(o, source);
    if (first) {
        add_version(first, op);
    } else {
        o->ops.each = grow(o->ops.each, o->ops.count, sizeof(tb_op *));
        o->ops.each[o->ops.count++] = &op->op;
    }
    return true;
}

bool ascendc_open(ascendc_options *o, const char *path, tb_error *error) {
    const project *p = project_open(path, &o->cxxflags, &o->host_files, error);
    for (size_t i = 0; p && i < p->op_count; i++)
        if (!add_op(o, &p->ops[i], error))
            return false;
    return p;
}
