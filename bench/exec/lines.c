#include "bench/exec/lines.h"

#include "bench/base/memory.h"
#include "bench/base/text.h"
#include "bench/sources/ascendc/traced.h"

typedef struct {
    uint64_t id;
    bool is_direct;
    const char *kernel, *library;
} hit;

typedef struct {
    hit *each;
    size_t count;
} hit_list;

static hit_list read_hits(char *text) {
    hit_list hits = {0};
    for (char *line; (line = strsep(&text, "\n")) && *line;) {
        hit h = {strtoull(line, &line, 10)};
        h.is_direct = strtol(line, &line, 10);
        strsep(&line, "\t");
        h.kernel = strsep(&line, "\t");
        h.library = line;
        hits.each = grow(hits.each, hits.count, sizeof h);
        hits.each[hits.count] = h;
        hits.count += line != NULL;
    }
    return hits;
}

/* A program may hold many kernels. There, a line belongs to those that ran the nearest one in its
 * file. */
static bool is_missed(const hit_list *hits, const char *kernel, uint64_t id) {
    uint64_t nearest = UINT32_MAX, its_nearest = UINT64_MAX;
    for (const hit *h = hits->each; h < hits->each + hits->count; h++) {
        uint64_t distance = h->id > id ? h->id - id : id - h->id;
        nearest = distance < nearest ? distance : nearest;
        if (!strcmp(h->kernel, kernel) && distance < its_nearest)
            its_nearest = h->is_direct ? distance : 0;
    }
    return nearest && its_nearest <= nearest;
}

static int by_place(const void *a, const void *b) {
    return strverscmp(*(char *const *)a, *(char *const *)b);
}

bool list_lines_not_run(const char *journal, const char *kernel, word_list *lines) {
    autofree char *text = format_text("%s", journal);
    autofree hit_list hits = read_hits(text);
    autowords word_list libraries = {0};
    bool are_known = false;
    for (const hit *h = hits.each; h < hits.each + hits.count; h++) {
        if (strcmp(h->kernel, kernel) != 0 || words_have(&libraries, h->library))
            continue;
        words_add(&libraries, h->library);
        autowords word_list files = list_marked_files(h->library);
        size_t count;
        autofree call_line *all =
            list_call_lines(&(user_library){(char *)h->library, files}, &count);
        are_known |= count > 0;
        for (const call_line *l = all; l < all + count; l++) {
            autofree char *place = format_text("%s:%d", l->file, l->line);
            if (!words_have(lines, place) && is_missed(&hits, kernel, l->id))
                words_add(lines, place);
        }
    }
    if (lines->count)
        qsort(lines->items, lines->count, sizeof *lines->items, by_place);
    return are_known;
}
