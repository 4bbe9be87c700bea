/* A plug-in is a shared library that adds operators and policies to the tilebench command:
 *
 *     TB_PLUGIN(plugin) {
 *         tb_plugin_add_op(plugin, &square);
 *     }
 *
 * It links against nothing, because the command that loads it supplies every tb_ function. */
#ifndef TILEBENCH_PLUGIN_H
#define TILEBENCH_PLUGIN_H

#include <stddef.h>

#include "tilebench/rows.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Structures only gain fields at their end, so a plug-in that is built goes on working. */
#define TB_PLUGIN_VERSION 1

typedef struct tb_plugin tb_plugin;

/* Each copies the structure, but not the strings in it. If one is refused, so is the plug-in. */
#define tb_plugin_add_op(plugin, ...) tb_plugin_add_sized_op(plugin, sizeof(tb_op), __VA_ARGS__)
#define tb_plugin_add_policy(plugin, ...)                                                          \
    tb_plugin_add_sized_policy(plugin, sizeof(tb_policy), __VA_ARGS__)

/* Begins the function that tilebench calls once, if the versions match. */
#define TB_PLUGIN(plugin)                                                                          \
    const int tb_plugin_version = TB_PLUGIN_VERSION;                                               \
    void tb_plugin_main(tb_plugin *plugin) /* NOLINT(bugprone-macro-parentheses) */

/* The rest serves the macros. Fields beyond the size that a plug-in was built with count as 0. */
TB_API void tb_plugin_add_sized_op(tb_plugin *plugin, size_t size, const tb_op *op);
TB_API void tb_plugin_add_sized_policy(tb_plugin *plugin, size_t size, const tb_policy *policy);
/* The same for the first sizes of the structures. */
TB_API void(tb_plugin_add_op)(tb_plugin *plugin, const tb_op *op);
TB_API void(tb_plugin_add_policy)(tb_plugin *plugin, const tb_policy *policy);
TB_API extern const int tb_plugin_version;
TB_API void tb_plugin_main(tb_plugin *plugin);

#ifdef __cplusplus
}
#endif
#endif
