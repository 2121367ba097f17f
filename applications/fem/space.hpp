#pragma once

#include "groups.hpp"
#include "refine.hpp"

namespace lafem::fem {

/// A rank's nodes among those of all.
class NodeNumbers {
 public:
  /// Collective; `host` is on the CPU.
  NodeNumbers(const Comm& host, const std::vector<Index>& ids);

  /// Adds up the ranks' values, one for each node. Collective.
  void sum(std::vector<double>& values) const;

  std::vector<Index> global;  ///< for each node, counting through the owners
  std::vector<Node> own;      ///< rising

 private:
  std::optional<Gate> gate_;  // none in one process
};

/// Lagrange elements on a rank's part of the refined mesh, and the coarser linear spaces within them.
class Space {
 public:
  /// `side` unknowns at each node. Throws ResourceError, before any work, if solving would not fit in memory.
  /// Collective.
  Space(const Comm& ranks, Mesh whole, int refinements, int element_order, int unknowns_at_node);

  const NodeNumbers& nodes() const { return levels_.back().numbers; }

  /// For the unknowns, in the Context; and the ranks' terms of a vector, added up through it. Collective.
  const Gate& gate() const { return *gate_; }
  DenseVector<double> summed(DenseVector<double> term) const;

  /// For each node, whether any rank has it in a selected element. Collective.
  std::vector<char> nodes_in(const Selection& selection) const;

  /// The levels, in which the fixed nodes take no part, and for vectors the coarsest's rigid-body modes.
  /// Collective.
  void describe_levels(SolveOptions& options, std::vector<char> is_fixed) const;

  Comm comm;
  Mesh mesh;
  int order;
  int side;

 private:
  struct Level {
    Parents parents;
    NodeNumbers numbers;
  };

  void add_level(const Comm& host);
  GlobalMatrix<double> prolongation(std::size_t level, const std::vector<char>& is_fixed,
                                    const std::vector<char>& coarse_is_fixed) const;

  std::vector<Level> levels_;
  std::unique_ptr<Gate> gate_;
  std::vector<Point> coarsest_points_;
};

inline bool may_use_multigrid(const SolveOptions& options) {
  return options.preconditioner == Preconditioner::automatic ||
         options.preconditioner == Preconditioner::multigrid;
}

}  // namespace lafem::fem
