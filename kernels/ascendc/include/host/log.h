/* The macros with which host code logs and checks. Only errors are kept: the first is shown as the
 * reason why the code refuses a call. */
#ifndef TILEBENCH_ASCENDC_HOST_LOG_H
#define TILEBENCH_ASCENDC_HOST_LOG_H

#include "../extras/util/shape_util.h"

#define TB_HOST_COMPLAIN(...)                                                                      \
    do {                                                                                           \
        if (::tb_host::complaint && !*::tb_host::complaint)                                        \
            snprintf(::tb_host::complaint, TB_HOST_COMPLAINT, __VA_ARGS__);                        \
    } while (0)
#define TB_HOST_ERROR(who, ...) TB_HOST_COMPLAIN(__VA_ARGS__)
#define TB_HOST_NOTE(...) ((void)0)
#define TB_HOST_CHECK(fails, log, action)                                                          \
    if (fails) {                                                                                   \
        log;                                                                                       \
        action;                                                                                    \
    }
#define TB_HOST_CHECK_NULL(who, pointer, action)                                                   \
    TB_HOST_CHECK((pointer) == nullptr, TB_HOST_COMPLAIN("%s is null", #pointer), action)
#define TB_HOST_FAIL_IF_NULL(who, pointer) TB_HOST_CHECK_NULL(who, pointer, return ge::GRAPH_FAILED)
#define TB_HOST_RETURN_IF_NULL(who, pointer, value) TB_HOST_CHECK_NULL(who, pointer, return value)
#define TB_HOST_RETURN_IF(fails, value, who, ...)                                                  \
    TB_HOST_CHECK(fails, TB_HOST_COMPLAIN(__VA_ARGS__), return value)

#define OP_LOGD TB_HOST_NOTE
#define OP_LOGI TB_HOST_NOTE
#define OP_LOGW TB_HOST_NOTE
#define OP_EVENT TB_HOST_NOTE
#define OP_LOGD_FULL TB_HOST_NOTE
#define OPS_LOG_D TB_HOST_NOTE
#define OPS_LOG_I TB_HOST_NOTE
#define OPS_LOG_W TB_HOST_NOTE
#define OPS_LOG_D_FULL TB_HOST_NOTE

#define OP_LOGE TB_HOST_ERROR
#define OP_LOGE_WITHOUT_REPORT TB_HOST_ERROR
#define OPS_LOG_E TB_HOST_ERROR
#define OPS_LOG_E_WITHOUT_REPORT TB_HOST_ERROR
#define OPS_REPORT_VECTOR_INNER_ERR TB_HOST_ERROR
#define OPS_REPORT_CUBE_INNER_ERR TB_HOST_ERROR
#define VECTOR_INNER_ERR_REPORT_TILIING TB_HOST_ERROR
#define CUBE_INNER_ERR_REPORT TB_HOST_ERROR

#define OP_CHECK TB_HOST_CHECK
#define OP_CHECK_IF TB_HOST_CHECK
#define OP_TILING_CHECK TB_HOST_CHECK
#define OPS_CHECK TB_HOST_CHECK
#define OPS_ERR_IF TB_HOST_CHECK

#define OPS_LOG_E_IF_NULL TB_HOST_CHECK_NULL

#define OP_CHECK_NULL_WITH_CONTEXT TB_HOST_FAIL_IF_NULL
#define OPS_CHECK_NULL_WITH_CONTEXT TB_HOST_FAIL_IF_NULL

#define OPS_CHECK_NULL_WITH_CONTEXT_RET TB_HOST_RETURN_IF_NULL

#define OP_LOGE_IF TB_HOST_RETURN_IF

#endif
