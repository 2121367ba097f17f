// All 65,536 patterns of each 16-bit format, through the scalar conversions and through the backend's loops.
#include "support/oracle.hpp"

namespace lafem::test {
namespace {

template <class T>
class Float16 : public OnBackend {
 protected:
  static constexpr int fraction_bits = std::is_same_v<T, Half> ? 10 : 7;
  static constexpr int top_exponent = (1 << (15 - fraction_bits)) - 1;
  static constexpr int infinity_bits = top_exponent << fraction_bits;

  /// From the definition. Infinity's pattern reads as the next power of two, which is how rounding treats it.
  static double number(int bits) {
    const int exponent = (bits & 0x7fff) >> fraction_bits;
    const int significand = bits % (1 << fraction_bits) + (exponent > 0 ? 1 << fraction_bits : 0);
    return (bits >= 0x8000 ? -1 : 1) *
           std::ldexp(significand, std::max(exponent, 1) - top_exponent / 2 - fraction_bits);
  }

  /// Every value, every tie between neighbours, and the closest values of type Wide on either side of each
  /// tie.
  template <class Wide>
  void expect_nearest_even() {
    std::vector<Wide> inputs;
    std::vector<int> expected;
    for (int low = 0; low < 0x10000; ++low) {
      if ((low & 0x7fff) >= infinity_bits) continue;
      const auto tie = Wide((number(low) + number(low + 1)) / 2);
      inputs.insert(inputs.end(),
                    {Wide(number(low)), std::nextafter(tie, Wide(0)), tie, std::nextafter(tie, 2 * tie)});
      expected.insert(expected.end(), {low, low, low + low % 2, low + 1});
    }
    inputs.insert(inputs.end(), {std::numeric_limits<Wide>::max(), Wide(-infinity),
                                 std::numeric_limits<Wide>::denorm_min()});
    expected.insert(expected.end(), {infinity_bits, 0x8000 + infinity_bits, 0});

    const std::vector<T> converted = DenseVector<Wide>(context, inputs).template convert<T>().to_vector();
    for (std::size_t i = 0; i < inputs.size(); ++i) {
      ASSERT_EQ(T(inputs[i]).bits(), expected[i]) << std::hexfloat << inputs[i];
      ASSERT_EQ(converted[i].bits(), expected[i]) << std::hexfloat << inputs[i];
    }
  }
};
using SixteenBits = testing::Types<Half, BFloat16>;
TYPED_TEST_SUITE(Float16, SixteenBits, FormatName);

TYPED_TEST(Float16, EveryPatternWidensExactly) {
  using T = TypeParam;
  std::vector<T> all(0x10000);
  for (int bits = 0; bits < 0x10000; ++bits) all[bits] = T::from_bits(bits);
  const DenseVector<T> patterns(this->context, all);
  const auto floats = patterns.template convert<float>().to_vector();
  const auto doubles = patterns.template convert<double>().to_vector();

  for (int bits = 0; bits < 0x10000; ++bits) {
    const int size = bits & 0x7fff;
    const double expected = size == this->infinity_bits ? this->number(bits) * infinity : this->number(bits);
    for (const double got : {double(all[bits]), double(floats[bits]), doubles[bits]}) {
      if (size > this->infinity_bits) ASSERT_TRUE(std::isnan(got)) << bits;
      else ASSERT_TRUE(got == expected && std::signbit(got) == (bits >= 0x8000)) << bits;
    }
  }
}

TYPED_TEST(Float16, FloatsRoundToNearestEven) { this->template expect_nearest_even<float>(); }

TYPED_TEST(Float16, DoublesRoundOnce) { this->template expect_nearest_even<double>(); }

TYPED_TEST(Float16, NaNStaysNaNWhateverItsPayload) {
  std::vector<float> nans;
  for (int i = 0; i < 20; ++i) {
    for (const unsigned bits : {0x7f800001U, 0x7fffffffU, 0xffffffffU})
      nans.push_back(std::bit_cast<float>(bits));
  }
  for (const float value : nans) EXPECT_TRUE(is_nan(TypeParam(value)));
  for (const auto value : DenseVector<float>(this->context, nans).convert<TypeParam>().to_vector())
    EXPECT_TRUE(is_nan(value));
  EXPECT_TRUE(is_nan(TypeParam(not_a_number)));
}

TYPED_TEST(Float16, FillRoundsOnce) {
  const double just_above_a_tie = 1 + storage_roundoff<TypeParam> + 0x1p-40;
  DenseVector<TypeParam> x(this->context, 70);
  x.fill(just_above_a_tie);
  for (const double value : x.to_vector()) EXPECT_EQ(value, 1 + 2 * storage_roundoff<TypeParam>);
}

}  // namespace
}  // namespace lafem::test
