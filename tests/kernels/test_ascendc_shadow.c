/* The machine's short cuts, against plain lists: which bytes are known, and which accesses race. */
#include "bench/base/random.h"
#include "kernels/machine/core.h"
#include "tests/support/unit.h"
#include "tiling/target.h"

enum { BYTES = 8192, PART = 256, STEPS = 3000, ACCESSES = 24, TRIALS = 1500 };

static const tb_ac_site site = {__FILE__, __LINE__, .call = TB_AC_InitBuffer};

static bool launch(void (*kernel)(uint8_t *const *, void *), void *context) {
    tb_target small = *tb_chip_find("ascend910b2");
    small.ub_bytes = BYTES;
    tb_launch_result result;
    return tb_launch_run(
        &(tb_launch){kernel, context, .cores = 1, .target = &small, .mode = TB_LAUNCH_CHECKED},
        &result);
}

static void mark_and_ask(uint8_t *const *addresses, void *context) {
    (void)addresses;
    generator *g = context;
    tb_ac_local whole = tb_ac_init_buffer(site, tb_ac_memory(TB_UB), BYTES);
    tb_ac_core *c = tb_ac_running;
    tb_ac_view view = tb_ac_open(c, whole, "it", 1);
    uint8_t origin = tb_ac_origin_here(c, TB_AC_SCRATCH, " "), unknown[BYTES];
    memset(unknown, 0xff, BYTES);
    for (int step = 0; step < STEPS; step++) {
        int64_t bytes = random_between(g, 1, step % 3 ? 70 : BYTES), bit = random_between(g, 0, 7);
        int64_t at = random_between(g, 0, BYTES - bytes), to = random_between(g, 0, BYTES - bytes);
        bool spoils = !random_between(g, 0, 5);
        if (step % 5 == 0) {
            tb_ac_move(c, to, &view, at, bytes);
            memmove(unknown + to, unknown + at, bytes);
        } else if (step % 5 == 1) {
            tb_ac_mark_bit(c, at, bit, spoils ? origin : 0);
            unknown[at] = (unknown[at] & ~(1 << bit)) | spoils << bit;
        } else {
            tb_ac_mark(c, at, bytes, spoils ? origin : 0);
            memset(unknown + at, spoils ? 0xff : 0, bytes);
        }
        assert_memory_equal(c->unknown, unknown, BYTES);
        int64_t from = random_between(g, 0, BYTES - 1), good = 0;
        while (from + good < BYTES && !unknown[from + good])
            good++;
        assert_int_equal(tb_ac_trusted(c, &view, from, BYTES), good);
    }
}

static void trusted_bytes_agree_with_an_array(void **state) {
    (void)state;
    assert_true(launch(mark_and_ask, &(generator){.seed = 1}));
}

/* Three tensors. In all but the first layout, the last lies over the first. */
static void lay_out(int layout, tb_ac_local tensors[3]) {
    tb_ac_pool *ub = tb_ac_memory(TB_UB), pool = {0}, shared = {0};
    if (layout == 1)
        shared = pool = tb_ac_init_pool(site, ub, 2 * PART);
    tb_ac_open_pipe();
    for (int i = 0; i < 2; i++)
        tensors[i] = tb_ac_init_buffer(site, layout == 1 ? &pool : ub, PART);
    if (layout == 3) { /* the second outlives its TPipe */
        tb_ac_close_pipe(true);
        tensors[0] = tb_ac_init_buffer(site, ub, 2 * PART);
        tensors[0].at += PART;
        tensors[2] = tensors[1];
    } else {
        tensors[2] = layout == 2 ? tb_ac_place(site, TB_UB, 0, PART)
                                 : tb_ac_init_buffer(site, layout ? &shared : ub, PART);
    }
}

typedef struct {
    int64_t at, end;
    tb_pipe pipe;
    int32_t call;
    bool writes;
} access;

static bool is_a_race(const tb_timeline *t, const access *earlier, const access *later) {
    return earlier->at < later->end && later->at < earlier->end &&
           (earlier->writes || later->writes) &&
           (earlier->pipe != later->pipe || later->pipe != TB_PIPE_V) &&
           earlier->call > t->next[later->pipe].done[earlier->pipe];
}

static void access_until_a_race(uint8_t *const *addresses, void *context) {
    (void)addresses;
    generator *g = context;
    tb_ac_core *c = tb_ac_running;
    tb_ac_local tensors[3];
    lay_out((int)random_between(g, 0, 3), tensors);
    access made[ACCESSES];
    bool races = false;
    for (access *a = made; a < made + ACCESSES && !races; a++) {
        tb_pipe pipe = (tb_pipe)random_between(g, TB_PIPE_V, TB_PIPE_MTE3);
        for (tb_pipe other = TB_PIPE_V; other <= TB_PIPE_MTE3; other++) {
            tb_signal signal = tb_signal_after(&c->timeline, other);
            if (random_between(g, 0, 1))
                tb_wait_for(&c->timeline, pipe, &signal);
        }
        tb_ac_view view = tb_ac_open(c, tensors[random_between(g, 0, 2)], "it", TB_AC_BLOCK);
        int64_t offset = TB_AC_BLOCK * random_between(g, 0, 4);
        tb_ac_issue(c, pipe);
        *a = (access){view.at + offset, view.at + offset + TB_AC_BLOCK * random_between(g, 1, 4),
                      pipe, c->timeline.issued[pipe], !random_between(g, 0, 2)};
        for (const access *earlier = made; earlier < a; earlier++)
            races |= is_a_race(&c->timeline, earlier, a);
        tb_ac_use(c, &view, offset, a->end - a->at, a->writes);
        assert_int_equal(c->run->result->fault_count > 0, races);
    }
}

static void races_agree_with_a_list_of_accesses(void **state) {
    (void)state;
    int sound = 0;
    for (uint64_t seed = 0; seed < TRIALS; seed++)
        sound += launch(access_until_a_race, &(generator){.seed = seed});
    assert_in_range(sound, TRIALS / 50, TRIALS / 2);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(trusted_bytes_agree_with_an_array),
                                       cmocka_unit_test(races_agree_with_a_list_of_accesses)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
