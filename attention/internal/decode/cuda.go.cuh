// Code generated from cuda.go by go generate ./internal/kernel. DO NOT EDIT.
#pragma once

#include "internal/kernel/layout.cuh"

enum Role : int32_t {
  kQ = 0,
  kK = 1,
  kV = 2,
  kOut = 3,
  kLogSumExp = 4,
  kRoles = 5,
};

constexpr int kWidest = 256;
constexpr int kChunkKeys = 256;
constexpr int kMostWarps = 4;
constexpr int kWarpRows = 16;
constexpr int kRowBlocks = 3;
constexpr int kJoinThreads = 256;
constexpr int kJoinColumns = 4;

#define TILE_VARIANTS(X) \
  X(f16, 64, 32, 3) \
  X(bf16, 64, 32, 3) \
  X(f16, 128, 32, 2) \
  X(bf16, 128, 32, 2) \
  X(f16, 256, 16, 2) \
  X(bf16, 256, 16, 2)

template <class S> struct go_decodeArgs {
  GO_ARRAY(operands, 5, 200);
  GO_FIELD(operands[0].data, 0, void*);
  GO_FIELD(operands[0].pageStep, 8, int64_t);
  GO_FIELD(operands[0].headStep, 16, int64_t);
  GO_FIELD(operands[0].rowStep, 24, int64_t);
  GO_FIELD(operands[0].colStep, 32, int64_t);
  GO_FIELD(batch.rank, 200, int64_t);
  GO_ARRAY(batch.shape, 8, 64);
  GO_FIELD(batch.shape[0], 208, int64_t);
  GO_ARRAY(batch.stride, 5, 320);
  GO_ARRAY(batch.stride[0], 8, 64);
  GO_FIELD(batch.stride[0][0], 272, int64_t);
  GO_FIELD(pages.table, 592, void*);
  GO_FIELD(pages.spans, 600, void*);
  GO_FIELD(pages.check.report, 608, void*);
  GO_FIELD(pages.check.source, 616, int32_t);
  GO_FIELD(pages.check.bound, 620, int32_t);
  GO_FIELD(pages.size.value, 624, uint32_t);
  GO_FIELD(pages.size.inverse, 628, uint32_t);
  GO_FIELD(pages.size.shift, 632, uint32_t);
  GO_FIELD(pages.width, 640, int64_t);
  GO_FIELD(ranges, 648, void*);
  GO_FIELD(positions, 656, void*);
  GO_FIELD(sinks, 664, void*);
  GO_FIELD(partials, 672, void*);
  GO_FIELD(scale.wide, 680, double);
  GO_FIELD(scale.rounded, 688, float);
  GO_FIELD(group.value, 696, uint32_t);
  GO_FIELD(group.inverse, 700, uint32_t);
  GO_FIELD(group.shift, 704, uint32_t);
  GO_FIELD(tileRows.value, 712, uint32_t);
  GO_FIELD(tileRows.inverse, 716, uint32_t);
  GO_FIELD(tileRows.shift, 720, uint32_t);
  GO_FIELD(planes.batchStep, 728, uint32_t);
  GO_FIELD(planes.sharing, 732, uint32_t);
  GO_FIELD(sequences, 736, uint32_t);
  GO_FIELD(keyHeads, 740, uint32_t);
  GO_FIELD(tokens, 744, uint32_t);
  GO_FIELD(window, 748, uint32_t);
  GO_FIELD(width, 752, uint32_t);
  GO_FIELD(valueWidth, 756, uint32_t);
  GO_FIELD(firstQuery, 760, int32_t);
  GO_FIELD(tiles, 764, uint32_t);
  GO_FIELD(blocks, 768, uint32_t);
  GO_FIELD(unitBits, 772, uint32_t);
  GO_FIELD(leastUnits, 776, uint32_t);
  GO_FIELD(partialSize, 780, uint32_t);
  GO_FIELD(stages, 784, uint32_t);
  GO_FIELD(invariant, 788, bool);
  GO_FIELD(inPacks, 789, bool);
  static_assert(sizeof(S) == 792, "the size differs from Go's");
};
