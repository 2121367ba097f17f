// Taking a matrix in double precision apart by fields.
#pragma once

#include <lafem/arch/engine/for_each.hpp>
#include <lafem/arch/sparse/csr_view.hpp>
#include <lafem/util/random.hpp>

namespace lafem::detail::arch {

/// Field 0 has the rows whose diagonal has this sign, and field 1 the others.
template <class W>
struct LabelMultiplier {
  static constexpr const char* name = "find_fields";
  using Types = WideTypes;
  const W* inverse_diagonal;
  double sign;
  Column* fields;

  LAFEM_HOST_DEVICE void operator()(Index row) const {
    fields[row] = sign * real(inverse_diagonal[row]) > 0 ? 0 : 1;
  }
};

/// Random, and as large in each row as the inverse root of a diagonal.
template <class W>
struct DrawProbe {
  static constexpr const char* name = "split_fields";
  using Types = WideTypes;
  const W* diagonal;
  Index first_row;
  W* probe;

  LAFEM_HOST_DEVICE void operator()(Index row) const {
    probe[row] = cast<W>(diagonal[row] == W{}
                             ? 0
                             : random_uniform(first_row + row) / __builtin_sqrt(magnitude(diagonal[row])));
  }
};

struct FlagField {
  static constexpr const char* name = "find_fields";
  const Column* fields;
  Column field;
  Index* flags;

  LAFEM_HOST_DEVICE void operator()(Index row) const { flags[row] = fields[row] == field ? 1 : 0; }
};

/// Notes a row's place within its field, and the row in the list of all fields' rows.
struct PlaceInField {
  static constexpr const char* name = "find_fields";
  const Column* rows;
  Column* places;
  Column* order;

  LAFEM_HOST_DEVICE void operator()(Index k) const {
    places[rows[k]] = static_cast<Column>(k);
    order[k] = rows[k];
  }
};

/// A row's entries in the columns of one field, without stored zeros. It counts them if there are `lengths`.
template <class W>
struct TakeFieldRow {
  static constexpr const char* name = "split_fields";
  using Types = WideTypes;
  CsrView a;
  const Column* rows;
  const Column* fields;
  const Column* places;
  Column field;
  Index* lengths;
  CsrView block;

  LAFEM_HOST_DEVICE void operator()(Index k) const {
    Index next = lengths != nullptr ? 0 : block.offsets[k];
    for (Index e = a.offsets[rows[k]], end = a.offsets[rows[k] + 1]; e < end; ++e) {
      if (fields[a.indices[e]] != field || a.value<W>(e) == W{}) continue;
      if (lengths == nullptr) {
        const_cast<Column*>(block.indices)[next] = places[a.indices[e]];
        block.value<W>(next) = a.value<W>(e);
      }
      ++next;
    }
    if (lengths != nullptr) lengths[k] = next;
  }
};

/// A multiplier that no other field reaches, such as that of a mean value or a pressure that is prescribed,
/// would leave the Schur complement indefinite. Its row and column are cut loose, and its diagonal becomes as
/// large as its own Schur complement, with the others' sign.
template <class W>
struct CutLoneMultiplier {
  static constexpr const char* name = "split_fields";
  using Types = WideTypes;
  SplitView c;         ///< the multipliers' block, with all of its diagonal stored
  const W* diagonal;   ///< of that, with the ghosts'
  const W* couplings;  ///< what the other fields add to it, likewise
  double sign;

  LAFEM_HOST_DEVICE bool is_lone(Index row) const {
    return couplings[row] == W{} && !(sign * real(diagonal[row]) > 0);
  }

  LAFEM_HOST_DEVICE void operator()(Index row) const {
    double size = magnitude(diagonal[row]);
    c.each_in<W>(row, [&](Index column, W& value) {
      if (column == row || (!is_lone(row) && !is_lone(column))) return;
      if (!(couplings[column] == W{})) size += abs2(value) / magnitude(couplings[column]);
      value = {};
    });
    if (is_lone(row))
      c.own.blocks.template value<W>(c.own.find(row, row)) = cast<W>(sign * (size > 0 ? size : 1));
  }
};

}  // namespace lafem::detail::arch
