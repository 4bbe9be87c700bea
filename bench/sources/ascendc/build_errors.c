/* Boils a failed build down to the lines that name its cause. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "bench/base/errors.h"
#include "bench/base/memory.h"
#include "bench/sources/ascendc/build.h"
#include "bench/sources/ascendc/lacking.h"
#include "bench/sources/ascendc/source_text.h"

enum { MAX_ERRORS = 5 };

static void refuse_known(const recipe *r) {
    static const char cube[] = "needs the Cube unit, and tilebench runs vector kernels only";
    static const char *const lacking[][2] = {
        {"MatmulApiTiling", cube},
        {"MultiCoreMatmulTiling", cube},
        {"BatchMatmulTiling", cube},
        {"ASCENDC_TPL_ARGS_DECL", "declares a template of tiling keys, which tilebench lacks"},
    };
    for (size_t k = 0; k < COUNT_OF(lacking); k++) {
        for (size_t i = 0; i < r->file_count; i++) {
            char *code = code_of(r->files[i].text);
            const char *at = r->files[i].origin ? find_word(code, code, lacking[k][0]) : NULL;
            if (at) {
                fprintf(stderr, "%s:%d: error[unsupported]: %s %s\n", r->files[i].origin,
                        line_at(code, at) - 1, lacking[k][0], lacking[k][1]);
                exit(EXIT_USAGE);
            }
            free(code);
        }
    }
}

static bool is_users(const recipe *r, const char *line) {
    for (size_t i = 0; i < r->file_count; i++) {
        const char *origin = r->files[i].origin;
        if (origin && !strncmp(line, origin, strlen(origin)) && line[strlen(origin)] == ':')
            return true;
    }
    return false;
}

static bool names_unknown(const char *error) {
    static const char *const phrases[] = {"was not declared",      "is not a member of",
                                          "has no member named",   "does not name a",
                                          "has not been declared", "undeclared identifier",
                                          "no member named",       "unknown type name"};
    for (size_t i = 0; i < COUNT_OF(phrases); i++)
        if (strstr(error, phrases[i]))
            return true;
    return false;
}

/* An error inside our headers is put at the user's line that led there. After an unknown name,
 * the other errors only follow from it. */
_Noreturn void fail_build(const recipe *r, const char *messages, const char *what) {
    refuse_known(r);
    char *lacking = lacking_call(messages);
    if (lacking) {
        fprintf(stderr, "%s\n", lacking);
        exit(EXIT_USAGE);
    }
    char *lines = format_text("%s", messages), *rest = NULL;
    const char *led_here = NULL;
    int shown = 0;
    for (char *line = strtok_r(lines, "\n", &rest); line && shown < MAX_ERRORS;
         line = strtok_r(NULL, "\n", &rest)) {
        char *error = *line == ' ' ? NULL : strstr(line, " error: ");
        if (!error && !led_here && is_users(r, line) && strstr(line, "required from"))
            led_here = line;
        if (strstr(line, "undefined reference") || strstr(line, "multiple definition"))
            shown += fprintf(stderr, "%s\n", line) > 0;
        if (!error || !strncmp(line, "collect2", 8))
            continue;
        if (led_here && !is_users(r, line))
            fprintf(stderr, "%.*s%s", (int)(strstr(led_here, ": ") + 1 - led_here), led_here,
                    error);
        else
            fputs(line, stderr);
        if (!shown++ && names_unknown(error)) {
            fputs(" (a slip, or a name that tilebench's headers lack)\n", stderr);
            exit(EXIT_USAGE);
        }
        fputs(strstr(error, "No such file") || strstr(error, "file not found")
                  ? "; if it is yours, name its folder with --cxxflags -IFOLDER\n"
                  : "\n",
              stderr);
        led_here = NULL;
    }
    if (!shown)
        fputs(messages, stderr);
    die("cannot build %s", what);
}
