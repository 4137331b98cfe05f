#include "tests/reference/embedding.h"

#include "tests/reference/sums.h"

namespace pullback::reference {

Array Embedding(const Array& indices, const Array& weight) {
  const int64_t width = weight.shape[1];
  Shape shape = indices.shape;
  shape.push_back(width);
  Array y = Zeros(shape);
  for (int64_t i = 0; i < y.size(); ++i) {
    y[i] = weight[static_cast<int64_t>(indices[i / width]) * width + i % width];
  }
  return y;
}

Array EmbeddingBackward(const Array& grad, const Array& indices, int64_t num_embeddings,
                        std::optional<int64_t> padding_idx) {
  const int64_t width = grad.shape.back();
  Sums grad_weight({num_embeddings, width});
  for (int64_t i = 0; i < grad.size(); ++i) {
    const auto row = static_cast<int64_t>(indices[i / width]);
    if (row == padding_idx || row - num_embeddings == padding_idx) continue;
    grad_weight.Add(row * width + i % width, grad[i]);
  }
  return grad_weight.totals;
}

}  // namespace pullback::reference
