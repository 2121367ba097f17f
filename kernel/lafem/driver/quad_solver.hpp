// Solutions in quadruple precision, on the CPU: an outer loop in Quad around a Solver<double>. All is inline,
// so that the library itself needs no Boost.
#pragma once

#include <lafem/container/sparse/sparse_matrix_csr.hpp>
#include <lafem/driver/solver.hpp>
#include <lafem/scalar/quad.hpp>
#include <lafem/util/error.hpp>
#include <lafem/util/parallel.hpp>

#include <algorithm>
#include <cmath>
#include <limits>
#include <span>
#include <vector>

namespace lafem {

/// A vector of Quad on the host, with what an outer loop needs.
class QuadVector {
 public:
  /// Makes a vector of zeros.
  explicit QuadVector(Index size) : entries_(checked(size)) {}

  /// Copies a vector from any Context, exactly.
  explicit QuadVector(const DenseVector<double>& x) {
    const std::vector<double> entries = x.to_vector();
    entries_.assign(entries.begin(), entries.end());
  }

  /// The number of entries.
  Index size() const { return std::ssize(entries_); }

  /// The entries themselves, without a copy.
  std::span<Quad> span() { return entries_; }
  std::span<const Quad> span() const { return entries_; }

  /// Returns `factor` times the entries, rounded to double, in the given Context.
  DenseVector<double> to_double(const Context& context, const Quad& factor = 1) const {
    std::vector<double> rounded(entries_.size());
    std::ranges::transform(entries_, rounded.begin(),
                           [&](const Quad& value) { return static_cast<double>(factor * value); });
    return {context, rounded};
  }

  /// y += a x
  void axpy(const QuadVector& x, const Quad& a) {
    require_size("axpy", x.size());
    for (Index i = 0; i < size(); ++i) entries_[i] += a * x.entries_[i];
  }

  /// The sum of y_i x_i, taken in Quad, where y is the receiver.
  Quad dot(const QuadVector& x) const {
    require_size("dot", x.size());
    Quad sum = 0;
    for (Index i = 0; i < size(); ++i) sum += entries_[i] * x.entries_[i];
    return sum;
  }

  /// The Euclidean norm, as the square root of the dot product with itself.
  Quad norm2() const { return sqrt(dot(*this)); }

 private:
  friend class QuadMatrixCSR;

  static Index checked(Index size) {
    return size >= 0 ? size
                     : throw ArgumentError("a QuadVector cannot have " + std::to_string(size) + " entries");
  }

  void require_size(const std::string& operation, Index wanted) const {
    if (size() != wanted)
      throw ArgumentError(operation + ": the sizes differ, " + std::to_string(size()) + " and " +
                          std::to_string(wanted));
  }

  std::vector<Quad> entries_;
};

/// A CSR matrix of Quad on the host.
class QuadMatrixCSR {
 public:
  /// Copies a matrix of doubles, whose values can then be set more exactly.
  explicit QuadMatrixCSR(const SparseMatrixCSR<double>& a)
      : pattern_(a.clone(Context(Backend::generic))), values_(a.values()) {}

  /// Copies entries in any order. Those in the same place are summed, in Quad.
  static QuadMatrixCSR from_triplets(Index rows, Index columns, std::span<const Triplet<Quad>> entries) {
    std::vector<Triplet<double>> places(entries.size());
    std::ranges::transform(entries, places.begin(), [](const Triplet<Quad>& entry) {
      return Triplet<double>{entry.row, entry.column, 0};
    });
    QuadMatrixCSR a(SparseMatrixCSR<double>::from_triplets(Context(Backend::generic), rows, columns, places));
    const IndexSpan offsets = a.pattern_.row_offsets();
    const std::int32_t* const indices = a.pattern_.column_indices();
    for (const auto& [row, column, value] : entries)
      a.values()[std::lower_bound(indices + offsets[row], indices + offsets[row + 1], column) - indices] +=
          value;
    return a;
  }

  /// The size of y in y = A x.
  Index rows() const { return pattern_.rows(); }

  /// The size of x in y = A x.
  Index columns() const { return pattern_.columns(); }

  /// The stored values, in the order of CSR. Writing to them changes the matrix.
  std::span<Quad> values() { return values_.span(); }

  /// Returns a copy with the values rounded to double, in the given Context.
  SparseMatrixCSR<double> to_double(const Context& context) const {
    SparseMatrixCSR<double> a = pattern_.clone(context);
    a.values().copy(values_.to_double(pattern_.context()));
    return a;
  }

  /// y = A x
  void apply(QuadVector& y, const QuadVector& x) const {
    y.require_size("apply", rows());
    x.require_size("apply", columns());
    if (&x == &y) throw ArgumentError("apply: the output overlaps the input vector");
    const IndexSpan offsets = pattern_.row_offsets();
    const std::int32_t* const indices = pattern_.column_indices();
    detail::parallel_ranges(rows(), 256, [&](Index first, Index end) {
      for (Index row = first; row < end; ++row) {
        Quad sum = 0;
        for (Index k = offsets[row]; k < offsets[row + 1]; ++k)
          sum += values_.entries_[k] * x.entries_[indices[k]];
        y.entries_[row] = sum;
      }
    });
  }

 private:
  SparseMatrixCSR<double> pattern_;
  QuadVector values_;
};

/// Iterative refinement to a tolerance that may lie far below double precision's; the residual is computed in
/// Quad. The corrections are solved for in `context`, with these options. A filter is refused.
inline SolveResult solve(const Context& context, const QuadMatrixCSR& a, QuadVector& x, const QuadVector& b,
                         const SolveOptions& options = {}) {
  if (!options.filter.empty())
    throw ArgumentError("solve: filters do not work on Quad; eliminate the constraints from the matrix");
  SolveResult result;
  SolveOptions inner = options;
  if (options.progress)
    inner.progress = [&](Index iteration, double estimate) {
      options.progress(result.iterations + iteration, result.relative_residual * estimate);
    };
  inner.tolerance = std::max(options.tolerance, 1e-6);
  Solver<double> solver(a.to_double(context), options.tolerance >= 0 ? inner : options);
  const Quad reference = b.norm2();
  if (reference == 0) x = QuadVector(x.size());

  QuadVector r(a.rows());
  for (Quad before = 0;;) {
    a.apply(r, x);
    r.axpy(b, -1);
    const Quad norm = r.norm2();
    result.relative_residual = reference == 0 ? 0 : static_cast<double>(norm / reference);
    result.history.push_back(result.relative_residual);
    if (result.relative_residual <= options.tolerance)
      return result.status = SolveStatus::converged, result.message = "", result;
    const bool has_stalled = result.history.size() > 1 && !(norm < before / 2);
    if (has_stalled || result.iterations >= options.max_iterations) {
      if (!result.converged()) return result;
      result.status = has_stalled ? SolveStatus::stagnated : SolveStatus::max_iterations;
      result.message = has_stalled ? "the true residual stagnated; try a tolerance above it"
                                   : "the limit of iterations was reached; try a higher limit";
      return result;
    }
    before = norm;

    const Quad unit = isfinite(norm) ? norm : Quad(1);
    DenseVector<double> correction(context, a.rows());
    solver.set_limits(inner.tolerance, options.max_iterations - result.iterations);
    SolveResult pass = solver.solve(correction, r.to_double(context, -1 / unit));
    x.axpy(QuadVector(correction), unit);
    pass.iterations += result.iterations;
    pass.solve_seconds += result.solve_seconds;
    pass.history = std::move(result.history);
    pass.backward_error = std::numeric_limits<double>::quiet_NaN();  // these two were the correction's
    pass.at_rounding_floor = false;
    result = std::move(pass);
  }
}

/// Refines x in Quad, and solves for the corrections in the default Context.
inline SolveResult solve(const QuadMatrixCSR& a, QuadVector& x, const QuadVector& b,
                         const SolveOptions& options = {}) {
  return solve(Context(), a, x, b, options);
}

}  // namespace lafem
