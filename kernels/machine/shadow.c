/* Which bits of a core's own memories can be trusted.
 *
 * `unknown` has a bit for each of their bits, and `marks` an origin for each byte. An unknown byte
 * without an origin has been neither written nor read. `suspects` has a bit for each block, which
 * is clear only if all of the block is known. So most calls on good data need only that. */
#include "kernels/machine/core.h"

enum { EFFORT_OF_DOUBT = 25 };

/* The start of the first such block from `at` on, or `at` within one. At least `end` if none. */
static inline int64_t first_suspect(const tb_ac_core *c, int64_t at, int64_t end) {
    for (uint64_t block = (uint64_t)at / TB_AC_BLOCK; (int64_t)block * TB_AC_BLOCK < end;
         block = (block | 63) + 1) {
        uint64_t bits = c->suspects[block / 64] >> block % 64;
        if (bits)
            return tb_max(at, (int64_t)(block + __builtin_ctzll(bits)) * TB_AC_BLOCK);
    }
    return end;
}

static void set_suspects(tb_ac_core *c, uint64_t first, uint64_t end, bool are_suspect) {
    for (uint64_t next; first < end; first = next) {
        next = tb_min((int64_t)(first | 63) + 1, (int64_t)end);
        uint64_t bits = UINT64_MAX >> (64 - (next - first)) << first % 64;
        uint64_t *word = &c->suspects[first / 64];
        *word = are_suspect ? *word | bits : *word & ~bits;
    }
}

uint8_t *tb_ac_unknown_to_write(tb_ac_core *c, int64_t at, int64_t bytes) {
    if (bytes > 0)
        set_suspects(c, at / TB_AC_BLOCK, (at + bytes - 1) / TB_AC_BLOCK + 1, true);
    return (uint8_t *)c->unknown + at;
}

static bool is_known(const tb_ac_core *c, int64_t block) {
    uint64_t words[TB_AC_BLOCK / 8];
    memcpy(words, c->unknown + block * TB_AC_BLOCK, sizeof words);
    return !(words[0] | words[1] | words[2] | words[3]);
}

static void make_known(tb_ac_core *c, int64_t at, int64_t bytes) {
    int64_t first = at / TB_AC_BLOCK, last = (at + bytes - 1) / TB_AC_BLOCK;
    memset((uint8_t *)c->unknown + at, 0, bytes);
    set_suspects(c, first + !is_known(c, first), last + is_known(c, last), false);
}

static TB_AC_APART int64_t count_known(const uint8_t *unknown, int64_t most) {
    enum { STRIDE = 256 };
    static const uint8_t clean[STRIDE];
    int64_t good = 0;
    if (*unknown)
        return 0;
    while (good + STRIDE <= most && !memcmp(unknown + good, clean, STRIDE))
        good += STRIDE;
    for (uint64_t word; good + 8 <= most; good += 8)
        if (memcpy(&word, unknown + good, 8), word)
            break;
    while (good < most && !unknown[good])
        good++;
    return good;
}

int64_t tb_ac_trusted(const tb_ac_core *c, const tb_ac_view *view, int64_t offset, int64_t bytes) {
    int64_t at = view->at + offset, end = tb_min(at + bytes, view->end);
    if (at >= end)
        return 0;
    int64_t suspect = first_suspect(c, at, end);
    return suspect >= end ? end - at
                          : suspect - at + count_known(c->unknown + suspect, end - suspect);
}

static uint8_t origin_of_byte(tb_ac_core *c, const tb_ac_view *view, int64_t at) {
    if (at < view->end)
        return c->marks[at]
                   ? c->marks[at]
                   : tb_ac_origin_here(
                         c, view->memory < TB_L1 ? TB_AC_UNWRITTEN : TB_AC_UNWRITTEN_OPERAND,
                         "reads %s that nothing wrote, in %s", tb_memories[view->memory].name,
                         view->role);
    const tb_ac_buffer *b = &c->buffers[view->buffer];
    if (b->overrun)
        return tb_ac_origin_here(c, TB_AC_REPORTED, " ");
    return tb_ac_origin_here(
        c, tb_pipes[c->pipe].work == TB_VECTOR_WORK ? TB_AC_SHORT_SOURCE : TB_AC_PAST_THE_END,
        "%s runs past the end of its buffer, which has %" PRId64 " bytes", view->role, b->bytes);
}

uint8_t tb_ac_doubt(tb_ac_core *c, const tb_ac_view *view, int64_t offset, int64_t bytes) {
    uint8_t worst = 0;
    for (int64_t i = 0; c->shadowed && i < bytes; i++) {
        c->run->result->counts.effort += EFFORT_OF_DOUBT;
        i += tb_ac_trusted(c, view, offset + i, bytes - i);
        if (i < bytes)
            worst = tb_ac_worse(c, worst, origin_of_byte(c, view, view->at + offset + i));
        if (worst && c->run->origins[worst].kind > TB_AC_FILLER)
            break;
    }
    return worst;
}

uint8_t tb_ac_doubt_bit(tb_ac_core *c, const tb_ac_view *view, int64_t bit) {
    int64_t at = view->at + bit / 8;
    return c->shadowed && (at >= view->end || c->unknown[at] >> bit % 8 & 1)
               ? origin_of_byte(c, view, at)
               : 0;
}

static uint8_t producer(tb_ac_core *c) {
    return c->run->launch->sought.global ? tb_ac_origin_here(c, TB_AC_PRODUCED, " ") : 0;
}

void tb_ac_mark(tb_ac_core *c, int64_t at, int64_t bytes, uint8_t origin) {
    if (!c->shadowed || bytes <= 0)
        return;
    if (origin)
        memset(tb_ac_unknown_to_write(c, at, bytes), 0xff, bytes);
    else if (first_suspect(c, at, at + bytes) < at + bytes)
        make_known(c, at, bytes);
    if (origin || c->run->launch->sought.global)
        memset(c->marks + at, origin ? origin : producer(c), bytes);
}

void tb_ac_spoil(tb_ac_core *c, const tb_ac_view *scratch, int64_t bytes) {
    if (c->shadowed && scratch->at >= 0)
        tb_ac_mark(c, scratch->at, tb_min(bytes, scratch->end - scratch->at),
                   tb_ac_origin_here(c, TB_AC_SCRATCH, "overwrites %s", scratch->role));
}

void tb_ac_mark_bit(tb_ac_core *c, int64_t at, int64_t bit, uint8_t origin) {
    at += bit / 8;
    uint8_t *unknown = origin ? tb_ac_unknown_to_write(c, at, 1) : (uint8_t *)c->unknown + at;
    *unknown = (*unknown & ~(1 << bit % 8)) | (origin != 0) << bit % 8;
    if (origin)
        c->marks[at] = origin;
}

void tb_ac_move(tb_ac_core *c, int64_t to, const tb_ac_view *from, int64_t offset, int64_t bytes) {
    int64_t at = from->at + offset;
    if (c->has_data)
        memmove(c->local + to, c->local + at, bytes);
    if (!c->shadowed)
        return;
    int64_t within = tb_max(tb_min(bytes, from->end - at), 0);
    if (c->run->launch->sought.global || tb_ac_trusted(c, from, offset, within) < within) {
        memmove(tb_ac_unknown_to_write(c, to, within), c->unknown + at, within);
        memmove(c->marks + to, c->marks + at, within);
    } else {
        tb_ac_mark(c, to, within, 0);
    }
    if (within < bytes)
        tb_ac_mark(c, to + within, bytes - within, origin_of_byte(c, from, from->end));
}
