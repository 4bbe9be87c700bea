#include <ctype.h>
#include <inttypes.h>
#include <jansson.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "bench/axes/table.h"
#include "bench/base/memory.h"
#include "bench/results/point.h"
#include "bench/trial/plan_file.h"
#include "tiling/matmul/matmul.h"

/* More than a sweep can run, since another program's plan may hold any number. */
enum { MAX_BUFFERS = 64 };

bool plan_follows(FILE *in) {
    int c;
    while ((c = getc(in)) != EOF && (isspace(c) || c == 0xef || c == 0xbb || c == 0xbf))
        continue;
    return ungetc(c, in) != EOF;
}

/* Reads an axis's key as its flag would be read, or else the axis's usual value. */
static bool read_axis(const json_t *record, axis_id axis, axes *owner, tb_error *error) {
    const char *key = axis == AXIS_SHAPE && json_object_get(record, "shapes") ? "shapes"
                      : axis == AXIS_DTYPE && json_object_get(record, "dtypes")
                          ? "dtypes"
                          : point_fields[axis].name;
    const json_t *value = json_object_get(record, key);
    if (!value && axis <= AXIS_SHAPE)
        return refuse_json(value, key, "given", error);
    if (!value)
        return !axis_table[axis].usual || axis_parse(owner, axis, axis_table[axis].usual, error);
    char *text = json_to_text(value, strcmp(key, "shape") ? "+x" : "x");
    bool parsed = axis_parse(owner, axis, text, error);
    free(text);
    if (!parsed && !strncmp(error->message, "--", 2)) /* it is a key here, and no flag */
        memmove(error->message, error->message + 2, strlen(error->message) - 1);
    return parsed && (axis == AXIS_ATTR || owner->lists[axis].count == 1 ||
                      refuse_json(value, key, "one value", error));
}

static bool read_workload(const json_t *record, axes *owner, workload *w, tb_error *error) {
    for (axis_id axis = 0; axis < AXIS_TARGET; axis++) {
        if (!read_axis(record, axis, owner, error))
            return false;
        const axis_list *list = &owner->lists[axis];
        if (axis == AXIS_OP)
            *w = workload_of(list->values->item, TB_F32, (extents){0});
        else if (axis != AXIS_ATTR && list->count && axis_applies(axis, w))
            axis_store(axis, list->values, w);
    }
    const axis_list *list = &owner->lists[AXIS_ATTR];
    for (int i = 0; i < list->count; i++)
        if (!front_of(w->op)->set_attribute(w, list->values[i].item, list->values[i].text,
                                            &owner->storage, error))
            return refuse_json(json_object_get(record, "attrs"), "attrs",
                               "NAME=NUMBER,... with attributes of the operator", error);
    workload_simplify(w);
    return true;
}

static bool read_configuration(const json_t *record, axes *owner, configuration *c,
                               tb_error *error) {
    const json_t *given = json_object_get(record, "buffers");
    int64_t buffers = 2;
    if (given && !whole_number(given, 1, MAX_BUFFERS, &buffers))
        return refuse_json(given, "buffers", "a whole number from 1 to 64", error);
    if (!read_axis(record, AXIS_TARGET, owner, error) || !read_axis(record, AXIS_UB, owner, error))
        return false;
    tb_target *target =
        pool_copy(&owner->storage, owner->lists[AXIS_TARGET].values->item, 1, sizeof *target);
    *c = (configuration){.job = {.tiling = {.target = target, .buffers = (int)buffers}},
                         .ub = owner->lists[AXIS_UB].values->number};
    target->ub_bytes = c->ub ? c->ub : target->ub_bytes;
    return true;
}

/* Any whole numbers will do: judging them is the checker's job. */
static bool read_share(const json_t *of_core, int core, const char *side, tb_share *share,
                       tb_error *error) {
    const json_t *object = *side ? json_object_get(of_core, side) : of_core;
    static const char *const keys[] = {"start", "length", "tile", "step"};
    int64_t numbers[COUNT_OF(keys)] = {0};
    for (size_t i = 0; i < COUNT_OF(keys); i++) {
        const json_t *value = json_object_get(object, keys[i]);
        if (value ? whole_number(value, -0x1p63, 0x1p63, &numbers[i]) : !strcmp(keys[i], "step"))
            continue;
        char name[40];
        snprintf(name, sizeof name, "cores[%d].%s%s%s", core, side, *side ? "." : "", keys[i]);
        return refuse_json(value, name, "a whole number", error);
    }
    *share = (tb_share){numbers[0], numbers[1], numbers[2], numbers[3] ? numbers[3] : numbers[2]};
    if (!share->length) /* an idle core stays, so that the others keep their numbers */
        *share = (tb_share){.tile = 1, .step = 1};
    return true;
}

/* A matmul's core that names no batches or steps has all of them. */
static bool read_core(const json_t *of_core, int core, trial *t, tb_error *error) {
    int rank = tb_plan_rank(&t->plan);
    for (int side = 0; side < rank; side++) {
        tb_share *share = &tb_plan_side(&t->plan, side)[core];
        if (side < TB_BATCHES || json_object_get(of_core, side_keys[side])) {
            if (!read_share(of_core, core, rank > 1 ? side_keys[side] : "", share, error))
                return false;
        } else if (side == TB_BATCHES) {
            *share = (tb_share){0, t->footprint.matmul.batches, 1, 1};
        } else {
            *share = (tb_share){0};
            tb_box box = tb_box_of(&t->plan, core);
            *share = (tb_share){0, tb_box_steps(&box), 1, 1};
        }
    }
    return true;
}

static bool read_l1_blocks(const json_t *record, trial *t, tb_error *error) {
    const json_t *given = json_object_get(record, "l1_blocks");
    for (size_t i = 0; i < COUNT_OF(t->plan.l1_blocks); i++) {
        t->plan.l1_blocks[i] = t->configuration.job.tiling.buffers;
        if (given && !(json_array_size(given) == 2 &&
                       whole_number(json_array_get(given, i), 1, 1 << 30, &t->plan.l1_blocks[i])))
            return refuse_json(given, "l1_blocks", "two whole numbers from 1 on", error);
    }
    return true;
}

static bool read_plan(const json_t *record, trial *t, tb_error *error) {
    const json_t *cores = json_object_get(record, "cores");
    const char *status = json_string_value(json_object_get(record, "status"));
    if (!json_is_array(cores) && status && !strcmp(status, "infeasible")) {
        const char *reason = json_string_value(json_object_get(record, "reason"));
        tb_fail(&t->why_not, "%s", reason ? reason : "the file gives no reason");
        t->verdict = TRIAL_INFEASIBLE;
        return true;
    }
    if (!t->exists)
        return tb_fail(error, "%s", t->why_not.message);
    if (!json_is_array(cores) || json_array_size(cores) > TB_MAX_CORES)
        return refuse_json(cores, "cores", "a list of at most 1024 shares", error);
    t->plan.cores = t->configuration.job.tiling.cores = (int)json_array_size(cores);
    t->plan.dynamic = json_is_true(json_object_get(record, "dynamic"));
    tb_plan_set_rank(&t->plan, tb_rank_for(&t->footprint), TB_MAX_CORES);
    for (int core = 0; core < t->plan.cores; core++)
        if (!read_core(json_array_get(cores, core), core, t, error))
            return false;
    if (tb_is_matmul(&t->footprint) && !read_l1_blocks(record, t, error))
        return false;
    if (t->unbound)
        return tb_fail(error, "%s", t->unbound->fault.detail.message);
    trial_check(t, &t->footprint, &t->configuration.job.tiling);
    return true;
}

trial *plan_read(FILE *in, axes *owner, tb_error *error) {
    json_error_t syntax;
    json_t *record = json_loadf(in, JSON_DISABLE_EOF_CHECK | JSON_REJECT_DUPLICATES, &syntax);
    workload w;
    trial *t = NULL;
    if (!record)
        tb_fail(error, "not JSON in UTF-8, at its line %d: %s", syntax.line, syntax.text);
    else if (!json_is_object(record))
        refuse_json(record, "the plan", "an object", error);
    else if (find_machine(error) && read_workload(record, owner, &w, error))
        t = trial_open(&w, USUAL_CRITERIA);
    if (t && !(read_configuration(record, owner, &t->configuration, error) &&
               read_plan(record, t, error))) {
        trial_close(t);
        t = NULL;
    }
    json_decref(record);
    return t;
}
