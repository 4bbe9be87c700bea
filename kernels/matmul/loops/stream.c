/* A few rows times a matrix whose rows are dense, where memory's rate is the aim. It goes along a
 * few rows of the matrix side by side, and reads each once, in place. The sums are loaded and
 * stored for every few rows, so they are kept tile after tile, as one more stream. */
#include "kernels/matmul/loops/tile.h"
#include "kernels/model/scratch.h"

enum { AHEAD_BYTES = 6 * LINE_BYTES, STRETCH_BYTES = STREAMED_WORDS * WORD_BYTES };

typedef struct {
    _Alignas(LINE_BYTES) char a[STREAMED_ROWS][STRETCH_BYTES];
    uint32_t starts[STREAMED_ROWS];
    const char *b;
    char *sums;
    int64_t b_stride, row_bytes; /* of b */
    int64_t strips;
    bool *met_tiny;
} stream;

/* Memory is fastest if no more than two lines of a row are read at a time. */
INLINE int vecs_of(word_form form) {
    return form == F32_WORDS ? 2 : PANEL_VECS;
}

/* Near the end of the rows, it is the start of the next few that is wanted. */
INLINE void prefetch_ahead(word_form form, const stream *s, int64_t at, int64_t bytes) {
    const int64_t rows = STREAMED_WORDS * depth_of(form);
    at += AHEAD_BYTES;
    const char *row = s->b + (at < s->row_bytes ? at : at - s->row_bytes + rows * s->b_stride);
    UNROLLED_FOR (int r = 0; r < rows; r++, row += s->b_stride) {
        UNROLLED_FOR (int64_t line = 0; line < bytes; line += LINE_BYTES)
            __builtin_prefetch(row + line);
    }
}

INLINE void stream_strips(int rows, word_form form, const stream *s) {
    const int vecs = vecs_of(form);
    const int64_t bytes = vecs * LANES * element_bytes(form);
    tile t = {.sums = s->sums,
              .a_stride = STRETCH_BYTES,
              .b_stride = s->b_stride,
              .sums_stride = vecs * VEC_BYTES,
              .columns = vecs * LANES,
              .accumulates = true,
              .met_tiny = s->met_tiny};
    for (int64_t at = 0; at < s->row_bytes; at += bytes) {
        if (at % LINE_BYTES == 0)
            prefetch_ahead(form, s, at, bytes);
        for (int64_t strip = 0; strip < s->strips; strip++, t.sums += rows * t.sums_stride) {
            t.a = s->a[strip * rows];
            t.starts = s->starts + strip * rows;
            t.b = s->b + at;
            __asm__("" : "+r"(t.b)); /* or gcc keeps the panel for the next strip, on the stack */
            multiply_tile(form, STREAMED, rows, vecs, &t);
        }
    }
}

static void stream_stretch(word_form form, int rows, const stream *s) {
#define STREAM_STRIPS(constant)                                                                    \
    if (form == (constant) && rows == STRIP_ROWS)                                                  \
        stream_strips(STRIP_ROWS, constant, s);                                                    \
    else if (form == (constant))                                                                   \
    SPECIALISE_SIZE(rows, 4, stream_strips, constant, s)
    EACH_FORM(STREAM_STRIPS)
}

/* All strips are as high, and rows of zeros fill the last. */
static int strip_rows(int64_t m) {
    return m <= 2 ? (int)m : tb_round_up(m, 4) < tb_round_up(m, STRIP_ROWS) ? 4 : STRIP_ROWS;
}

/* Copies the sums to their tiles, or back. */
static void move_sums(const tb_multiplication *p, char *tiles, int64_t rows, int64_t width,
                      bool back) {
    for (int64_t r = 0; r < p->m; r++) {
        tb_grid kept = {tiles + r * width * WORD_BYTES, rows * width * WORD_BYTES, WORD_BYTES};
        tb_grid given = {p->sums + r * p->sums_stride, width * WORD_BYTES, WORD_BYTES};
        PER_ISA(tb_move)(back ? given : kept, back ? kept : given, p->n / width, width, WORD_BYTES);
    }
}

bool PER_ISA(tb_multiply_by_streams)(word_form form, const tb_multiplication *p) {
    int height = strip_rows(p->m);
    int64_t rows = tb_round_up(p->m, height), width = (int64_t)vecs_of(form) * LANES;
    int64_t sums_bytes = rows * p->n * WORD_BYTES, pitch = row_pitch(form, p->k);
    stream s = {.sums = tb_scratch(TB_KEPT_PANELS, sums_bytes + p->m * pitch),
                .b_stride = p->b.row_stride,
                .row_bytes = p->n * element_bytes(form),
                .strips = rows / height,
                .met_tiny = p->met_tiny};
    if (!s.sums)
        return false;
    memset(s.sums, 0, sums_bytes);
    if (p->accumulates)
        move_sums(p, s.sums, rows, width, false);
    tb_grid a = {s.sums + sums_bytes, pitch, WORD_BYTES};
    PER_ISA(tb_pack_rows)(form, a.data, p->a, p->m, p->k);
    survey_rows(form, a, p->m, words_in(form, p->k), s.starts, p->met_tiny);
    for (int64_t word = 0; word < words_in(form, p->k); word += STREAMED_WORDS) {
        for (int64_t r = 0; r < p->m; r++)
            memcpy(s.a[r], tb_grid_at(a, r, word).data, STRETCH_BYTES);
        s.b = tb_grid_at(p->b, word * depth_of(form), 0).data;
        stream_stretch(form, height, &s);
        memset(s.starts, 0, sizeof s.starts);
    }
    move_sums(p, s.sums, rows, width, true);
    return true;
}
