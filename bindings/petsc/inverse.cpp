#include "inverse.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace lafem::petsc {
namespace {

bool is_among(KSP outer, std::initializer_list<std::string_view> types) {
  KSPType type = nullptr;
  check(KSPGetType(outer, &type));
  return type != nullptr && std::ranges::count(types, type) > 0;
}

Context context_for(Mat a, Backend backend) {
  MPI_Comm communicator = PetscObjectComm(reinterpret_cast<PetscObject>(a));
  int ranks = 0;
  MPI_Comm_size(communicator, &ranks);
  return ranks == 1 ? Context(backend) : Comm(communicator, backend).context();
}

/// Programs give a solid's coordinates for each node or for each unknown, and those of a scalar field are of
/// no use.
Coordinates of_nodes(const Coordinates& given, Index rows, int block_size) {
  const Index dimensions = given.dimensions;
  if (dimensions < 2 || block_size != dimensions) return {};
  if (std::ssize(given.values) != rows * dimensions) return given;
  Coordinates nodes{{}, given.dimensions};
  for (Index row = 0; row < rows; row += dimensions)
    std::copy_n(&given.values[row * dimensions], dimensions, std::back_inserter(nodes.values));
  return nodes;
}

PCFailedReason reason_for(const SolveResult& result) {
  if (result.status == SolveStatus::singular) return PC_INCONSISTENT_RHS;
  return result.status == SolveStatus::zero_diagonal ? PC_FACTOR_NUMERIC_ZEROPIVOT : PC_SUBPC_ERROR;
}

void add_levels(const std::vector<LevelSummary>& levels, std::vector<std::string>& lines) {
  for (int number = 0; const LevelSummary& level : levels)
    lines.push_back(fmt::format("level {}: {} rows, {} nonzeros, {}", number++, level.rows, level.nonzeros,
                                to_string(level.precision)));
}

}  // namespace

void Inverse::take_matrix(Mat a, bool has_same_pattern) {
  if (matrix_ && has_same_pattern && matrix_->take_values(a)) {
    for (SetUp& each : set_ups_) each.is_stale = true;
    return;
  }
  forget_matrix();
  matrix_ = std::make_unique<Matrix>(context_for(a, settings.backend), a, may_share_);
  describe_matrix(a);
}

void Inverse::keep_matrix(Mat a) {
  if (!matrix_ || matrix_->is_intact()) return;
  may_share_ = false;
  take_matrix(a, false);
}

void Inverse::describe_matrix(Mat a) {
  const LinearOperator<Entry>& matrix = matrix_->get();
  PetscInt block_size = 1;
  MatNullSpace null_space = nullptr;
  MatNullSpace near_null_space = nullptr;
  check(MatGetBlockSize(a, &block_size));
  check(MatGetNullSpace(a, &null_space));
  check(MatGetNearNullSpace(a, &near_null_space));

  structure_ = {};
  structure_.direct.allow_singular = null_space != nullptr;
  if (gradient) {
    structure_.gradient = Matrix(matrix.context(), gradient.get(), false).get();
    structure_.coordinates = coordinates;
    return;
  }
  constexpr int largest_node = 6;  // a shell's unknowns; a larger block is an element's
  if (block_size > 1 && block_size <= largest_node) structure_.block_size = static_cast<int>(block_size);
  if (near_null_space != nullptr)
    structure_.multigrid.near_null_space = vectors_of(near_null_space, matrix.rows());
  else structure_.coordinates = of_nodes(coordinates, matrix.rows(), static_cast<int>(block_size));
}

void Inverse::serve(KSP outer) {
  const bool iterates = outer != nullptr && !is_among(outer, {KSPPREONLY, "none"});
  role_ = {.solves = settings.action == Action::automatic ? !iterates : settings.action == Action::solve};
  outer_tolerance_ = 1;
  if (outer != nullptr && !iterates) {
    PetscReal tolerance = 0;
    check(KSPGetTolerances(outer, &tolerance, nullptr, nullptr, nullptr));
    outer_tolerance_ = tolerance;
  }
  if (role_.solves || !iterates) return;
  // Other methods build their x from vectors that the preconditioner has rounded, and would claim too much.
  role_.bears_rounding = is_among(outer, {KSPCG, KSPFCG, KSPFGMRES, KSPGCR, KSPRICHARDSON, KSPCHEBYSHEV});
  if (is_among(outer, {KSPMINRES, KSPSYMMLQ})) role_.method = Method::minres;
}

SolveOptions Inverse::options_for_role() const {
  SolveOptions options = settings.options;
  if (options.block_size == 0) options.block_size = structure_.block_size;
  options.coordinates = structure_.coordinates;
  options.gradient = structure_.gradient;
  options.multigrid.near_null_space = structure_.multigrid.near_null_space;
  options.direct.allow_singular = structure_.direct.allow_singular;
  if (!role_.bears_rounding && options.precision == Precision::mixed) options.precision = Precision::full;
  if (options.method == Method::automatic) options.method = role_.method;
  return options;
}

Inverse::SetUp& Inverse::set_up(bool transposed) {
  if (role_ != set_up_for_) forget_set_up();
  set_up_for_ = role_;
  SetUp& own = set_ups_[transposed ? 1 : 0];
  const bool is_there = own.solver || own.part;
  if (is_there && !own.is_stale) return own;

  const LinearOperator<Entry> a = transposed ? matrix_->transposed() : matrix_->get();
  if (own.solver) own.solver->refresh(a);
  else if (own.part) own.part->refresh(a);
  else if (role_.solves) own.solver.emplace(a, options_for_role());
  else own.part.emplace(precond::by_options(a, options_for_role()));
  ++(is_there ? refresh_count_ : set_up_count_);
  own.is_stale = false;
  return own;
}

/// A tolerance that the KSP tightens is aimed at, and one of ours must be met.
PCFailedReason Inverse::solve(Solver<Entry>& solver, DenseVector<Entry>& y, const DenseVector<Entry>& x) {
  const double usual = settings.options.tolerance;
  solver.set_limits(
      settings.has_tolerance || outer_tolerance_ <= 0 ? usual : std::min(usual, outer_tolerance_),
      settings.options.max_iterations);
  y.fill(0.0);
  const SolveResult& result = latest_.emplace(solver.solve(y, x));
  if (settings.has_tolerance ? result.converged() : result.solved()) return PC_NOERROR;
  failure_ = result.message;
  return reason_for(result);
}

PCFailedReason Inverse::apply(Vec y, Vec x, bool transposed) {
  if (!matrix_) throw ArgumentError("the PC is applied before PCSetUp");
  failure_.clear();
  PCFailedReason reason = PC_NOERROR;
  try {
    SetUp& own = set_up(transposed);
    with_vectors(matrix_->get().context(), y, x,
                 [&](DenseVector<Entry>& image, const DenseVector<Entry>& argument) {
                   if (own.solver) reason = solve(*own.solver, image, argument);
                   else if (own.part) own.part->apply(image, argument);
                 });
  } catch (const PivotError& error) {
    failure_ = error.what();
    reason = PC_FACTOR_NUMERIC_ZEROPIVOT;
  } catch (const ResourceError& error) {
    failure_ = error.what();
    reason = PC_FACTOR_OUTMEMORY;
  }
  return reason;
}

void Inverse::forget_set_up() {
  for (SetUp& each : set_ups_) {
    each.solver.reset();
    each.part.reset();
  }
  latest_.reset();
}

void Inverse::forget_matrix() {
  forget_set_up();
  matrix_ = nullptr;
}

std::vector<std::string> Inverse::describe() const {
  if (!matrix_) return {"not yet set up"};
  std::vector<std::string> lines{
      fmt::format("lafem {} on {}", version, matrix_->get().context().description()),
      fmt::format("set-ups: {}; refreshes on the same pattern: {}", set_up_count_, refresh_count_)};
  if (structure_.block_size > 0) lines.push_back(fmt::format("block size: {}", structure_.block_size));
  if (structure_.coordinates.dimensions > 0)
    lines.push_back(fmt::format("coordinates in {} dimensions", structure_.coordinates.dimensions));
  if (const auto& vectors = structure_.multigrid.near_null_space; !vectors.empty())
    lines.push_back(fmt::format("near-null-space vectors: {}", vectors.size()));

  std::vector<std::string> notes;
  if (const std::optional<precond::Part<Entry>>& part =
          set_ups_[0].part ? set_ups_[0].part : set_ups_[1].part) {
    lines.push_back(fmt::format("each application is one of the preconditioner {}", to_string(part->kind())));
    add_levels(part->levels(), lines);
    notes = part->notes();
  } else if (latest_) {
    lines.push_back(fmt::format("each application is a solve, by {} with the preconditioner {}",
                                to_string(latest_->method), to_string(latest_->preconditioner)));
    lines.push_back(fmt::format("the latest: {} after {} iterations, with the relative residual {:.2g}",
                                to_string(latest_->status), latest_->iterations, latest_->relative_residual));
    add_levels(latest_->levels, lines);
    notes = latest_->notes;
  }
  for (const std::string& note : notes) lines.push_back("note: " + note);
  if (!failure_.empty()) lines.push_back("failure: " + failure_);
  return lines;
}

}  // namespace lafem::petsc
