#include "bench/sources/ascendc/cmake.h"

#include "bench/base/memory.h"
#include "bench/base/text.h"
#include "bench/sources/ascendc/project.h"

static void blank_comments(char *text) {
    for (char *at = text; (at = strchr(at, '#'));) {
        const char *close = strncmp(at, "#[[", 3) ? NULL : strstr(at, "]]");
        memset(at, ' ', close ? (size_t)(close - at) : strcspn(at, "\n"));
    }
}

/* The vendor's commands name an operator before the flag, first or after OP_NAME. Any other command
 * is taken to be for all. */
static bool is_for(const char *text, const char *flag, const char *stem) {
    static const char command[] = "add_ops_compile_options", key[] = "OP_NAME";
    const char *open = memrchr(text, '(', flag - text), *end = open;
    while (end && end > text && end[-1] == ' ')
        end--;
    if (!end || (size_t)(end - text) < strlen(command) ||
        strncasecmp(end - strlen(command), command, strlen(command)) != 0)
        return true;
    const char *name = memmem(open, flag - open, key, strlen(key));
    name = name ? name + strlen(key) : open + 1;
    name += strspn(name, " \t\r\n\"");
    size_t length = strcspn(name, " \t\r\n\"");
    return *name == '$' || same_name(name, length, "ALL") || same_name(name, length, stem);
}

bool cmake_turns_sync_off(const char *kernel_file) {
    static const char *const folders[] = {"..", "../op_host", "."};
    const char *name = basename(kernel_file);
    autofree char *stem = format_text("%.*s", (int)strcspn(name, "."), name);
    bool is_off = false;
    for (size_t i = 0; i < COUNT_OF(folders); i++) {
        autofree char *path = format_text("%.*s%s/CMakeLists.txt", (int)(name - kernel_file),
                                          kernel_file, folders[i]);
        autofree char *text = read_text(path, NULL);
        if (!text)
            continue;
        blank_comments(text);
        for (const char *flag = text; (flag = strstr(flag, AUTO_SYNC)); flag++)
            if (is_for(text, flag, stem))
                is_off = !strncmp(flag + strlen(AUTO_SYNC), "=off", strlen("=off"));
    }
    return is_off;
}
