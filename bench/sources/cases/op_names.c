#include "bench/sources/cases/op_names.h"

#include <ctype.h>
#include <string.h>

#include "bench/axes/table.h"
#include "bench/base/memory.h"
#include "bench/sources/cases/members.h"

/* What projects add to an operator's name. No other ending is dropped: AddRelu is not Add. */
static const char *const endings[] = {"custom", "ascendc", "tik2", "tik", "dsl"};

static const struct {
    const char *theirs, *ours;
} synonyms[] = {
    {"adds", "add"},           {"pack", "stack"},
    {"le", "lessequal"},       {"letensor", "lessequal"},
    {"lescalar", "lessequal"}, {"inplacenantonum", "nantonuminplace"},
    {"realdiv", "div"},        {"geluv2", "gelu"},
    {"permute", "transpose"},  {"transposed", "transpose"},
    {"matmulv2", "matmul"},    {"batchmatmul", "matmul"},
};

/* NanToNum and nan_to_num both become nantonum. */
static word plain(const char *name) {
    word w = {""};
    for (size_t used = 0; *name && used + 1 < sizeof w.text; name++)
        if (!strchr("_- ", *name))
            w.text[used++] = (char)tolower((unsigned char)*name);
    return w;
}

bool name_holds(const char *name, const char *part) {
    return strstr(plain(name).text, part);
}

static const tb_op *find_plain(const char *name) {
    for (int i = 0; tb_op_at(i); i++)
        if (!strcmp(plain(tb_op_at(i)->name).text, name))
            return tb_op_at(i);
    for (size_t i = 0; i < COUNT_OF(synonyms); i++)
        if (!strcmp(synonyms[i].theirs, name))
            return find_plain(synonyms[i].ours);
    return NULL;
}

static bool drop_ending(char *name) {
    size_t length = strlen(name);
    for (size_t i = 0; i < COUNT_OF(endings); i++) {
        size_t ending = strlen(endings[i]);
        if (length > ending && !strcmp(name + length - ending, endings[i])) {
            name[length - ending] = '\0';
            return true;
        }
    }
    return false;
}

const tb_op *op_among(op_list ops, const char *name) {
    for (int i = 0; i < ops.count; i++)
        if (!strcmp(plain(ops.each[i]->name).text, plain(name).text))
            return ops.each[i];
    return NULL;
}

const tb_op *op_for_case(const char *name, tb_error *error) {
    word w = plain(name);
    const tb_op *op = tb_op_find(name);
    while (!op && !(op = find_plain(w.text)) && drop_ending(w.text))
        ;
    if (!op)
        tb_fail(error,
                "the operator '%.80s' is unknown; load it with --plugin, or say with --op which "
                "of these is meant: %s",
                name, axis_allowed(&(axes){0}, AXIS_OP).text);
    return op;
}
