/* Mmad. Its operands are unpacked to plain rows for the host's microkernel. A doubt in a row of A
 * spoils that row of C, and one in a column of B that column. */
#include "kernels/machine/cube.h"
#include "kernels/matmul/multiply.h"

enum { BLOCK = TB_AC_BLOCK, FRACTAL = TB_AC_FRACTAL, SIDE = TB_AC_SIDE, ROW = TB_AC_SUMS_ROW };
enum { MOST_EXTENT = 4095, FRACTALS_IN_FLIGHT = 10, LAST_OF_ITS_SUMS = 3 };

/* A or B, as lines along K: the rows of the one, and the columns of the other. */
typedef struct {
    tb_ac_view view;
    int64_t lines, blocks;          /* the first is padded to fractals */
    int64_t group_step, block_step; /* to the next 16 lines, and to a line's next block */
    int64_t bytes;
    char *plain;
    uint8_t *doubts; /* of each line */
} operand;

typedef struct {
    const tb_ac_product *asked;
    operand a, b;
    tb_ac_view c, bias;
    int64_t m, n;  /* padded */
    int64_t pitch; /* of a plain line, in bytes */
    char *sums;    /* in plain rows */
} product;

static int64_t block_at(const operand *x, int64_t line, int64_t block) {
    return line / SIDE * x->group_step + block * x->block_step + line % SIDE * BLOCK;
}

static void check_types(tb_ac_core *c, const tb_ac_product *p) {
    tb_ac_type type = p->a.type, sum = tb_ac_is_real(type) ? TB_AC_F32 : TB_AC_I32;
    if (!c->target->generation->split &&
        (type == TB_AC_U8 || (type == TB_AC_F16 && p->c.type == type)))
        tb_ac_lack(c->site, "products of u8, and sums in f16");
    tb_ac_check_type(c, type);
    if (p->b.type != type || p->c.type != sum)
        tb_ac_fail(c, "operand-type", "Fixpipe converts the sums",
                   "multiplies %s by %s into %s; both sources must be alike, and give %s",
                   tb_ac_type_name(type), tb_ac_type_name(p->b.type), tb_ac_type_name(p->c.type),
                   tb_ac_type_name(sum));
}

static product open_product(tb_ac_core *c, const tb_ac_product *asked) {
    product p = {asked, .m = tb_round_up(asked->m, SIDE), .n = tb_round_up(asked->n, SIDE)};
    int64_t blocks = tb_ceil_div(asked->k, tb_ac_per_block(asked->a.type));
    int64_t in_a = asked->pads_k_to_16 ? tb_round_up(blocks, 2) : blocks;
    tb_ac_view a = tb_ac_open_in(c, asked->a.local, "A", TB_SET(TB_L0A));
    p.a = asked->a_is_row ? (operand){a, 1, blocks, 0, BLOCK, blocks * BLOCK}
                          : (operand){a, p.m, blocks, in_a * FRACTAL, FRACTAL, p.m * in_a * BLOCK};
    p.b = (operand){tb_ac_open_in(c, asked->b.local, "B", TB_SET(TB_L0B)),
                    p.n,
                    blocks,
                    FRACTAL,
                    p.n * BLOCK,
                    p.n * blocks * BLOCK};
    p.c = tb_ac_open_in(c, asked->c.local, "C", TB_SET(TB_L0C));
    if (p.c.at % (SIDE * ROW))
        tb_ac_fault(c, "unaligned", "give each matrix in L0C whole fractals of 256 sums",
                    "C starts at byte %" PRId64 " of L0C", p.c.at - c->memories[TB_L0C].at);
    if (asked->start == TB_AC_FROM_BIAS)
        p.bias = tb_ac_open_in(c, asked->bias, "the bias", TB_SET(TB_BIAS));
    p.pitch = blocks * BLOCK * (asked->a.type == TB_AC_I4 ? 2 : 1);
    return p;
}

static void use_operands(tb_ac_core *c, const product *p) {
    tb_timeline *t = &c->timeline;
    if (p->asked->unit_flag)
        tb_wait_for(t, TB_PIPE_M, &c->product_fetched);
    tb_ac_use(c, &p->a.view, 0, p->a.bytes, false);
    tb_ac_use(c, &p->b.view, 0, p->b.bytes, false);
    if (p->asked->start == TB_AC_FROM_BIAS)
        tb_ac_use(c, &p->bias, 0, p->n * TB_AC_SUM_BYTES, false);
    tb_ac_use(c, &p->c, 0, p->m * p->n * TB_AC_SUM_BYTES, true);
    tb_ac_spend_on_product(c, p->asked);
    if (p->m * p->n >= FRACTALS_IN_FLIGHT * SIDE * SIDE) /* its first sums are done by its end */
        t->next[TB_PIPE_M].done[TB_PIPE_M] = t->issued[TB_PIPE_M];
    if (p->asked->unit_flag == LAST_OF_ITS_SUMS)
        c->product_finished = tb_signal_after(t, TB_PIPE_M);
}

/* Data. */

static void round_to_hf32(uint32_t *values, int64_t count, bool ties_go_away) {
    enum { DROPPED = 12, HALF = 1 << (DROPPED - 1), EXPONENT = 0x7f800000 };
    for (int64_t i = 0; i < count; i++)
        if ((values[i] & EXPONENT) != EXPONENT)
            values[i] = (values[i] + HALF - !(ties_go_away || values[i] >> DROPPED & 1)) >>
                        DROPPED << DROPPED;
}

static void unpack(const tb_ac_core *c, const product *p, const operand *x) {
    for (int64_t line = 0; line < x->lines; line++) {
        const char *from = c->local + x->view.at + block_at(x, line, 0);
        char *to = x->plain + line * p->pitch;
        for (int64_t block = 0, step = x->block_step; block < x->blocks; block++)
            memcpy(to + block * BLOCK, from + block * step, BLOCK);
        for (int64_t i = p->asked->a.type == TB_AC_I4 ? p->pitch : 0; i--;)
            to[i] = (char)((((uint8_t)to[i / 2] >> i % 2 * 4 & 15) ^ 8) - 8);
    }
    if (p->asked->hf32)
        round_to_hf32((uint32_t *)x->plain, x->lines * p->pitch / 4, p->asked->hf32_ties_go_away);
}

/* Between plain rows and bands of 16 columns. */
static void move_sums(const product *p, char *bands, int64_t band_step, int64_t row_step,
                      bool to_bands) {
    char *plain = p->sums;
    for (int64_t row = 0, count = p->n / SIDE; row < p->a.lines; row++, bands += row_step)
        for (int64_t band = 0; band < count; band++, plain += ROW)
            if (to_bands)
                memcpy(bands + band * band_step, plain, ROW);
            else
                memcpy(plain, bands + band * band_step, ROW);
}

static void multiply(tb_ac_core *c, const product *p) {
    const tb_ac_product *asked = p->asked;
    tb_dtype dtype = asked->a.type == TB_AC_I4 ? TB_I8 : (tb_dtype)asked->a.type;
    int64_t size = tb_dtype_size(dtype);
    unpack(c, p, &p->a);
    unpack(c, p, &p->b);
    if (asked->start == TB_AC_FROM_BIAS)
        move_sums(p, c->local + p->bias.at, ROW, 0, false);
    else if (asked->start == TB_AC_FROM_SUMS)
        move_sums(p, c->local + p->c.at, p->m * ROW, ROW, false);
    tb_multiplication plain = {dtype,
                               p->a.lines,
                               p->n,
                               asked->k,
                               {p->a.plain, p->pitch, size},
                               {p->b.plain, size, p->pitch},
                               p->sums,
                               p->n * TB_AC_SUM_BYTES,
                               asked->start != TB_AC_FROM_ZERO};
    if (!c->loops->matmul->multiply(&plain))
        tb_ac_give_up(c, "no-memory", NULL, "no memory to multiply");
    move_sums(p, c->local + p->c.at, p->m * ROW, ROW, true);
}

/* Doubts. */

/* An integer 0 settles a product, whatever the other factor. */
static bool is_zero_throughout(tb_ac_core *c, const operand *x, int64_t lines, int64_t block,
                               int64_t byte) {
    for (int64_t line = 0; line < lines; line++) {
        int64_t at = block_at(x, line, block) + byte;
        if (c->local[x->view.at + at] || !tb_ac_trusted(c, &x->view, at, 1))
            return false;
    }
    return true;
}

static uint8_t doubt_block(tb_ac_core *c, const product *p, const operand *x, int64_t line,
                           int64_t block, int64_t bytes) {
    const operand *other = x == &p->a ? &p->b : &p->a;
    int64_t at = block_at(x, line, block), real = x == &p->a ? p->asked->n : p->asked->m;
    bool is_padding = line >= (x == &p->a ? p->asked->m : p->asked->n);
    if (is_padding || tb_ac_is_real(p->asked->a.type))
        return tb_ac_doubt(c, &x->view, at, bytes);
    for (int64_t i = 0; (i += tb_ac_trusted(c, &x->view, at + i, bytes - i)) < bytes; i++)
        if (!is_zero_throughout(c, other, real, block, i))
            return tb_ac_doubt(c, &x->view, at + i, 1);
    return 0;
}

/* The manual says that a chip ignores what follows k in its block. One report says otherwise. */
static void warn_of_padding(tb_ac_core *c, const product *p, const operand *x, int64_t used) {
    int64_t real = x == &p->a ? p->asked->m : p->asked->n;
    for (int64_t line = 0; line < real && used < BLOCK && tb_ac_is_real(p->asked->a.type); line++)
        if (tb_ac_trusted(c, &x->view, block_at(x, line, x->blocks - 1) + used, BLOCK - used) <
            BLOCK - used) {
            tb_ac_warn(c, "uninitialised", "clear the padding with InitConstValue",
                       "k is %" PRId64 ", and the rest of its last block is stale in %s; a chip "
                       "may multiply that too",
                       p->asked->k, x->view.role);
            return;
        }
}

/* False if every line can be trusted. */
static bool doubt_lines(tb_ac_core *c, const product *p, const operand *x) {
    memset(x->doubts, 0, x->lines);
    if (tb_ac_trusted(c, &x->view, 0, x->bytes) == x->bytes)
        return false;
    int64_t bytes = tb_ceil_div(p->asked->k * tb_ac_bits(p->asked->a.type), 8);
    for (int64_t line = 0; line < x->lines; line++)
        for (int64_t block = 0; block < x->blocks && !tb_ac_is_fault(c->run, x->doubts[line]);
             block++)
            x->doubts[line] = tb_ac_worse(
                c, x->doubts[line],
                doubt_block(c, p, x, line, block, tb_min(bytes - block * BLOCK, BLOCK)));
    warn_of_padding(c, p, x, bytes - (x->blocks - 1) * BLOCK);
    return true;
}

static void spoil_band(tb_ac_core *c, const product *p, int64_t band) {
    int64_t at = p->c.at + band * p->m * ROW;
    const uint8_t *columns = p->b.doubts + band * SIDE;
    for (int64_t j = 0, end; j < SIDE; j = end) {
        for (end = j + 1; end < SIDE && columns[end] == columns[j];)
            end++;
        for (int64_t row = 0; columns[j] && row < p->a.lines; row++)
            tb_ac_mark(c, at + row * ROW + j * TB_AC_SUM_BYTES, (end - j) * TB_AC_SUM_BYTES,
                       columns[j]);
    }
    for (int64_t row = 0; row < p->a.lines; row++)
        if (p->a.doubts[row])
            tb_ac_mark(c, at + row * ROW, ROW, p->a.doubts[row]);
    if (p->a.lines < p->m)
        tb_ac_mark(c, at + ROW, (p->m - 1) * ROW,
                   tb_ac_origin_here(c, TB_AC_UNWRITTEN_OPERAND, "with m = 1, makes only one row"));
}

/* Sums that are added to keep the doubts that they have. */
static void follow_doubts(tb_ac_core *c, const product *p) {
    bool any = doubt_lines(c, p, &p->a);
    any |= doubt_lines(c, p, &p->b) || p->a.lines < p->m;
    for (int64_t j = 0; p->asked->start == TB_AC_FROM_BIAS && j < p->n; j++) {
        uint8_t origin = tb_ac_doubt(c, &p->bias, j * TB_AC_SUM_BYTES, TB_AC_SUM_BYTES);
        p->b.doubts[j] = tb_ac_worse(c, p->b.doubts[j], origin);
        any |= origin;
    }
    int64_t bytes = p->m * p->n * TB_AC_SUM_BYTES;
    if (p->asked->start != TB_AC_FROM_SUMS)
        tb_ac_mark(c, p->c.at, bytes, 0);
    else if (c->unknown[p->c.at] && !c->marks[p->c.at])
        tb_ac_mark(c, p->c.at, TB_AC_SUM_BYTES,
                   tb_ac_origin_here(c, TB_AC_UNSTARTED_SUMS, "adds to sums that nothing wrote"));
    for (int64_t band = 0; any && band < p->n / SIDE; band++)
        spoil_band(c, p, band);
}

void tb_ac_mmad(tb_ac_site site, const tb_ac_product *asked) {
    if (tb_ac_skips(site, TB_L0C))
        return;
    tb_ac_core *c = tb_ac_enter(site);
    check_types(c, asked);
    tb_ac_check_field(c, "m", asked->m, 0, MOST_EXTENT);
    tb_ac_check_field(c, "n", asked->n, 0, MOST_EXTENT);
    tb_ac_check_field(c, "k", asked->k, 0, MOST_EXTENT);
    if (!asked->m || !asked->n || !asked->k)
        return;
    product p = open_product(c, asked);
    tb_ac_issue(c, TB_PIPE_M);
    if (c->checked)
        use_operands(c, &p);
    if (!c->has_data)
        return;
    int64_t sums = p.m * p.n * TB_AC_SUM_BYTES;
    p.sums = tb_ac_cube_scratch(c, sums + (p.m + p.n) * (p.pitch + 1));
    p.a.plain = p.sums + sums;
    p.b.plain = p.a.plain + p.m * p.pitch;
    p.a.doubts = (uint8_t *)p.b.plain + p.n * p.pitch;
    p.b.doubts = p.a.doubts + p.m;
    if (c->shadowed)
        follow_doubts(c, &p);
    multiply(c, &p);
}
