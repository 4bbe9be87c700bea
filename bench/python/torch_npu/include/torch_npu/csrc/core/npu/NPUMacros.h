/* The macros and the unqualified names that torch_npu's headers give an extension. */
#pragma once

#include <string>
#include <vector>

#include <c10/util/Exception.h>

#include "acl/acl.h"

using std::string;
using std::vector;

#define C10_NPU_API
#define TORCH_NPU_API
#define ASCEND_LIKELY C10_LIKELY
#define ASCEND_UNLIKELY C10_UNLIKELY

/* These write to the toolkit's log, which tilebench does not keep. */
#define ASCEND_LOGD(...) ((void)0)
#define ASCEND_LOGI(...) ((void)0)
#define ASCEND_LOGW(...) ((void)0)
#define ASCEND_LOGE(...) ((void)0)

/* These add an error's number to its text. */
#define OPS_ERROR(code) ""
#define PTA_ERROR(code) ""

#define NPU_CHECK_ERROR(call, ...)                                                                 \
    do {                                                                                           \
        aclError npu_status = (call);                                                              \
        const char *npu_reason = npu_status ? aclGetRecentErrMsg() : nullptr;                      \
        TORCH_CHECK(!npu_status, #call " failed with ", npu_status, ": ",                          \
                    npu_reason ? npu_reason : "");                                                 \
    } while (0)
