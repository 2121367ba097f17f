#include <lafem/c_api/handles.hpp>
#include <lafem/util/config.hpp>

#include <array>
#include <cstdio>
#include <new>

namespace lafem::detail::c {
namespace {

// The constants of lafem.h are cast to these enumerations.
template <class Enum>
constexpr bool matches(int constant, Enum value) {
  return constant == static_cast<int>(value);
}
static_assert(matches(LAFEM_CUDA, Backend::cuda) && matches(LAFEM_COMPLEX_FIXED16, Format::complex_fixed16) &&
              matches(LAFEM_OP_CONJUGATE, Op::conjugate) && matches(LAFEM_RIGHT, Side::right) &&
              matches(LAFEM_UPPER, Uplo::upper) && matches(LAFEM_DIAG_UNIT, Diag::unit) &&
              matches(LAFEM_TUNING_SEARCH, Tuning::search));

thread_local std::array<char, 1024> last_error{};  // fixed, so that noting a failure cannot fail

}  // namespace

int note_failure(int status, const char* text) noexcept {
  std::snprintf(last_error.data(), last_error.size(), "%s", text);
  return status;
}

int note_exception() noexcept {
  try {
    throw;
  } catch (const ArgumentError& error) {
    return note_failure(LAFEM_BAD_ARGUMENT, error.what());
  } catch (const FileError& error) {
    return note_failure(LAFEM_BAD_FILE, error.what());
  } catch (const ResourceError& error) {
    return note_failure(LAFEM_OUT_OF_RESOURCES, error.what());
  } catch (const std::bad_alloc&) {
    return note_failure(LAFEM_OUT_OF_RESOURCES, "out of host memory");
  } catch (const DeviceError& error) {
    return note_failure(LAFEM_DEVICE_FAILURE, error.what());
  } catch (const std::exception& error) {
    return note_failure(LAFEM_OTHER_FAILURE, error.what());
  } catch (...) {
    return note_failure(LAFEM_OTHER_FAILURE, "an unknown exception");
  }
}

}  // namespace lafem::detail::c

using namespace lafem;
using namespace lafem::detail::c;

const char* lafem_version() { return version; }
const char* lafem_last_error() { return last_error.data(); }

int lafem_context_create(lafem_context** context, int backend, int device) {
  return create(context, [&] { return Context(choice("backend", backend, Backend::cuda), device); });
}

int lafem_context_create_on_stream(lafem_context** context, void* stream, int device) {
  return create(context, [&] { return Context::on_stream(static_cast<CUstream_st*>(stream), device); });
}

void lafem_context_destroy(lafem_context* context) { delete context; }

int lafem_context_backend(int* backend, const lafem_context* context) {
  return guarded([&] { need(backend) = static_cast<int>(held(context).backend()); });
}

int lafem_context_stream(void** stream, const lafem_context* context) {
  return guarded([&] { need(stream) = held(context).stream(); });
}

int lafem_synchronize(const lafem_context* context) {
  return guarded([&] { held(context).synchronize(); });
}

int lafem_set_tuning(const lafem_context* context, int tuning) {
  return guarded([&] { held(context).set_tuning(choice("tuning", tuning, Tuning::search)); });
}

int lafem_set_launch_shape(const lafem_context* context, const char* operation, int format, int threads,
                           int tiles_per_block, int blocks_per_processor) {
  return guarded([&] {
    held(context).set_launch_shape(&need(operation), format_for(format),
                                   {threads, tiles_per_block, blocks_per_processor});
  });
}

int lafem_counters(int64_t* operations, int64_t* flops, int64_t* bytes, const lafem_context* context) {
  return guarded([&] {
    const Counters counters = held(context).counters();
    std::tie(need(operations), need(flops), need(bytes)) =
        std::tie(counters.operations, counters.flops, counters.bytes);
  });
}

int lafem_reset_counters(const lafem_context* context) {
  return guarded([&] { held(context).reset_counters(); });
}
