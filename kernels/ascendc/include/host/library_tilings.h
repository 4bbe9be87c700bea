/* The structures that high-level calls take from the host, listed once for both sides. Our calls
 * need only the extents. */
#ifndef TILEBENCH_ASCENDC_HOST_LIBRARY_TILINGS_H
#define TILEBENCH_ASCENDC_HOST_LIBRARY_TILINGS_H

#define TB_LIBRARY_TILINGS(STRUCT, FIELD)                                                          \
    STRUCT(SoftMaxTiling, FIELD(srcM) FIELD(srcK) FIELD(srcSize))                                  \
    STRUCT(LayerNormTiling, FIELD(bLength) FIELD(sLength) FIELD(hLength) FIELD(originalHLength))   \
    STRUCT(RmsNormTiling, FIELD(bLength) FIELD(sLength) FIELD(hLength) FIELD(originalHLength))     \
    STRUCT(TopkTiling, FIELD(tmpLocalSize))                                                        \
    STRUCT(PadTiling, FIELD(srcHeight) FIELD(srcWidth) FIELD(srcOriWidth))                         \
    STRUCT(UnPadTiling, FIELD(srcHeight) FIELD(srcWidth))

namespace AscendC {
enum class TopKMode { TOPK_NORMAL, TOPK_NSMALL };
}

#endif
