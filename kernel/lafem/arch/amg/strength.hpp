// Which couplings are strong. Sizes are taken after scaling by the diagonal, and compared with the largest of
// both ends, so that neither the stencil's width nor a jump in the coefficient moves the threshold.
#pragma once

#include <lafem/arch/sparse/pattern_tasks.hpp>

namespace lafem::detail::arch {

/// A matrix with the scales that give it a unit diagonal.
template <class W>
struct Couplings {
  CsrView a;
  const double* scales;

  /// A real coupling counts only if it is negative: along the others, smooth errors need not be alike.
  LAFEM_HOST_DEVICE float size(Index row, Index k) const {
    const double value = is_complex<W> ? magnitude(a.value<W>(k)) : -real(a.value<W>(k));
    return a.indices[k] == row ? 0 : static_cast<float>(value * (scales[row] * scales[a.indices[k]]));
  }
};

/// The largest coupling of each row; zero if a smoother alone copes with the row, as with a Dirichlet value.
///
/// Stretched quadrilaterals and hexahedra have positive couplings of half that size. Those across their
/// diagonals have a quarter, but 0.35 beside a free boundary, and must stay weak; so such a row's largest
/// counts for more.
template <class W>
struct FindLargestCoupling {
  static constexpr const char* name = "amg_strength";
  using Types = WideTypes;
  Couplings<W> c;
  Couplings<W> ghost;  ///< the rows' further entries, if it has any
  float* largest;
  float stretched_factor;
  const float* border;  ///< if not null, a coupling of each row that neither part holds

  LAFEM_HOST_DEVICE CsrView& walked() { return c.a; }

  LAFEM_HOST_DEVICE void operator()(Index row) const {
    constexpr double negligible_sum = 0.05;  // beside the diagonal
    constexpr float stretched_share = 0.4F;
    float most = border != nullptr ? border[row] : 0;
    float opposed = 0;
    double sum = most > 0 ? most / abs2(c.scales[row]) : 0;
    const auto scan = [&](const Couplings<W>& part) {
      for (Index k = part.a.offsets[row], end = part.a.offsets[row + 1]; k < end; ++k) {
        const float size = part.size(row, k);
        most = larger(most, size);
        opposed = larger(opposed, -size);
        sum += magnitude(part.a.template value<W>(k));
      }
    };
    scan(c);
    if (ghost.a.nonzeros > 0) scan(ghost);
    if (opposed > stretched_share * most) most *= stretched_factor;
    largest[row] = sum * c.scales[row] * c.scales[row] > 1 + negligible_sum ? most : 0;
  }
};

/// A row that has a largest coupling lists itself too.
template <class W>
struct ListStrong {
  static constexpr const char* name = "amg_strength";
  using Types = WideTypes;
  RowWriter out;
  Couplings<W> c;
  const float* largest;
  float threshold;

  LAFEM_HOST_DEVICE CsrView& walked() { return c.a; }

  LAFEM_HOST_DEVICE void operator()(Index row) const {
    out.write(row, [&](const auto& take) {
      const float own = largest[row];
      for (Index k = c.a.offsets[row], end = own > 0 ? c.a.offsets[row + 1] : k; k < end; ++k) {
        const Index column = c.a.indices[k];
        if (column == row ||
            (largest[column] > 0 && c.size(row, k) >= threshold * smaller(own, largest[column])))
          take(column, k);
      }
    });
  }
};

/// Sets the entries of the rows that are longer than usual.
template <class V>
struct SetLongRow {
  static constexpr const char* name = "amg_long_rows";
  using Types = List<float, double>;
  SplitView a;
  Index usual_length;
  V* entries;
  V value;

  LAFEM_HOST_DEVICE void operator()(Index row) const {
    if (a.length(row) > usual_length) entries[row] = value;
  }
};

}  // namespace lafem::detail::arch
