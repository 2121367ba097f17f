#include <lafem/arch/dense/entrywise.hpp>
#include <lafem/arch/dense/gemm.hpp>
#include <lafem/arch/dense/pack_triangle.hpp>
#include <lafem/arch/dense/panels.hpp>
#include <lafem/arch/dense/triangular.hpp>
#include <lafem/arch/engine/run.hpp>
#include <lafem/arch/out_of_core/streamed.hpp>
#include <lafem/arch/out_of_core/tiling.hpp>

#include <vector>

namespace lafem::detail {
namespace {

/// The part of the result that is on the device, in the format that it is summed in.
struct Tile {
  Panel panel;  ///< its lines
  Range part;   ///< of each line
  MatrixView sums;
  Side side;

  /// Some of its lines, numbered as in the whole result.
  MatrixView at(Range which) const {
    return lines(side, sums, {which.first - panel.lines.first, which.count});
  }
};

/// The device memory of one operation, and the steps that all three are made of.
class Workshop {
 public:
  Workshop(const char* operation, const StreamedJob& job, const StreamedShape& shape, Side side)
      : job_(job),
        side_(side),
        tiling_(choose_tiling(operation, shape, job.budget)),
        bytes_(tiling_.bytes(shape)),
        widened_(job.device, shape.solves && shape.input != compute_format(shape.input) ? tiling_.depth : 0,
                 tiling_.lines, Format::float32) {
    const Format sums = compute_format(shape.input);
    for (Index slot = 0; slot < tiling_.tile_slots(shape); ++slot) {
      tiles_.push_back(
          {{job.device, tiling_.lines, tiling_.length, sums},
           {job.device, shape.output != sums ? tiling_.lines : 0, tiling_.length, shape.output}});
    }
    for (int slot = 0; slot < 2; ++slot) {
      slices_.push_back({{job.device, tiling_.depth, tiling_.lines, shape.input},
                         {job.device, tiling_.depth, tiling_.length, shape.input},
                         nullptr});
    }
    allocated_ = job.device.mark();
    for (SliceRoom& room : slices_) room.consumed = allocated_;
  }
  Workshop(const Workshop&) = delete;
  Workshop& operator=(const Workshop&) = delete;
  ~Workshop() { job_.conveyor.abandon(); }  // before the memory goes

  Index bytes() const { return bytes_; }
  Panels slices(Range range, Direction direction = Direction::forward) const {
    return {range, tiling_.depth, direction};
  }

  /// Calls compute(tile) for each tile of c, and downloads it. If there is a `start`, the tile first holds
  /// that.
  template <class Compute>
  void each_tile(const MatrixView& c, Direction direction, const MatrixView* start, const Compute& compute) {
    int slot = 0;
    for (const Panel panel : Panels({0, line_count(side_, c)}, tiling_.lines, direction)) {
      for (const Panel part : Panels({0, line_length(side_, c)}, tiling_.length)) {
        job_.conveyor.finish_download(slot);
        const MatrixView home = lines(side_, c, panel.lines, part.lines);
        const MatrixView sums = tiles_[slot].sums.like(home);
        const MatrixView stored = c.format == sums.format ? sums : tiles_[slot].rounded.like(home);
        if (start != nullptr) {
          job_.conveyor.upload(stored, lines(side_, *start, panel.lines, part.lines), allocated_);
          job_.conveyor.deliver();
          arch::copy(job_.device, sums, stored);
        }
        compute(Tile{panel, part.lines, sums, side_});
        arch::copy(job_.device, stored, sums);
        job_.conveyor.download(slot, home, stored);
        slot = (slot + 1) % static_cast<int>(tiles_.size());
      }
    }
    for (const int last : {0, 1}) job_.conveyor.finish_download(last);
  }

  /// Uploads a slice of the weighting factor and, unless it is empty, one of the other; then calls use() on
  /// both.
  template <class Use>
  void with_slices(const OpView& weights, const OpView& other, const Use& use) {
    std::swap(slices_[0], slices_[1]);
    SliceRoom& room = slices_[0];
    const MatrixView weights_here = room.weights.like(weights.stored);
    const MatrixView other_here = room.other.like(other.stored);
    job_.conveyor.upload(weights_here, weights.stored, room.consumed);
    if (other_here.size() > 0) job_.conveyor.upload(other_here, other.stored, room.consumed);
    job_.conveyor.deliver();
    use(settled(weights_here, weights.op), settled(other_here, other.op));
    room.consumed = job_.device.mark();
  }

  /// tile = alpha (weights, other) + beta tile over some input lines. Returns the beta for further terms.
  Cell accumulate(const Tile& tile, const OpView& weights, const OpView& other, Range input, Cell alpha,
                  Cell beta) {
    for (const Panel slice : slices(input)) {
      with_slices(coupling(side_, weights, tile.panel.lines, slice.lines),
                  coupling(side_, other, slice.lines, tile.part),
                  [&](const OpView& w, const OpView& o) { gemm(tile.sums, w, o, alpha, beta); });
      beta = one;
    }
    return beta;
  }

  void gemm(const MatrixView& c, const OpView& weights, const OpView& other, Cell alpha, Cell beta) const {
    arch::gemm(job_.device, c, side_, weights, other, alpha, beta, job_.options);
  }

  /// A slice in the format of the sums.
  OpView widen(const OpView& slice) const {
    if (widened_.size() == 0) return slice;
    arch::copy(job_.device, widened_.like(slice.stored), slice.stored);
    return {widened_.like(slice.stored), slice.op};
  }

 private:
  /// Conjugates in place, where gemm would make a copy outside the budget.
  OpView settled(const MatrixView& slice, Op op) const {
    if (op != Op::conjugate) return {slice, op};
    arch::conjugate(job_.device, slice, slice);
    return slice;
  }

  struct TileRoom {
    WorkMatrix sums;
    WorkMatrix rounded;
  };
  struct SliceRoom {
    WorkMatrix weights;
    WorkMatrix other;
    Marker consumed;
  };

  const StreamedJob& job_;
  Side side_;
  Tiling tiling_;
  Index bytes_;
  WorkMatrix widened_;
  std::vector<TileRoom> tiles_;
  std::vector<SliceRoom> slices_;
  Marker allocated_;
};

Device& host() { return *device_of(Context(Backend::generic)); }

StreamedShape shape_of(const MatrixView& c, const Triangle& t, bool solves) {
  return {t.order(), line_length(t.side, c), t.order(), t.matrix.stored.format, c.format, true, solves};
}

}  // namespace

Index streamed_gemm(const StreamedJob& job, const MatrixView& c, const OpView& a, const OpView& b, Cell alpha,
                    Cell beta) {
  arch::check_gemm("gemm", c, a, b);
  if (c.size() == 0 || a.columns() == 0 || alpha == zero) {
    arch::rescale(host(), c, beta);
    return 0;
  }
  Workshop shop("gemm", job, {c.rows, c.columns, a.columns(), a.stored.format, c.format, false, false},
                Side::left);
  shop.each_tile(c, Direction::forward, beta == zero ? nullptr : &c,
                 [&](const Tile& tile) { shop.accumulate(tile, a, b, {0, a.columns()}, alpha, beta); });
  return shop.bytes();
}

Index streamed_trmm(const StreamedJob& job, const MatrixView& c, const Triangle& t, const MatrixView& b,
                    Cell alpha) {
  arch::check_triangular("trmm", c, t, b);
  if (c.size() == 0 || alpha == zero) {
    arch::rescale(host(), c, zero);
    return 0;
  }
  Workshop shop("trmm", job, shape_of(c, t, false), t.side);
  shop.each_tile(c, product_direction(t.side, t.shape()), nullptr, [&](const Tile& tile) {
    // In a solve's order the first slice reaches all of the tile's lines, and so may overwrite them.
    for (const Panel slice : shop.slices(tile.panel.lines, solve_direction(t.side, t.shape()))) {
      const Range reached = joined(slice.lines, slice.ahead);
      shop.with_slices(
          coupling(t.side, t.matrix, reached, slice.lines), lines(t.side, b, slice.lines, tile.part),
          [&](const OpView& strip, const OpView& other) {
            arch::pack_triangle(job.device, strip.stored, strip, t, reached, slice.lines);
            shop.gemm(tile.at(reached), strip, other, alpha, slice.visited.count == 0 ? zero : one);
          });
    }
    shop.accumulate(tile, t.matrix, b, tile.panel.ahead, alpha, one);
  });
  return shop.bytes();
}

Index streamed_trsm(const StreamedJob& job, const MatrixView& c, const Triangle& t, const MatrixView& b,
                    Cell alpha) {
  arch::check_triangular("trsm", c, t, b);
  if (c.size() == 0 || alpha == zero) {
    arch::rescale(host(), c, zero);
    return 0;
  }
  if (c.format != b.format) fail_formats("out-of-core trsm", append(append(0, b.format), c.format));
  const Direction direction = solve_direction(t.side, t.shape());
  Workshop shop("trsm", job, shape_of(c, t, true), t.side);
  shop.each_tile(c, direction, &b, [&](const Tile& tile) {
    arch::rescale(job.device, tile.sums, shop.accumulate(tile, t.matrix, c, tile.panel.visited, -one, alpha));
    for (const Panel slice : shop.slices(tile.panel.lines, direction)) {
      const Range reached = joined(slice.lines, slice.ahead);
      shop.with_slices(coupling(t.side, t.matrix, reached, slice.lines), b.block({}, {}),
                       [&](const OpView& narrow, const OpView&) {
                         const OpView strip = shop.widen(narrow);
                         const auto part = [&](Range which) {
                           return coupling(t.side, strip, {which.first - reached.first, which.count},
                                           {0, slice.lines.count});
                         };
                         const MatrixView unknowns = tile.at(slice.lines);
                         arch::trsm(job.device, unknowns, t.with(part(slice.lines)), unknowns, one,
                                    job.options);
                         shop.gemm(tile.at(slice.ahead), part(slice.ahead), unknowns, -one, one);
                       });
    }
  });
  return shop.bytes();
}

}  // namespace lafem::detail
