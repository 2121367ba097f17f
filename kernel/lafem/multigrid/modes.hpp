// The vectors that a level's matrix nearly annihilates, and that its coarse level has to represent.
#pragma once

#include <lafem/container/columns.hpp>
#include <lafem/multigrid/node_members.hpp>
#include <lafem/precond/setup.hpp>

#include <optional>

namespace lafem::detail {

/// Near-null-space vectors, row by row, for a level with these nodes.
struct Modes {
  Nodes nodes;
  int count;
  std::optional<WorkVector> entries;  ///< none for a single mode of ones

  /// A constant in each of a node's unknowns, or in that one alone.
  static Modes constant(const Context& context, Index rows, const Nodes& nodes, Format format,
                        std::optional<int> component = std::nullopt);

  /// A solid's translations, and these vectors of doubles. `constant` has the doubles that stand for the
  /// constant function in each unknown, or is null for ones.
  static Modes translations_and(const Context& context, const ColumnsView& vectors, const Nodes& nodes,
                                Format format, const void* constant);

  /// The rigid-body modes of the options' coordinates, and their near-null-space vectors; nothing if they
  /// have neither. Collective.
  static std::optional<Modes> given(const SplitBlocks& a, const Nodes& nodes, const SolveOptions& options,
                                    const UsersOrder& order);
};

/// The first node of all ranks, so that a mesh far from the origin loses no digits. Collective.
std::array<double, 3> centre_of_rotation(const Context& context, std::span<const double> coordinates,
                                         int dimensions);

/// The rotations of a solid with 2 or 3 unknowns at a node are e_k x u, where u holds the nodes' positions.
class Rotations {
 public:
  Rotations(const Context& context, Index rows, const Nodes& nodes)
      : context_(context), members_(context, rows, nodes), components_(nodes.components) {}

  int count() const { return members_.size == 3 ? 3 : 1; }

  /// Writes the count() fields for u; and the transpose of that.
  void turn(const ColumnsView& fields, const VectorView& u) const { run(fields, u, false); }
  void turn_back(const VectorView& u, const ColumnsView& fields) const { run(fields, u, true); }

  /// From a rank's coordinates, node by node. Collective.
  WorkVector positions(std::span<const double> coordinates, const UsersOrder& order) const;

 private:
  void run(const ColumnsView& fields, const VectorView& u, bool transposed) const;

  Context context_;
  NodeMembers members_;
  Array<Column> components_;
};

}  // namespace lafem::detail
