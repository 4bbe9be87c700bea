/* What Jansson leaves to its callers. */
#ifndef BENCH_BASE_JSON_H
#define BENCH_BASE_JSON_H

#include <jansson.h>
#include <stdio.h>

#include "tilebench/policy.h"

/* A JSON string. Text that is not UTF-8, as a file's name may be, keeps only its ASCII. */
json_t *text_to_json(const char *text);

json_t *sizes_to_json(const int64_t *sizes, int rank);

/* A value as plain text, which the caller frees. Lists are joined by the first of the separators,
 * and lists within them by the next. */
char *json_to_text(const json_t *value, const char *separators);

/* Other programs may write 4096 as 4096.0. */
bool whole_number(const json_t *value, double low, double high, int64_t *number);

/* Says that `key` is missing, or what it is and should be. Returns false. */
bool refuse_json(const json_t *value, const char *key, const char *wanted, tb_error *error);

/* Each takes its last argument over. */
void add_members(json_t *object, json_t *members);
void print_rounded_json(json_t *value, int digits); /* as one line on standard output */
#define print_json(value) print_rounded_json(value, 15)

/* As sixteen hexadecimal digits. */
json_t *hash_to_json(uint64_t hash);

#endif
