// The built-in problems, under the name that programs may have included.
#pragma once

#include <lafem/gallery/problem.hpp>
