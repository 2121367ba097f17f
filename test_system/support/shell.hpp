#pragma once

#include "support/files.hpp"
#include "support/fixture.hpp"

#include <fmt/format.h>
#include <nlohmann/json.hpp>
#include <sys/wait.h>

namespace lafem::test {

struct Outcome {
  int status;
  std::string out;
  std::string err;

  nlohmann::json json() const { return nlohmann::json::parse(out); }
};

class InShell : public OnBackend {
 protected:
  /// Runs a shell line in the folder, with the lafem of this build first on the path.
  Outcome run(const std::string& line) const {
    const std::string script = fmt::format(
        "cd '{}' && export PATH='{}':\"$PATH\" LAFEM_BACKEND={} && ({}) >.out 2>.err </dev/null",
        folder.path().string(), std::filesystem::canonical("/proc/self/exe").parent_path().string(),
        to_string(backend), line);
    const int status = std::system(script.c_str());
    return {WEXITSTATUS(status), read_text(folder / ".out"), read_text(folder / ".err")};
  }

  void expect_failure(const std::string& line, int status, const std::string& cause) const {
    const Outcome outcome = run(line);
    EXPECT_EQ(outcome.status, status) << line;
    EXPECT_EQ(outcome.out, "") << line;
    EXPECT_THAT(outcome.err, testing::AllOf(testing::HasSubstr("lafem: "), testing::HasSubstr(cause)))
        << line;
  }

  TemporaryFolder folder;
};

}  // namespace lafem::test
