#include "operands.hpp"

#include <petsc/private/petscimpl.h>

#include <algorithm>

namespace lafem::petsc {
namespace {

template <class Type>
bool is_of_type(Type object, const char* name) {
  PetscBool matches = PETSC_FALSE;
  check(PetscObjectBaseTypeCompare(reinterpret_cast<PetscObject>(object), name, &matches));
  return matches == PETSC_TRUE;
}

/// A sequential AIJ matrix of this rank's rows, with all columns.
OwnedMat own_rows_of(Mat a) {
  Mat made = nullptr;
  if (is_of_type(a, MATSEQAIJ)) return shared(a);
  if (is_of_type(a, MATMPIAIJ)) {
    check(MatMPIAIJGetLocalMat(a, MAT_INITIAL_MATRIX, &made));
    return owned(made);
  }
  if (is_of_type(a, MATSHELL) || is_of_type(a, MATMFFD) || is_of_type(a, "python") ||
      is_of_type(a, MATSCHURCOMPLEMENT))
    throw ArgumentError(
        "the preconditioning matrix is matrix-free; give KSPSetOperators an assembled one as its second");
  check(MatConvert(a, MATAIJ, MAT_INITIAL_MATRIX, &made));
  const OwnedMat converted = owned(made);
  return is_of_type(made, MATSEQAIJ) ? converted : own_rows_of(made);
}

/// Those rows in CSR, for as long as it lives.
class OwnRows {
 public:
  explicit OwnRows(Mat a) : rows_(own_rows_of(a)) {
    PetscBool done = PETSC_FALSE;
    check(MatGetRowIJ(rows_.get(), 0, PETSC_FALSE, PETSC_FALSE, &count_, &offsets_, &columns_, &done));
    check(MatSeqAIJGetArrayRead(rows_.get(), &values_));
  }
  OwnRows(const OwnRows&) = delete;
  OwnRows& operator=(const OwnRows&) = delete;
  ~OwnRows() {
    PetscBool done = PETSC_FALSE;
    static_cast<void>(MatSeqAIJRestoreArrayRead(rows_.get(), &values_));
    static_cast<void>(
        MatRestoreRowIJ(rows_.get(), 0, PETSC_FALSE, PETSC_FALSE, &count_, &offsets_, &columns_, &done));
  }

  IndexSpan offsets() const { return {offsets_, count_ + 1}; }
  IndexSpan columns() const { return {columns_, offsets_[count_]}; }
  std::span<const Entry> values() const { return {values_, static_cast<std::size_t>(offsets_[count_])}; }

 private:
  OwnedMat rows_;
  PetscInt count_ = 0;
  const PetscInt* offsets_ = nullptr;
  const PetscInt* columns_ = nullptr;
  const Entry* values_ = nullptr;
};

PetscObjectState state_of(Mat a) {
  PetscObjectState state = 0;
  check(PetscObjectStateGet(reinterpret_cast<PetscObject>(a), &state));
  return state;
}

bool can_share(const Context& context, Mat a) {
  return sizeof(PetscInt) == sizeof(std::int32_t) && context == Context(Backend::generic) &&
         is_of_type(a, MATSEQAIJ);
}

std::variant<SparseMatrixCSR<Entry>, GlobalMatrix<Entry>> entries_of(const Context& context, Mat a,
                                                                     bool shares) {
  PetscInt rows = 0;
  PetscInt columns = 0;
  check(MatGetLocalSize(a, &rows, &columns));
  const OwnRows own(a);
  if (context != context.local())
    return GlobalMatrix<Entry>::from_arrays({context, rows}, {context, columns}, own.offsets(), own.columns(),
                                            own.values());
  if (!shares || own.columns().entry_bytes() != sizeof(std::int32_t))
    return SparseMatrixCSR<Entry>::from_arrays(context, rows, columns, own.offsets(), own.columns(),
                                               own.values());
  return SparseMatrixCSR<Entry>::view(Context(Backend::generic), rows, columns, own.offsets(),
                                      static_cast<const std::int32_t*>(own.columns().data()),
                                      const_cast<Entry*>(own.values().data()));
}

/// A Vec's own entries, for as long as it lives.
class OwnEntries {
 public:
  OwnEntries(Vec x, bool writes) : x_(x), writes_(writes) {
    check(VecGetLocalSize(x, &size_));
    check(writes ? VecGetArrayWrite(x, &entries_) : VecGetArrayRead(x, const_cast<const Entry**>(&entries_)));
  }
  OwnEntries(const OwnEntries&) = delete;
  OwnEntries& operator=(const OwnEntries&) = delete;
  ~OwnEntries() {
    static_cast<void>(writes_ ? VecRestoreArrayWrite(x_, &entries_)
                              : VecRestoreArrayRead(x_, const_cast<const Entry**>(&entries_)));
  }

  /// Views the entries as a vector of this Context, which must be on the CPU.
  DenseVector<Entry> view(const Context& context) const {
    return DenseVector<Entry>::view(context, entries_, size_);
  }

 private:
  Vec x_;
  bool writes_;
  PetscInt size_ = 0;
  Entry* entries_ = nullptr;
};

}  // namespace

Matrix::Matrix(const Context& context, Mat a, bool may_share)
    : source_(may_share && can_share(context, a) ? shared(a) : nullptr),
      source_state_(state_of(a)),
      held_(entries_of(context, a, source_ != nullptr)) {}

bool Matrix::take_values(Mat a) {
  const OwnRows own(a);
  if (auto* const distributed = std::get_if<GlobalMatrix<Entry>>(&held_)) {
    distributed->set_values(own.offsets(), own.columns(), own.values());
    return true;
  }
  auto& local = std::get<SparseMatrixCSR<Entry>>(held_);
  source_state_ = state_of(a);
  if (source_)
    return a == source_.get() && own.values().data() == local.values().data() &&
           own.columns().data() == local.column_indices() &&
           own.offsets().data() == local.row_offsets().data();
  local.values().copy(DenseVector<Entry>::view(
      Context(Backend::generic), const_cast<Entry*>(own.values().data()), std::ssize(own.values())));
  return true;
}

bool Matrix::is_intact() const { return !source_ || state_of(source_.get()) == source_state_; }

const LinearOperator<Entry>& Matrix::get() const {
  return std::visit([](const auto& a) -> const LinearOperator<Entry>& { return a; }, held_);
}

LinearOperator<Entry> Matrix::transposed() const {
  return std::visit([](const auto& a) { return LinearOperator<Entry>(a.transposed()); }, held_);
}

std::vector<std::vector<double>> vectors_of(MatNullSpace space, Index own_rows) {
  PetscBool has_constant = PETSC_FALSE;
  PetscInt count = 0;
  const Vec* vectors = nullptr;
  check(MatNullSpaceGetVecs(space, &has_constant, &count, &vectors));
  std::vector<std::vector<double>> all;
  if (has_constant == PETSC_TRUE) all.emplace_back(own_rows, 1.0);
  for (Vec vector : std::span(vectors, count)) {
    const OwnEntries entries(vector, false);
    const DenseVector<Entry> view = entries.view(Context(Backend::generic));
    std::ranges::transform(view.span(), std::back_inserter(all.emplace_back()),
                           [](Entry value) { return std::real(value); });
  }
  return all;
}

void with_vectors(const Context& context, Vec y, Vec x, const LinearOperator<Entry>::Function& body) {
  const OwnEntries output(y, true);
  const OwnEntries input(x, false);
  const bool is_on_host = context.backend() == Backend::generic;
  const Context host = is_on_host ? context : Context(Backend::generic);
  DenseVector<Entry> image = output.view(host);
  if (is_on_host) return body(image, input.view(host));
  DenseVector<Entry> on_gpu(context, image.size(), uninitialized);
  body(on_gpu, input.view(host).clone(context));
  image.copy(on_gpu);
}

}  // namespace lafem::petsc
