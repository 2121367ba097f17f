// Poisson's equation on the unit square with biquadratic elements, assembled in quadruple precision. The
// cells grow along each axis, so that no narrow format holds the entries exactly. The solution is sin(pi x)
// sin(pi y).
#pragma once

#include <lafem/quad.hpp>

#include <array>
#include <numbers>

namespace lafem::bench {

class GradedSquare {
 public:
  explicit GradedSquare(Index cells)
      : cells_(cells), side_(2 * cells - 1), stiffness_(side_ + 2), mass_(side_ + 2), load_(side_ + 2) {
    constexpr int stiffness[3][3] = {{7, -8, 1}, {-8, 16, -8}, {1, -8, 7}};
    constexpr int mass[3][3] = {{4, 2, -1}, {2, 16, 2}, {-1, 2, 4}};
    for (Index cell = 0; cell < cells; ++cell) {
      const Quad width = Quad(edge(cell + 1)) - edge(cell);
      for (int k = 0; k < 9; ++k) {
        stiffness_[2 * cell + k / 3][2 + k % 3 - k / 3] += stiffness[k / 3][k % 3] / (3 * width);
        mass_[2 * cell + k / 3][2 + k % 3 - k / 3] += mass[k / 3][k % 3] * width / 30;
      }
      for (const Sample& point : samples(cell)) {
        for (int a = 0; a < 3; ++a) load_[2 * cell + a] += point.weight * point.shape[a] * point.exact;
      }
    }
  }

  Index size() const { return side_ * side_; }

  QuadMatrixCSR matrix() const {
    std::vector<Triplet<double>> pattern;
    each_entry([&](Index row, Index column, const Quad& /*value*/) { pattern.push_back({row, column, 0}); });
    QuadMatrixCSR a(
        SparseMatrixCSR<double>::from_triplets(Context(Backend::generic), size(), size(), pattern));
    each_entry([next = a.values().begin()](Index /*row*/, Index /*column*/, const Quad& value) mutable {
      *next++ = value;
    });
    return a;
  }

  QuadVector rhs() const {
    QuadVector b(size());
    for (Index i = 0; i < size(); ++i)
      b.span()[i] = 2 * pi * pi * Quad(load_[i % side_ + 1]) * load_[i / side_ + 1];
    return b;
  }

  double l2_error(const std::vector<double>& u) const {
    std::vector<std::array<Sample, 4>> all(cells_);
    for (Index cell = 0; cell < cells_; ++cell) all[cell] = samples(cell);
    const auto at = [&](Index x, Index y) {
      return x % (side_ + 1) == 0 || y % (side_ + 1) == 0 ? 0 : u[x - 1 + (y - 1) * side_];
    };
    double sum = 0;
    for (Index k = 0; k < 16 * cells_ * cells_; ++k) {
      const Index x = k / 4 % cells_;
      const Index y = k / (16 * cells_);
      const Sample& p = all[x][k % 4];
      const Sample& q = all[y][k / (4 * cells_) % 4];
      double error = -p.exact * q.exact;
      for (int a = 0; a < 9; ++a) error += p.shape[a % 3] * q.shape[a / 3] * at(2 * x + a % 3, 2 * y + a / 3);
      sum += p.weight * q.weight * error * error;
    }
    return std::sqrt(sum);
  }

 private:
  static constexpr double pi = std::numbers::pi;

  struct Sample {
    double weight;
    std::array<double, 3> shape;
    double exact;
  };

  double edge(Index i) const { return std::expm1(double(i) / double(cells_)) / std::expm1(1.0); }

  /// Four Gauss points.
  std::array<Sample, 4> samples(Index cell) const {
    std::array<Sample, 4> points{};
    const double width = edge(cell + 1) - edge(cell);
    for (int k = 0; k < 4; ++k) {
      const double outer = k < 2 ? 1 : -1;
      const double s = (k % 2 == 0 ? 1 : -1) * std::sqrt((3 + 2 * outer * std::sqrt(1.2)) / 7);
      points[k] = {width * (18 - outer * std::sqrt(30.0)) / 72,
                   {s * (s - 1) / 2, 1 - s * s, s * (s + 1) / 2},
                   std::sin(pi * (edge(cell) + width * (1 + s) / 2))};
    }
    return points;
  }

  /// In the order of CSR. The matrix is K x M + M x K of those in one dimension.
  template <class Visit>
  void each_entry(Visit visit) const {
    for (Index row = 0; row < size(); ++row) {
      const Index x = row % side_ + 1;
      const Index y = row / side_ + 1;
      for (Index j = std::max<Index>(y - 2 + y % 2, 1); j <= std::min(y + 2 - y % 2, side_); ++j) {
        for (Index i = std::max<Index>(x - 2 + x % 2, 1); i <= std::min(x + 2 - x % 2, side_); ++i)
          visit(row, i - 1 + (j - 1) * side_,
                stiffness_[x][2 + i - x] * mass_[y][2 + j - y] +
                    mass_[x][2 + i - x] * stiffness_[y][2 + j - y]);
      }
    }
  }

  Index cells_;
  Index side_;
  std::vector<std::array<Quad, 5>> stiffness_;  // bands
  std::vector<std::array<Quad, 5>> mass_;
  std::vector<double> load_;
};

}  // namespace lafem::bench
