// Every rank builds the same whole problem from a seed, and checks its own share against that.
#pragma once

#include "support/files.hpp"
#include "support/solving.hpp"

#include <lafem/mpi.hpp>

namespace lafem::test {

class OnRanks : public testing::Test {
 protected:
  void SetUp() override {
    if (!is_available(backend)) GTEST_SKIP() << "there is no GPU";
    comm = comm.on(backend);
    context = comm.context();
  }

  /// Unequal shares; from three ranks on, one of them has nothing.
  Partition uneven(Index size, int empty_rank = 1) const {
    const auto start = [&](int rank) {
      const int idle = comm.size() > 2 ? 1 : 0;
      const double share = double(rank - (rank > empty_rank ? idle : 0)) / (comm.size() - idle);
      return std::lround(double(size) * share * (1 + share) / 2);
    };
    return {context, start(comm.rank() + 1) - start(comm.rank())};
  }

  template <class T>
  static std::vector<T> own_part(const Partition& rows, const std::vector<T>& whole) {
    std::vector<T> own(rows.size());
    for (Index i = 0; i < rows.size(); ++i) own[i] = whole[rows.id(i)];
    return own;
  }

  template <class T>
  DenseVector<T> share(const Partition& rows, const std::vector<T>& whole) const {
    return {context, own_part(rows, whole)};
  }

  template <class T>
  std::vector<T> whole(const Partition& rows, const DenseVector<T>& x) const {
    return comm.broadcast(rows.gather(x).to_vector());
  }

  /// The ranks take turns to give the entries, whoever owns them.
  template <class T>
  GlobalMatrix<T> spread(const Partition& rows, const Partition& columns, const Triplets<T>& entries) const {
    Triplets<T> own;
    for (std::size_t k = comm.rank(); k < entries.size(); k += comm.size()) own.push_back(entries[k]);
    return GlobalMatrix<T>::from_triplets(rows, columns, own);
  }

  /// Solves from zero, checks the residual against the oracle, and returns the iterations.
  template <class T>
  Index expect_solved(const GlobalMatrix<T>& a, const SparseMatrixCSR<T>& serial,
                      const SolveOptions& options) const {
    const Partition& rows = a.row_partition();
    const std::vector<T> b = random_entries<T>(rows.global_size(), 1);
    DenseVector<T> x(context, rows.size());
    const SolveResult result = solve(a, x, share(rows, b), options);
    EXPECT_TRUE(result.converged()) << to_string(options.method) << ", " << to_string(options.preconditioner)
                                    << ": " << result.message;
    EXPECT_THAT(result.notes, without_fallback())
        << to_string(options.method) << ", " << to_string(options.preconditioner);
    EXPECT_NEAR(exact_residual(serial, DenseVector<T>(host, whole(rows, x)), DenseVector<T>(host, b)),
                result.relative_residual, 0.01 * options.tolerance);
    EXPECT_EQ(result.relative_residual, comm.broadcast(result.relative_residual));
    return result.iterations;
  }

  bool is_last() const { return comm.rank() == comm.size() - 1; }

  Comm comm{MPI_COMM_WORLD, Backend::generic};
  Context context = comm.context();
  Context host{Backend::generic};
};

}  // namespace lafem::test
