// How a Gemm is cut into tasks and blocks. Pure arithmetic: nothing here touches an element.
#ifndef PULLBACK_CORE_CPU_GEMM_PLAN_H_
#define PULLBACK_CORE_CPU_GEMM_PLAN_H_

#include <algorithm>
#include <cstdint>

#include "core/cpu/gemm/gemm.h"
#include "core/cpu/gemm/kernels.h"
#include "core/cpu/gemm/pairs.h"
#include "core/runtime/context.h"

namespace pullback::cpu {

// With up to two strips of rows, packing b would cost more than it saves.
inline constexpr int64_t kFewRows = 2 * kTileRows;
// Rows of a are packed this many at a time, just before their use: whole tiles and whole vectors.
inline constexpr int64_t kBandRows = 96;

struct GemmPlan {
  // These decide the order of summation, so they never depend on the threads or the cache.
  bool transposed = false;             // Whether the product runs as c^T = b^T a^T.
  bool dots = false;                   // Which of the two kernels.
  const PairKernels* pairs = nullptr;  // If their `outer` runs instead.
  double repeats = 1;                  // How often each term counts.
  int64_t segments = 1;                // The indices of Gemm::sum, each of which has k terms.
  int64_t block_k = 0;                 // A depth block has this many terms of one segment...
  int64_t block_segments = 1;          // ...or this many whole segments, packed end to end.
  int64_t blocks_per_segment = 1;
  int64_t depth_blocks = 1;
  int64_t depth_parts = 1;  // Tasks that share the depth leave partial sums, added at the end.

  // An operand is packed, and c is staged in scratch, unless the kernel can use it in place.
  bool pack_a = false;
  bool pack_b = false;
  bool stage_c = false;
  bool streams = false;  // Whether `stream` stands in for `outer`, whose bits it gives.

  // A task is one part each of the depth, the batch, the rows and the columns.
  Team team;
  int64_t row_grain = 1;  // Parts are cut at multiples of these.
  int64_t column_grain = 1;
  int64_t panel_width = 0;
  int64_t items = 1;  // The indices of Gemm::batch.
  int64_t batch_parts = 1;
  int64_t row_parts = 1;
  int64_t column_parts = 1;
  int64_t block_n = 0;      // The columns of b that a task keeps in L2 at a time.
  int64_t block_items = 1;  // Small items go through each stage several at a time.
  bool stacks = false;      // Those share b, and their packed rows make one taller product.

  int64_t tasks() const { return depth_parts * batch_parts * row_parts * column_parts; }
  // What k terms of a segment add to the depth of a packed operand.
  int64_t PackedTerms(int64_t k) const { return pairs != nullptr ? pairs->Depth(k) : k; }
};

// The vectors of the kernels that will run the plan.
struct VectorShape {
  DType dtype;
  int64_t lanes;
  int64_t panel_width;
};

// Also rewrites `gemm` into the equal product that the plan is for: outer axes folded into the
// matrices where strides allow, and transposed as a whole if that is cheaper.
GemmPlan PlanGemm(Gemm& gemm, const VectorShape& vectors, const Context& context);

}  // namespace pullback::cpu

#endif  // PULLBACK_CORE_CPU_GEMM_PLAN_H_
