/* The host and raw pointers write without telling us. So new memory is filled with a pattern, and a
 * byte is unwritten only if no write was noted and the pattern is still there. */
#include "kernels/acl/allocations.h"

#include <pthread.h>
#include <search.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "kernels/acl/order.h"
#include "tilebench/policy.h"

enum { CACHE_LINE = 64, HUGE_PAGE = 2 << 20, WORD = 8, RECENT_WRITES = 16 };

static const uint8_t PATTERN[] = {0xa5, 0x7f, 0xb6, 0x7f}; /* NaNs in f16, bf16 and f32 */

typedef struct {
    int64_t begin, end;
    tb_stream_work by;
} stream_write;

typedef struct {
    tb_allocation is;
    stream_write recent[RECENT_WRITES]; /* a ring */
    size_t write_count;
    bool is_mapped;
    bool all_written;
    uint8_t *written; /* one for each byte; NULL while they are all alike */
} allocation;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static void *tree;
static size_t live, made;
static tb_allocation *listed; /* where the walk puts the next */
static tb_unwritten_handler *on_unwritten;
static _Thread_local struct {
    const char *kernel;
    tb_stream_work by;
} overtaken;

void tb_follow_memory(tb_unwritten_handler *handler) {
    on_unwritten = handler;
}

static int by_place(const void *first, const void *second) {
    const tb_allocation *a = first, *b = second;
    uintptr_t x = (uintptr_t)a->data, y = (uintptr_t)b->data;
    return x < y ? -(y - x >= a->bytes) : x - y >= b->bytes;
}

static allocation *find(const void *address) {
    allocation **found = tfind(&(tb_allocation){(char *)address, 1}, &tree, by_place);
    return found ? *found : NULL;
}

void *tb_aligned_memory(size_t bytes, bool huge) {
    void *memory;
    huge = huge && bytes >= HUGE_PAGE;
    if (bytes > PTRDIFF_MAX || posix_memalign(&memory, huge ? HUGE_PAGE : CACHE_LINE, bytes))
        return NULL;
    if (huge)
        madvise(memory, bytes, MADV_HUGEPAGE); /* a hint: ordinary pages do as well */
    return memory;
}

static void *fill(uint8_t *memory, size_t bytes) {
    for (size_t i = 0; memory && i < bytes; i++)
        memory[i] = PATTERN[i % sizeof PATTERN];
    return memory;
}

static int pattern_file = -1;

static void make_pattern_file(void) {
    uint8_t *bytes = fill(malloc(HUGE_PAGE), HUGE_PAGE);
    int file = memfd_create("unwritten", MFD_CLOEXEC);
    if (bytes && write(file, bytes, HUGE_PAGE) == HUGE_PAGE)
        pattern_file = file;
    free(bytes);
}

/* Private copies of one file cost nothing until they are touched, which most workspaces never are.
 */
static char *map_pattern(size_t bytes) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, make_pattern_file);
    int access = PROT_READ | PROT_WRITE;
    char *memory = mmap(NULL, bytes, access, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (memory == MAP_FAILED)
        return NULL;
    for (size_t at = 0; at < bytes; at += HUGE_PAGE) {
        if (mmap(memory + at, tb_min(bytes - at, HUGE_PAGE), access, MAP_PRIVATE | MAP_FIXED,
                 pattern_file, 0) == MAP_FAILED) {
            munmap(memory, bytes);
            return NULL;
        }
    }
    return memory;
}

static void destroy(allocation *a) {
    if (!a->is_mapped)
        free(a->is.data);
    else if (a->is.data)
        munmap(a->is.data, a->is.bytes + a->is.spare_bytes);
    free(a->written);
    free(a);
}

void *tb_device_allocate(size_t bytes, bool huge) {
    allocation *a = malloc(sizeof *a);
    if (!a)
        return NULL;
    *a = (allocation){.is.bytes = bytes,
                      .is_mapped = on_unwritten && bytes >= HUGE_PAGE,
                      .all_written = !on_unwritten};
    a->is.spare_bytes = on_unwritten && bytes <= PTRDIFF_MAX ? 4 * CACHE_LINE : 0;
    bytes += a->is.spare_bytes;
    a->is.data = a->is_mapped   ? map_pattern(bytes)
                 : on_unwritten ? fill(tb_aligned_memory(bytes, false), bytes)
                                : tb_aligned_memory(bytes, huge);
    pthread_mutex_lock(&lock);
    for (allocation **stale; a->is.data && (stale = tfind(a, &tree, by_place)); live--) {
        allocation *freed = *stale; /* the program gave it to free() */
        tdelete(freed, &tree, by_place);
        freed->is.data = NULL;
        destroy(freed);
    }
    snprintf(a->is.name, sizeof a->is.name, "allocation %zu", ++made);
    void *data = a->is.data && tsearch(a, &tree, by_place) ? a->is.data : NULL;
    live += data != NULL;
    pthread_mutex_unlock(&lock);
    if (!data)
        destroy(a);
    return data;
}

bool tb_device_free(void *data) {
    pthread_mutex_lock(&lock);
    allocation *a = find(data);
    bool starts_here = a && a->is.data == data;
    if (starts_here) {
        tdelete(a, &tree, by_place);
        live--;
        destroy(a);
    }
    pthread_mutex_unlock(&lock);
    return starts_here;
}

bool tb_find_allocation(const void *address, tb_allocation *found) {
    pthread_mutex_lock(&lock);
    const allocation *a = find(address);
    if (a)
        *found = a->is;
    pthread_mutex_unlock(&lock);
    return a;
}

static void list_one(const void *node, VISIT visit, int depth) {
    (void)depth;
    if (visit == postorder || visit == leaf)
        *listed++ = **(tb_allocation *const *)node;
}

tb_allocation *tb_list_allocations(size_t *count) {
    pthread_mutex_lock(&lock);
    tb_allocation *list = listed = malloc((live + 1) * sizeof *list);
    *count = live;
    if (list)
        twalk(tree, list_one);
    pthread_mutex_unlock(&lock);
    return list;
}

static bool is_noted(const allocation *a, int64_t at) {
    return a->written ? a->written[at] : a->all_written;
}

/* A value may match some bytes of the pattern by chance, so a word is judged as a whole, with the
 * end of the one before it. */
static bool was_changed(const allocation *a, int64_t word) {
    for (int64_t at = tb_min(word + WORD, a->is.bytes); at-- > tb_max(word - WORD / 2, 0);)
        if ((uint8_t)a->is.data[at] != PATTERN[at % sizeof PATTERN] && !is_noted(a, at))
            return true;
    return false;
}

static int64_t end_of_noted(const allocation *a, int64_t at, int64_t end, bool noted) {
    const uint8_t *other = a->written ? memchr(a->written + at, !noted, end - at) : NULL;
    return other ? other - a->written : end;
}

static bool is_written(const allocation *a, const void *address, int64_t *bytes) {
    if (!a)
        return true;
    int64_t at = (const char *)address - a->is.data, word = at - at % WORD;
    bool noted = is_noted(a, at), written = noted || was_changed(a, word);
    int64_t end = end_of_noted(a, at, tb_min(at + *bytes, a->is.bytes), noted);
    while (!noted && (word += WORD) < end && was_changed(a, word) == written)
        ;
    *bytes = (noted ? end : tb_min(word, end)) - at;
    return written;
}

/* The first part of these bytes whose write nothing has waited for. It is empty if there is none.
 */
static stream_write first_unfinished(const allocation *a, const void *address, int64_t bytes) {
    int64_t at = a ? (const char *)address - a->is.data : 0, end = at + bytes;
    stream_write first = {end, end};
    for (size_t i = 0; a && i < a->write_count && i < RECENT_WRITES; i++) {
        const stream_write *w = &a->recent[i];
        if (w->end > at && w->begin < first.begin && !tb_comes_before(w->by))
            first = (stream_write){tb_max(w->begin, at), tb_min(w->end, end), w->by};
    }
    return first;
}

bool tb_is_written(const void *address, int64_t *bytes) {
    pthread_mutex_lock(&lock);
    const allocation *a = find(address);
    bool written = is_written(a, address, bytes);
    stream_write late = first_unfinished(a, address, *bytes);
    if (late.begin < late.end) {
        int64_t at = (const char *)address - a->is.data;
        *bytes = (late.begin > at ? late.begin : late.end) - at;
        written &= late.begin > at;
        overtaken.kernel = a->is.last.kernel;
        overtaken.by = tb_current_work();
    }
    pthread_mutex_unlock(&lock);
    return written;
}

const char *tb_overtaken_kernel(void) {
    tb_stream_work now = tb_current_work();
    return now.number && now.stream == overtaken.by.stream && now.number == overtaken.by.number
               ? overtaken.kernel
               : NULL;
}

/* Without memory for the notes, it all counts as written. */
static void note(allocation *a, const void *address, size_t bytes, bool written) {
    if (!a || (!a->written && a->all_written == written))
        return;
    size_t at = (const char *)address - a->is.data;
    if (!at && bytes >= a->is.bytes) {
        free(a->written);
        a->written = NULL;
        a->all_written = written;
        return;
    }
    if (!a->written && (a->written = calloc(a->is.bytes, 1)) && a->all_written)
        memset(a->written, true, a->is.bytes);
    a->all_written = true;
    if (a->written)
        memset(a->written + at, written, tb_min(bytes, a->is.bytes - at));
}

void tb_note_written(const void *address, size_t bytes) {
    pthread_mutex_lock(&lock);
    allocation *a = find(address);
    note(a, address, bytes, true);
    if (a && tb_current_work().number) {
        int64_t at = (const char *)address - a->is.data;
        a->recent[a->write_count++ % RECENT_WRITES] =
            (stream_write){at, at + (int64_t)bytes, tb_current_work()};
    }
    pthread_mutex_unlock(&lock);
}

void tb_note_writer(const void *address, const char *file, int line) {
    pthread_mutex_lock(&lock);
    allocation *a = find(address);
    if (a)
        a->is.last = (tb_last_launch){.file = file, .line = line};
    pthread_mutex_unlock(&lock);
}

void tb_note_launch(const void *address, tb_last_launch launch) {
    pthread_mutex_lock(&lock);
    allocation *a = find(address);
    if (a && !a->is.last.kernel) {
        a->is.last.kernel = launch.kernel;
        a->is.last.record = launch.record;
        if (!a->is.last.file)
            a->is.last = launch;
    }
    pthread_mutex_unlock(&lock);
}

bool tb_may_copy(const void *from, size_t bytes) {
    if (!on_unwritten)
        return true;
    pthread_mutex_lock(&lock);
    const allocation *a = find(from);
    stream_write late = first_unfinished(a, from, (int64_t)bytes);
    tb_allocation source = a ? a->is : (tb_allocation){0};
    pthread_mutex_unlock(&lock);
    return late.begin == late.end || on_unwritten(&source, late.begin, late.end - late.begin, true);
}

bool tb_note_copy(void *to, const void *from, size_t bytes) {
    if (!on_unwritten)
        return true;
    pthread_mutex_lock(&lock);
    allocation *source = find(from), *target = find(to);
    int64_t at = 0, length = 0;
    for (; at < (int64_t)bytes; at += length) {
        length = (int64_t)bytes - at;
        const char *piece = (const char *)from + at;
        bool written = is_written(find(piece), piece, &length);
        if (!written && !target && source)
            break;
        note(find((char *)to + at), (char *)to + at, length, written);
        if (!written && source && target)
            target->is.last = source->is.last;
    }
    bool is_whole = at >= (int64_t)bytes;
    tb_allocation lacking = is_whole ? (tb_allocation){0} : source->is;
    pthread_mutex_unlock(&lock);
    return is_whole ||
           on_unwritten(&lacking, (const char *)from + at - lacking.data, length, false);
}
