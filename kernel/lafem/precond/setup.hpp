// A preconditioner has two halves. Its Setup holds what is costly and outlives the matrix's values:
// multigrid's transfers, a direct solver's ordering. The Setup hands out an ApproximateInverse for the
// present values, in whatever precision is wanted. A Solver and a public part both own a Setup.
#pragma once

#include <lafem/analysis/nodes.hpp>
#include <lafem/arch/copy.hpp>
#include <lafem/arch/indexed.hpp>
#include <lafem/precond/surveyed_matrix.hpp>
#include <lafem/solver/result.hpp>

namespace lafem::detail {

/// Thrown, on all ranks, by a set-up that the matrix's values defeat.
struct Unusable {
  SolveStatus status;
  Index row;          ///< its global index, or -1 if the fault is not in a row of the given matrix
  std::string fault;  ///< what the row has, or else a whole statement
};

/// "row 4 (5 counting from 1) has ...", or the fault alone if there is no row.
std::string row_text(Index row, std::string_view fault);

/// The precision of each level: the listed ones, of which the last holds for the rest, or else the usual one.
/// A preconditioner without levels takes the usual one.
struct LevelPrecisions {
  Precision usual;
  std::vector<Precision> listed{};

  friend bool operator==(const LevelPrecisions&, const LevelPrecisions&) = default;

  Precision of(std::size_t level) const {
    const Precision own = listed.empty() ? usual : listed[smaller(level, listed.size() - 1)];
    return own == Precision::mixed ? usual : own;
  }
};

/// How a rank's unknowns were reordered. The arrays are empty if they were not.
struct UsersOrder {
  Array<Column> rows{};         ///< the user's number of each row
  Array<Column> places{};       ///< the inverse of that
  Array<Column> coordinates{};  ///< each row's place among coordinates that come node by node

  /// y_i = x_order(i), for one of these.
  static void gather(const Context& context, const VectorView& y, const VectorView& x,
                     const Array<Column>& order) {
    if (order.size() == 0) arch::copy(context, y, x);
    else arch::gather(context, y, x, {y.size, x.size, y.size, {order.data(), false}, {}, {}});
  }
};

/// What a set-up needs to know of the matrix, besides its entries.
struct MatrixTraits {
  Format format;  ///< that the user gave it in
  Nodes nodes{};
  bool hermitian = true;
  double scale = 1;  ///< the matrix is the user's times this
  decltype(SolveOptions::setup_progress) on_stage{};
  UsersOrder users_order{};

  /// The size of the blocks of adjacent unknowns.
  int block_size() const { return nodes.are_adjacent() ? nodes.size : 1; }

  /// Tells the user's callback what the set-up does next. It may throw.
  void announce(std::string_view stage) const {
    if (on_stage) on_stage(stage);
  }

  /// The relative error that assembly leaves in an entry or in a row's sum: a thousand roundings of a double,
  /// or ten of a float.
  double assembly_noise() const { return format == wide_format(format) ? 1e-13 : 1e-6; }

  /// The relative error of a sum of many entries, such as a row's sum over a large aggregate: about 100
  /// roundings of a float, or 1e5 of a double.
  double noise() const { return format == wide_format(format) ? 1e-11 : 1e-5; }
};

/// What a Setup says of the preconditioner that it handed out last.
struct SetupReport {
  std::vector<LevelSummary> levels{};
  std::vector<std::string> notes{};
  std::vector<Index> null_pivots{};  ///< their rows' global indices

  /// The global index of a row in a field to which a constant can be added, such as an enclosed flow's
  /// pressure; or -1.
  Index row_of_free_field = -1;
};

/// The half of a preconditioner that outlives the matrix's values. All is collective.
class Setup {
 public:
  Setup() = default;
  Setup(const Setup&) = delete;
  Setup& operator=(const Setup&) = delete;
  virtual ~Setup() = default;

  /// The preconditioner for the matrix's present values. Throws Unusable.
  virtual Inverse inverse(const LevelPrecisions& precisions) = 0;

  /// The matrix has new values on the same pattern, and what inverse() gave is not used again.
  virtual void refresh() {}

  /// Replaces estimates of eigenvalues by bounds that are safe. Returns whether that changes anything.
  virtual bool distrust_estimates() { return false; }

  virtual SetupReport report() const { return {}; }
};

/// Throws Unusable if the diagonal has a zero.
void require_diagonal(const SurveyedMatrix& a);

/// A polynomial for the eigenvalues of D^-1 A from the largest down to that over `ratio`.
std::unique_ptr<Setup> make_chebyshev_setup(std::shared_ptr<SurveyedMatrix> a, bool hermitian, int degree,
                                            double ratio);

/// For an `options.preconditioner` that has no parts. With `gathers`, ILU factors
/// all ranks' rows on the first, in place of each rank's own block.
std::unique_ptr<Setup> make_one_level_setup(std::shared_ptr<SurveyedMatrix> a, const MatrixTraits& traits,
                                            const SolveOptions& options, bool gathers = false);

}  // namespace lafem::detail
