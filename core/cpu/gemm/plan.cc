#include "core/cpu/gemm/plan.h"

#include <algorithm>
#include <bit>
#include <cstdlib>
#include <utility>

#include "core/cpu/cache.h"
#include "core/cpu/gemm/kernels.h"
#include "core/tensor/integers.h"

namespace pullback::cpu {
namespace {

// A depth block of 384 makes the loads and stores of a tile of c 1% of its arithmetic.
constexpr int64_t kOuterDepth = 384;
// Four columns of this depth stay in L1 while every row of a passes them.
constexpr int64_t kDotsDepth = 1536;
// When b is streamed in place, each row of a depth block is one stream for the prefetcher, and may
// compete with the others for one set of an 8-way cache. It is fastest on rows of a page or more.
constexpr int64_t kStreamedDepth = 8;
constexpr int64_t kPageBytes = 4096;
// Rows at most this far apart use the cache sets and the TLB almost as well as packed ones.
constexpr int64_t kCompactStrideBytes = 512;
// Bounds a task's scratch at 1.5 MiB for a and 4 MiB for c; packing then adds about 3% each way.
constexpr int64_t kMaxTaskSide = 1056;
// Items that are taken together stay in L1 from their packing to their last tile.
constexpr double kItemGroupBytes = 16 << 10;
// With more terms, making a row of c from all of b takes longer than reading c would.
constexpr int64_t kMaxStreamedTerms = 3;
// A product this shallow takes less time to compute than to write to memory...
constexpr int64_t kShallowDepth = 12;
// ...so it is staged in tiles that stay in L2, and that are wide for the sake of long writes.
constexpr int64_t kShallowTaskElements = 32 << 10;
constexpr int64_t kShallowTaskColumns = 2048;
// The depth is shared out only while the result alone cannot occupy this many cores.
constexpr int64_t kCoresToFeed = 64;

// Joins `loop` to a matrix axis of `size`, if it carries on where that axis ends in the two
// matrices that have the axis.
bool Fold(int64_t loop_size, int64_t first_step, int64_t second_step, int64_t& size,
          int64_t& first_stride, int64_t& second_stride) {
  if (size == 1) {
    first_stride = first_step;
    second_stride = second_step;
  } else if (first_step != size * first_stride || second_step != size * second_stride) {
    return false;
  }
  size *= loop_size;
  return true;
}

void FoldLoops(Gemm& g) {
  for (int i = g.batch.size() - 1; i >= 0; --i) {
    const auto [size, a, b, c] = g.batch[i];
    if ((b == 0 && Fold(size, a, c, g.m, g.a.row_stride, g.c.row_stride)) ||
        (a == 0 && Fold(size, b, c, g.n, g.b.column_stride, g.c.column_stride))) {
      g.batch.erase(i);
    }
  }
  for (int i = g.sum.size() - 1; i >= 0; --i) {
    const auto [size, a, b, c] = g.sum[i];
    if (size == 0) g.k = 0;
    if (g.k == 0 || Fold(size, a, b, g.k, g.a.column_stride, g.b.row_stride)) g.sum.erase(i);
  }
  if (g.k == 0) {
    g.sum.clear();
    g.a.data = g.b.data = g.c.data;  // Never read, but stepped through, which NULL may not be.
  }
  // An axis of size 1 is as contiguous as any.
  if (g.m == 1) g.a.row_stride = g.c.row_stride = 1;
  if (g.n == 1) g.b.column_stride = g.c.column_stride = 1;
  if (g.k <= 1) g.a.column_stride = g.b.row_stride = 1;
}

// c^T = b^T a^T
void Transpose(Gemm& g) {
  std::swap(g.m, g.n);
  g.a = std::exchange(g.b, g.a.Transposed()).Transposed();
  g.c = g.c.Transposed();
  for (Loop& loop : g.batch) std::swap(loop.a, loop.b);
  for (Loop& loop : g.sum) std::swap(loop.a, loop.b);
}

int64_t Count(const Loops& loops) {
  int64_t count = 1;
  for (const Loop& loop : loops) count *= loop.size;
  return count;
}

bool IsCompact(int64_t stride, DType dtype) {
  return std::abs(stride) * dtype.size() <= kCompactStrideBytes;
}

// One way to run a product, and roughly the cycles that one item of the batch would take.
struct Method {
  bool dots;
  bool pack_a;
  bool pack_b;
  bool stage_c;
  double cycles;
  bool stacks = false;
};

// Cycles for Convert to make row-major a matrix with those strides.
double ConvertCycles(double elements, int64_t row_stride, int64_t column_stride) {
  return 40 + elements * (column_stride == 1 ? 0.2 : row_stride == 1 ? 0.5 : 1.5);
}

Method ChooseMethod(const Gemm& g, const VectorShape& v) {
  const auto m = static_cast<double>(g.m);
  const auto n = static_cast<double>(g.n);
  const auto k = static_cast<double>(g.k);
  const auto segments = static_cast<double>(Count(g.sum));
  const bool narrow_a = g.a.dtype != v.dtype;
  const bool narrow_b = g.b.dtype != v.dtype;
  const bool stage_c = g.c.dtype != v.dtype || g.c.column_stride != 1;
  const double c_cycles = stage_c ? ConvertCycles(m * n, g.c.row_stride, g.c.column_stride) : 0;
  // An operand that the batch shares is packed once.
  const Loop inner = g.InnermostItems();
  const double a_share = inner.a == 0 ? 1 / static_cast<double>(inner.size) : 1;
  const double b_share = inner.b == 0 ? 1 / static_cast<double>(inner.size) : 1;
  const double a_cycles = a_share * ConvertCycles(m * k, g.a.row_stride, g.a.column_stride);

  // A strided a is read in place only if few panels will pass it.
  const bool a_fits = g.a.column_stride == 1 || g.m <= kTileRows ||
                      (IsCompact(g.a.column_stride, v.dtype) && g.n <= 4 * v.panel_width);
  // Packing also pads a ragged b, which spares many rows its partial loads.
  const bool b_fits =
      g.b.column_stride == 1 &&
      (g.m <= kFewRows || g.k <= kMaxStreamedTerms ||
       (IsCompact(g.b.row_stride, v.dtype) && (g.n % v.lanes == 0 || g.m <= 4 * kFewRows)));
  Method outer{false, narrow_a || !a_fits, (narrow_b && g.m > kThinRows) || !b_fits, stage_c, 0};
  // Two multiply-adds a cycle, unless a single vector's loads or latency set the pace.
  const auto vectors = static_cast<double>(CeilDiv(g.n, v.lanes));
  outer.cycles = k * std::max({m * vectors / 2, m * 0.8, 4.0});
  if (outer.pack_a) outer.cycles += a_cycles;
  if (outer.pack_b)
    outer.cycles += b_share * ConvertCycles(k * n, g.b.row_stride, g.b.column_stride);
  outer.cycles = outer.cycles * segments + c_cycles;
  if (g.m > kFewRows) return outer;

  // Each thin item would read a large b from L2 all over again, at a vector every two cycles.
  if (inner.b == 0 && g.m < kTileRows && inner.size * g.m > kFewRows &&
      k * n * v.dtype.size() > kItemGroupBytes) {
    outer.cycles = std::max(outer.cycles, 2 * k * vectors * segments);
    const double stacked = (k * m * vectors / 2 + a_cycles +
                            b_share * ConvertCycles(k * n, g.b.row_stride, g.b.column_stride)) *
                               segments +
                           ConvertCycles(m * n, g.c.row_stride, g.c.column_stride);
    if (stacked < outer.cycles) return {false, true, true, true, stacked, true};
  }

  Method dots{true, narrow_a || g.a.column_stride != 1, g.b.row_stride != 1, stage_c, 0};
  dots.cycles = m * n * (0.7 * static_cast<double>(CeilDiv(g.k, v.lanes)) + 8);
  if (dots.pack_a) dots.cycles += a_cycles;
  if (dots.pack_b) dots.cycles += b_share * ConvertCycles(k * n, g.b.column_stride, g.b.row_stride);
  dots.cycles = dots.cycles * segments + c_cycles;
  return dots.cycles < outer.cycles ? dots : outer;
}

Method Orient(Gemm& gemm, const VectorShape& vectors) {
  const Method as_given = ChooseMethod(gemm, vectors);
  if (as_given.cycles < 150) return as_given;  // Weighing the other way would take as long.
  Transpose(gemm);
  const Method transposed = ChooseMethod(gemm, vectors);
  if (transposed.cycles < as_given.cycles) return transposed;
  Transpose(gemm);
  return as_given;
}

int64_t OuterDepth(const Gemm& g, const VectorShape& v, const GemmPlan& plan) {
  // A narrow b leaves room in the cache for more of it, and so lets a be read in whole rows.
  if (!plan.pack_a && g.a.column_stride == 1 && g.m > kFewRows && g.n <= 2 * v.panel_width)
    return 2 * kOuterDepth;
  return kOuterDepth * (plan.pairs ? 2 : 1);
}

void CutDepth(const Gemm& g, const VectorShape& v, GemmPlan& plan) {
  const bool streamed = !plan.dots && !plan.stacks && g.m <= kFewRows && g.b.column_stride == 1 &&
                        !IsCompact(g.b.row_stride, v.dtype);
  const int64_t limit = plan.dots ? kDotsDepth : streamed ? kStreamedDepth : OuterDepth(g, v, plan);
  plan.segments = Count(g.sum);
  plan.block_k = g.k;
  plan.depth_blocks = plan.segments;
  if (g.k > limit) {
    plan.block_k = std::min(RoundUp(CeilDiv(g.k, CeilDiv(g.k, limit)), v.lanes), limit);
    plan.blocks_per_segment = CeilDiv(g.k, plan.block_k);
    plan.depth_blocks *= plan.blocks_per_segment;
  } else if (plan.segments > 1 && 4 * g.k <= limit && g.m > kFewRows) {
    plan.block_segments = std::min(limit / g.k, plan.segments);
    plan.depth_blocks = CeilDiv(plan.segments, plan.block_segments);
    plan.pack_a = plan.pack_b = true;
  }
  if (plan.depth_blocks == 1 || plan.stacks) return;

  // A part sums at least 512 terms, so that adding up the parts stays a small fraction.
  const int64_t tile_width = streamed ? kPageBytes / v.dtype.size() : v.panel_width;
  const int64_t tiles = plan.items * CeilDiv(g.m, 4 * kTileRows) * CeilDiv(g.n, tile_width);
  const int64_t blocks_per_part = CeilDiv(512, plan.block_k * plan.block_segments);
  const int64_t parts = std::min(CeilDiv(kCoresToFeed, tiles), plan.depth_blocks / blocks_per_part);
  plan.depth_parts = std::bit_floor<uint64_t>(std::max<int64_t>(parts, 1));  // Shares out evenly.
}

int64_t StackedItems(const Gemm& g) {
  return std::min(g.InnermostItems().size, 2 * kBandRows / g.m);
}

// Every cut of a matrix packs some operand again, so there are as few as keep the team level.
void CutResult(const Gemm& g, const VectorShape& v, GemmPlan& plan) {
  const int64_t members = plan.team.size();
  plan.row_parts = CeilDiv(g.m, kMaxTaskSide);
  if (plan.stacks) {
    plan.column_parts = CeilDiv(g.n, kMaxTaskSide);
  } else if (plan.stage_c && g.k * plan.segments <= kShallowDepth) {
    plan.column_parts = CeilDiv(g.n, kShallowTaskColumns);
    plan.row_parts = CeilDiv(g.m, kShallowTaskElements / RoundUp(g.n / plan.column_parts, 16));
  } else if (plan.stage_c) {
    plan.column_parts = CeilDiv(g.n, kMaxTaskSide * kMaxTaskSide / std::min(g.m, kMaxTaskSide));
  }
  if (members == 1) return;

  plan.batch_parts =
      plan.stacks ? CeilDiv(plan.items, StackedItems(g)) : std::min(plan.items, 8 * members);
  while (plan.tasks() % members != 0 && plan.tasks() < 8 * members) {
    const int64_t rows = g.m / plan.row_parts;
    const int64_t columns = g.n / plan.column_parts;
    const bool can_cut_rows = plan.row_parts < CeilDiv(g.m, kTileRows);
    const bool can_cut_columns = plan.column_parts < CeilDiv(g.n, v.panel_width);
    if (!can_cut_rows && !can_cut_columns) break;
    const bool cut_rows = can_cut_rows && (!can_cut_columns || !plan.pack_b || rows >= columns);
    ++(cut_rows && (rows > kFewRows || !can_cut_columns) ? plan.row_parts : plan.column_parts);
  }
}

}  // namespace

GemmPlan PlanGemm(Gemm& gemm, const VectorShape& vectors, const Team& team) {
  FoldLoops(gemm);
  const Method method = Orient(gemm, vectors);
  GemmPlan plan;
  plan.dots = method.dots;
  plan.stacks = method.stacks;
  // Pairing packs both operands, which only a product of some size repays.
  plan.pairs = vectors.has_pairs && gemm.m > 2 * kFewRows && gemm.n > vectors.lanes && gemm.k >= 16;
  plan.pack_a = (method.pack_a || plan.pairs) && gemm.k > 0;
  plan.pack_b = (method.pack_b || plan.pairs) && gemm.k > 0;
  plan.stage_c = method.stage_c;
  plan.items = Count(gemm.batch);
  CutDepth(gemm, vectors, plan);
  plan.streams = !plan.dots && !plan.pack_b && gemm.b.dtype == vectors.dtype && !plan.stage_c &&
                 !gemm.accumulate && plan.depth_blocks == 1 && gemm.k <= kMaxStreamedTerms &&
                 gemm.n * vectors.dtype.size() >= 4 * kCacheLine &&
                 plan.items * gemm.m * gemm.n >= kStreamBytes / vectors.dtype.size();

  // At about 2.5 GHz; an item costs 100 cycles to set up, and an element of memory a quarter.
  const double traffic = static_cast<double>(gemm.m + gemm.n) * static_cast<double>(gemm.k) +
                         static_cast<double>(gemm.m) * static_cast<double>(gemm.n);
  plan.team = team.For(static_cast<double>(plan.items) * (method.cycles + 100 + traffic / 4) / 2.5);
  CutResult(gemm, vectors, plan);

  // Half of L2 holds b, and the rest what streams past it.
  const int64_t column_bytes =
      plan.block_k * plan.block_segments * vectors.dtype.size() / (plan.pairs ? 2 : 1);
  plan.block_n = gemm.n;
  if (gemm.n * column_bytes > l2_bytes / 2 && (plan.pack_b || gemm.m > kTileRows)) {
    const int64_t panels = l2_bytes / 2 / (column_bytes * vectors.panel_width);
    plan.block_n = std::max<int64_t>(panels, 1) * vectors.panel_width;
  }
  if (plan.stacks) {
    plan.block_items = StackedItems(gemm);
  } else if (plan.items > 1 && plan.depth_blocks == 1 && !plan.pairs && gemm.m <= kBandRows) {
    const double item_bytes = traffic * plan.block_segments * vectors.dtype.size();
    plan.block_items = static_cast<int64_t>(std::clamp(kItemGroupBytes / item_bytes, 1.0, 64.0));
  }
  return plan;
}

}  // namespace pullback::cpu
