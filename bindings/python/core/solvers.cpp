// Solvers, preconditioner parts, eigenvalues and the analysis. Their reports become dictionaries.
#include "core.hpp"

namespace lafem::python {
namespace {

using Report = nb::typed<nb::dict, nb::str, nb::any>;

Report report_of(std::initializer_list<std::pair<const char*, nb::object>> items) {
  Report report;
  for (const auto& [name, value] : items) report[name] = value;
  return report;
}

template <class Value>
std::pair<const char*, nb::object> item(const char* name, const Value& value) {
  if constexpr (std::is_enum_v<Value>) return {name, nb::cast(to_string(value))};
  else return {name, nb::cast(value)};
}

using Levels = std::vector<std::tuple<Index, Index, std::string_view>>;

Levels levels_of(const std::vector<LevelSummary>& levels) {
  Levels plain;
  for (const LevelSummary& level : levels)
    plain.emplace_back(level.rows, level.nonzeros, to_string(level.precision));
  return plain;
}

Report describe(const SolveResult& r) {
  return report_of({item("solved", r.solved()), item("converged", r.converged()), item("status", r.status),
                    item("message", r.message), item("iterations", r.iterations),
                    item("relative_residual", r.relative_residual), item("backward_error", r.backward_error),
                    item("solver", r.method), item("preconditioner", r.preconditioner),
                    item("precision", r.precision), item("setup_seconds", r.setup_seconds),
                    item("solve_seconds", r.solve_seconds), item("history", r.history),
                    item("notes", r.notes), item("levels", levels_of(r.levels))});
}

template <class Work>
auto without_gil(const Work& work) {
  const nb::gil_scoped_release release;
  return work();
}

struct AnySolver {
  Arithmetic<Solver> held;
};

/// The report of the worst column, and those of all.
std::pair<Report, std::vector<Report>> solve_columns(AnySolver& solver, Array& x, Array& b) {
  const std::vector<SolveResult> results = without_gil([&] {
    return visit_typed(solver.held, [&]<class T>(Solver<T>& self, T) {
      MultiVector<T> unknowns(typed<T>(x.held));
      const MultiVector<T> loads(typed<T>(b.held));
      if (unknowns.count() != 1) return self.solve(unknowns, loads);
      DenseVector<T> only = unknowns.vector(0);
      return std::vector{self.solve(only, loads.vector(0))};
    });
  });
  std::vector<Report> each;
  each.reserve(results.size());
  for (const SolveResult& result : results) each.push_back(describe(result));
  return {describe(worst_of(results)), each};
}

struct AnyPart {
  Arithmetic<precond::Part> held;
};

struct AnyEigenSolver {
  Arithmetic<EigenSolver> held;
};

std::pair<Report, Array> find_eigenpairs(AnyEigenSolver& solver) {
  return visit_typed(solver.held, []<class T>(EigenSolver<T>& self, T) {
    EigenResult<T> r = without_gil([&] { return self.solve(); });
    return std::pair(
        report_of({item("values", r.values), item("residuals", r.residuals), item("solved", r.solved()),
                   item("converged", r.converged()), item("status", r.status), item("message", r.message),
                   item("iterations", r.iterations), item("preconditioner", r.preconditioner),
                   item("setup_seconds", r.setup_seconds), item("solve_seconds", r.solve_seconds),
                   item("notes", r.notes)}),
        Array{r.vectors.matrix()});
  });
}

Report analyze_matrix(const Operator& a, const SolveOptions& options) {
  const Analysis found = without_gil(
      [&] { return std::visit([&](const auto& matrix) { return analyze(matrix, options); }, a.held); });
  const MatrixFacts& f = found.facts;
  return report_of({item("solver", found.method), item("preconditioner", found.preconditioner),
                    item("reason", found.reason), item("hints", found.hints), item("rows", f.rows),
                    item("nonzeros", f.nonzeros), item("identity_rows", f.identity_rows),
                    item("penalty_rows", f.penalty_rows), item("symmetric", f.symmetric),
                    item("hermitian", f.hermitian), item("convection", f.convection),
                    item("field_rows", f.field_rows), item("row_spread", f.row_spread),
                    item("block_size", f.block_size), item("node_order", f.node_order),
                    item("long_rows", f.long_rows), item("empty_rows", f.empty_rows),
                    item("floating_parts", f.floating_parts), item("known_singular", f.is_known_singular())});
}

Report direct_cost(const Operator& a, const SolveOptions& options) {
  const DirectCost cost = without_gil([&] {
    return std::visit([&](const auto& matrix) { return precond::direct_analysis(matrix, options).cost(); },
                      a.held);
  });
  return report_of({item("library", cost.library), item("factorization", cost.factorization),
                    item("flops", cost.flops), item("factor_entries", cost.factor_entries),
                    item("bytes", cost.bytes)});
}

/// Constructs a binding around what make(A, T{}) returns.
template <class Any, class Make>
void construct(Any* self, const Operator& a, const Make& make) {
  new (self) Any{visit_typed(
      a.held, [&](const auto& matrix, auto tag) { return decltype(Any::held)(make(matrix, tag)); })};
}

template <class Any>
void refresh(Any& any, const Operator& a) {
  visit_typed(any.held, [&]<class T>(auto& self, T) { self.refresh(typed<T>(a.held)); });
}

/// Refreshes with A, and with the preconditioning or mass matrix if that is given.
template <class Any>
void refresh_pair(Any& any, const Operator& a, const Operator* second) {
  if (second == nullptr) return refresh(any, a);
  visit_typed(any.held,
              [&]<class T>(auto& self, T) { self.refresh(typed<T>(a.held), typed<T>(second->held)); });
}

}  // namespace

void bind_solvers(nb::module_& module) {
  module.def("analyze", analyze_matrix);
  module.def("direct_cost", direct_cost);

  nb::class_<AnySolver>(module, "Solver")
      .def(
          "__init__",
          [](AnySolver* self, const Operator& a, const SolveOptions& options) {
            construct(self, a, [&](const auto& matrix, auto) { return Solver(matrix, options); });
          },
          WithoutGil())
      .def("solve", solve_columns)
      .def("refresh", refresh_pair<AnySolver>, "a"_a, "precond_matrix"_a.none(), WithoutGil())
      .def(
          "set_limits",
          [](AnySolver& solver, double tolerance, Index max_iterations) {
            std::visit([&](auto& self) { self.set_limits(tolerance, max_iterations); }, solver.held);
          },
          WithoutGil());

  nb::class_<AnyPart>(module, "Part")
      .def(
          "__init__",
          [](AnyPart* self, const Operator& a, const SolveOptions& options) {
            construct(self, a,
                      [&](const auto& matrix, auto) { return precond::by_options(matrix, options); });
          },
          WithoutGil())
      .def("as_operator",
           [](const AnyPart& part) {
             return Operator{visit_typed(part.held, []<class T>(const auto& self, T) {
               return Operator::Held(LinearOperator<T>(self));
             })};
           })
      .def("refresh", refresh<AnyPart>, WithoutGil())
      .def_prop_ro("kind",
                   [](const AnyPart& part) {
                     return std::visit([](const auto& self) { return to_string(self.kind()); }, part.held);
                   })
      .def_prop_ro("notes",
                   [](const AnyPart& part) {
                     return std::visit([](const auto& self) { return self.notes(); }, part.held);
                   })
      .def_prop_ro("levels", [](const AnyPart& part) {
        return std::visit([](const auto& self) { return levels_of(self.levels()); }, part.held);
      });

  nb::class_<AnyEigenSolver>(module, "EigenSolver")
      .def(
          "__init__",
          [](AnyEigenSolver* self, const Operator& k, const Operator* m, Index count,
             std::optional<double> near, const SolveOptions& options) {
            construct(self, k, [&]<class T>(const auto& matrix, T) {
              const EigenOptions wanted{count, near, options};
              return m != nullptr ? EigenSolver<T>(matrix, typed<T>(m->held), wanted)
                                  : EigenSolver<T>(matrix, wanted);
            });
          },
          "k"_a, "m"_a.none(), "count"_a, "near"_a.none(), "options"_a, WithoutGil())
      .def("solve", find_eigenpairs)
      .def("refresh", refresh_pair<AnyEigenSolver>, "k"_a, "m"_a.none(), WithoutGil());
}

}  // namespace lafem::python
