/* The flags for building against the user's PyTorch and our stand-in for torch_npu. */
#ifndef BENCH_EXEC_TORCH_H
#define BENCH_EXEC_TORCH_H

#include "bench/sources/ascendc/toolchain.h"

/* The folder of the Python packages, which the caller frees; or NULL. */
char *find_python_packages(tb_error *error);

/* Asks the python3 on the PATH. */
bool add_torch_flags(word_list *arguments, tb_error *error);

#endif
