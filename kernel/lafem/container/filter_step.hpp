#pragma once

#include <lafem/arch/engine/queue.hpp>
#include <lafem/arch/sparse/csr_view.hpp>
#include <lafem/container/filter.hpp>

namespace lafem::detail {

/// One constraint of a Filter.
class FilterStep {
 public:
  FilterStep(const Context& where, Index entries) : context(where), size(entries) {}
  FilterStep(const FilterStep&) = delete;
  FilterStep& operator=(const FilterStep&) = delete;
  virtual ~FilterStep() = default;

  /// Throws unless the vector fits.
  virtual void check(const Context& where, const VectorView& v, Form form) const;

  /// Whether it can work on this format in place.
  virtual bool takes(Format format) const { return !is_fixed_format(format); }

  /// May allocate on its first call with a format, and never after.
  virtual void apply(const Queue& queue, const VectorView& v, Form form) const = 0;

  /// Changes a matrix in double precision into one that acts alike on the filtered vectors, and is as hard to
  /// invert.
  virtual bool constrains_matrices() const { return false; }
  virtual void constrain(const BlockCsrView& /*a*/) const {}

  /// Whether all that it does is to fix some unknowns, whose couplings `constrain` cuts.
  virtual bool fixes_unknowns() const { return false; }

  const Context context;
  const Index size;
};

/// For a vector that has been checked, in a format with arithmetic of its own.
void apply_filter(const Queue& queue, const Filter& filter, const VectorView& v, Form form);
void check_filter(const Context& context, const Filter& filter, const VectorView& v, Form form);

}  // namespace lafem::detail
