/* The table of axes, from which options, help, parsing, expansion and output follow. */
#ifndef BENCH_AXES_TABLE_H
#define BENCH_AXES_TABLE_H

#include "bench/axes/axes.h"

typedef enum {
    KIND_WORD,
    KIND_NUMBER,
    KIND_BYTES,
    KIND_ITEM,
    KIND_DTYPE,
    KIND_SHAPE,
    KIND_SIDES, /* a tb_mnk */
    KIND_ATTR,
    KIND_SETTINGS
} axis_kind;

typedef enum { FOR_ALL, ONLY_FOR_MATMUL, NOT_FOR_MATMUL, ONLY_FOR_PROJECTS } axis_scope;

typedef struct {
    const char *text;
    int64_t number;
} axis_word;

typedef struct { /* NOLINT(clang-analyzer-optin.performance.Padding): grouped by meaning */
    const char *name, *help, *usual;
    axis_kind kind;
    bool always_shown;   /* commands differ in its default */
    bool of_machine;     /* it expands before the other axes of a configuration */
    size_t offset, size; /* of its member in a workload or a configuration */
    axis_word words[5];
    const char *also;                   /* what else it takes, for help and messages */
    bool (*applies)(const workload *w); /* NULL if it always does */
    axis_scope scope;
    const char *of_matmul; /* stands for `usual` there, unless NULL */
    int sides;
    int64_t low, high;
    /* Items are structures that begin with their name. NULL past the last. */
    const void *(*item_at)(const axes *a, int index);
} axis_row;

extern const axis_row axis_table[AXIS_COUNT];

static inline const char *item_name(const void *item) {
    return *(const char *const *)item;
}

/* The text of a word by its index, dtypes included; NULL past the last. */
const char *axis_word_at(axis_id axis, int index, int64_t *number);

/* What the axis takes, for help and messages. */
typedef struct {
    char text[384];
} allowed_text;
allowed_text axis_allowed(const axes *a, axis_id axis);

/* Sets the axis's member of a workload or a configuration. */
void axis_store(axis_id axis, const axis_value *value, void *owner);

/* N, LOW..HIGH or LOW..HIGH:STEP, as numbers in a->lists[axis]. */
bool axis_parse_range(axes *a, axis_id axis, const char *text, tb_error *error);

/* MxNxK, MxN or auto, where each side is a number or a range. Gives every combination in turn. */
bool parse_sides(axes *a, axis_id axis, const char *text,
                 bool (*take)(void *taker, axis_value value), void *taker, tb_error *error);

bool parse_settings(axes *a, axis_id axis, const char *text, tb_error *error);

/* Refuses a name in --set or --tiling that no chosen operator has. */
bool check_settings(const axes *a, tb_error *error);

#endif
