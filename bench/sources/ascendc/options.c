#include "bench/sources/ascendc/options.h"

#include "bench/base/errors.h"
#include "bench/base/memory.h"
#include "bench/base/text.h"
#include "bench/sources/ascendc/operator.h"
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

bool ascendc_adjust_axes(const ascendc_options *o, axes *a, tb_error *error) {
    a->added = o->ops;
    if (!o->ops.count)
        return true;
    if (!a->given[AXIS_OP] && (a->source || a->only_configurations))
        return set_defaults(a, (op_list){0}, error);
    if (!(a->given[AXIS_OP] || choose_op(a, error)) ||
        !axis_parse(a, AXIS_OP, a->given[AXIS_OP], error))
        return false;
    const axis_list *chosen = &a->lists[AXIS_OP];
    op_list ops = {.each = pool_allocate(&a->storage, chosen->count, sizeof(tb_op *))};
    for (int i = 0; i < chosen->count; i++) {
        const tb_op *op = chosen->values[i].item;
        if (!prepare_op(op, error))
            return false;
        if (op->kind == &ascendc_kind)
            ops.each[ops.count++] = op;
    }
    for (size_t i = 0; ops.count && i < o->data.count; i++)
        if (!check_tensor(o->data.items[i], ops, error))
            return false;
    return !ops.count || set_defaults(a, ops, error);
}

static bool add_op(ascendc_options *o, const project_op *source, tb_error *error) {
    for (int i = 0; i < o->ops.count; i++) {
        const tb_op *other = o->ops.each[i];
        if (!strcmp(other->name, source->name))
            return !strcmp(other->summary, source->host_file) || /* a project named twice */
                   tb_fail(error, "both %s and %s define %s", other->summary, source->host_file,
                           source->class_name);
    }
    ascendc_op *op = allocate(1, sizeof *op);
    *op = (ascendc_op){{source->name, source->host_file, 1, TB_ALL_DTYPES,
                        .tolerance = ascendc_tolerance, .kind = &ascendc_kind},
                       .source = source,
                       .options = o};
    o->ops.each = grow(o->ops.each, o->ops.count, sizeof(tb_op *));
    o->ops.each[o->ops.count++] = &op->op;
    return true;
}

bool ascendc_open(ascendc_options *o, const char *path, tb_error *error) {
    const project *p = project_open(path, &o->cxxflags, error);
    for (size_t i = 0; p && i < p->op_count; i++)
        if (!add_op(o, &p->ops[i], error))
            return false;
    return p;
}
