// What the tensor-core kernels are given, and how their work is numbered.
#pragma once

#include "attention/internal/problem/dropout.cuh"
#include "attention/internal/tensorcore/args.go.cuh"
#include "attention/internal/tensorcore/schedule.go.cuh"
#include "attention/internal/tensorcore/tensorcore.go.cuh"
#include "attention/internal/tiling/tiling.go.cuh"
#include "internal/kernel/divisor.cuh"

// Lines is 32 rows or columns of the mask: the first, and a bit for each that has entries.
struct alignas(8) Lines {
  uint32_t first, live;
};

// RowBlock is the rows that a thread block owns, with their strips from begin up to
// end, which are a whole number of steps.
struct alignas(16) RowBlock {
  uint32_t row, begin, end;
  uint32_t heads;             // its place in Schedule::headEnds
  uint32_t live[kMostBands];  // the rows of each band that have entries
  Lines columns[2];           // of the first step
};
SAME_LAYOUT(rowBlock, RowBlock);

// Strip is 32 columns of a row block, with the shapes of each warpgroup's two tiles.
template <int Warpgroups> struct Strip {
  Lines columns;
  uint2 shapes[Warpgroups];
};

// RowOfTile is the number of a query's first entry in a tile, and its bits there.
struct alignas(8) RowOfTile {
  uint32_t first, bits;
};
SAME_LAYOUT(rowOfTile, RowOfTile);

// Schedule is a block schedule: the strips that each row block goes through.
struct Schedule {
  const RowBlock* rowBlocks;
  const uint2* strips;  // the words of each Strip
  const uint32_t* shapes;
  const RowOfTile* entries;  // for a bias: [strip][band][query of the tile]
  // A schedule that is made on the device has a row block for each of these items, in their order, and no classes.
  const uint32_t* items;
  // By keys, the query heads of a key head can have strips of their own, one head after another and at
  // least a step each. This has where they end.
  const uint32_t* headEnds;
  // The row blocks of a class have similar lengths. The longest come first.
  struct {
    uint32_t first;
    Divisor rowBlocks;
  } lengthClasses[kLengthClasses];
  Divisor groupHeads, splits;  // a row block has a work item for each of these query heads, and each split
  uint32_t workItems, unused;
};

// Statistics is what the backward pass needs of a band of queries.
struct alignas(16) Statistics {
  float logSumExp[kSide];  // in base 2; +Inf for a row of zeros, and NaN if it is large
  float delta[kSide];      // Σ dOut∘out
};
static_assert(sizeof(Statistics) == kStatisticsFloats * sizeof(float), "Go allocates them");

// WorkItem is the work of a block: a row block of one head, or one split of that.
struct WorkItem {
  RowBlock rowBlock;
  char* origin[kOperands];  // of the head in each
  uint32_t batch, head, keyHead, item, split;
};

struct alignas(64) TileArgs {
  char maps[kOut][128];  // tensor maps, for TMA
  Schedule byQueries, byKeys;
  struct {
    char* data;                         // null if it is absent
    int64_t batchStep, headStep, step;  // in bytes; the last is to the next row, or entry
  } operands[kOperands];
  const int64_t* batchOffsets;  // [batch][operand], where the batches are not evenly spaced
  DropoutArgs dropout;
  float* scratch;  // forward: the partial results of split rows; backward: each query's Statistics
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
    const int64_t offset = batchOffsets ? __ldg(batchOffsets + uint64_t(batch) * kOperands + o) : batch * operands[o].batchStep;
    return operands[o].data + offset + (ofKeys(o) ? keyHead : head) * operands[o].headStep;
  }

  // This one is for the operands that have the query heads.
  DEVICE char* origin(Operand o, uint32_t item) const { return origin(o, item / (keyHeads.value * group), item % (keyHeads.value * group), 0); }

  // rowOf takes the origin of a matrix, whose rows are under 4 GiB apart.
  DEVICE char* rowOf(Operand o, char* origin, uint32_t row) const { return origin + uint64_t(row) * uint32_t(operands[o].step); }
  DEVICE double& logSumExp(char* origin, uint32_t row) const { return *reinterpret_cast<double*>(origin + row * operands[kLogSumExp].step); }

  // describe lets a warp fill in work item n. Work items go by class, key head, row block, query
  // head and split, so that long row blocks start first, and those that run together
  // share their columns in L2.
  DEVICE void describe(WorkItem& work, const Schedule& schedule, uint32_t n, uint32_t lane) const {
    const uint32_t split = schedule.splits.split(n);
    const RowBlock* rowBlock = schedule.rowBlocks;
    uint32_t groupHead;
    if (schedule.items) {
      rowBlock += n, n = __ldg(schedule.items + n), groupHead = schedule.groupHeads.split(n);
    } else {
      groupHead = schedule.groupHeads.split(n);
      int c = 0;
#pragma unroll
      for (int next = 1; next < kLengthClasses; next++) c += n >= schedule.lengthClasses[next].first * keyItems;
      const auto& ofClass = schedule.lengthClasses[c];
      n -= ofClass.first * keyItems;
      rowBlock += ofClass.first + ofClass.rowBlocks.split(n);
    }
    const uint32_t word = __ldg(&rowBlock->row + lane % (sizeof(RowBlock) / 4)), item = n * group + groupHead, keyHead = keyHeads.split(n);
    if (lane < kOperands) work.origin[lane] = origin(Operand(lane), n, keyHead * group + groupHead, keyHead);
    if (lane < sizeof(RowBlock) / 4) (&work.rowBlock.row)[lane] = word;
    if (lane == 0) work.batch = n, work.head = keyHead * group + groupHead, work.keyHead = keyHead, work.item = item, work.split = split;
    __syncwarp();
  }
};
SAME_LAYOUT(tileArgs, TileArgs);
