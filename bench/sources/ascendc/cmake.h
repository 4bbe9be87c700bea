/* The one thing that we take from a project's CMake files. */
#ifndef BENCH_SOURCES_ASCENDC_CMAKE_H
#define BENCH_SOURCES_ASCENDC_CMAKE_H

#include <stdbool.h>

/* Whether a CMakeLists.txt of the operator's folders gives this kernel --cce-auto-sync=off. */
bool cmake_turns_sync_off(const char *kernel_file);

#endif
