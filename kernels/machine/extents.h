/* Who last touched each byte of a global tensor. Its size follows the number of accesses and not
 * the tensor's, so it also serves tensors that are never allocated. */
#ifndef KERNELS_MACHINE_EXTENTS_H
#define KERNELS_MACHINE_EXTENTS_H

#include "kernels/machine/runtime.h"

/* It has no padding, so memcmp() compares it. */
typedef struct {
    tb_ac_site site;
    int32_t core;
    int32_t call;      /* its number on its pipe */
    uint32_t epoch;    /* the SyncAlls before it */
    uint32_t signals;  /* the IBSets before it */
    int64_t cleanings; /* of the core's cache before it, if it is scalar */
    uint8_t pipe;
    uint8_t origin; /* of what is wrong with the bytes, or 0 */
    bool atomic;
    bool shared;  /* other cores' atomics came before it, in the same epoch */
    bool dropped; /* not written at all: a copy rounded these bytes away */
    bool reread;
    bool on_plain; /* an atomic on top of a plain write of the same epoch, whose site it keeps */
    bool extreme;  /* an atomic maximum or minimum */
} tb_ac_touch;

typedef struct {
    int64_t begin, end;
    tb_ac_touch by;
} tb_ac_extent;

/* Most kernels go through a tensor in order, and their extents only lengthen the tail. One that
 * comes out of order moves the tail to the buckets. */
typedef struct {
    int64_t bytes;
    int64_t gapless; /* every byte before it has been touched */
    int64_t end;     /* none has from here on */
    int shift;       /* a bucket covers 1 << shift bytes */
    struct tb_ac_bucket **buckets, *tail;
} tb_ac_extents;

tb_ac_extents tb_ac_no_extents(int64_t bytes);
void tb_ac_free_extents(tb_ac_extents *map);

const tb_ac_touch *tb_ac_find_touch(const tb_ac_extents *map, int64_t at, int64_t *end);

/* Who touched this byte, or NULL. Lowers `end` to where the answer may change. */
static inline const tb_ac_touch *tb_ac_touch_at(const tb_ac_extents *map, int64_t at,
                                                int64_t *end) {
    return at < map->end ? tb_ac_find_touch(map, at, end) : NULL;
}

/* False if there is no memory. */
bool tb_ac_put_extent(tb_ac_extents *map, const tb_ac_extent *extent);

#endif
