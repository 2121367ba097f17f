// Opt-in, because it brings in the CPU loops and their intrinsics: your own fused kernels.
#pragma once

#include <lafem/container/fused.hpp>
#include <lafem/lafem.hpp>
