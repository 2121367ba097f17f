#include "flag_wording.hpp"

#include <utility>

namespace lafem::command {

std::string replaced(std::string text, std::string_view words, std::string_view others) {
  for (std::size_t place = text.find(words); place != std::string::npos;
       place = text.find(words, place + others.size()))
    text.replace(place, words.size(), others);
  return text;
}

std::string options_as_flags(std::string message) {
  for (const auto& [words, flag] :
       {std::pair<std::string, std::string>{"the option coordinates", "--coordinates"},
        {"the option count", "--count"},
        {"the option fields", "--fields"},
        {"the option gradient", "--gradient"},
        {"the option near", "--near"},
        {"the option schur_matrix", "--schur-matrix"},
        {"the mass matrix is", "the mass matrix of --mass is"}}) {
    message = replaced(message, words, flag);
  }
  return message;
}

std::string in_flags(std::string message) {
  for (const auto& [words, flag] : {std::pair<std::string, std::string>{"the solver ", "--solver "},
                                    {"with the preconditioner ", "--precond "},
                                    {"try the preconditioner ", "try --precond "},
                                    {"a higher limit", "a larger --max-iter"},
                                    {"a tolerance", "a --tol"},
                                    {"the coordinates of its nodes", "--coordinates"},
                                    {"more fill", "a larger --fill"}}) {
    message = replaced(message, words, flag);
  }
  return options_as_flags(message);
}

}  // namespace lafem::command
