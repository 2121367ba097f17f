#pragma once

#include <filesystem>
#include <string>

namespace lafem::detail {

/// A library that is loaded when it is first needed, and stays for the life of the process. Its symbols do
/// not enter the program's.
class SharedLibrary {
 public:
  /// A bare name is searched for as the system's loader does.
  explicit SharedLibrary(const std::filesystem::path& file);

  /// The loader's search comes first, and then the folder in which the build has found it.
  static SharedLibrary search(const std::string& name, const std::filesystem::path& folder);

  /// Why it, or a symbol that was asked for, is missing; else empty.
  const std::string& error() const { return error_; }

  /// Sets a pointer to a function or to data, or to null if it is missing.
  template <class Target>
  void find(Target*& pointer, const char* name) {
    pointer = reinterpret_cast<Target*>(address_of(name));
  }

  /// The folder of lafem's own library, in which its modules lie.
  static std::filesystem::path own_folder();

 private:
  void* address_of(const char* name);

  void* handle_;
  std::string error_;
};

}  // namespace lafem::detail
