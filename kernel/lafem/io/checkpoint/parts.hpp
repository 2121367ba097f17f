// A container on its way into a checkpoint, and out.
#pragma once

#include <lafem/container/dense_vector.hpp>

#include <string_view>
#include <vector>

namespace lafem::detail::checkpoint {

/// The type of an array's elements: a Format, or one of these.
enum Element : unsigned char { int32 = 32, int64 = 33 };

/// An array in some Context's memory.
struct Piece {
  Context context;
  const void* data;
  Index count;
  unsigned char element;
};

struct Parts {
  const char* kind;
  Format format;
  std::vector<Index> numbers;  ///< rows, columns, and what else the kind has
  std::vector<Piece> arrays{};
  std::shared_ptr<const void> kept{};  ///< a temporary that the arrays lie in

  /// Fixed16 takes two arrays.
  Parts& add(const AnyVector& values);
  Parts& add(const Context& context, const IndexSpan& indices);
};

Parts parts_of(const IndexMap& map);
Parts parts_of(double number);

class Archive;

/// One item of an open checkpoint. Arrays are taken in order, and each is checked as it is read.
class Source {
 public:
  Source(const Archive& archive, Index item, const Context& target)
      : context(target), archive_(archive), item_(item) {}

  bool is(std::string_view kind) const;

  /// Refuses any other kind.
  void expect(std::initializer_list<std::string_view> kinds) const;

  Index rows() const { return number(0); }
  Index columns() const { return number(1); }
  Index number(Index i) const;
  int small_number(Index i) const;
  std::vector<Index> numbers_from(Index first) const;

  /// The next array, which must have `count` entries that T holds exactly; in the target, or on the host.
  template <class T>
  DenseVector<T> values(Index count, bool on_host = false) const {
    const Stored stored = read_values(count, format_of<T>);
    DenseVector<T> result(on_host ? stored.host : context, count, uninitialized);
    copy_vector(result, {stored.host, stored.view});
    return result;
  }

  /// The next array, on the host while the Source lives.
  IndexSpan indices() const;

  [[noreturn]] void refuse(std::string_view cause) const;

  const Context& context;

 private:
  struct Stored {
    Context host;
    VectorView view;
    Buffer entries;
    Buffer scales;
  };
  Stored read_values(Index count, Format wanted) const;

  const Archive& archive_;
  Index item_;
  mutable Index next_ = 0;
  mutable std::vector<Buffer> indices_;
};

}  // namespace lafem::detail::checkpoint
