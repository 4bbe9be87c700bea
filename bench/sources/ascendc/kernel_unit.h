/* What the toolkit's build would generate around a kernel. */
#ifndef BENCH_SOURCES_ASCENDC_KERNEL_UNIT_H
#define BENCH_SOURCES_ASCENDC_KERNEL_UNIT_H

#include "bench/sources/ascendc/build.h"

/* Adds the options that give it its chip, dtypes, tiling key and tiling structures. */
void add_kernel_macros(word_list *options, const tb_host_prototype *p, const tb_host_call *call,
                       uint64_t key);

/* Gives the preprocessed kernel its type of tiling data and KERNEL_ENTRY, and makes each test of
 * the tiling key leave a symbol. `has_own_struct` says whether it registers a type itself. */
bool complete_kernel(unit *u, const host_build *host, uint64_t key, bool *has_own_struct,
                     tb_error *error);

#define NO_KEY UINT64_MAX

/* Whether a kernel has the same code under some key as it has, in `untested`, under NO_KEY. */
bool is_same_but_for_key(const unit *untested, const unit *keyed);

/* Add to a library's keys: those that an #if names, and those that its symbols name. */
void add_conditional_keys(user_library *library, const unit *u);
void add_compiled_keys(user_library *library);

#endif
