#include <lafem/global/shared_file.hpp>
#include <lafem/runtime/collective.hpp>
#include <lafem/util/config.hpp>

#if LAFEM_HAS_MPI
#include <mpi.h>
#include <unistd.h>
#endif

namespace lafem::detail {

#if LAFEM_HAS_MPI

namespace {

std::string text_of_status(int status) {
  if (status == MPI_SUCCESS) return "";
  char text[MPI_MAX_ERROR_STRING]{};
  int length = 0;
  MPI_Error_string(status, text, &length);
  return text;
}

class MpiFile final : public SharedFile {
 public:
  explicit MpiFile(MPI_File file) : file_(file) {}
  ~MpiFile() override { MPI_File_close(&file_); }

  std::string read(Index offset, void* to, Index bytes) override {
    return in_pieces(MPI_File_read_at, offset, static_cast<char*>(to), bytes);
  }
  std::string write(Index offset, const void* from, Index bytes) override {
    return in_pieces(MPI_File_write_at, offset, static_cast<const char*>(from), bytes);
  }
  std::string sync() override { return text_of_status(MPI_File_sync(file_)); }

 private:
  template <class Transfer, class Byte>
  std::string in_pieces(Transfer transfer, Index offset, Byte* data, Index bytes) {
    constexpr Index longest = Index{1} << 30;  // counts are ints
    for (Index done = 0; done < bytes; done += longest) {
      const auto wanted = static_cast<int>(smaller(longest, bytes - done));
      MPI_Status outcome{};
      int count = 0;
      if (const int status = transfer(file_, offset + done, data + done, wanted, MPI_BYTE, &outcome);
          status != MPI_SUCCESS)
        return text_of_status(status);
      if (MPI_Get_count(&outcome, MPI_BYTE, &count) != MPI_SUCCESS || count != wanted)
        return "only a part of the bytes went through";
    }
    return "";
  }

  MPI_File file_;
};

}  // namespace

/// MPI-IO takes a name's part before a colon for the kind of file system.
std::unique_ptr<SharedFile> SharedFile::open(const Context& context, const std::filesystem::path& path,
                                             bool writes) {
  Ranks* const ranks = ranks_of(context);
  const bool may_open =
      path.native().find(':') == std::string::npos && access(path.c_str(), writes ? W_OK : R_OK) == 0;
  if (ranks == nullptr || !on_all(context, may_open)) return nullptr;
  MPI_File file = MPI_FILE_NULL;
  const int status = MPI_File_open(MPI_Comm_f2c(ranks->fortran_communicator()), path.c_str(),
                                   writes ? MPI_MODE_WRONLY : MPI_MODE_RDONLY, MPI_INFO_NULL, &file);
  if (!on_all(context, status == MPI_SUCCESS)) return nullptr;
  MPI_File_set_errhandler(file, MPI_ERRORS_RETURN);
  return std::make_unique<MpiFile>(file);
}

#else

std::unique_ptr<SharedFile> SharedFile::open(const Context& /*context*/,
                                             const std::filesystem::path& /*path*/, bool /*writes*/) {
  return nullptr;
}

#endif

}  // namespace lafem::detail
