/* Ascend C projects, and what the user says of their operators. Several such sets can be in use at
 * once. Each must stay where it is for as long as its operators are used. */
#ifndef BENCH_SOURCES_ASCENDC_OPTIONS_H
#define BENCH_SOURCES_ASCENDC_OPTIONS_H

#include "bench/axes/axes.h"
#include "bench/sources/ascendc/toolchain.h"
#include "kernels/ascendc/include/host/abi.h"

typedef struct {
    word_list expectations; /* "EXPR" or "OUTPUT=EXPR" */
    word_list data;         /* "TENSOR=SPEC" */
    word_list cxxflags;
    word_list host_files; /* the only ones to read; or empty */
    const tb_op *like;
    const char *spec;    /* a path, or "none"; NULL for spec.py in each operator's folder */
    double time_limit_s; /* 0 for one that follows the size */
    bool only_shows;     /* the command shows a plan or a trace, and needs no reference */
    bool takes_versions; /* so several projects may define one operator */

    op_list ops; /* of the projects that are open; the first version of each */
} ascendc_options;

/* Adds the operators of the project in this folder. Set the other members first. */
bool ascendc_open(ascendc_options *o, const char *path, tb_error *error);

/* Of the chips that the prototype names, the one that we know best; NULL if we lack them all. */
const char *usual_target(const tb_host_prototype *p);

/* Call it before axes_expand(). The axes then know the operators, and take their defaults from the
 * prototypes. */
bool ascendc_adjust_axes(const ascendc_options *o, axes *a, tb_error *error);

#endif
