#include "kernels/machine/extents.h"

#include <stdlib.h>
#include <string.h>

#include "tilebench/policy.h"

enum { LEAST_SHIFT = 12, MOST_BUCKETS = 1 << 16 };

/* In order, and disjoint. */
typedef struct tb_ac_bucket {
    int64_t count, room;
    tb_ac_extent list[];
} bucket;

tb_ac_extents tb_ac_no_extents(int64_t bytes) {
    tb_ac_extents map = {.bytes = bytes, .shift = LEAST_SHIFT};
    while (bytes >> map.shift >= MOST_BUCKETS)
        map.shift++;
    return map;
}

void tb_ac_free_extents(tb_ac_extents *map) {
    for (int64_t i = 0; map->buckets && i <= map->bytes >> map->shift; i++)
        free(map->buckets[i]);
    free(map->buckets);
}

static int64_t first_ending_after(const bucket *b, int64_t at) {
    int64_t low = 0, high = b->count;
    if (!high || b->list[high - 1].end <= at)
        return high;
    while (low < high) {
        int64_t middle = (low + high) / 2;
        if (b->list[middle].end > at)
            high = middle;
        else
            low = middle + 1;
    }
    return low;
}

static int64_t bucket_end(const tb_ac_extents *map, int64_t at) {
    return ((at >> map->shift) + 1) << map->shift;
}

const tb_ac_touch *tb_ac_touch_at(const tb_ac_extents *map, int64_t at, int64_t *end) {
    if (!map->buckets)
        return NULL;
    *end = tb_min(*end, bucket_end(map, at));
    const bucket *b = map->buckets[at >> map->shift];
    int64_t i = b ? first_ending_after(b, at) : 0;
    if (!b || i == b->count)
        return NULL;
    const tb_ac_extent *e = &b->list[i];
    *end = tb_min(*end, e->begin > at ? e->begin : e->end);
    return e->begin > at ? NULL : &e->by;
}

static bool make_room(bucket **place, int64_t count) {
    bucket *old = *place;
    if (old && old->room >= count)
        return true;
    int64_t kept = old ? old->count : 0, room = old ? 2 * count : count;
    bucket *b = realloc(old, sizeof *b + room * sizeof *b->list);
    if (!b)
        return false;
    b->count = kept;
    b->room = room;
    *place = b;
    return true;
}

static bool put_in_bucket(bucket **place, tb_ac_extent e) {
    if (!*place) {
        if (!make_room(place, 1))
            return false;
        (*place)->list[(*place)->count++] = e;
        return true;
    }
    bucket *b = *place;
    /* It replaces the extents from `first` to before `last`, a neighbour before it included. */
    int64_t first = first_ending_after(b, e.begin - 1), last = first;
    while (last < b->count && b->list[last].begin < e.end)
        last++;
    tb_ac_extent parts[3];
    int count = 0;
    if (first < last && b->list[first].begin < e.begin) {
        if (!memcmp(&b->list[first].by, &e.by, sizeof e.by))
            e.begin = b->list[first].begin;
        else
            parts[count++] = (tb_ac_extent){b->list[first].begin, e.begin, b->list[first].by};
    }
    parts[count++] = e;
    if (first < last && b->list[last - 1].end > e.end)
        parts[count++] = (tb_ac_extent){e.end, b->list[last - 1].end, b->list[last - 1].by};
    int64_t total = b->count + count - (last - first);
    if (!make_room(place, total))
        return false;
    b = *place;
    memmove(b->list + first + count, b->list + last, (b->count - last) * sizeof e);
    memcpy(b->list + first, parts, count * sizeof e);
    b->count = total;
    return true;
}

bool tb_ac_put_extent(tb_ac_extents *map, tb_ac_extent extent) {
    if (!map->buckets)
        map->buckets = calloc((map->bytes >> map->shift) + 1, sizeof *map->buckets);
    if (!map->buckets)
        return false;
    for (int64_t end = extent.end; extent.begin < end; extent.begin = extent.end) {
        extent.end = tb_min(end, bucket_end(map, extent.begin));
        if (!put_in_bucket(&map->buckets[extent.begin >> map->shift], extent))
            return false;
    }
    return true;
}
