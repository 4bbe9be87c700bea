#include "bench/sources/ascendc/loosen.h"

#include <fnmatch.h>
#include <stdlib.h>

#include "bench/base/memory.h"
#include "bench/base/text.h"
#include "kernels/machine/calls.h"

/* Whether the token's line has an error that matches the pattern. */
static bool has_error(const char *messages, const token *t, const char *pattern) {
    if (!messages || !t->file)
        return false;
    autofree char *place = format_text("%s:%d:", t->file, t->line);
    bool found = false;
    for (const char *at = messages; !found && (at = strstr(at, place)); at++) {
        autofree char *line = format_text("%.*s", (int)strcspn(at, "\n"), at);
        found = strstr(line, " error: ") && !fnmatch(pattern, line, FNM_EXTMATCH);
    }
    return found;
}

static void surround(token *t, const char *before, const char *after) {
    replace(t, t,
            format_text("%s%.*s%s", before, t->edit ? (int)strlen(t->edit) : t->length,
                        t->edit ? t->edit : t->at, after));
}

static bool is_one_of(const token *t, const word_list *words) {
    bool found = false;
    for (size_t i = 0; i < words->count; i++)
        found |= is(t, words->items[i]);
    return found;
}

/* For the chip, ASSERT expands to nothing. So a semicolon may be missing on either side of it, and
 * its condition need not compile. */
static void loosen_assertion(token *name, const char *messages) {
    token *first = name - 3, *last = partner(name + 1), *before = first - 1;
    bool follows_head =
        is(before, ")") && is_one_of(partner(before) - 1, WORDS("if", "constexpr", "for", "while"));
    if (has_error(messages, name, "*@(declared|member|convert|operator|operands)*"))
        replace(first, last, format_text("(void)0"));
    if (!follows_head && !is_one_of(before, WORDS(";", "{", "}", ":", "?", ",", "(", "else", "do")))
        surround(first, ";", "");
    if (!is_one_of(last + 1, WORDS(";", ",", ")", ":")))
        surround(last, "", ";");
}

/* In `c ? a : b`, a half and a float each convert to the other. A plus makes floats of both. */
static void promote_branches(token *question) {
    token *t = question + 1;
    for (int nested = 0; t->length && !is(t, ";") && (!is(t, ":") || nested--); t++) {
        nested += is(t, "?");
        if (strchr("([{", *t->at))
            t = partner(t);
    }
    if (is(t, ":")) {
        surround(question, "", "+");
        surround(t, "", "+");
    }
}

/* Before C++20, a call with template arguments is not found by the namespace of its operands. */
static bool is_unqualified_call(const token *t) {
#define NAME(name, ...) #name,
    return is(t + 1, "<") && !is_one_of(t - 1, WORDS("::", ".", ">", "template")) &&
           is_one_of(t, WORDS(TB_AC_CALLS(NAME)));
#undef NAME
}

void loosen(unit *u, const char *messages) {
    for (token *t = u->tokens; t < u->end; t++) {
        if (is(t, "tb_assertion") && is(t + 1, "("))
            loosen_assertion(t, messages);
        else if (is(t, "?") &&
                 has_error(messages, t,
                           "*@(?:|conditional expression)*@(half|Float16|bfloat16_t)*"))
            promote_branches(t);
        else if (messages && is_unqualified_call(t) &&
                 has_error(messages, t, "*@(not declared|undeclared|no template named)*"))
            surround(t, " ::AscendC::", "");
    }
}
