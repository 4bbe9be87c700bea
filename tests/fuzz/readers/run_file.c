/* Run files. The place where a resumed sweep would append must lie inside the file. */
#include "bench/results/run_file.h"

#include "tests/fuzz/harness.h"

bool read_and_use(FILE *stream, tb_error *error) {
    results r = {0};
    bool ok = results_read(&r, stream, "run.jsonl", error);
    require(!ok || (r.intact_bytes >= 0 && r.intact_bytes <= ftell(stream)), "an intact part");
    results_free(&r);
    return ok;
}
