#include "bench/search/attribute_guesses.h"

#include "bench/base/memory.h"
#include "bench/base/text.h"
#include "bench/sources/ascendc/operator.h"

/* A whole number may be a size, a mode or an axis, or a size that must fill a block. */
static const char *const GUESSES[][ATTRIBUTE_GUESSES] = {
    [TB_HOST_INT] = {"1", "0", "8"},
    [TB_HOST_FLOAT] = {"0.5", "1", "1"},
    [TB_HOST_BOOL] = {"false", "true", "true"},
    [TB_HOST_STRING] = {"sum", "mean", "max"},
    [TB_HOST_INTS] = {"[1,1,1]", "[0]", "[8,8,8]"},
    [TB_HOST_FLOATS] = {"[1,1,1,2,2,2]", "[0.5]", "[1,1,1]"}};

bool sets_attribute(const workload *w, const char *name) {
    autofree char *all = format_text(",%s", w->text_attrs ? w->text_attrs : "");
    autofree char *item = format_text(",%s=", name);
    return strstr(all, item);
}

char *guess_attributes(workload *w, int guess, pool *storage) {
    const tb_host_prototype *p = prototype_of(w->op);
    char *names = NULL;
    for (int a = 0; a < p->attr_count; a++) {
        const char *name = p->attr_names[a];
        if (p->attr_defaults[a].is_set || sets_attribute(w, name))
            continue;
        front_of(w->op)->set_attribute(w, name, GUESSES[p->attr_defaults[a].type][guess], storage,
                                       &(tb_error){""});
        append_text(&names, ", ", "%s", name);
    }
    return names;
}
