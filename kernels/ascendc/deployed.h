/* A project's operator in a user's process. The command builds its libraries, and they run here. */
#ifndef KERNELS_ASCENDC_DEPLOYED_H
#define KERNELS_ASCENDC_DEPLOYED_H

#include "kernels/acl/handles.h"
#include "kernels/ascendc/include/tilebench_program.h"
#include "kernels/ascendc/program.h"

/* A builder that reads this prints the path of a kernel. One that reads nothing prints a line each
 * for the operator's class, its name, its chip, the sources of its host and of its kernel, and its
 * host's library. */
typedef struct {
    tb_host_call call;
    uint64_t tiling_key;
} tb_kernel_request;

typedef void tb_kernel_entry_function(uint8_t *const *addresses, void *tensors);

/* The operator as it is built for one length of DYNAMIC lists. */
typedef struct tb_deployed {
    char *builder;
    int list_length; /* 0 for the project's own */
    char class_name[TB_HOST_NAME], name[TB_HOST_NAME];
    char host_file[512], kernel_file[512];
    const tb_target *target;
    const tb_host_functions *host;
    tb_host_prototype prototype;
    struct tb_loaded_kernel *kernels;
    struct tb_deployed *next;
} tb_deployed;

/* Each is NULL with a message for aclGetRecentErrMsg(). */
tb_deployed *tb_load_host(tb_operator *op, int list_length);
tb_kernel_entry_function *tb_load_kernel(tb_deployed *d, const tb_host_call *call, uint64_t key);

/* A call of it, with the caller's views of its tensors. */
typedef struct {
    tb_host_tiling tiling;
    tb_kernel_entry_function *entry;
    tb_deployed *op;
    tb_host_call host;
    tb_tensor views[TB_HOST_TENSORS];
} tb_deployed_call;

/* arguments.c: fills the last three, from the zeroes that it is given. */
aclnnStatus tb_bind_arguments(tb_operator *op, const tb_argument *arguments, bool with_outputs,
                              tb_deployed_call *c);

#endif
