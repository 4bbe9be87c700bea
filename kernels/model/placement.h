/* The order in which threads take a machine's CPUs. */
#ifndef KERNELS_MODEL_PLACEMENT_H
#define KERNELS_MODEL_PLACEMENT_H

#include "kernels/model/machine.h"

typedef enum { TB_PIN_COMPACT, TB_PIN_SCATTER, TB_PIN_NONE } tb_pin;

/* Gives each thread a usable CPU, by its number in the operating system. Every core gets a thread
 * before any gets a second, and no CPU repeats until all are taken. `compact` fills one cache and
 * package after another; `scatter` takes turns among them. False if memory runs out. */
bool tb_place(const tb_machine *machine, tb_pin pin, int threads, int *cpus);

#endif
