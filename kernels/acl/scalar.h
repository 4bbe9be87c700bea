/* Scalars, which behave as Python numbers do in PyTorch: only their kind counts, not their width.
 */
#ifndef KERNELS_ACL_SCALAR_H
#define KERNELS_ACL_SCALAR_H

#include "kernels/acl/handles.h"

/* The dtype in which a tensor and a scalar operand combine. */
tb_dtype tb_scalar_promote(tb_dtype tensor, const aclScalar *scalar);

/* Add's or Sub's alpha for operands of this dtype. Refuses one of a higher kind, or out of range.
 */
bool tb_scalar_alpha(const aclScalar *alpha, tb_dtype dtype, bool subtracts, tb_value *value,
                     tb_error *error);

#endif
