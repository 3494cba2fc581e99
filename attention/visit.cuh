// What the tile kernels are given, and how their work is numbered.
#pragma once

#include "attention/divisor.cuh"
#include "attention/dropout.cuh"

// These are those of package tiling.
constexpr int kSide = 32;
constexpr uint32_t kEmptyShape = 0, kFullShape = 1;

constexpr int kClasses = 6;

// Leg is the rows that a block owns, with their strips, which are whole steps.
struct alignas(16) Leg {
  uint32_t row, begin, end, unused;
  uint32_t live[4];  // the rows of each band that have entries
  uint2 columns[2];  // of the first step
};

// Itinerary is the twin of itineraryArgs.
struct Itinerary {
  const Leg* legs;
  // A strip is 32 columns of a leg: the first of them and which have entries,
  // then for each team the shapes of its two tiles.
  const uint2* strips;
  const uint32_t* shapes;
  // For a bias: [strip][band][query of the tile], its first entry there and its bits.
  const uint2* entries;
  // The legs of a class have like lengths. The longest come first.
  struct {
    uint32_t first;
    Divisor legs;
  } classes[kClasses];
  Divisor members, parts;  // the query heads of a group that are visited apart, and the parts of a leg
  uint32_t visits, unused;
};

// Statistics is what the backward pass needs of a band of queries.
struct alignas(16) Statistics {
  float logSumExp[kSide];  // in base 2; +Inf for a row of zeros, and NaN if it is large
  float delta[kSide];      // Σ dOut∘out
};

enum Operand { kQ, kK, kV, kDOut, kOut, kDQ, kDK, kDV, kLogSumExp, kBias, kDBias, kOperands };

// Visit is the work of a block: a leg of one head, or a part of that.
struct Visit {
  Leg leg;
  char* origin[kOperands];  // of the head in each
  uint32_t batch, head, keyHead, item, part;
};

// TileArgs is the twin of tileArgs.
struct alignas(64) TileArgs {
  char maps[kOut][128];  // for the copy engine
  Itinerary byQueries, byKeys;
  struct {
    char* data;                         // null if it is absent
    int64_t batchStep, headStep, step;  // in bytes; the last is to the next row, or entry
  } operand[kOperands];
  const int64_t* batchOffsets;  // [batch][operand], where no one step leads through the batches
  DropoutArgs dropout;
  float* scratch;  // forward: the parts of split rows; backward: each query's Statistics
  Divisor keyHeads;
  uint32_t keyItems, group;
  uint32_t queries, keys, width, valueWidth;
  float scale;

  static DEVICE bool ofKeys(Operand o) { return o == kK || o == kV || o == kDK || o == kDV; }
  DEVICE uint32_t widthOf(Operand o) const { return o == kQ || o == kK || o == kDQ || o == kDK ? width : valueWidth; }

  DEVICE uint32_t queryBands() const { return (queries + kSide - 1) / kSide; }
  DEVICE Statistics* statistics(uint32_t item) const { return reinterpret_cast<Statistics*>(scratch) + uint64_t(item) * queryBands(); }

  // origin is where a query head of a batch, or its key head, starts in an operand.
  DEVICE char* origin(Operand o, uint32_t batch, uint32_t head, uint32_t keyHead) const {
    const int64_t offset = batchOffsets ? __ldg(batchOffsets + uint64_t(batch) * kOperands + o) : batch * operand[o].batchStep;
    return operand[o].data + offset + (ofKeys(o) ? keyHead : head) * operand[o].headStep;
  }

  // This one is for the operands that have the query heads.
  DEVICE char* origin(Operand o, uint32_t item) const { return origin(o, item / (keyHeads.value * group), item % (keyHeads.value * group), 0); }

  // rowOf takes the origin of a matrix, whose rows are under 4 GiB apart.
  DEVICE char* rowOf(Operand o, char* origin, uint32_t row) const { return origin + uint64_t(row) * uint32_t(operand[o].step); }
  DEVICE double& logSumExp(char* origin, uint32_t row) const { return *reinterpret_cast<double*>(origin + row * operand[kLogSumExp].step); }

  // describe lets a warp fill in visit n. Visits go by class, key head, leg, query
  // head and part, so that long legs start first, and those that run together
  // share their columns in L2.
  DEVICE void describe(Visit& visit, const Itinerary& itinerary, uint32_t n, uint32_t lane) const {
    const uint32_t part = itinerary.parts.split(n), member = itinerary.members.split(n);
    int c = 0;
#pragma unroll
    for (int next = 1; next < kClasses; next++) c += n >= itinerary.classes[next].first * keyItems;
    const auto& ofClass = itinerary.classes[c];
    n -= ofClass.first * keyItems;
    const Leg* leg = itinerary.legs + ofClass.first + ofClass.legs.split(n);
    const uint32_t word = __ldg(&leg->row + lane % (sizeof(Leg) / 4)), item = n * group + member, keyHead = keyHeads.split(n);
    if (lane < kOperands) visit.origin[lane] = origin(Operand(lane), n, keyHead * group + member, keyHead);
    if (lane < sizeof(Leg) / 4) (&visit.leg.row)[lane] = word;
    if (lane == 0) visit.batch = n, visit.head = keyHead * group + member, visit.keyHead = keyHead, visit.item = item, visit.part = part;
    __syncwarp();
  }
};
