/* A plug-in is a shared library that adds operators and policies to the tilebench command:
 *
 *     TB_PLUGIN(plugin) {
 *         tb_plugin_add_op(plugin, &square);
 *     }
 *
 * It links against nothing, because the command that loads it supplies every tb_ function. */
#ifndef TILEBENCH_PLUGIN_H
#define TILEBENCH_PLUGIN_H

#include "tilebench/rows.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct tb_plugin tb_plugin;

/* Each copies the structure, but not the strings in it. If one is refused, so is the plug-in. */
TB_API void tb_plugin_add_op(tb_plugin *plugin, const tb_op *op);
TB_API void tb_plugin_add_policy(tb_plugin *plugin, const tb_policy *policy);

/* Begins the function that tilebench calls once, if the plug-in was built with its headers. */
#define TB_PLUGIN(plugin)                                                                          \
    const int tb_plugin_version = TB_PLUGIN_VERSION;                                               \
    void tb_plugin_main(tb_plugin *plugin) /* NOLINT(bugprone-macro-parentheses) */

/* The rest serves the macro. The version changes by itself when a structure grows. Any other change
 * to these headers that a built plug-in would notice must raise its first number. */
#define TB_PLUGIN_VERSION                                                                          \
    (int)(2 * 100000 + sizeof(tb_op) + sizeof(tb_call) + sizeof(tb_tile) + sizeof(tb_buffer) +     \
          sizeof(tb_piece) + sizeof(tb_row_op) + sizeof(tb_row_tile) + sizeof(tb_policy) +         \
          sizeof(tb_request) + sizeof(tb_plan) + sizeof(tb_share) + sizeof(tb_target) +            \
          sizeof(tb_error))
TB_API extern const int tb_plugin_version;
TB_API void tb_plugin_main(tb_plugin *plugin);

#ifdef __cplusplus
}
#endif
#endif
