#include "bench/spec/python.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "bench/base/embed.h"
#include "bench/base/memory.h"

EMBED(spec_host, "bench/spec/host.py");

enum { HOST_SOCKET = 3, HOST_MEMORY = 4, LEAST_BYTES = 1 << 16, TICKS_PER_SECOND = 10 };

static struct {
    pid_t owner, child; /* 0 while there is none */
    int socket, file;
    char *memory;
    int64_t bytes;
    bool is_missing;
} python;

/* A fork lets go of what is its parent's. */
static void claim(void) {
    if (python.owner == getpid())
        return;
    if (python.child)
        close(python.socket);
    if (python.memory)
        munmap(python.memory, python.bytes);
    if (python.owner)
        close(python.file);
    memset(&python, 0, sizeof python);
    python.owner = getpid();
    python.file = memfd_create("tilebench-spec", MFD_CLOEXEC);
}

char *python_memory(int64_t bytes, tb_error *error) {
    claim();
    if (python.memory && bytes <= python.bytes)
        return python.memory;
    bytes = tb_max(2 * bytes, LEAST_BYTES);
    struct stat file;
    bool has_room =
        !fstat(python.file, &file) && (file.st_size >= bytes || !ftruncate(python.file, bytes));
    char *memory = has_room ? mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_SHARED, python.file, 0)
                            : MAP_FAILED;
    if (memory == MAP_FAILED) {
        tb_fail(error, "cannot share memory with python3: %s", strerror(errno));
        return NULL;
    }
    if (python.memory)
        munmap(python.memory, python.bytes);
    python.bytes = bytes;
    return python.memory = memory;
}

/* What the spec prints goes to standard error. With -B, Python writes no __pycache__. */
static bool start(tb_error *error) {
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends))
        return tb_fail(error, "cannot start python3: %s", strerror(errno));
    int file = fcntl(python.file, F_DUPFD_CLOEXEC, HOST_MEMORY + 1);
    int end = fcntl(ends[1], F_DUPFD_CLOEXEC, HOST_MEMORY + 1);
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    posix_spawn_file_actions_adddup2(&actions, STDERR_FILENO, STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&actions, end, HOST_SOCKET);
    posix_spawn_file_actions_adddup2(&actions, file, HOST_MEMORY);
    char *const words[] = {"python3", "-B", "-c", (char *)spec_host, NULL};
    /* Or every array of every call would come from fresh pages. */
    static char *const settings[] = {"MALLOC_MMAP_THRESHOLD_=33554432",
                                     "MALLOC_TRIM_THRESHOLD_=134217728"};
    size_t count = 0;
    while (environ[count])
        count++;
    autofree char **variables = allocate(count + COUNT_OF(settings) + 1, sizeof *variables);
    memcpy(mempcpy(variables, settings, sizeof settings), environ, count * sizeof *environ);
    int problem = posix_spawnp(&python.child, *words, &actions, NULL, words, variables);
    posix_spawn_file_actions_destroy(&actions);
    close(file);
    close(end);
    close(ends[1]);
    python.socket = ends[0];
    python.is_missing = problem;
    if (!problem)
        return true;
    python.child = 0;
    close(python.socket);
    return tb_fail(error, "python3 cannot be started: %s", strerror(problem));
}

static double cpu_seconds(void) {
    clockid_t clock;
    struct timespec used = {0};
    if (!clock_getcpuclockid(python.child, &clock))
        clock_gettime(clock, &used);
    return (double)used.tv_sec + 1e-9 * (double)used.tv_nsec;
}

/* Time counts in ticks, so that it stands still while the command is suspended. Of a tick in which
 * Python ran, only its CPU time counts, since the machine may be busy. */
static bool has_spoken(double *ticks) {
    struct pollfd socket = {python.socket, POLLIN, 0};
    for (double before = cpu_seconds();
         *ticks > 0 && poll(&socket, 1, 1000 / TICKS_PER_SECOND) <= 0;) {
        double now = cpu_seconds(), used = (now - before) * TICKS_PER_SECOND;
        *ticks -= used > 0.01 ? used : 1;
        before = now;
    }
    return *ticks > 0;
}

/* At SIGALRM, the host shows where it is, and ends. */
static void give_up(bool hangs, int64_t seconds, tb_error *error) {
    double grace = TICKS_PER_SECOND;
    if (hangs && !kill(python.child, SIGALRM))
        has_spoken(&grace);
    int status = 0;
    kill(python.child, SIGKILL);
    waitpid(python.child, &status, 0);
    close(python.socket);
    python.child = 0;
    if (hangs)
        tb_fail(error,
                "it does not return in %d s; if it is only slow, give it more with "
                "--time-limit",
                (int)seconds);
    else if (WIFEXITED(status))
        tb_fail(error, "python3 exits with status %d", WEXITSTATUS(status));
    else
        tb_fail(error, "python3 ends with: %s", strsignal(WTERMSIG(status)));
}

json_t *python_ask(const json_t *request, tb_error *error) {
    if (!python_memory(0, error) || !(python.child || start(error)))
        return NULL;
    autofree char *text = or_die(json_dumps(request, JSON_COMPACT));
    size_t length = strlen(text) + 1;
    text[length - 1] = '\n';
    int64_t seconds = json_integer_value(json_object_get(request, "seconds"));
    double ticks = (double)seconds * TICKS_PER_SECOND;
    bool is_alive = send(python.socket, text, length, MSG_NOSIGNAL) == (ssize_t)length;
    for (length = 0; is_alive && (!length || text[length - 1] != '\n');) {
        enum { PIECE = 4096 };
        text = or_die(realloc(text, length + PIECE));
        ssize_t got = has_spoken(&ticks) ? read(python.socket, text + length, PIECE) : 0;
        is_alive = got > 0;
        length += is_alive ? got : 0;
    }
    json_t *reply = is_alive ? json_loadb(text, length, 0, NULL) : NULL;
    if (!reply)
        give_up(ticks <= 0, seconds, error);
    return reply;
}

bool python_is_missing(void) {
    return python.is_missing;
}
