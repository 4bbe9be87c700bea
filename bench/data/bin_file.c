#include "bench/data/bin_file.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>

#include "bench/base/errors.h"
#include "bench/base/files.h"
#include "bench/base/memory.h"
#include "bench/data/npy.h"

static bool is_npy(const char *path) {
    const char *dot = strrchr(path, '.');
    return dot && !strcasecmp(dot, ".npy");
}

/* At the first element; or NULL. */
static FILE *open_elements(const char *path, const tb_tensor *tensor, npy_layout *layout,
                           tb_error *error) {
    struct stat status = {0};
    note_input(path);
    if (!stat(path, &status) && !S_ISREG(status.st_mode)) {
        tb_fail(error, "%s is not a regular file", path);
        return NULL;
    }
    FILE *file = fopen(path, "rb");
    if (!file) {
        tb_fail(error, "cannot read %s: %s", path, strerror(errno));
        return NULL;
    }
    *layout = (npy_layout){0};
    if (is_npy(path) && !npy_read_header(file, tensor, layout, error))
        fail_within(error, "%s", path);
    else if (status.st_size != layout->header_bytes + tensor_bytes(tensor))
        tb_fail(error, "%s has %" PRId64 " bytes, but %s %s needs %" PRId64, path,
                (int64_t)status.st_size, tb_dtype_name(tensor->dtype), tb_show_shape(tensor).text,
                layout->header_bytes + tensor_bytes(tensor));
    else
        return file;
    fclose(file);
    return NULL;
}

bool bin_fits(const char *path, const tb_tensor *tensor, tb_error *error) {
    FILE *file = open_elements(path, tensor, &(npy_layout){0}, error);
    return file && !fclose(file);
}

bool bin_read(const char *path, const tb_tensor *tensor, tb_error *error) {
    npy_layout layout;
    FILE *file = open_elements(path, tensor, &layout, error);
    if (!file)
        return false;
    size_t bytes = tensor_bytes(tensor);
    bool ok = fread(tensor->data, 1, bytes, file) == bytes ||
              tb_fail(error, "cannot read all of %s: %s", path, strerror(errno));
    fclose(file);
    npy_rearrange(layout, tensor);
    unsigned char *truths = tensor->data;
    for (size_t i = 0; tensor->dtype == TB_BOOL && i < bytes; i++)
        truths[i] = truths[i] != 0;
    return ok;
}

bool bin_write(const char *path, const tb_tensor *tensor, tb_error *error) {
    if (!is_npy(path))
        return write_output("--out", path, tensor->data, tensor_bytes(tensor), error);
    autofree char *bytes = NULL;
    size_t size;
    FILE *whole = or_die(open_memstream(&bytes, &size));
    npy_write_header(whole, tensor);
    fwrite(tensor->data, 1, tensor_bytes(tensor), whole);
    return fclose(whole) ? tb_fail(error, "out of memory")
                         : write_output("--out", path, bytes, size, error);
}
