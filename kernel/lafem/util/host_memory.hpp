#pragma once

#include <lafem/util/portable.hpp>

#include <string>

namespace lafem::detail {

/// The bytes that this process can still take before the system runs out, or it meets a limit of its control
/// group or of ulimit.
Index available_host_memory();

/// " under the limit on ...", for a message; nothing if it is the machine's memory that decides.
std::string_view host_memory_limit();

/// "2.0 GiB are available", and under which limit.
std::string available_host_memory_text();

/// Aligned to a cache line; release with std::free. Throws ResourceError for more than is available,
/// where the system would grant the request and kill the process on first use.
void* allocate_host_memory(Index bytes);

/// Writes to each page of a block that holds nothing yet, on all threads, so that the system maps it now.
void touch_host_memory(char* block, Index bytes);

/// Blocks that were freed may else stay with the process, where no larger one can use them.
void return_free_host_memory();

}  // namespace lafem::detail
