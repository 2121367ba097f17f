#pragma once

#include <span>

namespace lafem::detail::cuda {

/// The names and texts of the headers that generated kernels include. The build embeds them.
std::span<const char* const> device_header_names();
std::span<const char* const> device_header_texts();

}  // namespace lafem::detail::cuda
