/* Memory that a task brings along. Unlike a file, a System V segment is not bound by `ulimit -f` or
 * the size of /dev/shm. It goes when the last process lets go of it.
 *
 * A search has thousands of small cases, whose page faults would take longer than their kernels.
 * So both processes keep a small segment for the next. */
#include <string.h>
#include <sys/mman.h>
#include <sys/shm.h>

#include "bench/worker/mailbox.h"

enum { KEPT_BYTES = 4 << 20 }; /* what operands of up to 2 MiB ask for, with room to align them */

static void detach(shared_memory *m) {
    if (m->data)
        shmdt(m->data);
    m->data = NULL;
}

bool shared_memory_create(shared_memory *m, size_t bytes) {
    worker *w = main_worker();
    bytes = bytes > KEPT_BYTES ? bytes : KEPT_BYTES;
    if (bytes == KEPT_BYTES && w->spare.data) {
        *m = w->spare;
        w->spare.data = NULL;
    } else {
        int id = shmget(IPC_PRIVATE, bytes, 0600);
        char *data = id < 0 ? MAP_FAILED : shmat(id, NULL, 0);
        if (id >= 0)
            shmctl(id, IPC_RMID, NULL);
        *m = (shared_memory){id, data == MAP_FAILED ? NULL : data, .is_small = bytes == KEPT_BYTES};
        if (!m->data || madvise(data, bytes, MADV_DONTFORK))
            return false;
    }
    m->serial = ++w->memories;
    return true;
}

void shared_memory_free(shared_memory *m, char *used, size_t bytes) {
    worker *w = main_worker();
    bool is_clean = m->serial > w->spoilt_memories;
    if (m->data && m->is_small && is_clean && !w->spare.data && !w->is_inside) {
        memset(used, 0, bytes);
        w->spare = *m;
        m->data = NULL;
    }
    detach(m);
}

bool attach_memory(worker *w, shared_memory wanted) {
    if (wanted.data ? wanted.id != w->attached.id : !w->attached.is_small)
        detach(&w->attached);
    if (!wanted.data)
        return true;
    char *data = w->attached.data ? w->attached.data : shmat(wanted.id, NULL, 0);
    w->attached = wanted;
    w->attached.data = data == MAP_FAILED ? NULL : data;
    return w->attached.data;
}

void *worker_address(const worker *w, const void *address) {
    return address ? w->attached.data + ((const char *)address - w->mailbox->task.memory.data)
                   : NULL;
}
