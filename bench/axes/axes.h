/* The axes that commands take, and their expansion into workloads and configurations.
 *
 *     axes a = {.defaults = {[AXIS_DTYPE] = "f16,f32"}};
 *     a.given[AXIS_SHAPE] = ...;
 *     if (!axes_expand(&a, &error)) ...
 *     for each of a.workloads, for each of axes_configurations(&a, workload) ...
 *     axes_free(&a); */
#ifndef BENCH_AXES_AXES_H
#define BENCH_AXES_AXES_H

#include "bench/axes/front.h"

/* A workload's axes come first, and AXIS_TARGET is the first of a configuration. */
typedef enum {
#define AXIS(id, ...) AXIS_##id,
#include "bench/axes/axes.def"
#undef AXIS
    AXIS_COUNT
} axis_id;

enum {
    MAX_AXIS_VALUES = 10000,
    MAX_INPUTS = 65536,
    MAX_WORKLOADS = 1000000,
    MAX_CONFIGURATIONS = 100000,
};

typedef struct {
    int64_t number;   /* also a dtype, or a word's enum */
    bool capped;      /* the number, or the target's cores if those are fewer */
    bool unnamed;     /* `all` gave it */
    const void *item; /* an operator, policy, target or instruction set; an attribute's name */
    const char *text; /* an attribute's value */
    extents shape;
    shape_list shapes; /* if several were joined by + */
    dtype_list dtypes;
} axis_value;

/* Without repeats, in the order given. */
typedef struct {
    axis_value *values;
    int count;
    uint16_t *slots; /* finds repeats: a hash table of the values' positions, counted from 1 */
} axis_list;

typedef struct axes { /* NOLINT(clang-analyzer-optin.performance.Padding): grouped by meaning */
    /* The command's own defaults, as a user would type them. Where NULL, the axis has its one usual
     * value. "all" names every operator, dtype, policy or built-in target. */
    const char *defaults[AXIS_COUNT];
    const char *matmul_defaults[AXIS_COUNT]; /* stand for those with a matmul, unless NULL */
    char *given[AXIS_COUNT]; /* what the user typed; NULL if the flag was not given */

    bool scripted[AXIS_COUNT]; /* --default gave the default, which then stands */

    op_list added;      /* projects' operators, which hide built-in ones of their names */
    bool takes_letters; /* in shapes; see domain.h */

    axis_list lists[AXIS_COUNT];
    axis_list matmul_lists[AXIS_COUNT]; /* empty where a matmul has the same */
    workload *workloads;
    configuration *configurations; /* of all workloads; see configurations_for() */
    size_t workload_count, configuration_count;
    bool is_mixed;                        /* some workloads are matmuls, and some not */
    bool has_rivals;                      /* some are of projects' operators, and some not */
    const struct workload_source *source; /* gives the workloads, in place of their axes; or NULL */
    const char *source_path;
    bool only_configurations; /* the command has its workloads from elsewhere */
    size_t top;               /* the most workloads that it should give; 0 for all */

    bool takes_its_chip; /* the source names the target, if it knows one */

    void *known; /* a tsearch tree of the workloads that a source added */
    pool storage;
} axes;

/* Where workloads come from, other than the axes. */
typedef struct workload_source {
    const char *flag, *help;
    /* Calls axes_add_workload() for each, and warns of what it leaves out. The lists are filled. */
    bool (*load)(axes *a, const char *path, tb_error *error);
} workload_source;

/* Fills the lists, workloads and configurations. Call axes_free() either way. */
bool axes_expand(axes *a, tb_error *error);
void axes_free(axes *a);

static inline configuration_range axes_configurations(const axes *a, const workload *w) {
    return configurations_for(a->configurations, a->configuration_count, w);
}

/* How many pairs there are of one of these workloads and one of its configurations. */
size_t count_points(const workload *workloads, size_t workload_count,
                    const configuration *configurations, size_t configuration_count);

static inline size_t axes_points(const axes *a) {
    return count_points(a->workloads, a->workload_count, a->configurations, a->configuration_count);
}

/* The versions of an operator that the axes choose, or else the operator itself; NULL past the
 * last. */
const tb_op *chosen_version(const axes *a, const tb_op *op, int index);

/* The same workload, with its lists in this pool. */
workload workload_copy(workload w, pool *storage);

/* For sources: adds a copy of the workload and its lists, unless an equal one is there. Returns its
 * index. */
size_t axes_add_workload(axes *a, workload w);

/* The configuration's axis that expands at this turn, from 0 on; AXIS_COUNT past the last. */
axis_id configuration_axis(int turn);

/* Adds a comma list to a->lists[axis], or says what is wrong with it. */
bool axis_parse(axes *a, axis_id axis, const char *text, tb_error *error);

/* Reads all of a text such as "12" or "4K". */
bool parse_number(const char *text, int64_t *number);

/* The flag's name, without dashes. */
const char *axis_name(axis_id axis);

/* The word that stands for this number on an axis, or NULL if none does. */
const char *axis_word_for(axis_id axis, int64_t number);

/* The axis's member in its owner, a workload or a configuration: as a number, and as a word or a
 * name, which is NULL if it has none. */
int64_t axis_number(axis_id axis, const void *owner);
const char *axis_word_of(axis_id axis, const void *owner);

/* Whether the workload's operator has this axis. */
bool axis_applies(axis_id axis, const workload *w);

/* Whether a configuration's axis means anything to a matmul, or else to the other workloads. */
bool axis_suits(axis_id axis, bool matmul);

/* The axis's value as its flag takes it, which the caller frees. Of `w` and `c`, only the one that
 * the axis belongs to is needed. */
char *axis_text(axis_id axis, const workload *w, const configuration *c);

/* The flags that name just this workload and configuration, quoted for a shell. Either may be
 * NULL. The caller frees them. */
char *axes_flags(const workload *w, const configuration *c);

/* Its version, constants and tiling fields, as "v2, TILE_NUM=4"; or "". The caller frees it. */
char *describe_changes(const configuration *c);

/* What `--threads auto` comes to. */
int usual_threads(int cores);

/* Whether hwloc can read this machine. If so, as after axes_expand(), this_machine() gives it. */
bool find_machine(tb_error *error);
const tb_machine *this_machine(void);

#endif
