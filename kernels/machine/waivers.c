#include "kernels/machine/waivers.h"

#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define SPACE " \t\r\n"

/* `text` starts with the name, and has no comment. */
static bool parse(char *text, tb_waiver *w) {
    size_t length = strspn(text, "abcdefghijklmnopqrstuvwxyz0123456789-");
    if (!length || length >= sizeof w->name || !strchr(SPACE, text[length]))
        return false;
    memcpy(w->name, text, length);
    char *file = text + length + strspn(text + length, SPACE), *end = strchr(file, 0);
    while (end > file && strchr(SPACE, end[-1]))
        *--end = '\0';
    char *colon = strrchr(file, ':');
    if (colon) {
        long line = strtol(colon + 1, &end, 10);
        if (*end || line < 1 || line > INT_MAX || colon == file)
            return false;
        w->line = (int)line;
        *colon = '\0';
    }
    file += strncmp(file, "./", 2) ? 0 : 2;
    return snprintf(w->file, sizeof w->file, "%s", file) < (int)sizeof w->file;
}

bool tb_waivers_read(tb_waivers *waivers, const char *path, tb_error *error) {
    static const char byte_order_mark[] = "\xef\xbb\xbf";
    FILE *in = fopen(path, "re");
    char *line = NULL;
    size_t room = 0;
    bool ok = true;
    waivers->count = 0;
    ssize_t length;
    for (int number = 1; in && ok && (length = getline(&line, &room, in)) > 0; number++) {
        if (memchr(line, 0, length)) {
            ok = tb_fail(error, "%s is not UTF-8 text; save it so", path);
            break;
        }
        char *text = line + (strncmp(line, byte_order_mark, 3) ? 0 : 3);
        text[strcspn(text, "#")] = '\0';
        text += strspn(text, SPACE);
        tb_waiver w = {.written_at = number};
        if (!*text)
            continue;
        if (!parse(text, &w))
            ok = tb_fail(error, "%s:%d: a waiver is a fault's name and line, as 'race add.cpp:42'",
                         path, number);
        else if (waivers->count == TB_MAX_WAIVERS)
            ok = tb_fail(error, "%s has more than %d waivers", path, TB_MAX_WAIVERS);
        else
            waivers->each[waivers->count++] = w;
    }
    if (!in || ferror(in))
        ok = tb_fail(error, "cannot read %s: %s", path, strerror(errno));
    if (in)
        fclose(in);
    free(line);
    return ok;
}

static bool ends_path(const char *end, const char *path) {
    size_t all = strlen(path), length = strlen(end);
    return all >= length && !strcmp(path + all - length, end) &&
           (all == length || path[all - length - 1] == '/');
}

bool tb_waives(void *waivers, const tb_diagnostic *found) {
    tb_waivers *all = waivers;
    bool is_waived = false;
    for (tb_waiver *w = all->each; w < all->each + all->count && !found->could_not_run; w++)
        if (!strcmp(w->name, found->fault.name) && (!w->line || w->line == found->site.line) &&
            (!*w->file || (found->site.file && ends_path(w->file, found->site.file))))
            is_waived = w->is_used = true;
    return is_waived;
}
