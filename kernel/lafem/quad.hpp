// Opt-in, because it brings in Boost: the Quad type, and solutions in it.
#pragma once

#include <lafem/driver/quad_solver.hpp>
#include <lafem/scalar/quad.hpp>
