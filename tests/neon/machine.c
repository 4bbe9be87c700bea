/* Stands in for hwloc in the Arm build of the vector tests. */
#include "kernels/model/machine.h"

#include <stddef.h>

const tb_machine *tb_this_machine(void) {
    return NULL;
}
