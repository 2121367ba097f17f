#include "flag_wording.hpp"

#include <initializer_list>
#include <utility>

namespace lafem::command {

std::string replaced(std::string text, std::string_view words, std::string_view others) {
  for (std::size_t place = text.find(words); place != std::string::npos;
       place = text.find(words, place + others.size()))
    text.replace(place, words.size(), others);
  return text;
}

namespace {

/// Pairs of the library's words and the command's.
using Wordings = std::initializer_list<std::pair<std::string_view, std::string_view>>;

std::string reworded(std::string message, Wordings wordings) {
  for (const auto& [words, flag] : wordings) message = replaced(std::move(message), words, flag);
  return message;
}

}  // namespace

std::string options_as_flags(std::string message) {
  return reworded(std::move(message), {{"the option coordinates", "--coordinates"},
                                       {"the option count", "--count"},
                                       {"the option fields", "--fields"},
                                       {"the option gradient", "--gradient"},
                                       {"the option near", "--near"},
                                       {"the option schur_matrix", "--schur-matrix"},
                                       {"the mass matrix is", "the mass matrix of --mass is"}});
}

std::string in_flags(std::string message) {
  return options_as_flags(reworded(std::move(message), {{"the solver ", "--solver "},
                                                        {"with the preconditioner ", "--precond "},
                                                        {"try the preconditioner ", "try --precond "},
                                                        {"a higher limit", "a larger --max-iter"},
                                                        {"a tolerance", "a --tol"},
                                                        {"the coordinates of its nodes", "--coordinates"},
                                                        {"more fill", "a larger --fill"}}));
}

}  // namespace lafem::command
