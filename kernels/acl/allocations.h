/* The memory that aclrtMalloc has handed out, which is all that a launched kernel may touch. */
#ifndef KERNELS_ACL_ALLOCATIONS_H
#define KERNELS_ACL_ALLOCATIONS_H

#include <stdbool.h>
#include <stddef.h>

typedef struct {
    void *data;
    size_t bytes;
    size_t number; /* from 1, in the order of allocation */
} tb_allocation;

/* False if there is no memory for the note. */
bool tb_note_allocation(void *data, size_t bytes);
void tb_forget_allocation(void *data);

/* A copy for the caller to free, or NULL if there is no memory. */
tb_allocation *tb_list_allocations(size_t *count);

#endif
