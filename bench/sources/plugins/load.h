/* Finding plug-ins and loading them. */
#ifndef BENCH_SOURCES_PLUGINS_LOAD_H
#define BENCH_SOURCES_PLUGINS_LOAD_H

#include "tilebench/policy.h"

/* One that is loaded already is passed over. */
bool plugin_load(const char *file, tb_error *error);

/* Loads those in the folders of TILEBENCH_PLUGIN_PATH, then the installed ones. A file is passed
 * over if one of its name was loaded earlier, so a fresh build stands in for its deployed copy. */
bool plugins_load_folders(tb_error *error);

bool is_from_plugin(const void *op_or_policy);

/* For a plug-in's policy: how often it has not returned, for the caller to count. */
int *plugin_hangs(const tb_policy *policy);

/* The file of the loaded plug-in at this index, or NULL past the last. */
const char *plugin_file(int index);

/* Whether an operator or a policy may have this name, and the rule in words. */
bool is_plugin_name(const char *name);
#define PLUGIN_NAME_RULE                                                                           \
    "a name is a letter and then up to 62 letters, digits or '_', and not 'all'"

#endif
