/* The memory that aclrtMalloc has handed out, which is all that a launched kernel may touch; and,
 * in a checked program, which of its bytes have been written. */
#ifndef KERNELS_ACL_ALLOCATIONS_H
#define KERNELS_ACL_ALLOCATIONS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* The last launch that wrote an allocation, or else the first that was given it.
 * Its texts must outlast that. */
typedef struct {
    const char *kernel; /* NULL if there was none */
    const char *file;   /* and the line: of the last write, or else of the launch */
    int line;
    uint64_t record; /* its key in the journal */
} tb_last_launch;

typedef struct {
    char *data;
    size_t bytes;
    size_t spare_bytes; /* after those, in a checked program, to show a write past them */
    char name[32];      /* "allocation 3" */
    tb_last_launch last;
} tb_allocation;

/* Of the host's, aligned to a cache line or a huge page; or NULL. */
void *tb_aligned_memory(size_t bytes, bool huge);

void *tb_device_allocate(size_t bytes, bool huge);
bool tb_device_free(void *data); /* false unless an allocation starts here */

/* The allocation that an address lies in. */
bool tb_find_allocation(const void *address, tb_allocation *found);

/* A copy for the caller to free, or NULL if there is no memory. */
tb_allocation *tb_list_allocations(size_t *count);

/* Hears that a copy takes these bytes, which nothing wrote, or else which come too early: nothing
 * has waited for the stream that writes them. False refuses the copy. */
typedef bool tb_unwritten_handler(const tb_allocation *from, size_t at, size_t bytes,
                                  bool is_too_early);

/* Allocations start unwritten from here on. Until then, every byte counts as written. */
void tb_follow_memory(tb_unwritten_handler *handler);

/* Whether this byte holds a value, as it need not yet if another stream writes it. Lowers `bytes`
 * to how far the answer holds. */
bool tb_is_written(const void *address, int64_t *bytes);

/* The kernel on another stream for which this thread's launch came too early; or NULL. */
const char *tb_overtaken_kernel(void);

void tb_note_written(const void *address, size_t bytes);

/* A launch calls the first for what it has written, and then the second for its arguments. */
void tb_note_writer(const void *address, const char *file, int line);
void tb_note_launch(const void *address, tb_last_launch launch);

/* False if a copy of these bytes comes too early, and is refused. */
bool tb_may_copy(const void *from, size_t bytes);

/* Call it before the copy. Unwritten bytes stay so in device memory. False if it is refused. */
bool tb_note_copy(void *to, const void *from, size_t bytes);

#endif
