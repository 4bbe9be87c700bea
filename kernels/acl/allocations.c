#include "kernels/acl/allocations.h"

#include <pthread.h>
#include <search.h>
#include <stdint.h>
#include <stdlib.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static void *tree;
static size_t live, made;
static tb_allocation *listed; /* where the walk puts the next */

static int by_address(const void *first, const void *second) {
    uintptr_t a = (uintptr_t)((const tb_allocation *)first)->data;
    uintptr_t b = (uintptr_t)((const tb_allocation *)second)->data;
    return (a > b) - (a < b);
}

bool tb_note_allocation(void *data, size_t bytes) {
    tb_forget_allocation(data); /* the program may have given it to free() */
    tb_allocation *note = malloc(sizeof *note);
    if (!note)
        return false;
    pthread_mutex_lock(&lock);
    *note = (tb_allocation){data, bytes, ++made};
    bool noted = tsearch(note, &tree, by_address);
    live += noted;
    pthread_mutex_unlock(&lock);
    if (!noted)
        free(note);
    return noted;
}

void tb_forget_allocation(void *data) {
    pthread_mutex_lock(&lock);
    tb_allocation **found = tfind(&(tb_allocation){.data = data}, &tree, by_address);
    tb_allocation *note = found ? *found : NULL;
    if (note) {
        tdelete(note, &tree, by_address);
        live--;
    }
    pthread_mutex_unlock(&lock);
    free(note);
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
