#pragma once

#include <lafem/analysis/nodes.hpp>

namespace lafem::detail {

/// The connected parts of a matrix in which a constant can be added to one component, or to a scalar field,
/// without changing A x. All is collective.
class FloatingParts {
 public:
  /// One such null vector.
  struct Translation {
    Index row;  ///< the global index of the part's lowest
    int component;
  };

  /// Makes an empty set of parts.
  FloatingParts() = default;

  /// For a matrix in double precision, whose entries have the relative error `noise`.
  FloatingParts(const SplitBlocks& a, const Nodes& nodes, double noise);

  /// Writes the translation into v: ones for the unknowns that it moves, and zeros elsewhere.
  void write(const Context& context, const VectorView& v, const Translation& translation) const;

  Index count = 0;
  std::vector<Translation> translations;  ///< of the first few parts

 private:
  Array<Column> components_;  // none for a scalar field
  std::optional<WorkVector> parts_;
};

}  // namespace lafem::detail
