#include <lafem/c_api/handles.hpp>
#include <lafem/driver/analyze.hpp>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <map>
#include <ranges>

using namespace lafem;
using namespace lafem::detail::c;

namespace lafem::detail::c {

struct NamedFacts {
  std::map<std::string_view, double> numbers;
  std::string plan;
};

}  // namespace lafem::detail::c

struct lafem_analysis {  // NOLINT(readability-identifier-naming)
  NamedFacts held;
};

int lafem_analysis_create(lafem_analysis** analysis, const lafem_operator* a, const lafem_options* options) {
  return create(analysis, [&] {
    const Analysis found = analyze(any_of(a), options_for(options));
    const MatrixFacts& facts = found.facts;
    return NamedFacts{{{"rows", facts.rows},
                       {"nonzeros", facts.nonzeros},
                       {"is_complex", facts.is_complex},
                       {"identity_rows", facts.identity_rows},
                       {"penalty_rows", facts.penalty_rows},
                       {"symmetric", facts.symmetric},
                       {"hermitian", facts.hermitian},
                       {"convection", facts.convection},
                       {"one_sign", facts.one_sign},
                       {"row_spread", facts.row_spread},
                       {"sum_over_diagonal", facts.sum_over_diagonal},
                       {"diffusive", facts.diffusive},
                       {"block_size", facts.block_size},
                       {"longest_row", facts.longest_row},
                       {"long_rows", facts.long_rows},
                       {"empty_rows", facts.empty_rows},
                       {"empty_column", facts.empty_column},
                       {"floating_parts", facts.floating_parts},
                       {"floating_row", facts.floating_row}},
                      fmt::format("{} with preconditioner {}: {}", to_string(found.method),
                                  to_string(found.preconditioner), found.reason)};
  });
}

void lafem_analysis_destroy(lafem_analysis* analysis) { delete analysis; }

int lafem_analysis_fact(double* value, const lafem_analysis* analysis, const char* name) {
  return guarded([&] {
    const auto& numbers = held(analysis).numbers;
    const auto found = numbers.find(&need(name));
    if (found == numbers.end())
      detail::fail("there is no fact '{}'; there are {}", name, fmt::join(std::views::keys(numbers), ", "));
    need(value) = found->second;
  });
}

const char* lafem_analysis_plan(const lafem_analysis* analysis) {
  return analysis != nullptr ? analysis->held.plan.c_str() : "";
}
