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

/* A project may define a name that only a later toolkit has in its namespace. */
static bool is_ambiguous_global(const token *t, const char *messages) {
    if (!isupper((unsigned char)*t->at) || is(t - 1, "::") || !strstr(messages, "is ambiguous"))
        return false;
    autofree char *pattern = format_text("*reference to '%.*s' is ambiguous*", t->length, t->at);
    return has_error(messages, t, pattern);
}

bool is_ambiguous_call(const token *t, const char *messages) {
    if (!messages || !word_length(t->at) || !strchr("(<", *t[1].at) || strchr(":.>", *t[-1].at) ||
        !strstr(messages, "is ambiguous"))
        return false;
    autofree char *pattern =
        format_text("*call @(of overloaded|to) '%.*s[(<']*ambiguous*", t->length, t->at);
    return has_error(messages, t, pattern);
}

static bool is_use_of(const token *t, const token *name) {
    bool is_declared = word_length(t[-1].at) && !is_one_of(t - 1, WORDS("return", "else", "do"));
    bool is_member = is(t - 1, ".") || (is(t - 1, ">") && is(t - 2, "-"));
    return t->file && t->length == name->length && !memcmp(t->at, name->at, t->length) &&
           !is_declared && !is_member && !t->edit;
}

/* Cores share a thread, so each use of a __BLOCK_LOCAL__ variable looks the core's own copy up. */
static void give_to_each_core(const unit *u, token *attribute) {
    token *end = attribute + 3;
    replace(attribute, attribute, format_text("used"));
    while (end->length && !is(end, ";"))
        end++;
    bool has_name = false;
    for (token *t = attribute + 3; t < end; t++) {
        if (strchr("<([{", *t->at))
            t = partner(t);
        has_name &= !is(t, ",");
        if (has_name || !word_length(t->at) || !strchr(",;=[{", *t[1].at))
            continue;
        has_name = true;
        autofree char *listing =
            format_text("static ::tilebench::BlockLocal tb_block_local_%td(&%.*s);", t - u->tokens,
                        t->length, t->at);
        surround(end, "", listing);
        for (token *use = end; use < u->end; use++)
            if (is_use_of(use, t)) {
                surround(start_of_name(use), " ::tilebench::of_this_core(", "");
                surround(use, "", ")");
            }
    }
}

typedef enum { UNKNOWN, FAILS, HOLDS } truth;

/* Reads `is_same_v<A, B>` or one of its kin, for two of the types that a DTYPE_ macro can be. */
static truth compare_types(token **at) {
    token *t = *at + 2 * is(*at + 1, "::");
    if (!is_one_of(t, WORDS("is_same_v", "is_same", "IsSameType")) || partner(t + 1) != t + 5)
        return UNKNOWN;
    *at = t + (is(t + 6, "::") ? 8 : 6);
    const char *names[2] = {0};
    const word_list *types =
        WORDS("half", "bfloat16_t", "float", "double", "bool", "int8_t", "int16_t", "int32_t",
              "int64_t", "uint8_t", "uint16_t", "uint32_t", "uint64_t");
    for (int side = 0; side < 2; side++) {
        const token *type = t + 2 + 2 * side;
        for (size_t i = 0; i < types->count; i++)
            if (is(type, types->items[i]) ||
                (is(type, "int") && !strcmp(types->items[i], "int32_t")))
                names[side] = types->items[i];
    }
    return !names[0] || !names[1] ? UNKNOWN : names[0] == names[1] ? HOLDS : FAILS;
}

/* Of such comparisons, with || between them. */
static truth evaluate(token *open) {
    truth all = FAILS;
    for (token *t = open + 1;; t += 2) {
        truth one = compare_types(&t);
        all = one == HOLDS ? HOLDS : all;
        if (!one || !is(t, "|"))
            return one && t == partner(open) ? all : UNKNOWN;
    }
}

static void empty_if_refused(token *brace, const char *messages) {
    token *end = partner(brace);
    for (const token *t = brace + 1; t < end; t++) {
        if ((t == brace + 1 || t->line != t[-1].line) && has_error(messages, t, "*")) {
            replace(brace + 1, end - 1, format_text("%s", ""));
            return;
        }
    }
}

/* gcc checks a branch that `if constexpr` discards, unless it depends on a template's parameter.
 * The vendor's compiler lets `this->x` depend on one, so kernels branch on DTYPE_X instead. */
static void drop_discarded(token *open, const char *messages) {
    truth known = evaluate(open);
    token *brace = partner(open) + 1;
    if (known == FAILS && is(brace, "{"))
        empty_if_refused(brace, messages);
    while (known == HOLDS && is(brace, "{") && is(partner(brace) + 1, "else")) {
        brace = partner(brace) + 2;
        if (is(brace, "if"))
            brace = partner(brace + 1 + is(brace + 1, "constexpr")) + 1;
        if (is(brace, "{"))
            empty_if_refused(brace, messages);
    }
}

void loosen(unit *u, const char *messages) {
    for (token *t = u->tokens; t < u->end; t++) {
        if (is(t, "tb_assertion") && is(t + 1, "("))
            loosen_assertion(t, messages);
        else if (is(t, "tb_block_local"))
            give_to_each_core(u, t);
        else if (messages && t->file && is(t, "if") && is(t + 1, "constexpr") && is(t + 2, "("))
            drop_discarded(t + 2, messages);
        else if (is(t, "?") &&
                 has_error(messages, t,
                           "*@(?:|conditional expression)*@(half|Float16|bfloat16_t)*"))
            promote_branches(t);
        else if (messages && is_unqualified_call(t) &&
                 has_error(messages, t, "*@(not declared|undeclared|no template named)*"))
            surround(t, " ::AscendC::", "");
        else if (messages && is_ambiguous_global(t, messages))
            surround(t, " ::", "");
    }
}
