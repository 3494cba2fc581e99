// Code generated from modified.go by go generate ./internal/kernel. DO NOT EDIT.
#pragma once

#include "internal/kernel/layout.cuh"

#define MODIFIED_VARIANTS(X) \
  X(forward, 64, 1, 2, false, 5) \
  X(backward, 64, 1, 2, false, 3) \
  X(learn, 64, 1, 2, false, 3) \
  X(forward, 128, 2, 2, false, 2) \
  X(backward, 128, 1, 2, false, 2) \
  X(learn, 128, 1, 2, false, 2) \
  X(forward, 64, 1, 2, true, 3) \
  X(backward, 64, 1, 2, true, 2) \
  X(forward, 128, 1, 2, true, 2) \
  X(backward, 128, 1, 1, true, 2) \
  X(learn, 128, 1, 1, true, 2) \
  X(forward, 256, 1, 1, true, 2) \
  X(backward, 256, 1, 1, true, 1) \
  X(learn, 256, 1, 1, true, 1)

constexpr int kDiagonalFloats = 456;

template <class S> struct go_modifiedArgs {
  GO_ARRAY(plain.maps, 4, 512);
  GO_ARRAY(plain.maps[0], 128, 128);
  GO_FIELD(plain.maps[0][0], 0, uint8_t);
  GO_FIELD(plain.byQueries.rowBlocks, 512, void*);
  GO_FIELD(plain.byQueries.strips, 520, void*);
  GO_FIELD(plain.byQueries.shapes, 528, void*);
  GO_FIELD(plain.byQueries.entries, 536, void*);
  GO_FIELD(plain.byQueries.items, 544, void*);
  GO_FIELD(plain.byQueries.headEnds, 552, void*);
  GO_ARRAY(plain.byQueries.lengthClasses, 6, 120);
  GO_FIELD(plain.byQueries.lengthClasses[0].first, 560, int32_t);
  GO_FIELD(plain.byQueries.lengthClasses[0].rowBlocks.value, 564, uint32_t);
  GO_FIELD(plain.byQueries.lengthClasses[0].rowBlocks.inverse, 568, uint32_t);
  GO_FIELD(plain.byQueries.lengthClasses[0].rowBlocks.shift, 572, uint32_t);
  GO_FIELD(plain.byQueries.groupHeads.value, 680, uint32_t);
  GO_FIELD(plain.byQueries.groupHeads.inverse, 684, uint32_t);
  GO_FIELD(plain.byQueries.groupHeads.shift, 688, uint32_t);
  GO_FIELD(plain.byQueries.splits.value, 696, uint32_t);
  GO_FIELD(plain.byQueries.splits.inverse, 700, uint32_t);
  GO_FIELD(plain.byQueries.splits.shift, 704, uint32_t);
  GO_FIELD(plain.byQueries.workItems, 712, int32_t);
  GO_FIELD(plain.byKeys.rowBlocks, 720, void*);
  GO_FIELD(plain.byKeys.strips, 728, void*);
  GO_FIELD(plain.byKeys.shapes, 736, void*);
  GO_FIELD(plain.byKeys.entries, 744, void*);
  GO_FIELD(plain.byKeys.items, 752, void*);
  GO_FIELD(plain.byKeys.headEnds, 760, void*);
  GO_ARRAY(plain.byKeys.lengthClasses, 6, 120);
  GO_FIELD(plain.byKeys.lengthClasses[0].first, 768, int32_t);
  GO_FIELD(plain.byKeys.lengthClasses[0].rowBlocks.value, 772, uint32_t);
  GO_FIELD(plain.byKeys.lengthClasses[0].rowBlocks.inverse, 776, uint32_t);
  GO_FIELD(plain.byKeys.lengthClasses[0].rowBlocks.shift, 780, uint32_t);
  GO_FIELD(plain.byKeys.groupHeads.value, 888, uint32_t);
  GO_FIELD(plain.byKeys.groupHeads.inverse, 892, uint32_t);
  GO_FIELD(plain.byKeys.groupHeads.shift, 896, uint32_t);
  GO_FIELD(plain.byKeys.splits.value, 904, uint32_t);
  GO_FIELD(plain.byKeys.splits.inverse, 908, uint32_t);
  GO_FIELD(plain.byKeys.splits.shift, 912, uint32_t);
  GO_FIELD(plain.byKeys.workItems, 920, int32_t);
  GO_ARRAY(plain.operands, 11, 352);
  GO_FIELD(plain.operands[0].data, 928, void*);
  GO_FIELD(plain.operands[0].batchStep, 936, int64_t);
  GO_FIELD(plain.operands[0].headStep, 944, int64_t);
  GO_FIELD(plain.operands[0].step, 952, int64_t);
  GO_FIELD(plain.batchOffsets, 1280, void*);
  GO_FIELD(plain.dropout.draw, 1288, void*);
  GO_FIELD(plain.dropout.threshold, 1296, uint64_t);
  GO_FIELD(plain.dropout.gain, 1304, double);
  GO_FIELD(plain.scratch, 1312, void*);
  GO_FIELD(plain.keyHeads.value, 1320, uint32_t);
  GO_FIELD(plain.keyHeads.inverse, 1324, uint32_t);
  GO_FIELD(plain.keyHeads.shift, 1328, uint32_t);
  GO_FIELD(plain.keyItems, 1336, int32_t);
  GO_FIELD(plain.group, 1340, int32_t);
  GO_FIELD(plain.queries, 1344, int32_t);
  GO_FIELD(plain.keys, 1348, int32_t);
  GO_FIELD(plain.width, 1352, int32_t);
  GO_FIELD(plain.valueWidth, 1356, int32_t);
  GO_FIELD(plain.scale, 1360, float);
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
