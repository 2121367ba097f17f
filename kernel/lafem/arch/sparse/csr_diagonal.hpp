#pragma once

#include <lafem/arch/engine/for_each.hpp>
#include <lafem/arch/engine/vector_view.hpp>
#include <lafem/arch/sparse/csr_view.hpp>

namespace lafem::detail::arch {

/// The first row of each kind.
struct RowSurvey {
  FirstIndex not_finite;
  FirstIndex empty;          ///< no entry but zeros
  FirstIndex zero_diagonal;  ///< or one so small that its inverse overflows
  FirstIndex beyond_single;  ///< an inverse diagonal that single precision cannot hold in full
};

template <class V>
struct InvertDiagonal {
  static constexpr const char* name = "invert_diagonal";
  using W = Wide<V>;
  CsrView a;
  W* inverse;
  RowSurvey* survey;

  LAFEM_HOST_DEVICE void operator()(Index row) const {
    W diagonal{};
    bool finite = true;
    bool empty = true;
    for (Index k = a.offsets[row], end = a.offsets[row + 1]; k < end; ++k) {
      const V value = static_cast<const V*>(a.values)[k];
      if (a.indices[k] == row) diagonal = cast<W>(value);
      finite = finite && is_finite(value);
      empty = empty && value == V{};
    }
    const W inverted = cast<W>(1.0) / diagonal;
    inverse[row] = inverted;
    if (!finite) survey->not_finite.note(row);
    if (empty) survey->empty.note(row);
    if (!is_finite(inverted)) survey->zero_diagonal.note(row);
    if (magnitude(inverted) < 0x1p-126 || magnitude(inverted) > 0x1p127) survey->beyond_single.note(row);
  }
};

/// inverse_i = 1 / a_ii in double precision; surveys the rows on the way.
inline void invert_diagonal(const Queue& queue, const VectorView& inverse, const CsrView& a,
                            RowSurvey* survey) {
  with_arithmetic_type(a.format, [&](auto value) {
    using V = decltype(value);
    for_each(queue, a.rows, InvertDiagonal<V>{a, static_cast<Wide<V>*>(inverse.data), survey});
  });
}

}  // namespace lafem::detail::arch
