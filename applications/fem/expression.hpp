#pragma once

#include "geometry.hpp"

#include <memory>
#include <optional>
#include <string>

namespace lafem::fem {

/// A function of x, y and z. One thread at a time may use it; copies are independent.
class Expression {
 public:
  explicit Expression(double value);

  /// Throws ArgumentError, naming the option and the position, unless muparser can read the text.
  Expression(std::string option, std::string text);

  Expression(const Expression& other);
  Expression& operator=(const Expression& other);
  ~Expression();

  const std::optional<double>& constant() const { return constant_; }

  /// Throws, naming the point, if the value is not finite; or if it is not positive and has to be.
  double operator()(const Point& point) const;
  void require_positive();

 private:
  struct Parser;

  double checked(double value, const Point* point) const;

  std::string option_;
  std::string text_;
  std::optional<double> constant_;
  bool is_positive_ = false;
  std::unique_ptr<Parser> parser_;
};

/// The first = that is no part of a comparison, or npos.
std::size_t find_lone_equals(std::string_view text);

}  // namespace lafem::fem
