/* Reading the members of a case file's objects, as people write them. */
#ifndef BENCH_SOURCES_CASES_MEMBERS_H
#define BENCH_SOURCES_CASES_MEMBERS_H

#include <jansson.h>

#include "bench/base/errors.h"
#include "bench/base/json.h"
#include "kernels/model/call.h"

/* The member with this key, in any letter case. NULL if it is missing, null or "". */
json_t *member_of(json_t *object, const char *key);

typedef struct {
    char text[256];
} word;

/* A string without the spaces around it, and with '?' for control characters. False if it is no
 * string, or is blank or too long; `key` is for the message. */
bool word_of(const json_t *json, const char *key, word *w, tb_error *error);

/* A number, true or false, or a string that holds a number: JSON has no other way to say "nan". */
bool number_of(const json_t *json, tb_value *value);

#endif
