// The arguments of the entry-wise kernels.
#pragma once

#include "attention/internal/entrywise/entrywise.go.cuh"
#include "attention/internal/entrywise/launch.go.cuh"
#include "attention/internal/entrywise/segments.go.cuh"
#include "attention/internal/masks/planes.cuh"
#include "attention/internal/problem/dropout.cuh"
#include "attention/internal/score/score.go.cuh"
#include "attention/internal/tiling/tiling.go.cuh"
#include "internal/kernel/divisor.cuh"
#include "internal/sparse/rows.cuh"

struct Operand {
  char* data;                                // null if absent
  int64_t headStride, rowStride, colStride;  // in bytes
  uint32_t pitch, size;                      // rowStride, where that fits; the bytes of an element
};

struct alignas(16) Segment {
  int32_t row;
  uint32_t begin, end;  // entries, or tiles
  int32_t part;         // the partial sum that it gives; negative if the segment is the whole row
};
SAME_LAYOUT(segment, Segment);

// kNoSegment is the part of a place past the last segment.
constexpr int32_t kNoSegment = -2;

struct alignas(16) Join {
  int32_t first, count, counter;
  int32_t part;  // the partial sum that they give; negative if that is the whole row
};
SAME_LAYOUT(partJoin, Join);

struct alignas(8) Tile {
  int32_t col, shape;
};
SAME_LAYOUT(Tile, Tile);

// Source is a mask. It has col, or else tiles. One that is made on the device has bands in place of
// segments and joins, and each of its rows is cut into the same number of segments.
struct Source {
  const Segment* segments;
  const Join* joins;  // of each partial sum
  const int32_t *col, *number;
  const Tile* tiles;
  const uint32_t* shapes;
  const uint2* bands;  // [plane][band]: where its tiles begin and end
  Planes planes;
  uint32_t segmentCount, partCount, counterCount, cuts, heads, bandCount;
  uint32_t singles;   // the first segments, of which a lane group takes only one
  uint32_t firstRow;  // of the bands. It is 0 where rows are cut
};

struct EntryArgs {
  Source source;
  void* parts;         // [items][parts][lanes] of a pass's Sum
  uint32_t* arrivals;  // [items][counters] of zeros
  Operand operands[kRoles];
  Batch<kRoles> batch;
  DropoutArgs dropout;
  const int32_t* nodes;  // the ids of the rows and columns for dropout; null for their numbers
  Scalar scale, slope, gain;
  Divisor blocks, traversals, together;  // in a traversal; in a batch item; heads in a traversal
  Divisor group;
  uint32_t turns, turnBits;  // the segments that a lane group takes, and log₂ of how far they are apart
  uint32_t lanes, laneBits, width, valueWidth;
  ScoreKind score;
};
SAME_LAYOUT(entryArgs, EntryArgs);
