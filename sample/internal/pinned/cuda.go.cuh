// Code generated from cuda.go by go generate ./internal/kernel. DO NOT EDIT.
#pragma once

#include "internal/kernel/layout.cuh"

constexpr int kMostPieces = 128;
constexpr int kChunkBytes = 16;
constexpr int kLineBytes = 128;
constexpr int kFetchThreads = 1024;
constexpr int kWide = 4;

template <class S> struct go_gatherArgs {
  GO_FIELD(index.rank, 0, void*);
  GO_FIELD(index.filled, 8, void*);
  GO_FIELD(index.counts, 16, void*);
  GO_FIELD(index.missing, 24, void*);
  GO_FIELD(index.slot, 32, void*);
  GO_FIELD(dst, 40, void*);
  GO_FIELD(nodes, 48, void*);
  GO_FIELD(values, 56, void*);
  GO_FIELD(mean, 64, void*);
  GO_FIELD(deviation, 72, void*);
  GO_FIELD(divisors, 80, void*);
  GO_FIELD(rowBytes, 88, int64_t);
  GO_FIELD(slotBytes, 96, int64_t);
  GO_FIELD(lines.value, 104, int64_t);
  GO_FIELD(lines.inverse, 112, uint64_t);
  GO_FIELD(slotsInPiece.value, 120, uint32_t);
  GO_FIELD(slotsInPiece.inverse, 124, uint32_t);
  GO_FIELD(slotsInPiece.shift, 128, uint32_t);
  GO_FIELD(count, 136, int32_t);
  GO_FIELD(width, 140, int32_t);
  GO_FIELD(kept, 144, int32_t);
  GO_FIELD(slots, 148, int32_t);
  GO_FIELD(laneBits, 152, int32_t);
  GO_FIELD(from, 160, int32_t);
  GO_FIELD(to, 164, int32_t);
  GO_ARRAY(pieces, 128, 1024);
  GO_FIELD(pieces[0], 168, void*);
  static_assert(sizeof(S) == 1192, "the size differs from Go's");
};
