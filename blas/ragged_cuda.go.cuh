// Code generated from ragged_cuda.go by go generate ./internal/kernel. DO NOT EDIT.
#pragma once

#include "internal/kernel/layout.cuh"

constexpr int kRaggedThreads = 256;

template <class S> struct go_offsetsArgs {
  GO_FIELD(offsets, 0, void*);
  GO_FIELD(sizes, 8, void*);
  GO_FIELD(segments, 16, int64_t);
  GO_FIELD(step, 24, int64_t);
  GO_FIELD(each.report, 32, void*);
  GO_FIELD(each.source, 40, int32_t);
  GO_FIELD(each.bound, 44, int32_t);
  GO_FIELD(sum.report, 48, void*);
  GO_FIELD(sum.source, 56, int32_t);
  GO_FIELD(sum.bound, 60, int32_t);
  static_assert(sizeof(S) == 64, "the size differs from Go's");
};

enum RaggedAxis : int32_t {
  kRaggedM = 0,
  kRaggedN = 1,
  kRaggedK = 2,
};

template <class S> struct go_raggedArgs {
  GO_FIELD(entries, 0, void*);
  GO_FIELD(owners, 8, void*);
  GO_FIELD(offsets, 16, void*);
  GO_FIELD(whole.a.data, 24, void*);
  GO_FIELD(whole.a.rows, 32, int64_t);
  GO_FIELD(whole.a.rowStep, 40, int64_t);
  GO_FIELD(whole.a.kStep, 48, int64_t);
  GO_FIELD(whole.a.alongK, 56, bool);
  GO_FIELD(whole.a.alignment, 57, uint8_t);
  GO_FIELD(whole.a.packed, 58, bool);
  GO_FIELD(whole.b.data, 64, void*);
  GO_FIELD(whole.b.rows, 72, int64_t);
  GO_FIELD(whole.b.rowStep, 80, int64_t);
  GO_FIELD(whole.b.kStep, 88, int64_t);
  GO_FIELD(whole.b.alongK, 96, bool);
  GO_FIELD(whole.b.alignment, 97, uint8_t);
  GO_FIELD(whole.b.packed, 98, bool);
  GO_FIELD(whole.c.to.data, 104, void*);
  GO_FIELD(whole.c.to.rowStep, 112, int64_t);
  GO_FIELD(whole.c.to.colStep, 120, int64_t);
  GO_FIELD(whole.c.addend.data, 128, void*);
  GO_FIELD(whole.c.addend.rowStep, 136, int64_t);
  GO_FIELD(whole.c.addend.colStep, 144, int64_t);
  GO_FIELD(whole.c.alpha, 152, double);
  GO_FIELD(whole.c.beta, 160, double);
  GO_FIELD(whole.c.width, 168, uint8_t);
  GO_FIELD(whole.k, 176, int64_t);
  GO_FIELD(whole.down, 184, uint32_t);
  GO_FIELD(whole.across, 188, uint32_t);
  GO_FIELD(whole.splits, 192, uint32_t);
  GO_FIELD(whole.depth, 196, uint32_t);
  GO_FIELD(cStep, 200, int64_t);
  GO_FIELD(aStep, 208, int64_t);
  GO_FIELD(bStep, 216, int64_t);
  GO_FIELD(segments, 224, int64_t);
  GO_FIELD(rows, 232, int64_t);
  GO_FIELD(unit, 240, uint32_t);
  GO_FIELD(slotBlocks, 244, uint32_t);
  GO_FIELD(blocks, 248, uint32_t);
  GO_FIELD(axis, 252, int32_t);
  static_assert(sizeof(S) == 256, "the size differs from Go's");
};
