#include "bench/data/bin_file.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "bench/base/files.h"

bool bin_fits(const char *path, const tb_tensor *tensor, tb_error *error) {
    struct stat status;
    note_input(path);
    if (stat(path, &status) || access(path, R_OK))
        return tb_fail(error, "cannot read %s: %s", path, strerror(errno));
    if (!S_ISREG(status.st_mode))
        return tb_fail(error, "%s is not a regular file", path);
    return status.st_size == tensor_bytes(tensor) ||
           tb_fail(error, "%s has %" PRId64 " bytes, but %s %s needs %" PRId64, path,
                   (int64_t)status.st_size, tb_dtype_name(tensor->dtype),
                   tb_show_shape(tensor).text, tensor_bytes(tensor));
}

bool bin_read(const char *path, const tb_tensor *tensor, tb_error *error) {
    if (!bin_fits(path, tensor, error))
        return false;
    size_t bytes = tensor_bytes(tensor);
    FILE *file = fopen(path, "rb");
    bool ok = (file && fread(tensor->data, 1, bytes, file) == bytes) ||
              tb_fail(error, "cannot read all of %s: %s", path, strerror(errno));
    if (file)
        fclose(file);
    unsigned char *truths = tensor->data;
    for (size_t i = 0; tensor->dtype == TB_BOOL && i < bytes; i++)
        truths[i] = truths[i] != 0;
    return ok;
}

bool bin_write(const char *path, const tb_tensor *tensor, tb_error *error) {
    return write_output("--out", path, tensor->data, tensor_bytes(tensor), error);
}
