#include "expression.hpp"

#include <lafem/lafem.hpp>

#include <fmt/format.h>
#include <muParser.h>

#include <numbers>

namespace lafem::fem {

struct Expression::Parser : mu::Parser {
  explicit Parser(const std::string& text) {
    for (int d = 0; d < 3; ++d) DefineVar(std::string(1, "xyz"[d]), &point[d]);
    for (const char* name : {"pi", "_pi"})
      DefineConst(name, std::numbers::pi);  // muparser's own has 13 digits
    // The optimiser folds a logical operation on constants in whole numbers, and so takes 0.5 for false.
    EnableOptimizer(text.find_first_of("|&") == std::string::npos);
    SetExpr(text);
  }

  Point point{};
};

std::size_t find_lone_equals(std::string_view text) {
  for (std::size_t i = 0; i < text.size(); ++i) {
    if (i + 1 < text.size() && text[i + 1] == '=' &&
        std::string_view("<>!=").find(text[i]) != std::string_view::npos)
      ++i;
    else if (text[i] == '=') return i;
  }
  return std::string_view::npos;
}

Expression::Expression(double value) : constant_(value) {}

Expression::Expression(std::string option, std::string text)
    : option_(std::move(option)), text_(std::move(text)) {
  const auto refuse = [&](std::string_view fault) {
    throw ArgumentError(fmt::format("{} '{}': {}", option_, text_, fault));
  };
  if (const std::size_t place = find_lone_equals(text_); place != std::string::npos)
    refuse(fmt::format("there is a lone = at position {}; a comparison is ==", place));
  try {
    parser_ = std::make_unique<Parser>(text_);
    const double value = parser_->Eval();
    if (parser_->GetNumResults() != 1) refuse("a comma makes it several values; a decimal takes a point");
    if (parser_->GetUsedVar().empty()) constant_ = checked(value, nullptr);
  } catch (const mu::ParserError& error) {
    refuse(error.GetMsg());
  }
}

Expression::Expression(const Expression& other) { *this = other; }
Expression::~Expression() = default;

Expression& Expression::operator=(const Expression& other) {
  if (this == &other) return *this;
  std::tie(option_, text_, constant_, is_positive_) =
      std::tie(other.option_, other.text_, other.constant_, other.is_positive_);
  parser_ = nullptr;
#pragma omp critical(muparser)  // its constructor writes to static members
  if (!constant_) parser_ = std::make_unique<Parser>(text_), parser_->Eval();
  return *this;
}

void Expression::require_positive() {
  is_positive_ = true;
  if (constant_) checked(*constant_, nullptr);
}

double Expression::checked(double value, const Point* point) const {
  if (std::isfinite(value) && (value > 0 || !is_positive_)) return value;
  throw ArgumentError(fmt::format(
      "{} '{}' is {}{}; it must be {}", option_, text_,
      std::isnan(value) ? "NaN" : fmt::format("{:g}", value),
      point != nullptr ? fmt::format(" at ({:g}, {:g}, {:g})", (*point)[0], (*point)[1], (*point)[2]) : "",
      is_positive_ ? "positive and finite" : "finite"));
}

double Expression::operator()(const Point& point) const {
  if (constant_) return *constant_;
  parser_->point = point;
  return checked(parser_->Eval(), &point);
}

}  // namespace lafem::fem
