/* tilebench new: writes a plug-in project from the templates. */
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>

#include "bench/base/embed.h"
#include "bench/base/memory.h"
#include "bench/base/text.h"
#include "bench/cli/cli.h"
#include "bench/cli/commands.h"
#include "bench/sources/plugins/load.h"
#include "kernels/model/call.h"
#include "tiling/policies.h"

EMBED(template_makefile, "bench/sources/plugins/templates/Makefile");
EMBED(template_op, "bench/sources/plugins/templates/op.c");
EMBED(template_op_cases, "bench/sources/plugins/templates/op.json");
EMBED(template_policy, "bench/sources/plugins/templates/policy.c");
EMBED(template_policy_cases, "bench/sources/plugins/templates/policy.json");

typedef struct {
    const char *kind, *name;
    char *command; /* this program, as a Makefile names it */
} project;

static error_t parse_option(int key, char *argument, struct argp_state *state) {
    project *p = state->input;
    if (key != ARGP_KEY_ARG || p->name)
        return ARGP_ERR_UNKNOWN;
    if (p->kind)
        p->name = argument;
    else if (!strcasecmp(argument, "op"))
        p->kind = "op";
    else if (!strcasecmp(argument, "policy"))
        p->kind = "policy";
    else
        die("cannot make a new '%s'; the kinds are op and policy", argument);
    return 0;
}

/* Make gives some characters a meaning even inside quotes, so a path with those is left out. */
static char *this_command(void) {
    char *path = realpath("/proc/self/exe", NULL);
    char *word = shell_word(path && !strpbrk(path, "$#,()\\\n") ? path : "tilebench");
    free(path);
    return word;
}

static void fill_in(FILE *out, const char *text, const project *p) {
    const char *const fields[][2] = {
        {"@NAME@", p->name}, {"@KIND@", p->kind}, {"@TILEBENCH@", p->command}};
    while (*text) {
        size_t f = 0;
        while (f < COUNT_OF(fields) && strncmp(text, fields[f][0], strlen(fields[f][0])) != 0)
            f++;
        if (f < COUNT_OF(fields)) {
            fputs(fields[f][1], out);
            text += strlen(fields[f][0]);
        } else {
            fputc(*text++, out);
        }
    }
}

static void write_file(const project *p, const char *stem, const char *suffix, const char *text) {
    char *path = format_text("%s/%s%s", p->name, stem, suffix);
    FILE *out = fopen(path, "wx");
    if (out)
        fill_in(out, text, p);
    if (!out || fclose(out))
        die("cannot write '%s': %s", path, strerror(errno));
    printf("wrote %s\n", path);
    free(path);
}

int new_command(int argc, char **argv) {
    static const struct argp argp = {
        .parser = parse_option,
        .args_doc = "op|policy NAME",
        .doc = "Writes a working plug-in into the new folder NAME: its source, a Makefile and a "
               "case file."};
    project p = {0};
    parse_arguments(&argp, argc, argv, &p);
    if (!p.name)
        die("say what to make: 'tilebench new op NAME' or 'tilebench new policy NAME'");
    if (!is_plugin_name(p.name))
        die("cannot use the name '%s': " PLUGIN_NAME_RULE, p.name);
    bool is_op = !strcmp(p.kind, "op");
    if (is_op ? tb_op_find(p.name) != NULL : tb_policy_find(p.name) != NULL)
        die("there is already %s named '%s'", is_op ? "an operator" : "a policy", p.name);
    if (mkdir(p.name, 0777))
        die("cannot make the folder '%s': %s", p.name, strerror(errno));

    p.command = this_command();
    write_file(&p, p.name, ".c", is_op ? template_op : template_policy);
    write_file(&p, "cases", ".json", is_op ? template_op_cases : template_policy_cases);
    write_file(&p, "Makefile", "", template_makefile);
    printf("Next: make -C %s test\n", p.name);
    free(p.command);
    return 0;
}
