/* The aclnn interface as a guest in a threaded program. */
#include <glob.h>
#include <omp.h>
#include <pthread.h>
#include <sched.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include "tests/support/aclnn.h"
#include "tests/support/unit.h"

enum { N = 300007, CALLERS = 4 };

static arguments add_in_place(int32_t *x, int64_t step) {
    return (arguments){INPLACE_ADDS, TENSOR(ACL_INT32, x, N), .scalar = WHOLE(step),
                       .alpha = WHOLE(1)};
}

static int32_t *count_up(void) {
    int32_t *x = malloc(N * sizeof *x);
    for (int i = 0; i < N; i++)
        x[i] = i;
    return x;
}

static bool rose_by(int32_t *x, int64_t rise) {
    bool right = true;
    for (int i = 0; i < N; i++)
        right &= x[i] == i + rise;
    free(x);
    return right;
}

/* Also leaves a message unread while other threads leave theirs. */
static bool adds_rightly(int step) {
    bool right = !aclGetRecentErrMsg() && aclrtSetDevice(-step);
    int32_t *x = count_up();
    for (int i = 0; i < 20; i++)
        right &= !call_once(add_in_place(x, step));
    const char *message = aclGetRecentErrMsg();
    return rose_by(x, 20 * step) && right && message && atoi(strchr(message, '-')) == -step;
}

static int threads_alive(void) {
    glob_t tasks;
    assert_int_equal(glob("/proc/self/task/*", 0, NULL, &tasks), 0);
    int count = (int)tasks.gl_pathc;
    globfree(&tasks);
    return count;
}

/* First, while the process has no team and has not looked at the machine. */
static void follows_openmp_and_keeps_the_affinity(void **state) {
    (void)state;
    cpu_set_t before, after;
    assert_int_equal(sched_getaffinity(0, sizeof before, &before), 0);
    int alone = threads_alive();
    for (int threads = 1; threads <= 3; threads++) {
        omp_set_num_threads(threads);
        assert_true(adds_rightly(1));
        assert_int_equal(threads_alive(), alone + threads - 1);
    }
    bool kept = true;
#pragma omp parallel private(after) reduction(&& : kept)
    kept = !sched_getaffinity(0, sizeof after, &after) && CPU_EQUAL(&before, &after);
    assert_true(kept);
}

static void *caller(void *step) {
    return adds_rightly(*(int *)step) ? step : NULL;
}

static void several_threads_call_at_once(void **state) {
    (void)state;
    pthread_t threads[CALLERS];
    int steps[CALLERS] = {1, 2, 3, 4};
    for (int i = 0; i < CALLERS; i++)
        assert_int_equal(pthread_create(&threads[i], NULL, caller, &steps[i]), 0);
    int right = 0;
    for (int i = 0; i < CALLERS; i++) {
        void *result;
        right += !pthread_join(threads[i], &result) && result;
    }
    assert_int_equal(right, CALLERS);
}

static void calls_inside_a_parallel_region(void **state) {
    (void)state;
    int right = 0;
#pragma omp parallel for num_threads(CALLERS) reduction(+ : right)
    for (int step = 1; step <= CALLERS; step++)
        right += adds_rightly(step);
    assert_int_equal(right, CALLERS);
}

static void the_phases_may_run_on_different_teams(void **state) {
    (void)state;
    int32_t *x = count_up();
    uint64_t bytes;
    aclOpExecutor *executor;
    arguments a = add_in_place(x, 5);
    aclnnStatus status = first_phase(&a, &bytes, &executor);
#pragma omp parallel num_threads(2)
    if (omp_get_thread_num() == omp_get_num_threads() - 1)
        status |= second_phase(a.form, NULL, 0, executor);
    destroy_arguments(a);
    assert_true(rose_by(x, 5) && !status);
}

/* Sizes at which timing decides between the team and the calling thread. */
static void dense_calls_are_right_on_any_team(void **state) {
    (void)state;
    int32_t *x = count_up(), *sum = calloc(N, sizeof *sum), *pairs = calloc(N, sizeof *pairs);
    for (int round = 0; round < 40; round++) {
        omp_set_num_threads(2 + round % 2);
        int n = round % 8 ? 20011 + 1000 * round : N / 2, dim = round % 3 == 0;
        assert_int_equal(
            call_once((arguments){ADD, TENSOR(ACL_INT32, x, n), TENSOR(ACL_INT32, x + round, n),
                                  TENSOR(ACL_INT32, sum, n), .alpha = WHOLE(1)}),
            0);
        assert_int_equal(
            call_once(
                (arguments){STACK, .list = LIST(TENSOR(ACL_INT32, x, n), TENSOR(ACL_INT32, sum, n)),
                            .dim = dim, .out = TENSOR(ACL_INT32, pairs, dim ? n : 2, dim ? 2 : n)}),
            0);
        for (int i = 0; i < n; i++)
            assert_true(pairs[dim ? 2 * i : i] == i &&
                        pairs[dim ? 2 * i + 1 : n + i] == 2 * i + round);
    }
    free(x), free(sum), free(pairs);
}

/* Bit d of `own` is set if the other operand has the output's size along axis d. */
static void every_broadcast_is_right_on_any_team(void **state) {
    (void)state;
    enum { A = 19, B = 71, C = 67 };
    int32_t *x = count_up(), *sum = calloc(N, sizeof *sum);
    for (int round = 0; round < 3 * 8; round++) {
        omp_set_num_threads(1 + round / 8);
        int own = round % 8, a = own & 1 ? A : 1, b = own & 2 ? B : 1, c = own & 4 ? C : 1;
        aclTensor *other =
            own & 1 ? TENSOR(ACL_INT32, x + 5, a, b, c) : TENSOR(ACL_INT32, x + 5, b, c);
        assert_int_equal(call_once((arguments){ADD, TENSOR(ACL_INT32, x, A, B, C), other,
                                               TENSOR(ACL_INT32, sum, A, B, C), .alpha = WHOLE(1)}),
                         0);
        for (int i = 0; i < A * B * C; i++)
            assert_true(sum[i] == i + 5 + (i / C / B % a * b + i / C % B % b) * c + i % C % c);
    }
    free(x), free(sum);
}

static void a_forked_child_can_call(void **state) {
    (void)state;
    omp_set_num_threads(2);
    assert_true(adds_rightly(1));
    int32_t *x = count_up();
    uint64_t bytes;
    aclOpExecutor *executor;
    arguments a = add_in_place(x, 5);
    assert_int_equal(first_phase(&a, &bytes, &executor), 0);
    pid_t child = fork();
    if (!child) {
        alarm(20); /* the fault is a hang */
        _exit(second_phase(a.form, NULL, 0, executor) || !rose_by(x, 5) || !adds_rightly(2));
    }
    int status = -1;
    assert_int_equal(waitpid(child, &status, 0), child);
    assert_int_equal(status, 0);
    assert_int_equal(second_phase(a.form, NULL, 0, executor), 0);
    destroy_arguments(a);
    assert_true(rose_by(x, 5));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(follows_openmp_and_keeps_the_affinity),
        cmocka_unit_test(several_threads_call_at_once),
        cmocka_unit_test(calls_inside_a_parallel_region),
        cmocka_unit_test(the_phases_may_run_on_different_teams),
        cmocka_unit_test(dense_calls_are_right_on_any_team),
        cmocka_unit_test(every_broadcast_is_right_on_any_team),
        cmocka_unit_test(a_forked_child_can_call),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
