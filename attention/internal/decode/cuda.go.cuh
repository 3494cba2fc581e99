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
constexpr int kStages = 3;
constexpr int kWarpRows = 16;
constexpr int kRowBlocks = 3;
constexpr int kJoinThreads = 256;
constexpr int kPartialHead = 4;

#define TILE_VARIANTS(X) \
  X(f16, 64, 32, 3) \
  X(bf16, 64, 32, 3) \
  X(f16, 128, 32, 2) \
  X(bf16, 128, 32, 2) \
  X(f16, 256, 16, 2) \
  X(bf16, 256, 16, 2)

#define JOIN_VARIANTS(X) \
  X(f32, join, 4, 6, 4) \
  X(f64, join, 4, 6, 4) \
  X(f16, join, 4, 6, 4) \
  X(bf16, join, 4, 6, 4) \
  X(f32, join_long, 1, 24, 2) \
  X(f64, join_long, 1, 24, 2) \
  X(f16, join_long, 1, 24, 2) \
  X(bf16, join_long, 1, 24, 2)

template <class S> struct go_decodeArgs {
  GO_ARRAY(operands, 5, 200);
  GO_FIELD(operands[0].data, 0, void*);
  GO_FIELD(operands[0].pageStep, 8, int64_t);
  GO_FIELD(operands[0].headStep, 16, int64_t);
  GO_FIELD(operands[0].rowStep, 24, int64_t);
  GO_FIELD(operands[0].colStep, 32, int64_t);
  GO_FIELD(pages.table, 200, void*);
  GO_FIELD(pages.spans, 208, void*);
  GO_FIELD(pages.check.report, 216, void*);
  GO_FIELD(pages.check.source, 224, int32_t);
  GO_FIELD(pages.check.bound, 228, int32_t);
  GO_FIELD(pages.size.value, 232, uint32_t);
  GO_FIELD(pages.size.inverse, 236, uint32_t);
  GO_FIELD(pages.size.shift, 240, uint32_t);
  GO_FIELD(pages.width, 248, int64_t);
  GO_FIELD(ranges, 256, void*);
  GO_FIELD(positions, 264, void*);
  GO_FIELD(sinks, 272, void*);
  GO_FIELD(partials, 280, void*);
  GO_FIELD(scale.wide, 288, double);
  GO_FIELD(scale.rounded, 296, float);
  GO_FIELD(group.value, 304, uint32_t);
  GO_FIELD(group.inverse, 308, uint32_t);
  GO_FIELD(group.shift, 312, uint32_t);
  GO_FIELD(tileRows.value, 320, uint32_t);
  GO_FIELD(tileRows.inverse, 324, uint32_t);
  GO_FIELD(tileRows.shift, 328, uint32_t);
  GO_FIELD(blocks.value, 336, uint32_t);
  GO_FIELD(blocks.inverse, 340, uint32_t);
  GO_FIELD(blocks.shift, 344, uint32_t);
  GO_FIELD(planes.batchStep, 352, uint32_t);
  GO_FIELD(planes.sharing, 356, uint32_t);
  GO_FIELD(sequences, 360, uint32_t);
  GO_FIELD(keyHeads, 364, uint32_t);
  GO_FIELD(tokens, 368, uint32_t);
  GO_FIELD(window, 372, uint32_t);
  GO_FIELD(width, 376, uint32_t);
  GO_FIELD(valueWidth, 380, uint32_t);
  GO_FIELD(firstQuery, 384, int32_t);
  GO_FIELD(tiles, 388, uint32_t);
  GO_FIELD(unitBits, 392, uint32_t);
  GO_FIELD(startUnits, 396, uint32_t);
  GO_FIELD(partialSize, 400, uint32_t);
  GO_FIELD(invariant, 404, bool);
  GO_FIELD(inPacks, 405, bool);
  static_assert(sizeof(S) == 408, "the size differs from Go's");
};
