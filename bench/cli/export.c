/* tilebench export: a run file in another program's format. */
#include <strings.h>

#include "bench/base/text.h"
#include "bench/cli/cli.h"
#include "bench/cli/commands.h"
#include "bench/cli/options.h"
#include "bench/report/export.h"

int export_command(int argc, char **argv) {
    char *format = (char[]){"csv"};
    add_options({"format", "FORMAT", "csv (the default), or gbench for Google Benchmark's JSON",
                 .text = &format});
    word_list files =
        parse_arguments(argc, argv, "RUN.jsonl...", argc,
                        "Writes runs to standard output, for a spreadsheet, pandas or compare.py.");
    bool as_csv = !strcasecmp(trim(format), "csv");
    if (!as_csv && strcasecmp(trim(format), "gbench") != 0)
        die("--format '%s' is unknown; choose csv or gbench", trim(format));
    if (!files.count)
        die("name a run file to export");
    results r = load_runs(files.items, (int)files.count);
    (as_csv ? export_csv : export_gbench)(&r, stdout);
    results_free(&r);
    return 0;
}
