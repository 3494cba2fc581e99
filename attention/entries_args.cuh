// The arguments of the entry-wise kernels.
#pragma once

#include "attention/divisor.cuh"
#include "attention/dropout.cuh"
#include "internal/sparse/rows.cuh"

// Twins of form. A kernel for kAnyForm reads the form from its arguments.
enum Form : int32_t { kDot, kGAT, kGATv2, kAnyForm };

// Twins of role.
enum Role { kQ, kK, kV, kOut, kBias, kWeights, kLogSumExp, kSummary, kDOut, kDQ, kDK, kDV, kDBias, kDWeights, kProbabilities, kRoles };

// Twin of entryOperand.
struct Operand {
  char* data;                                // null if absent
  int64_t headStride, rowStride, colStride;  // in bytes
  uint32_t pitch, size;                      // rowStride, where that fits; the bytes of an element
};

// Twin of rowPiece.
struct alignas(16) Piece {
  int32_t row;
  uint32_t begin, end;  // entries, or tiles
  int32_t part;         // where its sum goes; negative if the piece is the whole row
};

// Twin of partJoin.
struct alignas(16) Join {
  int32_t first, count, counter;
  int32_t part;  // where their sum goes; negative if that is the whole row
};

// Twin of entrySource. It has col, or else tiles.
struct Source {
  const Piece* pieces;
  const Join* joins;  // of each part
  const int32_t *col, *number;
  const int2* tiles;
  const uint32_t* shapes;
  uint32_t pieceCount, partCount, counterCount, unused;
};

// Twin of entryArgs.
struct EntryArgs {
  Source source;
  void* parts;         // [items][parts][lanes] of a pass's Sum
  uint32_t* arrivals;  // [items][counters] of zeros
  Operand operands[kRoles];
  Batch<kRoles> batch;
  DropoutArgs dropout;
  const int32_t* nodes;  // what dropout knows the rows and columns by; null for their numbers
  Scalar scale, slope, gain;
  Divisor blocks, sweeps, together;  // in a sweep; in a batch item; heads in a sweep
  Divisor group;
  uint32_t lanes, laneBits, width, valueWidth;
  Form form;
};
