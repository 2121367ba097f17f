#include <lafem/container/containers.hpp>
#include <lafem/container/sparse/csr_builder.hpp>
#include <lafem/gallery/boxes.hpp>
#include <lafem/gallery/cube_cell.hpp>
#include <lafem/gallery/problem.hpp>
#include <lafem/global/split_operator.hpp>
#include <lafem/multigrid/rigid_body_modes.hpp>
#include <lafem/util/fail.hpp>
#include <lafem/util/host_memory.hpp>
#include <lafem/util/shuffle.hpp>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <numbers>
#include <vector>

namespace lafem {
namespace detail {
namespace {

/// Nodes are numbered 0 ... N + 1 along each axis, and lie one unit apart; 1 ... N are interior.
using Node = Boxes::Node;

/// From a node to a neighbour: -1, 0 or 1 along each axis.
using Step = std::array<Index, 3>;

constexpr double largest_shift = 0.15;  // along each axis; it leaves every tetrahedron upright
constexpr double integer_scale = 12;    // makes q1's entries whole numbers

Node operator+(const Node& node, const Step& step) {
  return {node[0] + step[0], node[1] + step[1], node[2] + step[2]};
}
Step corner_step(int corner) { return {corner & 1, corner >> 1 & 1, corner >> 2 & 1}; }
Index length(const Step& step) { return std::abs(step[0]) + std::abs(step[1]) + std::abs(step[2]); }

struct Kind {
  std::string_view name;
  bool (*couples)(const Step&);
  std::array<double, 4> stencil;  ///< by a step's length; used if there is no cell matrix
  CellMatrix (*cell_matrix)(const Corners&);
  bool shuffled;

  /// On the regular grid, in place of a stencil: between two corners of a cell, for two of their unknowns.
  double (*cell_entry)(const Node& cell, Index n, int a, int b, int r, int c) = nullptr;
  int unknowns = 1;  ///< at each node
};

double laplacian(int a, int b, double along_z = 1) {
  return unit_cube_gradients(a, b, 0, 0) + unit_cube_gradients(a, b, 1, 1) +
         along_z * unit_cube_gradients(a, b, 2, 2);
}

double anisotropic(const Node& /*cell*/, Index /*n*/, int a, int b, int /*r*/, int /*c*/) {
  return laplacian(a, b, 1e-3);
}

double checkered(const Node& cell, Index n, int a, int b, int /*r*/, int /*c*/) {
  const Index square = 4 * cell[0] / (n + 1) + 4 * cell[1] / (n + 1) + 4 * cell[2] / (n + 1);
  return (square % 2 == 0 ? 1 : 1e6) * laplacian(a, b);
}

double elastic(const Node& /*cell*/, Index /*n*/, int a, int b, int r, int c) {
  constexpr double lambda_over_mu = 1.5;  // Poisson's ratio is 0.3
  return lambda_over_mu * unit_cube_gradients(a, b, r, c) + unit_cube_gradients(a, b, c, r) +
         (r == c ? laplacian(a, b) : 0);
}

constexpr std::array<Kind, 7> kinds{{
    {"laplace7", [](const Step& step) { return length(step) <= 1; }, {6, -1, 0, 0}, nullptr, false},
    {"q1", [](const Step&) { return true; }, {32, 0, -2, -1}, nullptr, false},
    {"rough", [](const Step&) { return true; }, {}, hexahedron_stiffness, false},
    {"tets",
     [](const Step& step) { return std::abs(step[0] + step[1] + step[2]) == length(step); },
     {},
     tetrahedra_stiffness,
     true},
    {"aniso", [](const Step&) { return true; }, {}, nullptr, false, anisotropic},
    {"jumps", [](const Step&) { return true; }, {}, nullptr, false, checkered},
    {"elasticity", [](const Step&) { return true; }, {}, nullptr, false, elastic, 3},
}};

/// Builds a rank's rows one layer of nodes at a time, from the layers of cells below and above it.
class Generator {
 public:
  Generator(const Kind& kind, Index n, const Context& context)
      : kind_(kind),
        n_(n),
        context_(context),
        shuffle_(n * n * n),
        boxes_(n, rank_count(context)),
        box_(boxes_[own_rank(context)]) {
    for (Index i = 0; i < 27; ++i) {
      const Step step{i % 3 - 1, i / 3 % 3 - 1, i / 9 - 1};
      if (kind.couples(step)) steps_.push_back(step);
    }
  }

  /// An upper bound on the host memory that build() takes.
  double bytes() const {
    return double(box_.size()) * kind_.unknowns * (12 * double(steps_.size()) * kind_.unknowns + 12);
  }

  /// The ids are the rows that one process has.
  Partition partition() const {
    const int side = kind_.unknowns;
    if (is_whole()) return {context_, box_.size() * side};
    std::vector<Index> ids(box_.size() * side);
    for (Index i = 0; i < std::ssize(ids); ++i) ids[i] = serial_row(box_.node(i / side)) * side + i % side;
    const Partition plain(context_, std::ssize(ids));
    const auto indices = std::views::iota(plain.first(), plain.first() + plain.size());
    return on_all(context_, std::ranges::equal(ids, indices)) ? plain : Partition::with_ids(context_, ids);
  }

  SplitCsr build() {
    const int side = kind_.unknowns;
    const Index rows = box_.size() * side;
    const Index end = box_.low[2] + box_.sides[2];
    CsrBuilder<double> builder(rows, rows);
    for (Index z = box_.low[2]; z < end; ++z) {
      each_node(z, [&](const Node& node) {
        const Index neighbours =
            std::ranges::count_if(steps_, [&](const Step& step) { return box_.holds(node + step); });
        std::fill_n(builder.offsets() + row(node) * side + 1, side, neighbours * side);
      });
    }
    for (Index i = 0; i < rows; ++i) builder.offsets()[i + 1] += builder.offsets()[i];
    builder.allocate();

    Parcels<GlobalEntry> outside(box_.sides[1] + 1);  // for each line of a layer
    integrate_cells(box_.low[2] - 1);
    for (Index z = box_.low[2]; z < end; ++z) {
      integrate_cells(z);
      each_node(z, [&](const Node& node) { write_rows(node, builder, outside[node[1] - box_.low[1]]); });
    }
    const Ranges ranges(context_, rows);
    return SplitCsr::assemble(context_, Containers::storage(std::move(builder).finish(context_.local())),
                              {ranges}, {ranges}, joined(std::move(outside)));
  }

 private:
  bool is_whole() const { return ranks_of(context_) == nullptr; }

  template <class Visit>
  void each_node(Index z, const Visit& visit) const {
    parallel_for(box_.sides[1], Schedule::even, [&](Index y) {
      for (Index x = 0; x < box_.sides[0]; ++x) visit(Node{box_.low[0] + x, box_.low[1] + y, z});
    });
  }

  void write_rows(const Node& node, CsrBuilder<double>& builder, GlobalEntries& outside) const {
    const int side = kind_.unknowns;
    Index k = builder.offsets()[row(node) * side];
    for (int r = 0; r < side; ++r) {
      for (const Step& step : steps_) {
        for (int c = 0; c < side && is_interior(node + step); ++c) {
          if (box_.holds(node + step)) {
            builder.indices()[k] = static_cast<Column>(row(node + step) * side + c);
            builder.values()[k++] = entry(node, step, r, c);
          } else {
            outside.push_back({boxes_.global(node) * side + r,
                               boxes_.global(node + step) * side + c,
                               {entry(node, step, r, c), 0}});
          }
        }
      }
    }
  }

  bool is_interior(const Node& node) const {
    return std::ranges::all_of(node, [&](Index i) { return i >= 1 && i <= n_; });
  }

  Index lexicographic(const Node& node) const {
    return node[0] - 1 + n_ * (node[1] - 1 + n_ * (node[2] - 1));
  }
  Index serial_row(const Node& node) const {
    return kind_.shuffled ? shuffle_(lexicographic(node)) : lexicographic(node);
  }
  Index row(const Node& node) const { return is_whole() ? serial_row(node) : box_.place(node); }

  /// A cell goes by its lowest node. Two layers are kept.
  Index place(const Node& cell) const {
    return cell[0] - box_.low[0] + 1 +
           (box_.sides[0] + 1) * (cell[1] - box_.low[1] + 1 + (box_.sides[1] + 1) * (cell[2] % 2));
  }

  Corners corners(const Node& cell) const {
    Corners points{};
    for (int corner = 0; corner < 8; ++corner) {
      const Step step = corner_step(corner);
      const Node node = cell + step;
      for (int d = 0; d < 3; ++d) {
        const double shift =
            is_interior(node) ? largest_shift * random_uniform(3 * lexicographic(node) + d) : 0;
        points[corner][d] = double(step[d]) + shift;
      }
    }
    return points;
  }

  /// Between 1 and 10.
  double coefficient(const Node& cell) const {
    double wave = 1;
    for (const Index i : cell) wave *= std::sin(2 * std::numbers::pi * (double(i) + 0.5) / double(n_ + 1));
    return std::pow(10.0, (1 + wave) / 2);
  }

  void integrate_cells(Index z) {
    if (kind_.cell_matrix == nullptr) return;
    cells_.resize(2 * (box_.sides[0] + 1) * (box_.sides[1] + 1));
    parallel_for(box_.sides[1] + 1, Schedule::even, [&](Index y) {
      for (Index x = 0; x <= box_.sides[0]; ++x) {
        const Node cell{box_.low[0] + x - 1, box_.low[1] + y - 1, z};
        CellMatrix& matrix = cells_[place(cell)] = kind_.cell_matrix(corners(cell));
        const double factor = integer_scale * coefficient(cell);
        for (auto& matrix_row : matrix) {
          for (double& value : matrix_row) value *= factor;
        }
      }
    });
  }

  /// Sums over the cells that hold both nodes. Either node meets them in the same order, which makes the
  /// matrix exactly symmetric.
  double entry(const Node& node, const Step& step, int r, int c) const {
    if (kind_.cell_matrix == nullptr && kind_.cell_entry == nullptr) return kind_.stencil[length(step)];
    double sum = 0;
    for (int corner = 0; corner < 8; ++corner) {
      const Step own = corner_step(corner);
      const Step other = own + step;
      if (((other[0] | other[1] | other[2]) & ~Index{1}) != 0) continue;
      const Node cell = node + Step{-own[0], -own[1], -own[2]};
      const auto far = static_cast<int>(other[0] + 2 * other[1] + 4 * other[2]);
      sum += kind_.cell_entry != nullptr ? integer_scale * kind_.cell_entry(cell, n_, corner, far, r, c)
                                         : cells_[place(cell)][corner][far];
    }
    return sum;
  }

  const Kind& kind_;
  Index n_;
  Context context_;
  Shuffle shuffle_;
  Boxes boxes_;
  Boxes::Box box_;
  std::vector<Step> steps_;
  std::vector<CellMatrix> cells_;
};

std::pair<const Kind*, Index> parse(std::string_view name_and_size, const Context& context) {
  const std::string_view name = name_and_size.substr(0, name_and_size.find(':'));
  const auto* kind = std::ranges::find(kinds, name, &Kind::name);
  if (kind == kinds.end())
    fail("there is no problem '{}'; there are laplace7, q1, rough, tets, aniso, jumps and elasticity", name);

  const std::string_view digits = name_and_size.substr(std::min(name.size() + 1, name_and_size.size()));
  const auto largest_size =
      static_cast<Index>(std::cbrt(double(max_columns) * rank_count(context) / kind->unknowns));
  Index n = 0;
  if (std::from_chars(digits.data(), digits.data() + digits.size(), n).ptr != digits.data() + digits.size() ||
      n < 1 || n > largest_size) {
    fail("the problem '{}' needs a size from 1 to {} after a colon, as in {}:32", name_and_size, largest_size,
         name);
  }
  return {kind, n};
}

}  // namespace
}  // namespace detail

SolveOptions with_problem_structure(const Context& context, std::string_view name_and_size,
                                    SolveOptions options) {
  const auto [kind, n] = detail::parse(name_and_size, context);
  if (kind->unknowns == 1) return options;
  const detail::Boxes::Box box = detail::Boxes(n, detail::rank_count(context))[detail::own_rank(context)];
  std::vector<double> coordinates;
  for (Index node = 0; node < box.size(); ++node) {
    for (const Index along : box.node(node)) coordinates.push_back(double(along));
  }
  options.block_size = options.block_size > 0 ? options.block_size : kind->unknowns;
  options.multigrid.near_null_space = rigid_body_modes(context, coordinates, 3);
  return options;
}

SolveOptions with_problem_structure(std::string_view name_and_size, SolveOptions options) {
  return with_problem_structure(Context(Backend::generic), name_and_size, std::move(options));
}

GlobalMatrix<double> make_global_problem(const Context& context, std::string_view name_and_size) {
  using namespace detail;
  return together(context, [&] {
    const auto [kind, n] = parse(name_and_size, context);
    Generator generator(*kind, n, context);
    const Index available =
        std::min(available_host_memory() / ranks_on_node(context), context.available_memory());
    if (generator.bytes() > double(available)) {
      fail<ResourceError>("out of memory: the problem {} needs {}{}, and {} are available{}", name_and_size,
                          byte_text(generator.bytes()), rank_count(context) > 1 ? " for each rank" : "",
                          byte_text(double(available)), host_memory_limit());
    }
    const Partition rows = generator.partition();
    return Partitions::matrix<GlobalMatrix<double>>(generator.build(), rows, 1);
  });
}

SparseMatrixCSR<double> make_problem(const Context& context, std::string_view name_and_size) {
  using namespace detail;
  if (rank_count(context) > 1)
    fail("make_problem: the Context spans several ranks, which takes make_global_problem");
  return Containers::csr<double>(
      static_cast<const SplitOperator&>(body_of(make_global_problem(context, name_and_size))).matrix.own);
}

}  // namespace lafem
