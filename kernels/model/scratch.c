#include "kernels/model/scratch.h"

#include <pthread.h>
#include <stdlib.h>

#include "tilebench/policy.h"

enum { PAGE = 4096 };

typedef struct {
    char *data;
    int64_t bytes;
} kept_memory;

static _Thread_local kept_memory kept[TB_KEPT_COUNT];
static pthread_key_t keys[TB_KEPT_COUNT]; /* these free it when the thread ends */

static void make_keys(void) {
    for (int i = 0; i < TB_KEPT_COUNT; i++)
        pthread_key_create(&keys[i], free);
}

char *tb_scratch(tb_kept which, int64_t bytes) {
    kept_memory *memory = &kept[which];
    if (bytes > memory->bytes) {
        static pthread_once_t once = PTHREAD_ONCE_INIT;
        pthread_once(&once, make_keys);
        free(memory->data);
        memory->data = aligned_alloc(PAGE, tb_round_up(bytes, PAGE));
        memory->bytes = memory->data ? bytes : 0;
        pthread_setspecific(keys[which], memory->data);
    }
    return memory->data;
}
