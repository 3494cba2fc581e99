// What the kernels for chosen blocks are given.
//
// An item is a key head of a batch. The rows of a group are its queries in each head that shares its list, head
// by head. Where each query head has lists of its own, an item has the groups of one after those of another.
// A choice is a place in the lists of an item, and a chooser is a choice of some block.
#pragma once

#include "attention/internal/gathered/args.go.cuh"
#include "attention/internal/gathered/segments.go.cuh"
#include "attention/internal/problem/dropout.cuh"
#include "internal/kernel/divisor.cuh"

// BlockSegment is the rows from begin up to end of those that a block's choosers have.
struct alignas(16) BlockSegment {
  uint32_t block, firstChooser, begin, end;
  uint32_t index, count;  // among the segments of the block
  uint32_t firstPart;     // where those leave their partial sums, if they are several
  uint32_t unused;
};
SAME_LAYOUT(blockSegment, BlockSegment);

// A row of partial results is in float32. Each 16 columns lie as a quad of lanes holds them: a
// lane's four are two adjacent ones, and those 8 columns on.
DEVICE uint32_t foursOf(uint32_t width) { return (width + 15) / 16 * 4; }

struct alignas(64) GatherArgs {
  char maps[2][128];  // for TMA: of the operands that are streamed
  struct {
    char* data;              // null if it is absent
    int64_t headStep, step;  // in bytes
  } operands[kPlaces];
  Batch<kPlaces> batch;
  // For each item of the mask: [group][slot] rising blocks, [group] how many of their keys count, and [plane][query] its bounds.
  const int32_t *lists, *lengths;
  const int2* ranges;
  // And transposed: the choices in the order of their blocks, and [block] where each one's start.
  const int32_t *choosers, *pointers;
  const BlockSegment* segments;  // null if the work goes by groups
  double* logSumExp;             // these have a number for each query of each query head
  const float *dLogSumExp, *sinks;
  float *statistics, *deltas;  // the log-sum-exp in base 2, +Inf for a row of zeros and NaN if it is large; Σ dOut∘out
  float* parts[2];             // partial results: of the first operand, and of the second or the log-sum-exp
  float4* carries;             // the sums of dK and dV over the groups before this launch's
  DropoutArgs dropout;
  Divisor groupSize, blockSize, rows, slots, planeGroups;
  Divisor keyHeads;
  Divisor units, tiles;  // the launch's groups, or segments, in an item; the tiles of each
  uint32_t firstItem, firstGroup, items;
  uint32_t groups, blocks, partSlots;
  uint32_t heads, planes, queries, keys;  // the first two of an item
  uint32_t width, valueWidth;
  float scale;

  DEVICE uint32_t choices() const { return groups * slots.value; }
  DEVICE uint32_t maskItem(uint32_t item) const { return batch.offset(kAtMask, item); }
  DEVICE uint32_t chosen(uint64_t group) const { return blockSize.divide(lengths[group] + blockSize.value - 1); }

  // origin is null for an operand that is absent.
  DEVICE char* origin(int at, uint32_t item) const { return operands[at].data ? operands[at].data + 2 * batch.offset(at, item) : nullptr; }
  DEVICE char* rowOf(int at, char* origin, uint32_t head, uint32_t row) const { return origin + head * operands[at].headStep + row * operands[at].step; }
  DEVICE uint64_t numberOf(uint32_t item, uint32_t head, uint32_t query) const { return uint64_t(item * heads + head) * queries + query; }
};
SAME_LAYOUT(gatherArgs, GatherArgs);
