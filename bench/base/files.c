#include "bench/base/files.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <search.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "bench/base/memory.h"

typedef struct {
    dev_t device;
    ino_t inode;
    char *path; /* as it was first named */
} input;

static void *inputs; /* a tsearch tree */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

static int by_identity(const void *first, const void *second) {
    return memcmp(first, second, offsetof(input, path));
}

static const input *find_input(const char *path, bool add) {
    struct stat status;
    if (stat(path, &status) || !S_ISREG(status.st_mode))
        return NULL;
    input wanted = {status.st_dev, status.st_ino};
    pthread_mutex_lock(&lock);
    input **node = tfind(&wanted, &inputs, by_identity);
    const input *found = node ? *node : NULL;
    if (!found && add) {
        wanted.path = format_text("%s", path);
        or_die(tsearch(memcpy(allocate(1, sizeof wanted), &wanted, sizeof wanted), &inputs,
                       by_identity));
    }
    pthread_mutex_unlock(&lock);
    return found;
}

void note_input(const char *path) {
    find_input(path, true);
}

FILE *open_input(const char *path, tb_error *error) {
    note_input(path);
    FILE *file = fopen(path, "re");
    if (!file)
        tb_fail(error, "cannot read %s: %s", path, strerror(errno));
    return file;
}

bool check_not_input(const char *flag, const char *path, tb_error *error) {
    const input *same = find_input(path, false);
    return !same || tb_fail(error, "%s %s would overwrite the input %s; name another file", flag,
                            path, same->path);
}

static bool cannot_write(const char *path, int cause, tb_error *error) {
    return tb_fail(error, "cannot write %s: %s", path, strerror(cause));
}

bool check_output(const char *flag, const char *path, tb_error *error) {
    struct stat status;
    if (!check_not_input(flag, path, error))
        return false;
    if (!stat(path, &status))
        return S_ISDIR(status.st_mode) ? cannot_write(path, EISDIR, error)
                                       : !access(path, W_OK) || cannot_write(path, errno, error);
    int probe = open(path, O_WRONLY | O_CREAT | O_EXCL, 0600);
    if (probe < 0) /* a link to a file that is still to come is in the way of O_EXCL */
        return errno == EEXIST || cannot_write(path, errno, error);
    close(probe);
    unlink(path);
    return true;
}

bool write_output(const char *flag, const char *path, const void *bytes, size_t size,
                  tb_error *error) {
    if (!check_not_input(flag, path, error))
        return false;
    FILE *file = fopen(path, "we");
    bool written = file && fwrite(bytes, 1, size, file) == size;
    return (file && !fclose(file) && written) || cannot_write(path, errno, error);
}

file_start start_of_file(const char *path) {
    file_start start = {""};
    struct stat status;
    FILE *file = !stat(path, &status) && S_ISREG(status.st_mode) ? fopen(path, "re") : NULL;
    if (file) {
        start.text[fread(start.text, 1, sizeof start.text - 1, file)] = '\0';
        fclose(file);
    }
    return start;
}
