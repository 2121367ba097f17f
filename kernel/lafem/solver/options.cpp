#include <lafem/solver/option_traits.hpp>
#include <lafem/solver/options.hpp>
#include <lafem/util/fail.hpp>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <limits>

namespace lafem {
namespace {

using detail::fail;
using Names = std::vector<std::string_view>;

// In the order of the enumerations.
Names names_of(Method /*tag*/) {
  return {"auto", "cg", "pipelined-cg", "minres", "bicgstab", "gmres", "cocg"};
}
Names names_of(Preconditioner /*tag*/) {
  return {"auto", "none", "jacobi", "block-jacobi", "chebyshev",  "ilu0",
          "ilu",  "amg",  "user",   "direct",       "fieldsplit", "auxiliary"};
}
Names names_of(Precision /*tag*/) { return {"mixed", "double", "float", "half", "bfloat16", "fixed16"}; }
Names names_of(Correction /*tag*/) { return {"reliable", "refine"}; }
Names names_of(Ordering /*tag*/) { return {"auto", "minimum-degree", "nested-dissection"}; }
Names names_of(Cycle /*tag*/) { return {"v", "w", "f"}; }

template <class Choice>
std::string_view name_of(Choice choice) {
  const Names names = names_of(choice);
  return static_cast<std::size_t>(choice) < names.size() ? names[static_cast<std::size_t>(choice)]
                                                         : "unknown";
}

template <class Value>
std::string values_of(const Value& value) {
  if constexpr (std::is_enum_v<Value>) return fmt::format("{}", fmt::join(names_of(value), "|"));
  else if constexpr (std::is_arithmetic_v<Value>) return "N";
  else return "PRECISION,...";
}

/// Lists the preconditioners that can be a multigrid's smoother or coarse solver.
std::string names_for_one_level() {
  Names names;
  for (int kind = 0; const std::string_view name : names_of(Preconditioner{})) {
    if (detail::can_serve_on_a_level(static_cast<Preconditioner>(kind++))) names.push_back(name);
  }
  return fmt::format("{}", fmt::join(names, "|"));
}

template <class Value>
void parse(std::string_view name, std::string_view text, Value& value) {
  if constexpr (std::is_enum_v<Value>) {
    const Names names = names_of(value);
    const auto found = std::ranges::find(names, text);
    if (found == names.end()) fail("{}: '{}' is none of {}", name, text, values_of(value));
    value = static_cast<Value>(found - names.begin());
  } else if constexpr (std::is_arithmetic_v<Value>) {
    Value number{};
    const auto [stop, error] = std::from_chars(text.data(), text.data() + text.size(), number);
    if (error != std::errc{} || stop != text.data() + text.size() || !(number >= 0) ||
        number > std::numeric_limits<Value>::max())
      fail("{}: '{}' is not a {}number from 0 up", name, text, std::is_integral_v<Value> ? "whole " : "");
    value = number;
  } else {
    Value list;
    for (std::size_t first = 0, comma = 0; first <= text.size(); first = comma + 1) {
      comma = std::min(text.find(',', first), text.size());
      parse(name, text.substr(first, comma - first), list.emplace_back());
    }
    value = std::move(list);
  }
}

/// Calls visit(name, option, help).
template <class Visit>
void each_option(SolveOptions& o, const Visit& visit) {
  visit("tol", o.tolerance, "Bound on the true residual |b - Ax| / |b|");
  visit("max-iter", o.max_iterations, "Limit on the iterations");
  visit("solver", o.method, "Krylov method");
  visit("precond", o.preconditioner, "Preconditioner");
  visit("precision", o.precision, "Format of the matrix while iterating");
  visit("correction", o.correction, "How a narrow format reaches double precision");
  visit("block-size", o.block_size, "Unknowns at each node");
  visit("restart", o.restart, "GMRES: iterations between restarts");
  visit("basis", o.basis, "GMRES: format of the basis");
  visit("chebyshev-degree", o.chebyshev_degree, "Degree of the Chebyshev preconditioner");
  visit("drop-tol", o.drop_tolerance, "ILU: relative size of the entries that are dropped");
  visit("fill", o.fill, "ILU: bound on the factors' entries over the matrix's");
  visit("cycle", o.multigrid.cycle, "Multigrid: cycle");
  visit("smoother-degree", o.multigrid.degree, "Multigrid: degree of the smoother; 0 chooses");
  visit("strength", o.multigrid.strength, "Multigrid: threshold of strong couplings");
  visit("coarse-rows", o.multigrid.coarse_rows, "Multigrid: most rows of the coarsest level");
  visit("level-precisions", o.multigrid.precisions, "Multigrid: formats from the finest level on");
  visit("smoother", o.multigrid.smoother, "Multigrid: smoother; auto is Chebyshev's");
  visit("coarse-solver", o.multigrid.coarse_solver,
        "Multigrid: for the coarsest level; auto is a dense inverse");
  visit("ordering", o.direct.ordering, "Direct: order of the unknowns");
  visit("direct-memory", o.direct.memory_limit,
        "Direct: most bytes of a factorisation; 0 is all that is free");
}

}  // namespace

std::string_view to_string(Method method) { return name_of(method); }
std::string_view to_string(Preconditioner preconditioner) { return name_of(preconditioner); }
std::string_view to_string(Precision precision) { return name_of(precision); }
std::string_view to_string(Correction correction) { return name_of(correction); }
std::string_view to_string(Cycle cycle) { return name_of(cycle); }
std::string_view to_string(Ordering ordering) { return name_of(ordering); }

std::vector<OptionDescription> describe_options() {
  std::vector<OptionDescription> all;
  SolveOptions defaults;
  each_option(defaults, [&]<class Value>(const char* name, const Value& value, std::string help) {
    if constexpr (std::is_enum_v<Value>) help += fmt::format(" [{}]", to_string(value));
    else if constexpr (std::is_arithmetic_v<Value>) help += fmt::format(" [{}]", value);
    std::string values = values_of(value);
    if constexpr (std::is_same_v<Value, Preconditioner>) {
      if (&value != &defaults.preconditioner) values = names_for_one_level();
    }
    all.push_back({name, std::move(values), std::move(help)});
  });
  return all;
}

void set_option(SolveOptions& options, std::string_view name, std::string_view value) {
  Names others;
  bool found = false;
  each_option(options, [&](std::string_view own, auto& option, const char* /*help*/) {
    if (own == name) parse(name, value, option);
    found = found || own == name;
    others.push_back(own);
  });
  if (!found) fail("there is no option '{}'; there are {}", name, fmt::join(others, ", "));
}

}  // namespace lafem
