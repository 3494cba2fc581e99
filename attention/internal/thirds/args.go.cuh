// Code generated from args.go by go generate ./internal/kernel. DO NOT EDIT.
#pragma once

#include "internal/kernel/layout.cuh"

constexpr int kTileRows = 64;
constexpr int kSlabCols = 64;
constexpr int kMostSlabs = 4;
constexpr int kSlabBytes = 24576;
constexpr int kFactsBytes = 1312;
constexpr int kTileThreads = 256;

enum Role : int32_t {
  kKey = 0,
  kValue = 1,
  kKeySums = 2,
  kValueSums = 3,
  kLogSumExp = 4,
  kRoles = 5,
};

template <class S> struct go_thirdsArgs {
  GO_ARRAY(queries.operands, 5, 120);
  GO_FIELD(queries.operands[0].data, 0, void*);
  GO_FIELD(queries.operands[0].rowStep, 8, int64_t);
  GO_FIELD(queries.operands[0].colStep, 16, int64_t);
  GO_FIELD(queries.batch.rank, 120, int64_t);
  GO_ARRAY(queries.batch.shape, 8, 64);
  GO_FIELD(queries.batch.shape[0], 128, int64_t);
  GO_ARRAY(queries.batch.stride, 5, 320);
  GO_ARRAY(queries.batch.stride[0], 8, 64);
  GO_FIELD(queries.batch.stride[0][0], 192, int64_t);
  GO_FIELD(queries.slabs, 512, void*);
  GO_FIELD(queries.facts, 520, void*);
  GO_FIELD(queries.spoiled, 528, void*);
  GO_FIELD(queries.items, 536, uint32_t);
  GO_FIELD(queries.rows, 540, uint32_t);
  GO_FIELD(queries.tiles, 544, uint32_t);
  GO_FIELD(queries.tileSlabs, 548, uint32_t);
  GO_ARRAY(keys.operands, 5, 120);
  GO_FIELD(keys.operands[0].data, 552, void*);
  GO_FIELD(keys.operands[0].rowStep, 560, int64_t);
  GO_FIELD(keys.operands[0].colStep, 568, int64_t);
  GO_FIELD(keys.batch.rank, 672, int64_t);
  GO_ARRAY(keys.batch.shape, 8, 64);
  GO_FIELD(keys.batch.shape[0], 680, int64_t);
  GO_ARRAY(keys.batch.stride, 5, 320);
  GO_ARRAY(keys.batch.stride[0], 8, 64);
  GO_FIELD(keys.batch.stride[0][0], 744, int64_t);
  GO_FIELD(keys.slabs, 1064, void*);
  GO_FIELD(keys.facts, 1072, void*);
  GO_FIELD(keys.spoiled, 1080, void*);
  GO_FIELD(keys.items, 1088, uint32_t);
  GO_FIELD(keys.rows, 1092, uint32_t);
  GO_FIELD(keys.tiles, 1096, uint32_t);
  GO_FIELD(keys.tileSlabs, 1100, uint32_t);
  GO_FIELD(ranges, 1104, void*);
  GO_FIELD(planes.batchStep, 1112, uint32_t);
  GO_FIELD(planes.sharing, 1116, uint32_t);
  GO_FIELD(reaches, 1120, void*);
  GO_FIELD(sinks, 1128, void*);
  GO_FIELD(dLogSumExp, 1136, void*);
  GO_FIELD(means, 1144, void*);
  GO_FIELD(dropout.draw, 1152, void*);
  GO_FIELD(dropout.threshold, 1160, uint64_t);
  GO_FIELD(dropout.gain, 1168, double);
  GO_FIELD(scale, 1176, float);
  GO_FIELD(gain, 1180, float);
  GO_FIELD(heads, 1184, uint32_t);
  GO_FIELD(group, 1188, uint32_t);
  GO_FIELD(width, 1192, uint32_t);
  GO_FIELD(valueWidth, 1196, uint32_t);
  GO_FIELD(keySlabs, 1200, uint32_t);
  GO_FIELD(valueSlabs, 1204, uint32_t);
  GO_FIELD(together, 1208, uint32_t);
  static_assert(sizeof(S) == 1216, "the size differs from Go's");
};
