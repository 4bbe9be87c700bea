#include "bench/measure/timer.h"

#include <string>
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

/* Each flag takes its default from the environment, and only a command line overrides that. */
void override_environment() {
    static std::string words[] = {
        "tilebench",
        "--benchmark_list_tests=false",
        "--benchmark_filter=.",
        "--benchmark_min_warmup_time=0",
        "--benchmark_repetitions=1",
        "--benchmark_report_aggregates_only=false",
        "--benchmark_display_aggregates_only=false",
        "--benchmark_format=console",
        "--benchmark_out=",
        "--benchmark_out_format=json",
        "--benchmark_color=false",
        "--benchmark_perf_counters=",
        "--benchmark_time_unit=ns",
        "--v=0",
    };
    static std::vector<char *> argv; /* the library keeps pointers into it */
    if (!argv.empty())
        return;
    for (auto &word : words)
        argv.push_back(word.data());
    int argc = static_cast<int>(argv.size());
    benchmark::Initialize(&argc, argv.data());
}

} // namespace

double time_calls(void (*function)(void *), void *argument, int64_t calls) {
    override_environment();
    auto body = [=](benchmark::State &state) {
        while (state.KeepRunning())
            function(argument);
    };
    /* NOLINTNEXTLINE(clang-analyzer-cplusplus.NewDeleteLeaks): the registry owns it */
    benchmark::RegisterBenchmark("calls", body)->Iterations(calls)->UseRealTime();
    Collector collector;
    benchmark::RunSpecifiedBenchmarks(&collector);
    benchmark::ClearRegisteredBenchmarks();
    if (collector.runs.size() != 1 || collector.runs[0].iterations != calls)
        return -1;
    return collector.runs[0].real_accumulated_time / static_cast<double>(calls);
}
