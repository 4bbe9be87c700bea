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
    free(map->tail);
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

const tb_ac_touch *tb_ac_find_touch(const tb_ac_extents *map, int64_t at, int64_t *end) {
    const bucket *b = map->tail;
    int64_t tail_start = b && b->count ? b->list->begin : map->end;
    if (map->buckets && at < tail_start) {
        *end = tb_min(*end, tb_min(bucket_end(map, at), tail_start));
        b = map->buckets[at >> map->shift];
    }
    int64_t i = b ? first_ending_after(b, at) : 0;
    if (!b || i == b->count)
        return NULL;
    const tb_ac_extent *e = &b->list[i];
    *end = tb_min(*end, e->begin > at ? e->begin : e->end);
    return e->begin > at ? NULL : &e->by;
}

static inline bool make_room(bucket **place, int64_t count) {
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

static bool put_in_buckets(tb_ac_extents *map, tb_ac_extent extent) {
    for (int64_t end = extent.end; extent.begin < end; extent.begin = extent.end) {
        extent.end = tb_min(end, bucket_end(map, extent.begin));
        if (!put_in_bucket(&map->buckets[extent.begin >> map->shift], extent))
            return false;
    }
    return true;
}

static bool empty_the_tail(tb_ac_extents *map) {
    if (!map->buckets)
        map->buckets = calloc((map->bytes >> map->shift) + 1, sizeof *map->buckets);
    bool done = map->buckets;
    for (int64_t i = 0; done && i < map->tail->count; i++)
        done = put_in_buckets(map, map->tail->list[i]);
    map->tail->count = 0;
    return done;
}

static bool goes_on(const tb_ac_extent *first, const tb_ac_extent *second) {
    return first->end == second->begin && first->by.call == second->by.call &&
           !memcmp(&first->by, &second->by, sizeof first->by);
}

bool tb_ac_put_extent(tb_ac_extents *map, const tb_ac_extent *extent) {
    if (extent->begin >= extent->end)
        return true;
    bool is_in_order = extent->begin >= map->end;
    map->end = tb_max(map->end, extent->end);
    if (extent->begin <= map->gapless)
        map->gapless = tb_max(map->gapless, extent->end);
    if (!is_in_order)
        return empty_the_tail(map) && put_in_buckets(map, *extent);
    int64_t count = map->tail ? map->tail->count : 0;
    if (count && goes_on(&map->tail->list[count - 1], extent))
        map->tail->list[count - 1].end = extent->end;
    else if (make_room(&map->tail, count + 1))
        map->tail->list[map->tail->count++] = *extent;
    else
        return false;
    return true;
}
