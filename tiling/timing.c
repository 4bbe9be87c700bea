#include "tiling/timing.h"

#include <math.h>

void tb_fitted_values(const tb_timing *timing, double values[TB_FITTED_COUNT]) {
    values[TB_LAUNCH_US] = timing->launch_us;
    values[TB_CORE_LAUNCH_NS] = 1000 * timing->core_launch_us;
    values[TB_SUSTAINED_GBPS] = timing->sustained_gbps;
    values[TB_COPY_IN_GBPS] = timing->in->sustained_gbps;
}

static tb_dma faster(const tb_dma *dma, double factor) {
    return (tb_dma){dma->latency_ns, factor * dma->link_gbps, factor * dma->sustained_gbps};
}

void tb_fit_timing(const tb_timing *base, const double values[TB_FITTED_COUNT],
                   tb_fitted_timing *fitted) {
    double factor = values[TB_COPY_IN_GBPS] / base->in->sustained_gbps;
    fitted->in = faster(base->in, factor);
    fitted->out = faster(base->out, factor);
    fitted->timing = (tb_timing){
        .memory_gbps = fmax(base->memory_gbps, values[TB_SUSTAINED_GBPS]),
        .unaligned_cost = base->unaligned_cost,
        .in = &fitted->in,
        .out = &fitted->out,
        .calibrated = TB_ON_PROFILES,
        .sustained_gbps = values[TB_SUSTAINED_GBPS],
        .launch_us = values[TB_LAUNCH_US],
        .core_launch_us = values[TB_CORE_LAUNCH_NS] / 1000,
    };
}

const char *tb_calibration_text(const tb_timing *timing) {
    static const char *const texts[] = {
        [TB_UNCALIBRATED] = "uncalibrated",
        [TB_ON_PUBLISHED_TIMINGS] = "calibrated on published timings",
        [TB_ON_PROFILES] = "calibrated on profiles",
    };
    return texts[timing->calibrated];
}
