#include "bench/measure/timer.h"

#include <vector>

#include <benchmark/benchmark.h>

namespace {

/* The default reporter prints, and does not survive a second run. */
struct Collector : benchmark::BenchmarkReporter {
    std::vector<Run> runs;

    bool ReportContext(const Context &) override {
        return true;
    }
    void ReportRuns(const std::vector<Run> &reported) override {
        runs.insert(runs.end(), reported.begin(), reported.end());
    }
};

/* The command hides the BENCHMARK_* variables. That leaves V, which makes the library talk. */
void initialize() {
    static char program[] = "tilebench", quiet[] = "--v=0";
    static char *argv[] = {program, quiet}; /* the library keeps pointers into it */
    static int argc = 2;
    if (argc == 2)
        benchmark::Initialize(&argc, argv);
}

} // namespace

double time_calls(void (*function)(void *), void *argument, int64_t calls) {
    initialize();
    auto body = [=](benchmark::State &state) {
        while (state.KeepRunning())
            function(argument);
    };
    /* NOLINTNEXTLINE(clang-analyzer-cplusplus.NewDeleteLeaks): the registry owns it */
    benchmark::RegisterBenchmark("calls", body)->Iterations(calls)->UseRealTime();
    Collector collector;
    benchmark::RunSpecifiedBenchmarks(&collector);
    benchmark::ClearRegisteredBenchmarks();
    if (collector.runs.size() != 1 || static_cast<int64_t>(collector.runs[0].iterations) != calls)
        return -1;
    return collector.runs[0].real_accumulated_time / static_cast<double>(calls);
}
