// What the kernels of this engine are given. An item is a query head of a batch, and a key item its key head.
#pragma once

#include <float.h>

#include <type_traits>

#include "attention/internal/flash/args.go.cuh"
#include "attention/internal/flash/variants.go.cuh"
#include "attention/internal/masks/planes.cuh"
#include "attention/internal/problem/dropout.cuh"
#include "attention/internal/spans/spans.cuh"
#include "attention/internal/tensorcore/args.go.cuh"
#include "internal/kernel/dependent.cuh"
#include "internal/kernel/divisor.cuh"
#include "internal/kernel/shuffle.cuh"

// Scores are in base 2, for exp2.
constexpr double kPreciseLog2E = 1.4426950408889634;
constexpr float kLog2E = kPreciseLog2E;

// A score is scaled and has its row's reference subtracted in one rounding, which needs a moderate reference.
DEVICE bool isModerate(float reference) { return fabsf(reference) <= 0x1p20f; }
DEVICE double naturalLog(float top, float sum) { return (double(top) + __log2f(sum)) * (1 / kPreciseLog2E); }

DEVICE uint32_t laneIndex() { return threadIdx.x % kWarp; }
DEVICE constexpr bool ofKeys(Operand o) { return o == kK || o == kV || o == kDK || o == kDV; }

// Statistics is what the backward pass needs of a band of queries. A row's numbers are at placeOf(row).
template <int Rows> struct alignas(16) Statistics {
  float logSumExp[Rows];  // in base 2; NaN unless it is moderate
  float delta[Rows];      // Σ dOut∘out, less the gradient of the log-sum-exp
  Span ranges[Rows];      // these are in order
};
static_assert(sizeof(Statistics<64>) == 64 * kStatisticsWords * 4, "Go allocates them");

// placeOf puts side by side the four of 16 columns that a lane has in a tile of sums.
DEVICE uint32_t placeOf(uint32_t row) { return row / 16 * 16 + row % 8 / 2 * 4 + row / 8 % 2 * 2 + row % 2; }

struct alignas(64) FlashArgs {
  char maps[kOut][128];  // tensor maps, for TMA
  struct {
    char* data;                         // null if it is absent
    int64_t batchStep, headStep, step;  // in bytes
  } operands[kBias];
  DropoutArgs dropout;
  const Span* ranges;
  const float *sinks, *dLogSumExp;  // may be null
  char* statistics;                 // [item][band]
  Span* hulls;                      // [item][band]
  float* means;                     // [item][query], the deltas for the sinks' gradient; may be null
  float4* sums;                     // of dQ: [item][band], as the lanes hold them
  // These start as zeros.
  uint32_t* tickets;                // of this launch
  Reach* reaches;                   // [key item][block of keys]
  uint32_t* turns;                  // [item][band][warpgroup]: one more than the last block of keys that is in the sums
  uint32_t* spoiled;                // whether there is any mark, and then whether each key item has one
  uint32_t *queryMarks, *keyMarks;  // for each kMarkRows results of a head, whether one was not finite
  Divisor heads, group;
  uint32_t items, queries, keys, width, valueWidth;
  uint32_t bandRows, bands;  // of the backward pass
  uint32_t together;         // the items whose blocks of queries alternate
  uint32_t guarded;          // whether this is the second launch, for the marked rows
  float scale;
  Planes planes;

  DEVICE float factor() const { return scale * kLog2E; }
  DEVICE uint32_t keyItems() const { return group.divide(items); }
  DEVICE uint32_t keyBlocks() const { return (keys + kBlockRows - 1) / kBlockRows; }
  DEVICE uint32_t rowsOf(Operand o) const { return ofKeys(o) ? keys : queries; }
  DEVICE uint32_t widthOf(Operand o) const { return o == kQ || o == kK || o == kDQ || o == kDK ? width : valueWidth; }
  DEVICE uint32_t marksOfHead(Operand o) const { return (rowsOf(o) + kMarkRows - 1) / kMarkRows; }

  // corner is a row of the head that an item has in an operand: column 0, row, head and batch.
  DEVICE int4 corner(Operand o, uint32_t item, uint32_t row) const {
    const uint32_t head = heads.split(item);
    return make_int4(0, row, ofKeys(o) ? group.divide(head) : head, item);
  }

  DEVICE char* rowOf(Operand o, uint32_t item, uint32_t row) const {
    const int4 at = corner(o, item, row);
    return operands[o].data + uint32_t(at.w) * operands[o].batchStep + uint32_t(at.z) * operands[o].headStep + row * operands[o].step;
  }

  DEVICE double& logSumExp(uint32_t item, uint32_t query) const { return *reinterpret_cast<double*>(rowOf(kLogSumExp, item, query)); }

  DEVICE Span range(uint32_t item, uint32_t query) const {
    const uint32_t head = heads.split(item);
    return query < queries ? ranges[uint64_t(planes.of(item, head)) * queries + query] : Span{};
  }

  template <int Rows> DEVICE Statistics<Rows>& statisticsOf(uint32_t item, uint32_t query) const {
    return reinterpret_cast<Statistics<Rows>*>(statistics)[uint64_t(item) * bands + query / Rows];
  }

  DEVICE Reach* reachesOf(uint32_t item) const { return reaches + uint64_t(group.divide(item)) * keyBlocks(); }

  DEVICE uint32_t& markOf(Operand o, uint32_t item, uint32_t row) const {
    return (ofKeys(o) ? keyMarks : queryMarks)[uint64_t(ofKeys(o) ? group.divide(item) : item) * marksOfHead(o) + row / kMarkRows];
  }

  // idle tells that a guarded launch has nothing to do.
  DEVICE bool idle() const { return guarded && !spoiled[0]; }
};
SAME_LAYOUT(flashArgs, FlashArgs);
