/* Ascend C on the CPU. This is tilebench's own, independent implementation of
 * the interface: types and forwards here, and the work in libtilebench. */
#ifndef TILEBENCH_KERNEL_OPERATOR_H
#define TILEBENCH_KERNEL_OPERATOR_H

#include "device/aliases.h"
#include "device/compound.h"
#include "device/copies.h"
#include "device/cube.h"
#include "device/expressions.h"
#include "device/launch.h"
#include "device/lists.h"
#include "device/order.h"
#include "device/queues.h"
#include "device/rearrange.h"
#include "device/reduce.h"
#include "device/rowwise.h"
#include "device/scalars.h"
#include "device/vector.h"

#if __has_include("kernel_tiling/kernel_tiling.h")
#include "kernel_tiling/kernel_tiling.h"
#endif

#endif
