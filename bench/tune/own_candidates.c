/* The candidates for an Ascend C operator. */
#include "bench/base/memory.h"
#include "bench/base/text.h"
#include "bench/sources/ascendc/versions.h"
#include "bench/tune/candidates.h"
#include "bench/tune/knobs.h"

bool is_as_written(const configuration *c) {
    return !c->set && !c->fields && c->job.tiling.cores == c->job.tiling.target->cores;
}

static int by_text(const void *a, const void *b) {
    return strcmp(*(char *const *)a, *(char *const *)b);
}

/* In the order of the names, as the flags give them. NULL if the name has a value already. */
static const char *with_setting(const char *settings, const char *name, int value, pool *storage) {
    autofree char *copy = settings ? format_text("%s", settings) : NULL;
    autowords word_list items = {0};
    for (char *rest = copy, *item; (item = strsep(&rest, ","));) {
        const char *last = strrchr(item, ':') ? strrchr(item, ':') + 1 : item;
        if (strcspn(last, "=") == strlen(name) && !strncmp(last, name, strlen(name)))
            return NULL;
        words_add(&items, item);
    }
    words_format(&items, "%s=%d", name, value);
    qsort(items.items, items.count, sizeof *items.items, by_text);
    char *text = NULL;
    for (size_t i = 0; i < items.count; i++)
        append_text(&text, ",", "%s", items.items[i]);
    return pool_take(storage, text);
}

static char *without_turned(const candidate_set *s, const configuration *c) {
    autofree char *all = format_text("%s,%s", c->set ? c->set : "", c->fields ? c->fields : "");
    char *kept = format_text("%s", "");
    for (char *rest = all, *item; (item = strsep(&rest, ","));)
        if (*item && !words_have(&s->turned, item))
            append_text(&kept, ",", "%s", item);
    return kept;
}

bool differ_only_in_cores(const candidate_set *s, const configuration *a, const configuration *b) {
    autofree char *x = without_turned(s, a), *y = without_turned(s, b);
    return a->version == b->version && !strcmp(x, y);
}

/* Telling such a source of fewer cores would change nothing, so its own number is varied. */
static void turn_knob(candidate_set *s, const op_version *version, const core_knob *knob) {
    size_t kept = 0;
    int first_cores = s->configurations->job.tiling.cores;
    for (size_t i = 0; i < s->count; i++) {
        configuration c = s->configurations[i];
        tb_tiling *tiling = &c.job.tiling;
        if (c.version == version) {
            const char **settings = knob->axis == AXIS_SET ? &c.set : &c.fields,
                       *turned = with_setting(*settings, knob->name, tiling->cores, &s->storage);
            if (!turned && tiling->cores != first_cores) /* the user varies it */
                continue;
            *settings = turned ? turned : *settings;
            autofree char *item = format_text("%s=%d", knob->name, tiling->cores);
            if (turned && !words_have(&s->turned, item))
                words_add(&s->turned, item);
            tiling->cores = tiling->target->cores;
            c.job.threads = usual_threads(tiling->cores);
        }
        s->configurations[kept++] = c;
    }
    s->count = s->candidates = kept;
}

static void prepare_builds(const candidate_set *s, const tb_op *op, const op_version *version) {
    autofree const char **each = allocate(s->count, sizeof *each);
    int count = 0;
    for (const configuration *c = s->configurations; c < s->configurations + s->count; c++)
        if (c->version == version && c->set)
            each[count++] = c->set;
    front_of(op)->prepare_settings(op, each, count);
}

static size_t add_source(candidate_set *s, const op_version *version) {
    for (size_t i = 0; i < s->count; i++)
        if (s->configurations[i].version == version && is_as_written(&s->configurations[i]))
            return i;
    configuration source = *s->configurations;
    source.version = version;
    source.set = source.fields = NULL;
    source.job.tiling.cores = source.job.tiling.target->cores;
    source.job.threads = usual_threads(source.job.tiling.cores);
    return add_candidate(s, &source);
}

void complete_own_set(candidate_set *s, const axes *a, const tb_op *op) {
    bool varies_cores = a->lists[AXIS_CORES].count > 1;
    s->proposes_cores = !a->given[AXIS_CORES];
    s->pins_cores = !varies_cores && s->configurations->job.tiling.cores <
                                         s->configurations->job.tiling.target->cores;
    s->names_settings = a->lists[AXIS_SET].count || a->lists[AXIS_TILING].count;
    const tb_op *each;
    for (int i = 0; varies_cores && (each = chosen_version(a, op, i)); i++) {
        core_knob knob = find_core_knob(((const ascendc_op *)each)->source);
        const op_version *version = s->configurations->version ? own_version(each) : NULL;
        if (knob.axis != AXIS_CORES)
            turn_knob(s, version, &knob);
        if (knob.axis == AXIS_SET)
            prepare_builds(s, each, version);
    }
    for (int i = 0; (each = chosen_version(a, op, i)); i++) {
        size_t source = add_source(s, s->configurations->version ? own_version(each) : NULL);
        for (int b = 0; !i && b < BASELINES; b++)
            s->baselines[b] = source;
    }
}
