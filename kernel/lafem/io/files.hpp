// For formats of your own: input that may be gzipped or a pipe, and output that appears whole or not at all.
#pragma once

#include <lafem/io/input_file.hpp>
#include <lafem/io/output_file.hpp>

namespace lafem {

using detail::InputFile;
using detail::OutputFile;

}  // namespace lafem
