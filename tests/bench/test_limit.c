/* The limit loop must move a call's own bytes: with fewer it would be out of reach, and with more
 * it would flatter every kernel. Each operand lies against a guard page. */
#include <sys/mman.h>
#include <unistd.h>

#include "bench/axes/workload.h"
#include "kernels/model/limit.h"
#include "tests/support/guarded.h"
#include "tests/support/unit.h"

enum { STACKED = 3, SLOT_OUT = STACKED, MARGIN = 128, UNWRITTEN = 0xa5 };

typedef struct {
    int threads, variant;
    bool at_end;
} trial;

typedef void limit_check(tb_call *call, trial t);

static int64_t bytes_of(const tb_tensor *tensor) {
    return tb_distinct_elements(tensor) * tb_dtype_size(tensor->dtype);
}

static void place(tb_call *call, bool at_end) {
    for (int i = 0; i < call->input_count; i++)
        ((tb_tensor *)call->inputs)[i].data = guarded(i, bytes_of(&call->inputs[i]), at_end);
    call->out.data = call->op->flags & TB_OP_IN_PLACE
                         ? call->inputs[0].data
                         : guarded(SLOT_OUT, bytes_of(&call->out), at_end);
    for (int i = 0; i < call->more_count; i++)
        call->more_outs[i].data = guarded(SLOT_OUT + 1 + i, bytes_of(&call->more_outs[i]), at_end);
}

/* Inputs are multiples of 4, so no copy or sum of them equals UNWRITTEN. */
static char input_byte(int64_t at) {
    return (char)(at % 61 * 4);
}

static void writes_just_the_output(tb_call *call, trial t) {
    place(call, t.at_end);
    unsigned char *out = call->out.data;
    int64_t bytes = bytes_of(&call->out);
    unsigned char *margin = t.at_end ? out - MARGIN : out + bytes;
    memset(margin, UNWRITTEN, MARGIN);
    memset(out, UNWRITTEN, bytes);
    for (const tb_tensor *in = call->inputs; in < call->inputs + call->input_count; in++)
        for (int64_t at = 0, end = bytes_of(in); at < end; at++)
            ((char *)in->data)[at] = input_byte(at);

    tb_limit_run(call, t.threads, t.variant);

    bool right = !memchr(out, UNWRITTEN, bytes);
    for (int at = 0; at < MARGIN; at++)
        right &= margin[at] == UNWRITTEN;
    for (const tb_tensor *in = call->inputs; in < call->inputs + call->input_count; in++)
        for (int64_t at = 0, end = bytes_of(in); at < end; at++)
            right &= ((char *)in->data)[at] == input_byte(at);
    if (!right)
        fail_msg("%s %s %s, %d threads, variant %d", call->op->name, tb_dtype_name(call->dtype),
                 tb_show_shape(&call->out).text, t.threads, t.variant);
}

/* A page that was given back to the system is resident again only if something touched it. */
static void reads_every_page(tb_call *call, trial t) {
    if (t.at_end)
        return;
    place(call, false);
    for (int i = 0; i < call->input_count; i++)
        assert_int_equal(madvise(call->inputs[i].data, GUARDED_BYTES, MADV_DONTNEED), 0);
    tb_limit_run(call, t.threads, t.variant);
    for (const tb_tensor *in = call->inputs; in < call->inputs + call->input_count; in++) {
        unsigned char resident[GUARDED_BYTES / 4096];
        assert_int_equal(mincore(in->data, GUARDED_BYTES, resident), 0);
        int64_t pages = tb_ceil_div(bytes_of(in), sysconf(_SC_PAGESIZE));
        for (int64_t page = 0; page < pages; page++)
            assert_true(resident[page] & 1);
        assert_false(resident[pages] & 1);
    }
}

static void with_each_layout(workload w, limit_check *check) {
    for (w.layout = LAYOUT_CONTIGUOUS; w.layout <= LAYOUT_BROADCAST; w.layout++) {
        tb_call call;
        tb_error error;
        if (!workload_call(&w, &call, &error)) {
            if (w.layout == LAYOUT_CONTIGUOUS && strcmp(w.op->name, "swiglu") != 0) /* odd rows */
                fail_msg("%s: %s", w.op->name, error.message);
            continue;
        }
        for (int threads = 1; threads <= 3; threads += 2)
            for (int variant = 0; variant < TB_LIMIT_VARIANTS; variant++)
                for (int at_end = 0; at_end < 2; at_end++)
                    check(&call, (trial){threads, variant, at_end});
        call_free(&call);
    }
}

/* Only the size of a dtype matters to the loop. */
static void with_each_operator(extents shape, limit_check *check) {
    static const tb_dtype dtypes[] = {TB_U8, TB_F16, TB_F32, TB_I64, TB_C128};
    const tb_op *op;
    for (int o = 0; (op = tb_op_at(o)); o++) {
        for (size_t d = 0; d < sizeof dtypes / sizeof *dtypes; d++) {
            workload w = workload_of(op, dtypes[d], shape);
            w.inputs = op->inputs ? 0 : STACKED;
            if (op->dtypes & TB_SET(w.dtype))
                with_each_layout(w, check);
        }
    }
}

static void it_writes_all_of_the_output_and_nothing_else(void **state) {
    (void)state;
    static const extents shapes[] = {
        {2, {0, 5}}, {2, {1, 1}}, {2, {3, 7}}, {2, {4, 64}}, {2, {7, 1901}}};
    for (size_t s = 0; s < sizeof shapes / sizeof *shapes; s++)
        with_each_operator(shapes[s], writes_just_the_output);
}

static void it_reads_all_of_each_input_and_no_more(void **state) {
    (void)state;
    with_each_operator((extents){2, {3, 5003}}, reads_every_page);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(it_writes_all_of_the_output_and_nothing_else),
        cmocka_unit_test(it_reads_all_of_each_input_and_no_more),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
