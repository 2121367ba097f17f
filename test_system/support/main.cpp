// Usage: lafem_tests [--backend=generic|cuda] [--data=FOLDER] [--source=FOLDER] [GoogleTest's options]
#include "support/files.hpp"
#include "support/fixture.hpp"

#include <iostream>
#include <span>
#include <string_view>

// NOLINTNEXTLINE(bugprone-exception-escape): with no temporary folder, no test can run
int main(int argc, char** argv) {
  testing::InitGoogleMock(&argc, argv);
  for (const std::string_view argument : std::span(argv + 1, argv + argc)) {
    if (argument == "--backend=cuda") {
      lafem::test::backend = lafem::Backend::cuda;
    } else if (argument.starts_with("--data=")) {
      lafem::test::data_folder = argument.substr(argument.find('=') + 1);
    } else if (argument.starts_with("--source=")) {
      lafem::test::source_folder = argument.substr(argument.find('=') + 1);
    } else if (argument != "--backend=generic") {
      std::cerr << "unknown argument " << argument << '\n';
      return 2;
    }
  }
  const lafem::test::TemporaryFolder folder;
  lafem::test::cache_folder = folder / "cache";
  setenv("LAFEM_CACHE", lafem::test::cache_folder.c_str(), 1);
  return RUN_ALL_TESTS();
}
