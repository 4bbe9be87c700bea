/* Builds an operator's two halves, each when it is first needed. A failure ends the program with
 * the compiler's message. What is built lasts as long as the program. */
#ifndef BENCH_SOURCES_ASCENDC_BUILD_H
#define BENCH_SOURCES_ASCENDC_BUILD_H

#include "bench/sources/ascendc/isolate.h"
#include "bench/sources/ascendc/project.h"
#include "kernels/ascendc/include/host/abi.h"
#include "tiling/target.h"

/* From --cxxflags. */
extern word_list user_flags;

typedef struct {
    const project_op *op;
    const char *settings; /* "NAME=2,OTHER=8", or "" */
    user_library library;
    word_list environment; /* gives the library those settings that it reads as it loads */
    const tb_host_prototype *prototype;
} host_build;

const host_build *build_host(const project_op *op, const char *settings);

/* The library exports KERNEL_ENTRY, as tb_launch wants it. */
const user_library *build_kernel(const host_build *host, const tb_host_call *call, uint64_t key);
#define KERNEL_ENTRY "tb_kernel_entry"

/* Whether the operator's sources have a constant of this name. */
bool has_constant(const project_op *op, const char *name);

/* What an operator is told of a target. */
tb_host_chip host_chip(const tb_target *target, int cores);

/* The structure that the host registers for a tiling key, or NULL. */
const tb_host_struct *tiling_struct(const host_build *host, uint64_t key);
const tb_host_struct *struct_named(const tb_host_prototype *prototype, const char *name);

/* Prints the gist of a compiler's messages, and ends the program. */
_Noreturn void fail_build(const recipe *r, const char *messages, const char *what);

#endif
