/* Profilers' CSV files, with the shapes in their cells. Each group's advice must be a number. */
#include <math.h>

#include "bench/base/memory.h"
#include "bench/tune/analysis.h"
#include "tests/fuzz/harness.h"

bool read_and_use(FILE *stream, tb_error *error) {
    profile p;
    if (!profile_read(&p, (char *[]){file_of(stream)}, 1, error)) {
        profile_free(&p);
        return false;
    }
    analysis a;
    analyse_profile(&a, p, NULL);
    for (const group_advice *g = a.groups; g < a.groups + a.modelled; g++) {
        autofree char *why = slowness_text(g, a.target);
        require(isfinite(g->estimate_us) && g->estimate_us > 0 && g->gain_us >= 0, why);
    }
    analysis_free(&a);
    return true;
}
