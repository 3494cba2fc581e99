// Code generated from variants.go by go generate ./internal/kernel. DO NOT EDIT.
#pragma once

#include "internal/kernel/layout.cuh"

#define GATHER_VARIANTS(X) \
  X(attend, 64, 64, 64, 4) \
  X(sumQueries, 64, 64, 64, 3) \
  X(sumKeys, 64, 64, 64, 3) \
  X(attend, 128, 64, 64, 3) \
  X(sumQueries, 128, 64, 64, 2) \
  X(sumKeys, 128, 64, 32, 2)

#define MODIFIED_GATHER_VARIANTS(X) \
  X(attend, 128, 64, 64, 2) \
  X(sumQueries, 128, 64, 64, 2) \
  X(sumKeys, 128, 64, 32, 2) \
  X(attend, 256, 32, 32, 2) \
  X(sumQueries, 256, 32, 32, 1) \
  X(sumKeys, 256, 32, 32, 1)

constexpr int kTileRows = 64;
constexpr int kHeldWidth = 128;
constexpr int kKeyColumns = 128;

template <class S> struct go_modifiedGatherArgs {
  GO_ARRAY(plain.maps, 2, 256);
  GO_ARRAY(plain.maps[0], 128, 128);
  GO_FIELD(plain.maps[0][0], 0, uint8_t);
  GO_ARRAY(plain.operands, 8, 192);
  GO_FIELD(plain.operands[0].data, 256, void*);
  GO_FIELD(plain.operands[0].headStep, 264, int64_t);
  GO_FIELD(plain.operands[0].step, 272, int64_t);
  GO_FIELD(plain.batch.rank, 448, int64_t);
  GO_ARRAY(plain.batch.shape, 8, 64);
  GO_FIELD(plain.batch.shape[0], 456, int64_t);
  GO_ARRAY(plain.batch.stride, 8, 512);
  GO_ARRAY(plain.batch.stride[0], 8, 64);
  GO_FIELD(plain.batch.stride[0][0], 520, int64_t);
  GO_FIELD(plain.lists, 1032, void*);
  GO_FIELD(plain.lengths, 1040, void*);
  GO_FIELD(plain.ranges, 1048, void*);
  GO_FIELD(plain.choosers, 1056, void*);
  GO_FIELD(plain.pointers, 1064, void*);
  GO_FIELD(plain.segments, 1072, void*);
  GO_FIELD(plain.logSumExp, 1080, void*);
  GO_FIELD(plain.dLogSumExp, 1088, void*);
  GO_FIELD(plain.sinks, 1096, void*);
  GO_FIELD(plain.statistics, 1104, void*);
  GO_FIELD(plain.deltas, 1112, void*);
  GO_ARRAY(plain.parts, 2, 16);
  GO_FIELD(plain.parts[0], 1120, void*);
  GO_FIELD(plain.carries, 1136, void*);
  GO_FIELD(plain.dropout.draw, 1144, void*);
  GO_FIELD(plain.dropout.threshold, 1152, uint64_t);
  GO_FIELD(plain.dropout.gain, 1160, double);
  GO_FIELD(plain.groupSize.value, 1168, uint32_t);
  GO_FIELD(plain.groupSize.inverse, 1172, uint32_t);
  GO_FIELD(plain.groupSize.shift, 1176, uint32_t);
  GO_FIELD(plain.blockSize.value, 1184, uint32_t);
  GO_FIELD(plain.blockSize.inverse, 1188, uint32_t);
  GO_FIELD(plain.blockSize.shift, 1192, uint32_t);
  GO_FIELD(plain.rows.value, 1200, uint32_t);
  GO_FIELD(plain.rows.inverse, 1204, uint32_t);
  GO_FIELD(plain.rows.shift, 1208, uint32_t);
  GO_FIELD(plain.slots.value, 1216, uint32_t);
  GO_FIELD(plain.slots.inverse, 1220, uint32_t);
  GO_FIELD(plain.slots.shift, 1224, uint32_t);
  GO_FIELD(plain.planeGroups.value, 1232, uint32_t);
  GO_FIELD(plain.planeGroups.inverse, 1236, uint32_t);
  GO_FIELD(plain.planeGroups.shift, 1240, uint32_t);
  GO_FIELD(plain.keyHeads.value, 1248, uint32_t);
  GO_FIELD(plain.keyHeads.inverse, 1252, uint32_t);
  GO_FIELD(plain.keyHeads.shift, 1256, uint32_t);
  GO_FIELD(plain.units.value, 1264, uint32_t);
  GO_FIELD(plain.units.inverse, 1268, uint32_t);
  GO_FIELD(plain.units.shift, 1272, uint32_t);
  GO_FIELD(plain.tiles.value, 1280, uint32_t);
  GO_FIELD(plain.tiles.inverse, 1284, uint32_t);
  GO_FIELD(plain.tiles.shift, 1288, uint32_t);
  GO_FIELD(plain.firstItem, 1296, int32_t);
  GO_FIELD(plain.firstGroup, 1300, int32_t);
  GO_FIELD(plain.items, 1304, int32_t);
  GO_FIELD(plain.groups, 1308, int32_t);
  GO_FIELD(plain.blocks, 1312, int32_t);
  GO_FIELD(plain.partSlots, 1316, int32_t);
  GO_FIELD(plain.heads, 1320, int32_t);
  GO_FIELD(plain.planes, 1324, int32_t);
  GO_FIELD(plain.queries, 1328, int32_t);
  GO_FIELD(plain.keys, 1332, int32_t);
  GO_FIELD(plain.width, 1336, int32_t);
  GO_FIELD(plain.valueWidth, 1340, int32_t);
  GO_FIELD(plain.scale, 1344, float);
  GO_ARRAY(modify.tables.data, 7, 56);
  GO_FIELD(modify.tables.data[0], 1408, void*);
  GO_ARRAY(modify.tables.sizes, 28, 112);
  GO_FIELD(modify.tables.sizes[0], 1464, uint32_t);
  GO_ARRAY(modify.checks, 28, 448);
  GO_FIELD(modify.checks[0].report, 1576, void*);
  GO_FIELD(modify.checks[0].source, 1584, int32_t);
  GO_FIELD(modify.checks[0].bound, 1588, int32_t);
  GO_FIELD(modify.sums.words, 2024, void*);
  GO_FIELD(modify.sums.elements, 2032, uint32_t);
  GO_FIELD(modify.sums.lost, 2036, uint32_t);
  GO_FIELD(modify.sinks, 2040, void*);
  GO_FIELD(modify.dLogSumExp, 2048, void*);
  GO_FIELD(modify.positions, 2056, void*);
  GO_FIELD(modify.heads, 2064, uint32_t);
  GO_FIELD(modify.queries, 2068, uint32_t);
  GO_FIELD(modify.firstQuery, 2072, int32_t);
  GO_FIELD(modify.gain, 2076, float);
  static_assert(sizeof(S) == 2112, "the size differs from Go's");
};
