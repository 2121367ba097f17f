// What mpirun, mpiexec and srun tell the processes that they start.
#pragma once

#include <lafem/util/environment.hpp>

#include <charconv>
#include <initializer_list>
#include <optional>

namespace lafem::detail {

/// The number in the first of these variables that holds one.
inline std::optional<int> first_number(std::initializer_list<const char*> variables) {
  for (const char* name : variables) {
    const std::string_view text = environment(name);
    if (int number = 0;
        std::from_chars(text.data(), text.data() + text.size(), number).ec == std::errc{} && number >= 0)
      return number;
  }
  return std::nullopt;
}

/// The number of processes, from a launcher that can also connect them.
inline std::optional<int> launched_processes() {
  const std::optional<int> count = first_number({"OMPI_COMM_WORLD_SIZE", "PMI_SIZE", "MV2_COMM_WORLD_SIZE"});
  return count || environment("PMIX_RANK").empty() ? count : first_number({"SLURM_STEP_NUM_TASKS"});
}

/// This process's place among those on its node.
inline std::optional<int> launched_place_on_node() {
  return first_number({"OMPI_COMM_WORLD_LOCAL_RANK", "MPI_LOCALRANKID", "MV2_COMM_WORLD_LOCAL_RANK",
                       "PALS_LOCAL_RANKID", "SLURM_LOCALID"});
}

}  // namespace lafem::detail
