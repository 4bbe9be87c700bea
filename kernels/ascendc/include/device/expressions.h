/* Operators on whole local tensors, as in `dst = a + b`. The destination's size is the count. */
#ifndef TILEBENCH_DEVICE_EXPRESSIONS_H
#define TILEBENCH_DEVICE_EXPRESSIONS_H

#include "vector.h"

namespace tilebench {

/* An operator has no default arguments, but the conversion of its operand does. */
template <typename T> struct Located {
    Located(const LocalTensor<T> &from, TB_AC_HERE) : tensor(from), site(at) {
    }
    LocalTensor<T> tensor;
    Site site;
};

template <typename T> struct Expression {
    template <typename U> void store(const LocalTensor<U> &dst) const {
        compute(site, site.call == TB_AC_Compare ? a.GetSize() : dst.GetSize(), dst, a, b,
                int(mode));
    }
    tb_ac_site site;
    LocalTensor<T> a, b;
    AscendC::CMPMODE mode;
};

} // namespace tilebench

namespace AscendC {

#define TB_AC_OPERATOR(op, Name, mode)                                                             \
    template <typename T>                                                                          \
    tilebench::Expression<T> operator op(const LocalTensor<T> &a,                                  \
                                         const tilebench::Located<std::common_type_t<T>> &b) {     \
        return {b.site(TB_AC_##Name), a, b.tensor, CMPMODE::mode};                                 \
    }
TB_AC_OPERATOR(+, Add, EQ)
TB_AC_OPERATOR(-, Sub, EQ)
TB_AC_OPERATOR(*, Mul, EQ)
TB_AC_OPERATOR(/, Div, EQ)
TB_AC_OPERATOR(&, And, EQ)
TB_AC_OPERATOR(|, Or, EQ)
TB_AC_OPERATOR(<, Compare, LT)
TB_AC_OPERATOR(>, Compare, GT)
TB_AC_OPERATOR(==, Compare, EQ)
TB_AC_OPERATOR(<=, Compare, LE)
TB_AC_OPERATOR(>=, Compare, GE)
TB_AC_OPERATOR(!=, Compare, NE)
#undef TB_AC_OPERATOR

} // namespace AscendC

#endif
