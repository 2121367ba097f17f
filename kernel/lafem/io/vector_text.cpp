#include <lafem/io/gzip.hpp>
#include <lafem/io/line_reader.hpp>
#include <lafem/io/output_file.hpp>
#include <lafem/io/vector_text.hpp>
#include <lafem/io/words.hpp>

#include <fmt/format.h>

namespace lafem {

DenseVector<double> read_vector_text(const Context& context, const std::filesystem::path& path) {
  detail::LineReader lines{InputFile(path)};
  std::vector<double> entries;
  std::string uncommented;
  while (const std::optional<std::string_view> line = lines.next_line()) {
    if (line->starts_with("%%MatrixMarket"))
      lines.refuse(lines.line(), "this is a Matrix Market file, not one number on each line");
    try {
      detail::Words words(uncommented.assign(detail::before_comment(*line)).append("\n"));
      if (words.at_line_end()) continue;
      entries.push_back(words.real("value"));
      if (!words.at_line_end())
        throw detail::BadLine{detail::quoted(words.word()) + " follows the number; each line holds one"};
    } catch (const detail::BadLine& bad) {
      lines.refuse(lines.line(), "{}", bad.cause);
    }
  }
  return {context, entries};
}

void detail::write_vector_text(const std::filesystem::path& path, const AnyVector& x) {
  constexpr Index at_once = Index{1} << 16;
  DenseVector<double> wide(Context(Backend::generic), view_of(x).size, uninitialized);
  copy_vector(wide, x);
  OutputFile file(path);
  for (Index first = 0; first == 0 || first < wide.size(); first += at_once) {
    std::string text;
    for (Index i = first; i < smaller(wide.size(), first + at_once); ++i)
      fmt::format_to(std::back_inserter(text), "{}\n", wide.data()[i]);
    file.write(asks_for_gzip(path) ? gzip_member(text) : text);
  }
  file.commit();
}

}  // namespace lafem
