#pragma once

#include <lafem/precond/parts.hpp>

namespace lafem::precond {

/// The part that the option `preconditioner` names, for programs that choose at run time. For `automatic` it
/// is the one that a Solver would start with, and it takes a singular matrix. Throws ArgumentError for
/// `user`.
template <detail::ArithmeticEntry T>
Part<T> by_options(const LinearOperator<T>& a, const SolveOptions& options = {});

}  // namespace lafem::precond
