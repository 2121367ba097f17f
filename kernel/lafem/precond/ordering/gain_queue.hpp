#pragma once

#include <lafem/precond/ordering/graph.hpp>

namespace lafem::detail::ordering {

/// Vertices by their gain, which can only rise: a binary heap that knows each vertex's place.
class GainQueue {
 public:
  explicit GainQueue(Vertex vertices) : places_(vertices) {}

  bool empty() const { return heap_.empty(); }
  void clear() { heap_.clear(); }

  void push(Vertex v, Column gain) {
    heap_.emplace_back();
    sift_up(std::ssize(heap_) - 1, {gain, v});
  }

  /// The vertex has been pushed, and not popped since.
  void raise(Vertex v, Column by) { sift_up(places_[v], {heap_[places_[v]].gain + by, v}); }

  /// Among equal gains it favours the vertex that came last, so that moves stay together.
  Vertex pop() {
    const Vertex top = heap_[0].vertex;
    const Item last = heap_.back();
    heap_.pop_back();
    Index hole = 0;
    for (Index child = 1; child < std::ssize(heap_); hole = child, child = 2 * child + 1) {
      if (child + 1 < std::ssize(heap_) && heap_[child + 1].gain > heap_[child].gain) ++child;
      if (heap_[child].gain < last.gain) break;
      put(hole, heap_[child]);
    }
    if (!empty()) put(hole, last);
    return top;
  }

 private:
  struct Item {
    Column gain;
    Vertex vertex;
  };

  void put(Index place, Item item) {
    heap_[place] = item;
    places_[item.vertex] = static_cast<Column>(place);
  }

  void sift_up(Index hole, Item item) {
    for (; hole > 0 && heap_[(hole - 1) / 2].gain <= item.gain; hole = (hole - 1) / 2)
      put(hole, heap_[(hole - 1) / 2]);
    put(hole, item);
  }

  std::vector<Item> heap_;
  std::vector<Column> places_;
};

}  // namespace lafem::detail::ordering
