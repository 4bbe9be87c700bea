/* Finding plug-ins and loading them. A plug-in that is refused ends the program with one line. */
#ifndef BENCH_SOURCES_PLUGINS_LOAD_H
#define BENCH_SOURCES_PLUGINS_LOAD_H

#include <argp.h>
#include <stdbool.h>

/* Loads the files that --plugin names among the arguments, then those in the folders of
 * TILEBENCH_PLUGIN_PATH, then the installed ones. A file in a folder is passed over if one of its
 * name was loaded earlier, so a fresh build stands in for its deployed copy. */
void plugins_load(int argc, char **argv);

/* The option --plugin. */
extern const struct argp plugin_argp;

/* The file of the loaded plug-in at this index, or NULL past the last. */
const char *plugin_file(int index);

/* " --plugin FILE" for each that was given, quoted for a shell; or "". */
const char *plugin_flags(void);

/* Adds to those a flag that a command needs in order to repeat this one. */
void repeat_flag(const char *flag, const char *value);

/* Whether an operator or a policy may have this name, and the rule in words. */
bool is_plugin_name(const char *name);
#define PLUGIN_NAME_RULE                                                                           \
    "a name is a letter and then up to 62 letters, digits or '_', and not 'all'"

#endif
