#include "tests/fuzz/harness.h"

#include <stdlib.h>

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
