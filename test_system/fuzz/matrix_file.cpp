#include "fuzz.hpp"

#include <filesystem>

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* bytes, std::size_t size) {
  using namespace lafem;
  const Context host(Backend::generic);
  const std::string path = fuzz::as_file(bytes, size);
  const auto read = [&](MatrixReader& reader) {
    if (!fuzz::is_slow(reader.header().rows, reader.header().columns))
      fuzz::multiply(reader.sparse_matrix<std::complex<float>>(host));
  };
  for (const FileContent wanted : {FileContent::any, FileContent::sparse_matrix, FileContent::vectors}) {
    fuzz::may_refuse([&] {
      MatrixReader reader(path, wanted);
      read(reader);
      if (std::optional<MatrixReader> b = reader.take_right_hand_sides()) b->dense_matrix<double>(host);
    });
  }

  // hypre's parts are known by their name.
  static const std::filesystem::path part = [&] {
    const std::filesystem::path link =
        std::filesystem::temp_directory_path() / ("lafem-fuzz-" + std::to_string(getpid()) + ".00000");
    std::filesystem::create_symlink(path, link);
    return link;
  }();
  [[maybe_unused]] static const int removal = std::atexit([] { std::filesystem::remove(part); });
  fuzz::may_refuse([&] {
    MatrixReader reader(part);
    read(reader);
  });
  return 0;
}
