#include "bench/sources/ascendc/launches.h"

#include <stdlib.h>

#include "bench/base/memory.h"
#include "bench/base/text.h"

token *next_entry(token *after) {
    bool is_global = false;
    for (token *t = after + 1; t->length; t++) {
        is_global = is(t, "__global__") || (is_global && !is(t, ";") && !is(t, "{"));
        if (is_global && is(t + 1, "(") && word_length(t->at) && !is(t, "__attribute__"))
            return t;
        if (is_global && is(t, "(") && !(t = partner(t))->length)
            break;
    }
    return NULL;
}

/* The first > of the >>> before a launch's arguments, or NULL. */
static token *end_of_launch(token *t) {
    for (; t->length && !is(t, ";"); t++)
        if (is(t, ">") && is(t + 1, ">") && is(t + 2, ">") && is(t + 3, "("))
            return t;
    return NULL;
}

bool rewrite_launches(unit *u, launch_choice choice) {
    bool any = false;
    for (token *t = u->tokens; t < u->end; t++) {
        if (is(t, "__global__"))
            replace(t, t, format_text("%s", ""));
        bool opens = is(t, "<") && is(t + 1, "<") && is(t + 2, "<") && !is(t - 1, "operator");
        token *close = opens ? end_of_launch(t) : NULL;
        if (!close)
            continue;
        token *name = start_of_name(t - 1);
        if (choice == DROP_LAUNCHES) {
            replace(name, partner(close + 3), format_text("(void)0"));
        } else {
            autofree char *spelled = spell(name, t - 1, "");
            replace(name, name,
                    format_text(" ::tilebench::kernel(R\"(%s)\", [&](auto &&...tb_a) { %.*s",
                                spelled, name->length, name->at));
            replace(t, t + 2, format_text("(tb_a...); }).on("));
            replace(close, close + 2, format_text(")"));
        }
        any = true;
    }
    return any;
}

/* A host may include the header before it defines the structures that the kernel takes. */
static char *declare_structures(const unit *u, token *name) {
    char *text = format_text("%s", "");
    for (const token *word = name + 2, *end = partner(name + 1); word < end; word++) {
        autofree char *spelled = spell(word, word, "");
        int depth = 0;
        for (const token *t = u->tokens; t < name; depth += is(t, "{") - is(t, "}"), t++)
            if (!depth && t->file && is(t, "struct") && is(t + 1, spelled) && is(t + 2, "{") &&
                !is(t - 1, ">"))
                append_text(&text, "", "struct %s;\n", spelled);
    }
    return text;
}

bool write_launch_headers(const unit *u, const char *folder, tb_error *error) {
    bool written = true;
    for (token *t = u->tokens - 1; written && (t = next_entry(t));) {
        bool is_c = false;
        for (const token *before = t; before->length && !strchr(";{}", *before->at); before--)
            is_c |= is(before, "\"C\"");
        autofree char *declaration = spell(t, partner(t + 1), " ");
        autofree char *structures = declare_structures(u, t);
        autofree char *path = format_text("%s/aclrtlaunch_%.*s.h", folder, t->length, t->at);
        autofree char *text = format_text(
            "#pragma once\n#include \"device/launch.h\"\n%s%svoid %s;\nTB_AC_LAUNCHER(%.*s)\n",
            structures, is_c ? "extern \"C\" " : "", declaration, t->length, t->at);
        autofree char *before = read_text(path, NULL);
        written = (before && !strcmp(before, text)) || write_text(path, text, error);
    }
    return written;
}
