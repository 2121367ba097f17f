// Opt-in, because it brings in Boost: the Quad type.
#pragma once

#include <lafem/scalar/quad.hpp>
