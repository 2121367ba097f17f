// From a matrix of edge elements, in double precision, to matrices on the vertices.
#pragma once

#include <lafem/arch/engine/for_each.hpp>
#include <lafem/arch/sparse/csr_view.hpp>

namespace lafem::detail::arch {

/// Half of each edge as a vector, in the scale of its unknown. It is zero for an edge that lacks a vertex,
/// as those at a boundary do whose vertices were removed.
template <class W>
struct FindTangent {
  static constexpr const char* name = "edge_tangents";
  using Types = WideTypes;
  SplitView gradient;
  const double* coordinates;  ///< with the ghosts'
  int dimensions;
  double* tangents;  ///< those of an edge are adjacent
  FirstIndex* not_an_edge;

  LAFEM_HOST_DEVICE void operator()(Index edge) const {
    double* const tangent = tangents + edge * dimensions;
    for (int d = 0; d < dimensions; ++d) tangent[d] = 0;
    int ends = 0;
    W sum{};
    double size = 0;
    gradient.each_in<W>(edge, [&](Index vertex, W value) {
      ends += value == W{} ? 0 : 1;
      sum += value;
      size += magnitude(value);
      for (int d = 0; d < dimensions; ++d) tangent[d] += real(value) * coordinates[vertex * dimensions + d];
    });
    if (ends > 2 || !is_finite(size) || (ends == 2 && magnitude(sum) > 1e-6 * size)) not_an_edge->note(edge);
    for (int d = 0; d < dimensions; ++d) tangent[d] = ends == 2 ? tangent[d] / 2 : 0;
  }
};

/// Turns a copy of the gradient into the matrix that takes the mean of an edge's ends, times one component of
/// its tangent if there are tangents.
template <class W>
struct AverageEnds {
  static constexpr const char* name = "edge_tangents";
  using Types = WideTypes;
  SplitView matrix;
  const double* component;
  int dimensions;

  LAFEM_HOST_DEVICE void operator()(Index edge) const {
    const double weight = component != nullptr ? component[edge * dimensions] : 1;
    matrix.each_in<W>(edge, [&](Index /*vertex*/, W& value) { value = cast<W>(value == W{} ? 0 : weight); });
  }
};

/// a_ef becomes (Re a_ef + imaginary_weight Im a_ef) t_e . t_f, for the edges' tangents t.
template <class W>
struct WeighByTangents {
  static constexpr const char* name = "edge_tangents";
  using Types = WideTypes;
  SplitView a;
  const double* tangents;  ///< with the ghosts'
  int dimensions;
  double imaginary_weight;

  LAFEM_HOST_DEVICE void operator()(Index edge) const {
    a.each_in<W>(edge, [&](Index other, W& value) {
      double product = 0;
      for (int d = 0; d < dimensions; ++d)
        product += tangents[edge * dimensions + d] * tangents[other * dimensions + d];
      value = cast<W>((real(value) + imaginary_weight * imag(value)) * product);
    });
  }
};

/// The size of the terms that a diagonal entry of P^T A P is the sum of: that of p_ev^2 |a_ee| over a row of
/// P^T.
template <class W>
struct SizeOfTerms {
  static constexpr const char* name = "vertex_matrices";
  using Types = WideTypes;
  SplitView restriction;
  const W* inverse_diagonal;  ///< of A, with the ghosts'
  double* sizes;

  LAFEM_HOST_DEVICE void operator()(Index vertex) const {
    double size = 0;
    restriction.each_in<W>(vertex, [&](Index edge, W value) {
      if (!(inverse_diagonal[edge] == W{})) size += abs2(value) / magnitude(inverse_diagonal[edge]);
    });
    sizes[vertex] = size;
  }
};

/// The factor q of each vertex that makes q^2 times its diagonal entry positive; or zero, if that entry is no
/// more than the rounding error of its terms.
template <class W>
struct FindPhase {
  static constexpr const char* name = "vertex_matrices";
  using Types = WideTypes;
  CsrView own;
  const double* sizes;
  double noise;
  Cell* phases;
  W* factors;  ///< the same for a complex matrix, and for a real one their magnitudes

  LAFEM_HOST_DEVICE void operator()(Index vertex) const {
    const Cell diagonal = cast<Cell>(own.value<W>(own.find(vertex, vertex)));
    const double size = magnitude(diagonal);
    Cell phase{};
    if (size > noise * sizes[vertex]) {  // the conjugate of the root of diagonal / size
      const double cosine = smaller(1.0, larger(-1.0, diagonal.re / size));
      phase = {__builtin_sqrt((1 + cosine) / 2),
               (diagonal.im < 0 ? 1 : -1) * __builtin_sqrt((1 - cosine) / 2)};
    }
    phases[vertex] = phase;
    if constexpr (is_complex<W>) factors[vertex] = phase;
    else factors[vertex] = magnitude(phase);
  }
};

/// a_vw becomes Re(q_v a_vw q_w), and the diagonal rises by the rounding error of its terms, so that the
/// matrix is definite. A vertex whose q is zero stands alone.
template <class W>
struct MakeDefinite {
  static constexpr const char* name = "vertex_matrices";
  using Types = WideTypes;
  SplitView a;
  const Cell* phases;  ///< with the ghosts'
  const double* sizes;
  double noise;
  double spare_diagonal;  ///< for a vertex without edges

  LAFEM_HOST_DEVICE void operator()(Index vertex) const {
    const double rise = phases[vertex] == Cell{} ? (sizes[vertex] > 0 ? sizes[vertex] : spare_diagonal)
                                                 : noise * sizes[vertex];
    a.each_in<W>(vertex, [&](Index other, W& value) {
      value = cast<W>((phases[vertex] * cast<Cell>(value) * phases[other]).re + (other == vertex ? rise : 0));
    });
  }
};

}  // namespace lafem::detail::arch
