/* Texts for pages and plots. Each lasts until free_texts(), and equal texts have one address. */
#ifndef BENCH_REPORT_WORDING_H
#define BENCH_REPORT_WORDING_H

#include "bench/compare/speedup.h"

const char *textf(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* Frees the argument. NULL becomes "". */
const char *keep_text(char *text);

void free_texts(void);

/* Both with the separator between them, or the one that is not empty. */
const char *join_texts(const char *first, const char *separator, const char *second);

const char *count_text(size_t count, const char *noun); /* "1 point", "2 points" */
const char *gbps_text(double gbps);
const char *ratio_text(double ratio);        /* "1.25×" */
const char *interval_text(const speedup *s); /* "1.21 to 1.30"; "" if it has none */

/* A path as valid UTF-8. */
const char *file_text(const char *path);

/* Only letters, digits, - and _: for a file or an anchor. */
const char *slug_text(const char *text);

#endif
