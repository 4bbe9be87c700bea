/* Keeps the environment's settings for OpenMP and Google Benchmark from bending a measurement. */
#ifndef BENCH_CLI_ENVIRONMENT_H
#define BENCH_CLI_ENVIRONMENT_H

/* Call it first in main(). */
void prepare_threads(void);

/* And return from main() through this. */
int finish(int status);

#endif
