#include "core/tensor/rearrange.h"

#include <algorithm>
#include <functional>
#include <numeric>

namespace pullback {
namespace {

// Whether a step of `outer` is `size` steps of `inner`, so that the two axes make one.
bool Continues(int64_t outer, int64_t inner, int64_t size) {
  int64_t span = 0;
  return !__builtin_mul_overflow(inner, size, &span) && span == outer;
}

// Hands out a view's axes from the last to the first, merged or split as its strides allow.
class AxisCutter {
 public:
  explicit AxisCutter(const View& view) : view_(view), unread_(view.rank()) { ReadAxes(); }

  // The most elements that the next axis can have; 1 when none is left.
  int64_t available() const { return size_; }

  // Returns the stride of the next axis, whose size must divide available().
  int64_t Cut(int64_t size) {
    const int64_t stride = stride_;
    size_ /= size;
    if (size_ > 1) {
      stride_ *= size;
    } else {
      ReadAxes();
    }
    return stride;
  }

 private:
  void ReadAxes() {
    for (; unread_ > 0; --unread_) {
      const int64_t size = view_.shape[unread_ - 1];
      const int64_t stride = view_.strides[unread_ - 1];
      if (size_ == 1) {
        stride_ = stride;
      } else if (size > 1 && !Continues(stride, stride_, size_)) {
        return;
      }
      size_ *= size;
    }
  }

  const View& view_;
  int unread_;
  int64_t size_ = 1;
  int64_t stride_ = 0;
};

}  // namespace

Dims Permuted(const Dims& dims, const Dims& order) {
  Dims permuted;
  for (const int64_t axis : order) permuted.push_back(dims[axis]);
  return permuted;
}

View Permuted(View view, const Dims& order) {
  view.shape = Permuted(view.shape, order);
  view.strides = Permuted(view.strides, order);
  return view;
}

Dims InversePermutation(const Dims& order) {
  Dims inverse = order;
  for (int i = 0; i < order.size(); ++i) inverse[order[i]] = i;
  return inverse;
}

bool ReshapeAlike(View& a, View& b) {
  AxisCutter a_axes(a);
  AxisCutter b_axes(b);
  Dims shape;
  Dims a_strides;
  Dims b_strides;
  while (a_axes.available() > 1) {
    const int64_t size = std::gcd(a_axes.available(), b_axes.available());
    if (size == 1 || shape.size() == kMaxAxes) return false;
    shape.insert(0, size);
    a_strides.insert(0, a_axes.Cut(size));
    b_strides.insert(0, b_axes.Cut(size));
  }
  a.shape = b.shape = shape;
  a.strides = a_strides;
  b.strides = b_strides;
  return true;
}

void SimplifyPair(View& source, View& destination) {
  Dims order;
  for (int axis = 0; axis < source.rank(); ++axis) {
    if (source.shape[axis] == 1) continue;
    order.push_back(axis);
    if (destination.strides[axis] > 0) continue;
    for (View* view : {&source, &destination}) {
      view->data = view->At((view->shape[axis] - 1) * view->strides[axis]);
      view->strides[axis] = -view->strides[axis];
    }
  }
  std::ranges::sort(order, std::greater(), [&](int64_t axis) { return destination.strides[axis]; });
  source = Permuted(source, order);
  destination = Permuted(destination, order);
  ReshapeAlike(source, destination);  // Between equal shapes it only merges, and cannot fail.
}

}  // namespace pullback
