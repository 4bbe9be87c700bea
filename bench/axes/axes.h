/* The axes that commands take, and their expansion into workloads and configurations.
 *
 *     axes a = {.defaults = {[AXIS_DTYPE] = "f16,f32"}};
 *     parse_arguments(...);     with axes_argp as a child, whose input is &a
 *     axes_expand(&a);
 *     for each of a.workloads, for each of a.configurations ...
 *     axes_free(&a); */
#ifndef BENCH_AXES_AXES_H
#define BENCH_AXES_AXES_H

#include <argp.h>

#include "bench/axes/workload.h"
#include "bench/base/pool.h"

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
    const void *item; /* an operator, policy, target or instruction set; an attribute's name */
    double real;      /* an attribute's value */
    const char *text; /* and as it was typed */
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

typedef struct {
    /* The command's own defaults, as a user would type them. Where NULL, the axis has its one usual
     * value. "all" names every operator, dtype, policy or built-in target. */
    const char *defaults[AXIS_COUNT];
    char *given[AXIS_COUNT]; /* what the user typed; NULL if the flag was not given */

    bool takes_letters; /* in shapes; see trial/open_shapes.h */

    axis_list lists[AXIS_COUNT];
    workload *workloads;
    configuration *configurations; /* the same for every workload */
    size_t workload_count, configuration_count;
    const struct workload_source *source; /* gives the workloads, in place of their axes; or NULL */
    const char *source_path;
    bool only_configurations; /* the command has its workloads from elsewhere */
    size_t top;               /* the most workloads that it should give; 0 for all */

    void *known; /* a tsearch tree of the workloads that a source added */
    pool storage;
} axes;

/* Only collects text, so that other options can still register names or change the defaults. */
extern const struct argp axes_argp;

/* The same without the axes of a workload, for commands that have those from elsewhere. */
extern const struct argp configuration_argp;

/* Fills the lists, workloads and configurations. Bad input ends the program with one line. */
void axes_expand(axes *a);
void axes_free(axes *a);

/* For sources: adds a copy of the workload and its lists, unless an equal one is there. Returns its
 * index. */
size_t axes_add_workload(axes *a, workload w);

/* The configuration's axis that expands at this turn, from 0 on; AXIS_COUNT past the last. */
axis_id configuration_axis(int turn);

/* Adds a comma list to a->lists[axis], or says what is wrong with it. */
bool axis_parse(axes *a, axis_id axis, const char *text, tb_error *error);

/* A whole number from `low` to `high` for another option, or the end of the program. */
int64_t number_option(const char *flag, const char *text, int64_t low, int64_t high);

/* The one value of an axis in this text, or the end of the program. It borrows from `a`. */
axis_value single_value(axes *a, axis_id axis, const char *text);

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

/* The axis's value as its flag takes it, which the caller frees. Of `w` and `c`, only the one that
 * the axis belongs to is needed. */
char *axis_text(axis_id axis, const workload *w, const configuration *c);

/* The flags that name just this workload and configuration, quoted for a shell. Either may be
 * NULL. The caller frees them. */
char *axes_flags(const workload *w, const configuration *c);

/* What `--threads auto` comes to. */
int usual_threads(int cores);

/* This machine, or the end of the program if hwloc cannot read it. */
const tb_machine *this_machine(void);

#endif
