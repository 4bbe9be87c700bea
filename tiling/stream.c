#include "tiling/plan.h"

/* A streaming store saves reading the line that it overwrites, but leaves nothing in the cache.
 * That pays once the operands no longer fit there, and never in place, where the line is read
 * anyway. */
bool tb_should_stream(const tb_footprint *footprint, const tb_target *host) {
    return !footprint->in_place &&
           footprint->bytes_read + footprint->bytes_written > host->shared_cache_bytes;
}
