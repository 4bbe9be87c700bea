/* The message behind aclGetRecentErrMsg(). */
#ifndef KERNELS_ACL_MESSAGE_H
#define KERNELS_ACL_MESSAGE_H

/* Leaves "FUNCTION: MESSAGE" for this thread to read. `function` may be NULL. */
void tb_acl_message(const char *function, const char *format, ...)
    __attribute__((cold, format(printf, 2, 3)));

/* A refusal is `return TB_REFUSE(status, function, format, ...)`. */
#define TB_REFUSE(status, ...) (tb_acl_message(__VA_ARGS__), (status))

#endif
