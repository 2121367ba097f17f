#include <lafem/arch/axpby.hpp>
#include <lafem/arch/axpy.hpp>
#include <lafem/arch/copy.hpp>
#include <lafem/arch/dot.hpp>
#include <lafem/arch/engine/work_vector.hpp>
#include <lafem/arch/scale.hpp>
#include <lafem/arch/three_term.hpp>
#include <lafem/container/any_vector.hpp>
#include <lafem/container/call.hpp>

namespace lafem::detail {

void copy_vector(const AnyVector& y, const AnyVector& x) {
  Device& target = *device_of(y.context());
  Device& source = *device_of(x.context());
  const VectorView& to = view_of(y);
  const VectorView& from = view_of(x);
  if (&target == &source) return arch::copy(target, to, from);

  if (from.size != to.size) fail_sizes("copy", from.size, to.size);
  if (from.format != to.format) {
    const WorkVector crossed(target, from.size, from.format);
    copy_vector({y.context(), crossed}, x);
    arch::copy(target, to, crossed);
  } else if (from.data != to.data) {
    if (overlap(from, to)) fail_overlap("copy");
    cross(target, source, [&](Device& copier) { copy_bits(copier, to, from); });
  }
}

void scale(const AnyVector& y, const AnyVector& x, const AnyCoefficient& a) {
  Call("scale", y.context()).queue<arch::scale>(y, x, a);
}

void axpy(const AnyVector& y, const AnyVector& x, const AnyCoefficient& a) {
  Call("axpy", y.context()).queue<arch::axpy>(y, x, a);
}

void axpby(const AnyVector& y, const AnyVector& x, const AnyCoefficient& a, const AnyCoefficient& b) {
  Call("axpby", y.context()).queue<arch::axpby>(y, x, a, b);
}

void axpy_then_axpby(const AnyVector& y, const AnyVector& x, const AnyVector& z, const AnyCoefficient& a,
                     const AnyCoefficient& b, const AnyCoefficient& c) {
  run_in<arch::AxpyThenAxpby>(y.context(), y, a, x, b, z, c);
}

Cell dot(const AnyVector& y, const AnyVector& x) { return Call("dot", y.context()).wait<arch::dot>(y, x); }

void dot(Cell* result, const AnyVector& y, const AnyVector& x) {
  Call("dot", y.context()).queue<arch::dot>(result, y, x);
}

}  // namespace lafem::detail
