// Incomplete LU factors in one CSR matrix: the rows of L, without their ones, and of U. A row's work waits
// for the rows that it refers to, and is shared by a team, which has `rank`, `size`, `sync()` and
// `sum(value)`.
#pragma once

#include <lafem/arch/engine/for_each.hpp>
#include <lafem/arch/sparse/csr_storage.hpp>
#include <lafem/arch/sparse/wavefronts.hpp>

namespace lafem::detail {

struct SparseTriangle {
  CsrView a;
  const Index* diagonals;  ///< the place of each row's
  bool upper;

  /// The row that comes i-th, which is also the turn of row i.
  LAFEM_HOST_DEVICE Index row_in_turn(Index i) const { return upper ? a.rows - 1 - i : i; }

  /// The entries off the diagonal.
  LAFEM_HOST_DEVICE Index begin(Index row) const { return upper ? diagonals[row] + 1 : a.offsets[row]; }
  LAFEM_HOST_DEVICE Index end(Index row) const { return upper ? a.offsets[row + 1] : diagonals[row]; }
};

/// The length of the longest chain of rows that a row waits for.
struct FindDepth {
  Column* depths;

  template <class Team>
  LAFEM_HOST_DEVICE void operator()(const SparseTriangle& t, Index row, const Team& team) const {
    if (team.rank != 0) return;
    Column depth = 0;
    for (Index k = t.begin(row); k < t.end(row); ++k) depth = larger(depth, depths[t.a.indices[k]] + 1);
    depths[row] = depth;
  }
};

/// ILU(0), in place.
template <class W>
struct EliminateRow {
  FirstIndex* bad_pivot;

  template <class Team>
  LAFEM_HOST_DEVICE void operator()(const SparseTriangle& t, Index row, const Team& team) const {
    const CsrView& a = t.a;
    const Index row_end = a.offsets[row + 1];
    const double before = magnitude(a.value<W>(t.diagonals[row]));
    for (Index k = t.begin(row); k < t.end(row); ++k) {
      const Index above = a.indices[k];
      const W factor = a.value<W>(k) / a.value<W>(t.diagonals[above]);
      team.sync();
      if (team.rank == 0) a.value<W>(k) = factor;
      for (Index m = t.diagonals[above] + 1 + team.rank; m < a.offsets[above + 1]; m += team.size) {
        const Index place = first_at_least(a.indices, k + 1, row_end, a.indices[m]);
        if (place < row_end && a.indices[place] == a.indices[m]) a.value<W>(place) -= factor * a.value<W>(m);
      }
      team.sync();
    }
    // The last pivot of a singular matrix is rounding noise, and anything serves in its place.
    W& pivot = a.value<W>(t.diagonals[row]);
    team.sync();
    if (team.rank == 0 && magnitude(pivot) <= 0x1p-44 * before) pivot = cast<W>(before);
    if (team.rank == 0 && !(is_finite(pivot) && is_finite(cast<W>(1.0) / pivot))) bad_pivot->note(row);
  }
};

/// y = L^-1 (scales b(order)); or y = U^-1 y, and x(order) = scales y. Order and scales may be null.
template <class W>
struct SubstituteRow {
  W* outer;  ///< b or x
  W* y;
  const Column* order;
  const double* scales;

  template <class Team>
  LAFEM_HOST_DEVICE void operator()(const SparseTriangle& t, Index row, const Team& team) const {
    W part{};
    for (Index k = t.begin(row) + team.rank, end = t.end(row); k < end; k += team.size)
      part += t.a.value<W>(k) * y[t.a.indices[k]];
    const W sum = team.sum(part);
    if (team.rank != 0) return;
    const Index place = order != nullptr ? order[row] : row;
    const double scale = scales != nullptr ? scales[place] : 1;
    if (t.upper) outer[place] = scale * (y[row] = (y[row] - sum) / t.a.value<W>(t.diagonals[row]));
    else y[row] = scale * outer[place] - sum;
  }
};

namespace arch {

struct FindDiagonal {
  static constexpr const char* name = "find_diagonals";
  CsrView a;
  Index* places;
  FirstIndex* missing;

  LAFEM_HOST_DEVICE void operator()(Index row) const {
    places[row] = a.find(row, row);
    if (places[row] < 0) missing->note(row);
  }
};

}  // namespace arch

namespace cuda {
/// `order` has every row after those that it waits for, or is null. `flags` has room for rows + 1.
template <class Work>
void sweep_triangle(const Queue& queue, const SparseTriangle& t, const Column* order, int* flags,
                    const Work& work);
}  // namespace cuda

/// Runs work on a triangle's rows: on the CPU front by front, on a GPU as soon as each can start. The bits
/// are those of one row after the other.
class TriangleSweep {
 public:
  TriangleSweep(const Context& context, const SparseTriangle& triangle);

  template <class Work>
  void run(const Queue& queue, const Work& work) const {
    if (queue.has_halted() || t_.a.rows == 0) return;
    const Activity activity(queue.device, "triangular_sweep");
    if (queue.device.is_host()) {
      fronts_.sweep([&](Index begin, Index end) {
        for (Index i = begin; i < end; ++i) work(t_, t_.row_in_turn(i), Alone{});
      });
    } else if constexpr (has_cuda) {
      cuda::sweep_triangle(queue, t_, order_.as<Column>(), flags_, work);
    }
  }

 private:
  SparseTriangle t_;
  Wavefronts fronts_;
  Buffer order_;
  Array<int> flags_;
};

}  // namespace lafem::detail
