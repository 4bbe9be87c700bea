/* The structures that high-level calls take from the host, listed once for both sides. Our calls
 * need only the extents. */
#ifndef TILEBENCH_ASCENDC_HOST_LIBRARY_TILINGS_H
#define TILEBENCH_ASCENDC_HOST_LIBRARY_TILINGS_H

#define TB_LIBRARY_TILINGS(STRUCT, FIELD)                                                          \
    STRUCT(SoftMaxTiling, FIELD(srcM) FIELD(srcK) FIELD(srcSize))                                  \
    STRUCT(UnPadTiling, FIELD(srcHeight) FIELD(srcWidth))

#endif
