#include "tests/fuzz/harness.h"

#include <stdlib.h>
#include <sys/mman.h>

bool try_bytes(const void *bytes, size_t size, tb_error *error) {
    FILE *stream = fmemopen((void *)bytes, size, "r");
    require(stream, "a stream of the bytes");
    error->message[0] = '\0';
    bool accepted = read_and_use(stream, error);
    require(accepted || error->message[0], "a message with a refusal");
    fclose(stream);
    return accepted;
}

void require(bool holds, const char *what) {
    if (holds)
        return;
    fprintf(stderr, "required: %s\n", what);
    abort();
}

bool __wrap_tb_target_read(const char *path, tb_target *target, tb_error *error) {
    (void)target;
    return tb_fail(error, "a harness does not open %s", path);
}

char *text_of(FILE *stream) {
    char *text = NULL;
    size_t room = 0;
    if (getdelim(&text, &room, '\0', stream) > 0)
        return text;
    free(text);
    return calloc(1, 1);
}

char *file_of(FILE *stream) {
    static char path[32];
    static FILE *copy;
    if (copy)
        fclose(copy);
    copy = fdopen(memfd_create("input", 0), "w");
    require(copy, "a file in memory");
    for (int c; (c = getc(stream)) != EOF;)
        putc(c, copy);
    fflush(copy);
    snprintf(path, sizeof path, "/proc/self/fd/%d", fileno(copy));
    return path;
}
