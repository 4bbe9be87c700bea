/* Thousands of inputs, and more than 2^32 elements. */
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "tests/support/aclnn.h"
#include "tests/support/unit.h"

static void a_stack_of_thousands(void **state) {
    (void)state;
    enum { INPUTS = 5003, LENGTH = 37 };
    static int32_t narrow[INPUTS][LENGTH];
    static int64_t wide[INPUTS][LENGTH], out[INPUTS * LENGTH];
    static const aclTensor *tensors[INPUTS];
    for (int dim = 0; dim < 2; dim++) {
        for (int i = 0; i < INPUTS; i++) {
            for (int j = 0; j < LENGTH; j++)
                wide[i][j] = narrow[i][j] = i * LENGTH + j;
            tensors[i] =
                i % 3 ? TENSOR(ACL_INT64, wide[i], LENGTH) : TENSOR(ACL_INT32, narrow[i], LENGTH);
        }
        arguments a = {STACK, .list = aclCreateTensorList(tensors, INPUTS), .dim = dim,
                       .out = TENSOR(ACL_INT64, out, dim ? LENGTH : INPUTS, dim ? INPUTS : LENGTH)};
        assert_int_equal(call_once(a), 0);
        for (int at = 0; at < INPUTS * LENGTH; at++)
            assert_int_equal(out[at], dim ? at % INPUTS * LENGTH + at / INPUTS : at);
    }
}

/* Over 4 GiB of addresses on little memory: all windows below the last show the same pages. The
 * last one has its own, and begins at element 2^32. */
enum { WINDOW = 1 << 20, WINDOWS = 4097, TAIL = 4099 };
#define FAR (INT64_C(1) << 32)

static uint8_t *map_windows(int near, int far) {
    int file = memfd_create("windows", 0);
    assert_true(file >= 0 && !ftruncate(file, 2 * WINDOW));
    uint8_t *all = mmap(NULL, FAR + WINDOW, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    assert_true(all != MAP_FAILED);
    for (int64_t w = 0; w < WINDOWS; w++)
        assert_true(mmap(all + w * WINDOW, WINDOW, PROT_READ | PROT_WRITE,
                         MAP_SHARED | MAP_FIXED | MAP_POPULATE, file,
                         w == WINDOWS - 1 ? WINDOW : 0) != MAP_FAILED);
    close(file);
    memset(all, near, WINDOW);
    memset(all + FAR, far, WINDOW);
    return all;
}

static void expect_bytes(const uint8_t *bytes, int64_t count, int value) {
    for (int64_t i = 0; i < count; i++)
        assert_int_equal(bytes[i], value);
}

static void more_than_2_to_the_32_elements(void **state) {
    (void)state;
#ifdef __SANITIZE_ADDRESS__
    skip();
#endif
    uint8_t *x = map_windows(10, 20), *out = map_windows(0, 0);
    arguments add = {ADDS, TENSOR(ACL_UINT8, x, FAR + TAIL), .scalar = WHOLE(3), .alpha = WHOLE(1),
                     .out = TENSOR(ACL_UINT8, out, FAR + TAIL)};
    assert_int_equal(call_once(add), 0);
    expect_bytes(out, WINDOW, 13);
    expect_bytes(out + FAR, TAIL, 23);
    expect_bytes(out + FAR + TAIL, WINDOW - TAIL, 0);

    /* A stride beyond 2^32, through a gather and a scatter. */
    tb_tensor from = {x, TB_U8, 2, {3, 2}, {2, FAR}}, to = {out, TB_U8, 2, {3, 2}, {3, FAR}};
    assert_int_equal(call_once((arguments){NAN_TO_NUM, handle_of(&from), .out = handle_of(&to)}),
                     0);
    assert_true(out[6] == 10 && out[7] == 13 && out[FAR + 6] == 20 && out[FAR + 7] == 23);
    munmap(x, FAR + WINDOW);
    munmap(out, FAR + WINDOW);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_stack_of_thousands),
        cmocka_unit_test(more_than_2_to_the_32_elements),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
