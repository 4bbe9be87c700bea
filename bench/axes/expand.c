/* From the axes' values to every combination of them. */
#include <omp.h>
#include <search.h>
#include <stdlib.h>
#include <strings.h>

#include "bench/axes/table.h"
#include "bench/base/memory.h"
#include "bench/base/text.h"
#include "tiling/generation.h"
#include "tiling/policies.h"

int usual_threads(int cores) {
    return tb_min(cores, tb_min(this_machine()->host.cores, omp_get_thread_limit()));
}

static bool check_attribute(const axes *a, const char *name, tb_error *error) {
    autofree char *known = NULL;
    bool found = false;
    for (int i = 0; i < a->lists[AXIS_OP].count; i++) {
        const tb_op *op = a->lists[AXIS_OP].values[i].item;
        const char *attribute;
        for (int index = 0; (attribute = front_of(op)->attribute_name(op, index)); index++) {
            found |= !strcasecmp(name, attribute);
            append_text(&known, ", ", "%s (%s)", attribute, op->name);
        }
    }
    return found ||
           tb_fail(error, "--attr '%s' belongs to none of the chosen operators; they take %s", name,
                   known ? known : "none");
}

static void append_workload(axes *a, const workload *w) {
    a->workloads = grow(a->workloads, a->workload_count, sizeof *w);
    a->workloads[a->workload_count++] = *w;
}

typedef struct {
    const char *flags;
    size_t index;
} known_workload;

static int by_flags(const void *a, const void *b) {
    return strcmp(((const known_workload *)a)->flags, ((const known_workload *)b)->flags);
}

workload workload_copy(workload w, pool *storage) {
    w.shapes.each = pool_copy(storage, w.shapes.each, w.shapes.count, sizeof(extents));
    w.dtypes.each = pool_copy(storage, w.dtypes.each, w.dtypes.count, sizeof(tb_dtype));
    w.out_dtypes.each = pool_copy(storage, w.out_dtypes.each, w.out_dtypes.count, sizeof(tb_dtype));
    w.text_attrs = w.text_attrs ? pool_text(storage, w.text_attrs) : NULL;
    return w;
}

size_t axes_add_workload(axes *a, workload w) {
    workload_simplify(&w);
    known_workload *added = pool_allocate(&a->storage, 1, sizeof *added);
    char *flags = axes_flags(&w, NULL);
    if (has_tiling_function(w.op)) /* a built-in operator may have its name */
        append_text(&flags, " ", "--policy " OWN_POLICY);
    *added = (known_workload){pool_take(&a->storage, flags), a->workload_count};
    const known_workload *found = *(known_workload **)or_die(tsearch(added, &a->known, by_flags));
    if (found == added) {
        w = workload_copy(w, &a->storage);
        append_workload(a, &w);
    }
    return found->index;
}

static bool expand_attributes(axes *a, const workload *so_far, int index, tb_error *error) {
    const op_front *front = front_of(so_far->op);
    const char *name = front->attribute_name(so_far->op, index);
    if (!name) {
        append_workload(a, so_far);
        return a->workload_count <= MAX_WORKLOADS ||
               tb_fail(error, "the axes make more than %d workloads; give them fewer values",
                       MAX_WORKLOADS);
    }
    const axis_list *list = &a->lists[AXIS_ATTR];
    size_t before = a->workload_count;
    for (int i = 0; i < list->count; i++) {
        workload w = *so_far;
        if (!strcasecmp(list->values[i].item, name) &&
            !(front->set_attribute(&w, name, list->values[i].text, &a->storage, error) &&
              expand_attributes(a, &w, index + 1, error)))
            return false;
    }
    /* Without a flag, a search takes all of the domain's values, and anything else the first. */
    const attribute_values *stated =
        a->workload_count > before ? NULL : stated_values(so_far->op, name);
    for (int i = 0; stated && i < (a->takes_letters ? stated->count : 1); i++) {
        workload w = *so_far;
        if (!front->set_attribute(&w, name, stated->values[i], &a->storage, error) ||
            !expand_attributes(a, &w, index + 1, error))
            return false;
    }
    return a->workload_count > before || expand_attributes(a, so_far, index + 1, error);
}

/* A list that + joins says how many inputs there are, and --inputs must not say otherwise. */
static bool check_input_count(const axes *a, const workload *w, tb_error *error) {
    int listed = (int)tb_max(w->shapes.count, w->dtypes.count);
    const axis_list *counts = &a->lists[AXIS_INPUTS];
    for (int i = 0; a->given[AXIS_INPUTS] && listed && !w->op->inputs && i < counts->count; i++)
        if (counts->values[i].number != listed)
            return tb_fail(error, "--inputs is %s, but --%s lists %d inputs", a->given[AXIS_INPUTS],
                           listed == w->shapes.count ? "shape" : "dtype", listed);
    return true;
}

static const axis_list *list_for(const axes *a, axis_id axis, bool matmul) {
    return matmul && a->matmul_lists[axis].count ? &a->matmul_lists[axis] : &a->lists[axis];
}

static bool expand_workloads(axes *a, workload w, axis_id axis, tb_error *error);

/* A search takes the domain's patterns as they are, and anything else one call of each. */
static bool expand_patterns(axes *a, workload w, tb_error *error) {
    const op_domain *domain = domain_of(w.op);
    for (int i = 0; i < domain->pattern_count; i++) {
        shape_list pattern = domain->patterns[i];
        w.shapes = a->takes_letters ? pattern : typical_shapes(pattern, &a->storage);
        w.shape = *w.shapes.each;
        w.shapes.count = w.shapes.count > 1 ? w.shapes.count : 0;
        if (!expand_workloads(a, w, AXIS_SHAPE + 1, error))
            return false;
    }
    return true;
}

static bool expand_workloads(axes *a, workload w, axis_id axis, tb_error *error) {
    while (axis != AXIS_ATTR && !(a->lists[axis].count && axis_applies(axis, &w)))
        axis++;
    if (axis == AXIS_ATTR) {
        if (!check_input_count(a, &w, error))
            return false;
        workload_simplify(&w);
        return expand_attributes(a, &w, 0, error);
    }
    if (axis == AXIS_SHAPE && !a->given[axis] && !a->scripted[axis] &&
        domain_of(w.op)->pattern_count)
        return expand_patterns(a, w, error);
    const axis_list *list = list_for(a, axis, axis != AXIS_OP && is_matmul(&w));
    for (int i = 0; i < list->count; i++) {
        axis_store(axis, &list->values[i], &w);
        if (axis == AXIS_OP)
            w = workload_of(w.op, w.dtype, w.shape);
        if (!expand_workloads(a, w, axis + 1, error))
            return false;
    }
    return true;
}

/* What `all` and `auto` come to, given the earlier axes. */
static int64_t resolve(axis_id axis, const axis_value *value, const configuration *c) {
    const tb_target *target = c->job.tiling.target; /* NULL until the first axis is set */
    if (target && value->capped)
        return tb_min(value->number, c->for_matmul ? tb_cube_cores(target) : target->cores);
    if (axis == AXIS_THREADS && !value->number)
        return usual_threads(c->job.tiling.cores);
    return target && axis == AXIS_UB && value->number == target->ub_bytes ? 0 : value->number;
}

static bool repeats_earlier(const axis_list *list, axis_id axis, int index,
                            const configuration *c) {
    if (axis != AXIS_UB && axis != AXIS_CORES && axis != AXIS_THREADS)
        return false;
    int64_t number = resolve(axis, &list->values[index], c);
    for (int i = 0; i < index; i++)
        if (resolve(axis, &list->values[i], c) == number)
            return true;
    return false;
}

static const tb_target *with_ub(axes *a, const tb_target *target, int64_t ub) {
    tb_target *copy = pool_copy(&a->storage, target, 1, sizeof *copy);
    copy->ub_bytes = ub;
    return copy;
}

const tb_op *chosen_version(const axes *a, const tb_op *op, int index) {
    const axis_list *list = &a->lists[AXIS_VERSION];
    int found = 0;
    for (int i = 0; i < list->count; i++) {
        const op_version *version = version_named(op, item_name(list->values[i].item));
        if (version && found++ == index)
            return version->op;
    }
    return found || index ? NULL : op;
}

/* NULL unless the configuration is for a project's operator that has this version. */
static const op_version *version_for(const axes *a, const configuration *c, const void *item) {
    for (int i = 0; c->for_op && i < a->added.count; i++)
        if (!strcmp(a->added.each[i]->name, c->for_op))
            return version_named(a->added.each[i], item_name(item));
    return NULL;
}

static bool is_own_policy(const axis_value *value) {
    return !strcmp(item_name(value->item), OWN_POLICY);
}

/* Where projects' operators and built-in ones meet, each leaves the other's values out. */
static bool is_for_rivals(const axes *a, axis_id axis, const axis_list *list, int index,
                          const configuration *c) {
    if (axis == AXIS_VERSION)
        return !version_for(a, c, list->values[index].item);
    if (axis == AXIS_POLICY && a->added.count) {
        bool has_its_own = false;
        for (int i = 0; i < list->count; i++)
            has_its_own |= is_own_policy(&list->values[i]) == (c->for_op != NULL);
        return has_its_own && is_own_policy(&list->values[index]) != (c->for_op != NULL);
    }
    return a->has_rivals && (c->for_op ? axis == AXIS_TILE || axis == AXIS_SPLIT ||
                                             (index && (axis == AXIS_BUFFERS || axis == AXIS_PATH))
                                       : axis_table[axis].scope == ONLY_FOR_PROJECTS);
}

/* Matmuls and the other workloads leave each other's values out. But what the user named, and no
 * workload can take, stays, so that its plan says why. */
static bool is_for_others(const axes *a, axis_id axis, const axis_value *value, bool matmul) {
    if (axis != AXIS_POLICY)
        return !axis_suits(axis, matmul) && (a->is_mixed || !a->given[axis]);
    if (tb_policy_suits(value->item, matmul))
        return false;
    const axis_list *list = list_for(a, axis, matmul);
    bool has_another = false;
    for (int i = 0; i < list->count; i++)
        has_another |= tb_policy_suits(list->values[i].item, matmul);
    return has_another && (a->is_mixed || value->unnamed || !a->given[axis]);
}

/* False if there are too many. */
static bool expand_configurations(axes *a, const configuration *so_far, int turn) {
    axis_id axis = configuration_axis(turn);
    if (axis == AXIS_COUNT) {
        a->configurations = grow(a->configurations, a->configuration_count, sizeof *so_far);
        a->configurations[a->configuration_count++] = *so_far;
        return a->configuration_count <= MAX_CONFIGURATIONS;
    }
    const axis_list *list = list_for(a, axis, so_far->for_matmul);
    size_t before = a->configuration_count;
    for (int i = 0; i < list->count; i++) {
        if (repeats_earlier(list, axis, i, so_far) || is_for_rivals(a, axis, list, i, so_far) ||
            is_for_others(a, axis, &list->values[i], so_far->for_matmul))
            continue;
        configuration c = *so_far;
        axis_value value = list->values[i];
        value.number = resolve(axis, &value, so_far);
        if (axis == AXIS_VERSION)
            value.item = version_for(a, so_far, value.item);
        axis_store(axis, &value, &c);
        if (axis == AXIS_UB && c.ub)
            c.job.tiling.target = with_ub(a, c.job.tiling.target, c.ub);
        c.job.cold = c.cache == CACHE_COLD;
        if (!expand_configurations(a, &c, turn + 1))
            return false;
    }
    return a->configuration_count > before || expand_configurations(a, so_far, turn + 1);
}

typedef struct {
    configuration *each;
    size_t count;
} use_list;

static void add_use(use_list *uses, configuration use) {
    for (size_t i = 0; i < uses->count; i++)
        if (!order_of_use(&uses->each[i], &use))
            return;
    uses->each = grow(uses->each, uses->count, sizeof use);
    uses->each[uses->count++] = use;
}

/* One blank configuration for each kind of workload that has its own. */
static use_list list_uses(const axes *a) {
    use_list uses = {0};
    for (size_t i = 0; i < a->workload_count; i++)
        add_use(&uses, configuration_for(a->workloads[i].op));
    for (int i = 0; a->only_configurations && i < a->added.count; i++)
        add_use(&uses, configuration_for(a->added.each[i]));
    if (a->only_configurations || !uses.count)
        add_use(&uses, (configuration){0});
    if (a->only_configurations)
        add_use(&uses, (configuration){.for_matmul = true});
    qsort(uses.each, uses.count, sizeof *uses.each, order_of_use);
    return uses;
}

static bool expand_all_configurations(axes *a, tb_error *error) {
    autofree use_list uses = list_uses(a);
    size_t of_projects = 0;
    for (size_t i = 0; i < uses.count; i++)
        of_projects += uses.each[i].for_op != NULL;
    a->has_rivals = of_projects && of_projects < uses.count;
    a->is_mixed = uses.count > 1 && uses.each[uses.count - 1].for_matmul && !a->only_configurations;
    bool fits = true;
    for (size_t i = 0; fits && i < uses.count; i++)
        fits = expand_configurations(a, &uses.each[i], 0);
    return fits ||
           tb_fail(
               error,
               "the axes make more than %d configurations of a workload; give them fewer values",
               MAX_CONFIGURATIONS);
}

size_t count_points(const workload *workloads, size_t workload_count,
                    const configuration *configurations, size_t configuration_count) {
    size_t points = 0;
    for (const workload *w = workloads; w < workloads + workload_count; w++) {
        configuration_range range = configurations_for(configurations, configuration_count, w);
        points += range.end - range.first;
    }
    return points;
}

static bool fill_matmul_list(axes *a, axis_id axis, tb_error *error) {
    const char *text = a->matmul_defaults[axis] ? a->matmul_defaults[axis]
                       : a->defaults[axis]      ? NULL
                                                : axis_table[axis].of_matmul;
    if (!text || a->given[axis] || a->scripted[axis])
        return true;
    bool parsed = axis_parse(a, axis, text, error);
    a->matmul_lists[axis] = a->lists[axis];
    a->lists[axis] = (axis_list){0};
    return parsed;
}

static bool fill_lists(axes *a, tb_error *error) {
    for (int axis = 0; axis < AXIS_COUNT; axis++) {
        const char *text = a->given[axis]      ? a->given[axis]
                           : a->defaults[axis] ? a->defaults[axis]
                                               : axis_table[axis].usual;
        if (a->lists[axis].count) /* the projects had to know it sooner */
            continue;
        if (!fill_matmul_list(a, axis, error) || (text && !axis_parse(a, axis, text, error)))
            return false;
    }
    bool chooses = a->given[AXIS_OP] || !(a->source || a->only_configurations);
    for (int i = 0; chooses && i < a->lists[AXIS_OP].count; i++)
        if (!prepare_op(a->lists[AXIS_OP].values[i].item, error))
            return false;
    for (int i = 0; i < a->lists[AXIS_ATTR].count; i++)
        if (!check_attribute(a, a->lists[AXIS_ATTR].values[i].item, error))
            return false;
    return check_settings(a, error);
}

bool axes_expand(axes *a, tb_error *error) {
    for (axis_id axis = AXIS_OP + 1; a->source && axis < AXIS_TARGET; axis++)
        if (a->given[axis])
            return tb_fail(error, "--%s does not go with --%s, whose file gives the workloads",
                           axis_name(axis), a->source->flag);
    return find_machine(error) && fill_lists(a, error) &&
           (a->source
                ? a->source->load(a, a->source_path, error)
                : a->only_configurations || expand_workloads(a, (workload){0}, AXIS_OP, error)) &&
           expand_all_configurations(a, error);
}

void axes_free(axes *a) {
    for (int axis = 0; axis < AXIS_COUNT; axis++) {
        free(a->given[axis]);
        free(a->lists[axis].values);
        free(a->matmul_lists[axis].values);
    }
    tdestroy(a->known, keep_pooled);
    pool_free(&a->storage);
    free(a->workloads);
    free(a->configurations);
    *a = (axes){0};
}
