// The library's only use of Boost. Needs -std=gnu++20 and, on x86, -lquadmath.
#pragma once

#ifdef __SIZEOF_FLOAT128__
#include <boost/multiprecision/float128.hpp>
#else
#include <boost/multiprecision/cpp_bin_float.hpp>
#endif

namespace lafem {

/// IEEE quadruple precision in software: 113 bits, on the CPU only.
#ifdef __SIZEOF_FLOAT128__
using Quad = boost::multiprecision::float128;
#else
using Quad = boost::multiprecision::cpp_bin_float_quad;
#endif

}  // namespace lafem
