#include "bench/cli/examples.h"

#include <stddef.h>
#include <string.h>

#include "bench/base/memory.h"
#include "bench/base/text.h"

typedef struct {
    const char *command;
    const char *example;  /* each line fits 78 columns, or argp would break it */
    const char *usual[9]; /* none, where the command has few flags */
    const char *unlisted; /* flags that every command takes, and this one has no use for */
} opening;

#define OF_A_REFERENCE " spec expect like data "
#define OF_A_PROJECT OF_A_REFERENCE "ascendc cxxflags time-limit all-cpus "
#define OF_ANY_OPERATOR OF_A_PROJECT "plugin "

/* tests/e2e/help.bats runs every example. */
static const opening openings[] = {
    {"sweep",
     "  tilebench sweep --op add --dtype f32 --shape 4K --cores 1 -o run.jsonl",
     {"op", "dtype", "shape", "policy", "tile", "cores", "output", "estimate"}},
    {"compare", "  tilebench compare run.jsonl --by policy", .unlisted = OF_ANY_OPERATOR},
    {"report", "  tilebench report run.jsonl -o report", .unlisted = OF_ANY_OPERATOR},
    {"export", "  tilebench export run.jsonl --format csv", .unlisted = OF_ANY_OPERATOR},
    {"plan",
     "  tilebench plan --op add --dtype f16 --shape 1999 --cores 8 --policy ceil",
     {"op", "dtype", "shape", "policy", "tile", "cores", "target", "ascendc"}},
    {"check",
     "  tilebench check --ascendc AddCustom --expect 'x + y' --dtype f16 --shape 99\n"
     "  tilebench check --policy balanced --target ascend910b2 --dtype f16",
     {"ascendc", "spec", "expect", "like", "dtype", "shape", "target", "policy"}},
    {"profile", "  tilebench profile kernel_details.csv --top 5", .unlisted = OF_A_PROJECT},
    {"calibrate", "  tilebench calibrate kernel_details.csv --target ascend910b2 -o my.ini",
     .unlisted = OF_A_PROJECT},
    {"tune",
     "  tilebench tune --ascendc AddCustom --dtype f16 --shape 4K --expect 'x + y'",
     {"ascendc", "expect", "op", "dtype", "shape", "set", "profile", "emit"}},
    {"test",
     "  tilebench test AddCustom/cases.json --ascendc AddCustom",
     {"ascendc", "op", "report", "error-threshold"}},
    {"run",
     "  tilebench run --op exp --dtype f32 --shape 16 --in x.bin --out y.bin",
     {"ascendc", "op", "dtype", "shape", "in", "out", "golden"}},
    {"explain",
     "  tilebench explain --ascendc AddCustom --dtype f16 --shape 8x2048",
     {"ascendc", "dtype", "shape", "target", "json"}},
    {"trace",
     "  tilebench trace --ascendc AddCustom --dtype f16 --shape 4K -o trace.json",
     {"ascendc", "op", "dtype", "shape", "output", "dump"}},
    {"exec",
     "  tilebench exec --target ascend910b2 -- bash run.sh",
     {"ascendc", "target", "output"},
     OF_A_REFERENCE "all-cpus plugin "},
    {"new", "  tilebench new ascendc AddCustom", .unlisted = OF_ANY_OPERATOR},
    {"list", "  tilebench list targets"},
    {"info", "  tilebench info", .unlisted = OF_A_REFERENCE "ascendc cxxflags time-limit "},
};

static const opening *opening_of(const char *command) {
    const char *name = strchr(command, ' ') + 1;
    for (size_t i = 0; i < COUNT_OF(openings); i++)
        if (!strcmp(name, openings[i].command))
            return &openings[i];
    return NULL;
}

const char *example_of(const char *command) {
    const opening *o = opening_of(command);
    return o ? o->example : NULL;
}

bool is_usual_flag(const char *command, const char *flag) {
    const opening *o = opening_of(command);
    for (int i = 0; o && o->usual[i]; i++)
        if (!strcmp(flag, o->usual[i]))
            return true;
    return false;
}

bool is_listed_flag(const char *command, const char *flag) {
    const opening *o = opening_of(command);
    autofree char *word = format_text(" %s ", flag);
    return !(o && o->unlisted && strstr(o->unlisted, word));
}
