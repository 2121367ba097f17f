#pragma once

#include <lafem/arch/amg/thinning.hpp>
#include <lafem/arch/sparse/expansion.hpp>
#include <lafem/global/split_csr.hpp>

namespace lafem::detail {

/// The entries of a matrix of doubles that exceed a share of their row's largest. It can thin other matrices
/// of the same pattern alike.
class Thinning {
 public:
  using Rule = arch::ThinningRule;

  Thinning(const SplitCsr& a, Rule rule, double share);

  SplitCsr operator()(const SplitCsr& a) const;

 private:
  Rule rule_;
  Expansion own_;
  Expansion ghost_;
};

inline SplitCsr thinned(const SplitCsr& a, Thinning::Rule rule, double share) {
  return Thinning(a, rule, share)(a);
}

}  // namespace lafem::detail
