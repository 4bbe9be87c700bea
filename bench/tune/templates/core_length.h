// Each core takes this many elements, in whole bursts, and the last one what is left.
static inline uint64_t TunedCoreLength(uint64_t total, uint64_t cores, uint64_t burst) {
    uint64_t bursts = total / burst + (total % burst != 0 || total == 0);
    return (bursts + cores - 1) / cores * burst;
}
