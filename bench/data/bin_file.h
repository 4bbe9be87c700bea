/* Raw .bin files: a contiguous tensor's bytes with no header, as NumPy's tofile() writes them.
 * A file named *.npy has the header that np.save() writes. */
#ifndef BENCH_DATA_BIN_FILE_H
#define BENCH_DATA_BIN_FILE_H

#include "kernels/tensor/tensor.h"

static inline int64_t tensor_bytes(const tb_tensor *tensor) {
    return tb_elements(tensor) * tb_dtype_size(tensor->dtype);
}

static inline void *element_at(const tb_tensor *tensor, int64_t index) {
    return (char *)tensor->data + index * tb_dtype_size(tensor->dtype);
}

/* Whether the file can be read and has the tensor's size. Needs no data. */
bool bin_fits(const char *path, const tb_tensor *tensor, tb_error *error);

/* A byte of a bool that is not 0 is read as 1. */
bool bin_read(const char *path, const tb_tensor *tensor, tb_error *error);

bool bin_write(const char *path, const tb_tensor *tensor, tb_error *error);

#endif
