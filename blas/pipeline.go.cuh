// Code generated from pipeline.go by go generate ./internal/kernel. DO NOT EDIT.
#pragma once

#include "internal/kernel/layout.cuh"

enum Members : int32_t {
  kByItems = 0,
  kByRows = 1,
  kByTerms = 2,
  kByTable = 3,
};

enum Shape : int32_t {
  kFull = 0,
  kZerosAbove = 1,
  kZerosBelow = 2,
};

constexpr int kTotalThreads = 256;
constexpr int kOnceThreads = 384;
constexpr int kSplitsAtOnce = 9;

template <class S> struct go_pipelineArgs {
  GO_ARRAY(maps, 2, 256);
  GO_ARRAY(maps[0], 128, 128);
  GO_FIELD(maps[0][0], 0, uint8_t);
  GO_FIELD(product.a.data, 256, void*);
  GO_FIELD(product.a.rows, 264, int64_t);
  GO_FIELD(product.a.rowStep, 272, int64_t);
  GO_FIELD(product.a.kStep, 280, int64_t);
  GO_FIELD(product.a.alongK, 288, bool);
  GO_FIELD(product.a.alignment, 289, uint8_t);
  GO_FIELD(product.a.packed, 290, bool);
  GO_FIELD(product.b.data, 296, void*);
  GO_FIELD(product.b.rows, 304, int64_t);
  GO_FIELD(product.b.rowStep, 312, int64_t);
  GO_FIELD(product.b.kStep, 320, int64_t);
  GO_FIELD(product.b.alongK, 328, bool);
  GO_FIELD(product.b.alignment, 329, uint8_t);
  GO_FIELD(product.b.packed, 330, bool);
  GO_FIELD(product.c.to.data, 336, void*);
  GO_FIELD(product.c.to.rowStep, 344, int64_t);
  GO_FIELD(product.c.to.colStep, 352, int64_t);
  GO_FIELD(product.c.addend.data, 360, void*);
  GO_FIELD(product.c.addend.rowStep, 368, int64_t);
  GO_FIELD(product.c.addend.colStep, 376, int64_t);
  GO_FIELD(product.c.alpha, 384, double);
  GO_FIELD(product.c.beta, 392, double);
  GO_FIELD(product.c.width, 400, uint8_t);
  GO_FIELD(product.k, 408, int64_t);
  GO_FIELD(product.down, 416, uint32_t);
  GO_FIELD(product.across, 420, uint32_t);
  GO_FIELD(product.splits, 424, uint32_t);
  GO_FIELD(product.depth, 428, uint32_t);
  GO_ARRAY(itemSteps, 3, 24);
  GO_FIELD(itemSteps[0], 432, int64_t);
  GO_FIELD(entries, 456, void*);
  GO_FIELD(entryMaps, 464, void*);
  GO_FIELD(offsets, 472, void*);
  GO_FIELD(parts, 480, void*);
  GO_FIELD(planes, 488, void*);
  GO_FIELD(finish.bias, 496, void*);
  GO_FIELD(finish.state, 504, void*);
  GO_FIELD(finish.threshold, 512, uint64_t);
  GO_FIELD(finish.scale, 520, float);
  GO_FIELD(finish.relu, 524, bool);
  GO_FIELD(members, 528, int32_t);
  GO_FIELD(shape, 532, int32_t);
  GO_FIELD(count, 536, uint32_t);
  GO_FIELD(cluster, 540, uint32_t);
  GO_FIELD(turns, 544, uint32_t);
  GO_ARRAY(mapped, 2, 2);
  GO_FIELD(mapped[0], 548, bool);
  GO_FIELD(copies, 550, bool);
  static_assert(sizeof(S) == 576, "the size differs from Go's");
};
