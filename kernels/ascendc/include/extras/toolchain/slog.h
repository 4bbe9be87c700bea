/* The toolkit's own log, on which projects build their macros. */
#ifndef TILEBENCH_ASCENDC_SLOG_H
#define TILEBENCH_ASCENDC_SLOG_H

#include "../../host/log.h"

enum { DLOG_DEBUG, DLOG_INFO, DLOG_WARN, DLOG_ERROR, DLOG_NULL };
enum { OP = 63 };

inline int CheckLogLevel(int, int level) {
    return level == DLOG_ERROR;
}

#define dlog_debug TB_HOST_NOTE
#define dlog_info TB_HOST_NOTE
#define dlog_warn TB_HOST_NOTE
#define dlog_error TB_HOST_ERROR
#define DlogRecord(module, level, ...)                                                             \
    do {                                                                                           \
        if (CheckLogLevel(module, level))                                                          \
            TB_HOST_COMPLAIN(__VA_ARGS__);                                                         \
    } while (0)

#endif
