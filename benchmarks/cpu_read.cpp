#include "contest.hpp"

#include <benchmark/benchmark.h>
#include <unistd.h>

#include <charconv>
#include <filesystem>
#include <fstream>

namespace lafem::bench {
namespace {

/// Parses "row column value" lines that are in memory already, checks nothing and keeps nothing.
double bare_pass(std::string_view body) {
  constexpr int pieces = 256;
  const auto cut = [&](int piece) {
    return body.data() + (piece == 0 ? 0 : body.find('\n', (body.size() - 1) * piece / pieces) + 1);
  };
  double sum = 0;
#pragma omp parallel for schedule(dynamic) reduction(+ : sum)
  for (int piece = 0; piece < pieces; ++piece) {
    for (const char *next = cut(piece), *end = cut(piece + 1); next < end;) {
      int row = 0;
      int column = 0;
      double value = 0;
      next = std::from_chars(next, end, row).ptr + 1;
      next = std::from_chars(next, end, column).ptr + 1;
      next = std::from_chars(next, end, value).ptr + 1;
      sum += row + column + value;
    }
  }
  return sum;
}

/// From the file's name to the finished CSR matrix, with the file in the system's cache.
void read_file(const Contest& c, const char* problem, MatrixMarketHeader::Symmetry symmetry) {
  const auto path =
      std::filesystem::temp_directory_path() / ("lafem-benchmark-" + std::to_string(getpid()) + ".mtx");
  write_matrix_market(path, make_problem(c.context, problem), {.symmetry = symmetry});
  std::string text(std::filesystem::file_size(path), '\0');
  std::ifstream(path).read(text.data(), std::ssize(text));
  const std::string_view body = std::string_view(text).substr(text.find('\n', text.find('\n') + 1) + 1);

  const auto bytes = double(text.size());
  c.compare({[&] { read_matrix_market<SparseMatrixCSR<double>>(c.context, path); }, bytes},
            "bare from_chars, " + std::to_string(text.size() / 1000000) + " MB",
            {[&] { benchmark::DoNotOptimize(bare_pass(body)); }, bytes}, 1 / 2.5);
  std::filesystem::remove(path);
}

const bool cpu_read_entered = [] {
  using Symmetry = MatrixMarketHeader::Symmetry;
  enter(Backend::generic, "read/general",
        [](const Contest& c) { read_file(c, "rough:62", Symmetry::general); });
  enter(Backend::generic, "read/symmetric",
        [](const Contest& c) { read_file(c, "rough:77", Symmetry::symmetric); });
  return true;
}();

}  // namespace
}  // namespace lafem::bench
