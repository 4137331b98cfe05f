#ifndef PULLBACK_CORE_TENSOR_SMALL_VECTOR_H_
#define PULLBACK_CORE_TENSOR_SMALL_VECTOR_H_

#include <algorithm>
#include <cassert>
#include <cstring>
#include <initializer_list>
#include <span>
#include <type_traits>
#include <utility>

namespace pullback {

// A vector that never allocates, and that touches only the elements it holds: a small call has a
// microsecond for everything, most of which zeroing or copying 32 axes per tensor would take.
template <class T, int kCapacity>
class SmallVector {
  static_assert(std::is_trivial_v<T>);

 public:
  SmallVector() {}  // NOLINT: "= default" would zero the elements on value-initialisation
  SmallVector(std::initializer_list<T> items) { Assign(items); }
  explicit SmallVector(std::span<const T> items) { Assign(items); }
  SmallVector(const SmallVector& other) { Copy(other); }
  SmallVector& operator=(const SmallVector& other) {
    if (this != &other) Copy(other);
    return *this;
  }

  int size() const { return size_; }
  bool empty() const { return size_ <= 0; }  // Tells GCC that back() is in bounds otherwise.
  T* begin() { return items_; }
  T* end() { return items_ + size_; }
  const T* begin() const { return items_; }
  const T* end() const { return items_ + size_; }
  T& operator[](int i) { return items_[i]; }
  const T& operator[](int i) const { return items_[i]; }
  T& back() { return items_[size_ - 1]; }
  const T& back() const { return items_[size_ - 1]; }

  void push_back(const T& item) {
    assert(size_ < kCapacity);
    items_[size_++] = item;
  }
  void pop_back() { --size_; }
  void clear() { size_ = 0; }
  void resize(int size, const T& filler = T()) {
    while (size_ < size) push_back(filler);
    size_ = size;
  }
  void insert(int position, const T& item) {
    push_back(item);
    for (int i = position; i < size_ - 1; ++i) std::swap(items_[i], back());
  }
  void erase(int position) {
    std::copy(begin() + position + 1, end(), begin() + position);
    pop_back();
  }

  bool operator==(const SmallVector& other) const {
    if (size_ != other.size_) return false;
    for (int i = 0; i < size_; ++i) {
      if (items_[i] != other.items_[i]) return false;
    }
    return true;
  }

 private:
  // Most vectors fit a few moves of a fixed size, which cost less than a call to memcpy.
  void Copy(const SmallVector& other) {
    constexpr int kFew = std::min(kCapacity, 4);
    size_ = other.size_;
    std::memcpy(items_, other.items_, kFew * sizeof(T));
    for (int i = kFew; i < size_; ++i) items_[i] = other.items_[i];
  }

  template <class Items>
  void Assign(const Items& items) {
    size_ = 0;
    for (const T& item : items) push_back(item);
  }

  int size_ = 0;
  T items_[kCapacity];
};

}  // namespace pullback

#endif  // PULLBACK_CORE_TENSOR_SMALL_VECTOR_H_
