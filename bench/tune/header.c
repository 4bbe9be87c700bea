#include "bench/tune/header.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "bench/axes/axes.h"
#include "bench/base/embed.h"
#include "bench/compare/speedup.h"

EMBED(tuned_header, "bench/tune/tuned.h.in");
static const char ROWS[] = "@ROWS@";

/* A target may be named by any path. '?' could begin a trigraph. */
static void print_literal(FILE *out, const char *text, const char *after) {
    fputc('"', out);
    for (const unsigned char *c = (const unsigned char *)text; *c; c++)
        fprintf(out, *c < ' ' || *c > '~' || strchr("\"\\?", *c) ? "\\%03o" : "%c", *c);
    fprintf(out, "\"%s", after);
}

void header_start(FILE *out) {
    fwrite(tuned_header, 1, strstr(tuned_header, ROWS) - tuned_header, out);
}

void header_row(FILE *out, const batch *b, const point *best) {
    fputs("    {", out);
    print_literal(out, best->op, ", ");
    print_literal(out, best->dtype, ", ");
    print_literal(out, best->target, ", ");
    fprintf(out, "%" PRId64 ", ", b->trial->footprint.elements);
    print_literal(out, best->policy, ", ");
    fprintf(out, "%" PRId64 ", %d, %" PRId64 ", %" PRId64 ", %" PRId64 ", %d, %.4g,\n     ",
            best->cores, best->counts.cores_used, best->tile_bytes / b->trial->footprint.widest,
            best->tile_bytes, best->buffers, best->estimated, 1e6 * seconds_of(best));
    char *flags = axes_flags(&b->trial->workload, entry_of(best)->configuration);
    print_literal(out, flags, "},\n");
    free(flags);
}

void header_end(FILE *out) {
    fputs(strstr(tuned_header, ROWS) + strlen(ROWS), out);
}
