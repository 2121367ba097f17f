// The steps of a reduction-based coarsening of a real matrix with a positive diagonal. Arrays that neighbours
// read have the ghosts' entries after the own ones.
#pragma once

#include <lafem/arch/sparse/pattern_tasks.hpp>
#include <lafem/util/random.hpp>

namespace lafem::detail::arch {

/// An unknown's standing in the choice of coarse points: fine, coarse, or between these its priority.
inline constexpr Column fine_point = 0;
inline constexpr Column coarse_point = 1 << 30;

/// Unknowns that many others depend on come first. One that depends on none needs no coarse level.
struct RankPoint {
  static constexpr const char* name = "amg_split";
  SplitView sources;  ///< the strong couplings with the diagonal, and their transpose
  SplitView dependants;
  Index first_row;
  Column* standings;

  LAFEM_HOST_DEVICE void operator()(Index row) const {
    constexpr int lot_bits = 22;
    const auto lot = static_cast<Column>(random_bits(first_row + row) >> (64 - lot_bits));
    const auto influence = static_cast<Column>(smaller<Index>(dependants.length(row), 254));
    standings[row] = sources.length(row) > 1 ? (influence << lot_bits) + lot + 1 : fine_point;
  }
};

/// A round of PMIS (De Sterck, Yang and Heys, 2006). An unknown becomes fine once it depends on a coarse one,
/// and coarse if no undecided neighbour outranks it.
struct SplitPoint {
  static constexpr const char* name = "amg_split";
  SplitView sources;
  SplitView dependants;
  const Column* of_sources;  ///< the standings so far, with the ghosts of each of the two
  const Column* of_dependants;
  Column* standings;
  FirstIndex* undecided;

  LAFEM_HOST_DEVICE void operator()(Index row) const {
    const Column own = standings[row] = of_sources[row];
    if (own == fine_point || own == coarse_point) return;
    Column highest = own;
    sources.each_in<double>(
        row, [&](Index column, double /*value*/) { highest = larger(highest, of_sources[column]); });
    dependants.each_in<double>(row, [&](Index column, double /*value*/) {
      if (of_dependants[column] != coarse_point) highest = larger(highest, of_dependants[column]);
    });
    if (highest == coarse_point) standings[row] = fine_point;
    else if (highest == own) standings[row] = coarse_point;
    else undecided->note(row);
  }
};

/// Each coarse point gets a column of its own.
struct ListCoarsePoint {
  static constexpr const char* name = "amg_split";
  const Column* standings;
  Index* lengths;

  LAFEM_HOST_DEVICE void operator()(Index row) const {
    lengths[row] = standings[row] == coarse_point ? 1 : 0;
  }
};

/// Overwrites the strong couplings with the weights that give a fine point the mean of its coarse sources.
struct AverageSources {
  static constexpr const char* name = "amg_reduction";
  SplitView sources;
  const Column* standings;

  LAFEM_HOST_DEVICE void operator()(Index row) const {
    const auto counts = [&](Index column) {
      return standings[row] == coarse_point ? column == row : standings[column] == coarse_point;
    };
    double sum = 0;
    sources.each_in<double>(row, [&](Index column, double value) { sum += counts(column) ? value : 0; });
    sources.each_in<double>(
        row, [&](Index column, double& value) { value = counts(column) ? (sum != 0 ? value / sum : 1) : 0; });
  }
};

/// Overwrites A with a step of Jacobi's method on the fine points, I - D^-1 A, which leaves the coarse ones
/// alone.
struct RelaxFinePoint {
  static constexpr const char* name = "amg_reduction";

  /// D is at least this share of the row's other magnitudes. SUPG rows have up to twice the diagonal beside
  /// it, and coarse ones more: from 0.5 down the step diverges on some, and from 0.85 up it is needlessly
  /// short.
  static constexpr double least_diagonal = 0.7;

  SplitView a;
  const Column* standings;

  LAFEM_HOST_DEVICE void operator()(Index row) const {
    double diagonal = 0;
    double others = 0;
    a.each_in<double>(row, [&](Index column, double value) {
      if (column == row) diagonal = value;
      else others += magnitude(value);
    });
    const double size = larger(diagonal, least_diagonal * others);
    const double factor = standings[row] == coarse_point || size == 0 ? 0 : 1 / size;
    a.each_in<double>(row,
                      [&](Index column, double& value) { value = (column == row ? 1 : 0) - factor * value; });
  }
};

/// The diagonal matrix M with the least Frobenius norm of I - M A (Broker and Grote, 2002).
struct FitDiagonalInverse {
  static constexpr const char* name = "diagonal_scales";
  SplitView a;
  const double* inverse_diagonal;
  double* weights;

  LAFEM_HOST_DEVICE void operator()(Index row) const {
    const double inverse = inverse_diagonal[row];
    double squares = 0;
    a.each_in<double>(row, [&](Index /*column*/, double value) { squares += abs2(inverse * value); });
    weights[row] = squares > 0 ? inverse / squares : 0;
  }
};

}  // namespace lafem::detail::arch
