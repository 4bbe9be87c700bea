/* The user's declarations at namespace scope, and which of them an entry can reach. It goes by
 * names alone, so it errs towards too many. */
#ifndef BENCH_SOURCES_ASCENDC_DECLARATIONS_H
#define BENCH_SOURCES_ASCENDC_DECLARATIONS_H

#include "bench/sources/ascendc/unit.h"

typedef struct {
    token *first, *last;
    token *body;       /* the { of a function, or NULL */
    const char *scope; /* as "::a::b", or "" */
    bool has_name;     /* one without, such as a using-directive, is always reached */
    bool is_reached;
} declaration;

typedef struct {
    declaration *items;
    size_t count;
    struct declared_name *names; /* sorted */
    size_t name_count;
} declarations;

declarations read_declarations(unit *u);
void declarations_free(declarations *all);

/* The one that holds this token, or NULL. */
declaration *declaration_around(const declarations *all, const token *t);

/* Marks this one and all that it mentions, in turn. Host code that launches kernels is left out. */
void reach_from(declarations *all, declaration *start);
void forget_reach(declarations *all);

/* The comma or the closing bracket that ends an item of a list, from its first token. */
token *end_of_item(token *t, const token *close);

#endif
