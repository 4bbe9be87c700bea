#include "kernels/simd/loops/interleave.h"

#include "kernels/simd/loops.h"

enum { LONG_RUN = 1024, STRETCH = 8192 };

/* Where the output's byte `at` comes from. */
static const char *source(const turns *t, int64_t at) {
    int64_t turn = (at + t->skipped) / t->run, piece = turn % t->count;
    return (const char *)t->pieces[piece].data +
           (turn / t->count * t->run + (at + t->skipped) % t->run - (piece ? 0 : t->skipped));
}

static bool is_element_size(int64_t bytes) {
    return bytes <= 16 && !(bytes & (bytes - 1));
}

/* Each of the next three writes the output's bytes from `at` up to `end` to `out`. */

static void copy_runs(const turns *t, char *out, int64_t at, int64_t end, tb_access access) {
    int64_t turn = (at + t->skipped) / t->run, within = (at + t->skipped) % t->run;
    int64_t piece = turn % t->count, row = turn / t->count * t->run;
    for (int64_t bytes; at < end; at += bytes, out += bytes, within = 0) {
        const char *from =
            (const char *)t->pieces[piece].data + (row + within - (piece ? 0 : t->skipped));
        bytes = tb_min(t->run - within, end - at);
        if (access || bytes >= LONG_RUN)
            PER_ISA(tb_copy)(out, from, bytes, access);
        else
            memcpy(out, from, bytes);
        if (++piece == t->count)
            piece = 0, row += t->run;
    }
}

/* Short runs of any number of pieces: one piece at a time, into a stretch that stays in L1. */
static void scatter_runs(const turns *t, char *out, int64_t at, int64_t end) {
    int64_t head = tb_min(-(at + t->skipped) & (t->run - 1), end - at), row = t->count * t->run;
    int64_t rows = is_element_size(t->run) ? (end - at - head) / row : 0, body = rows * row;
    if (rows < 8) {
        copy_runs(t, out, at, end, 0);
        return;
    }
    copy_runs(t, out, at, at + head, 0);
    for (int64_t offset = head; offset < head + row; offset += t->run)
        PER_ISA(tb_move)
    ((tb_grid){out + offset, 0, row}, (tb_grid){(char *)source(t, at + offset), 0, t->run}, 1, rows,
     (int)t->run);
    copy_runs(t, out + head + body, at + head + body, end, 0);
}

/* Short runs of 2, 4 or 8 pieces: shuffled in registers. The bytes are whole vectors of each. */
INLINE void zip_runs(int run, int count, const turns *t, char *out, int64_t at, int64_t end,
                     bool streaming) {
    const char *from[8];
    UNROLLED_FOR (int i = 0; i < count; i++) {
        uint64_t turn = (uint64_t)at / run + i;
        from[i] = (const char *)t->pieces[turn % count].data + turn / count * run;
    }
    for (int64_t done = 0; done * count < end - at; done += VEC_BYTES, out += count * VEC_BYTES) {
        vec v[8];
        UNROLLED_FOR (int i = 0; i < count; i++)
            v[i] = vec_load(from[i] + done);
        vec_interleave(run, count, v);
        if (streaming)
            UNROLLED_FOR (int i = 0; i < count; i++)
                vec_stream(out + i * VEC_BYTES, vec_lanes_in_order(v, count, i));
        else
            UNROLLED_FOR (int i = 0; i < count; i++)
                vec_store(out + i * VEC_BYTES, vec_lanes_in_order(v, count, i));
    }
}

INLINE void zip_any(int run, const turns *t, char *out, int64_t at, int64_t end, bool streaming) {
    if (t->count == 2)
        zip_runs(run, 2, t, out, at, end, streaming);
    else if (t->count == 4)
        zip_runs(run, 4, t, out, at, end, streaming);
    else
        zip_runs(run, 8, t, out, at, end, streaming);
}

static void zip_blocks(const turns *t, char *out, int64_t at, int64_t end, bool streaming) {
    SPECIALISE_SIZE(t->run, 16, zip_any, t, out + at, at, end, streaming)
}

/* False if the pieces do not suit, or no run begins on a line of the output. */
static bool zip(const turns *t, char *out, int64_t bytes, bool streaming) {
    int64_t head = -(uintptr_t)out % LINE_BYTES, block = t->count * VEC_BYTES;
    if ((t->count != 2 && t->count != 4 && t->count != 8) || !is_element_size(t->run) ||
        (head | t->skipped | bytes) & (t->run - 1) || bytes < LINE_BYTES + block)
        return false;
    /* The ragged ends are covered by blocks that overlap the aligned ones. */
    int64_t end = head + ((bytes - head) & -block);
    if (head)
        zip_blocks(t, out, 0, tb_max(block, LINE_BYTES), false);
    zip_blocks(t, out, head, end, streaming);
    if (end < bytes)
        zip_blocks(t, out, bytes - block, bytes, false);
    return true;
}

void PER_ISA(tb_interleave)(const turns *t, char *out, int64_t bytes, tb_access access) {
    bool streaming = access & TB_STREAMING;
    if (t->count == 1) {
        PER_ISA(tb_copy)(out, t->pieces[0].data, bytes, access);
    } else if (t->run >= LONG_RUN) {
        copy_runs(t, out, 0, bytes, access);
    } else if (!zip(t, out, bytes, streaming)) {
        /* Streaming stores need whole lines, so those are put together first. */
        _Alignas(LINE_BYTES) char stretch[STRETCH];
        for (int64_t at = 0, end; at < bytes; at = end) {
            end = tb_min(at + STRETCH - (int64_t)((uintptr_t)(out + at) % LINE_BYTES), bytes);
            scatter_runs(t, streaming ? stretch : out + at, at, end);
            if (streaming)
                PER_ISA(tb_copy)(out + at, stretch, end - at, TB_STREAMING);
        }
    }
}
