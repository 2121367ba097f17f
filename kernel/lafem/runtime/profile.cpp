#include <lafem/runtime/profile.hpp>

#include <fmt/format.h>

namespace lafem {

std::string Profile::table() const {
  std::string text = fmt::format("{:<26}{:>10}{:>12}{:>12}{:>12}{:>9}\n", "operation", "calls", "GB", "GFLOP",
                                 "ms", "of peak");
  for (const ProfileEntry& entry : entries) {
    text += fmt::format("{:<26}{:>10}{:>12.3f}{:>12.3f}{:>12.3f}{:>8.0f}%\n", entry.name, entry.calls,
                        double(entry.bytes) / 1e9, double(entry.flops) / 1e9, entry.seconds * 1e3,
                        100 * share_of_peak(entry));
  }
  return text + fmt::format("peak bandwidth {:.0f} GB/s\n", peak_bandwidth / 1e9);
}

std::string Profile::json() const {
  std::string text = fmt::format(R"({{"peak_bandwidth":{},"operations":[)", peak_bandwidth);
  for (const ProfileEntry& entry : entries) {  // names are identifiers and blanks, and need no escapes
    text +=
        fmt::format(R"({}{{"name":"{}","calls":{},"bytes":{},"flops":{},"seconds":{},"share_of_peak":{}}})",
                    &entry == entries.data() ? "" : ",", entry.name, entry.calls, entry.bytes, entry.flops,
                    entry.seconds, share_of_peak(entry));
  }
  return text + "]}";
}

}  // namespace lafem
