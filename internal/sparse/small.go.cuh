// Code generated from small.go by go generate ./internal/kernel. DO NOT EDIT.
#pragma once

#include "internal/kernel/layout.cuh"

constexpr int kSmallEntries = 8192;
constexpr int kSmallSide = 8192;

template <class S> struct go_smallArgs {
  GO_FIELD(direct.ptr, 0, void*);
  GO_FIELD(direct.col, 8, void*);
  GO_FIELD(direct.number, 16, void*);
  GO_FIELD(direct.ends, 24, void*);
  GO_FIELD(direct.ranks, 32, void*);
  GO_FIELD(direct.order, 40, void*);
  GO_FIELD(direct.count, 48, int32_t);
  GO_FIELD(direct.filled, 52, int32_t);
  GO_FIELD(direct.entries, 56, int32_t);
  GO_FIELD(transposed.ptr, 64, void*);
  GO_FIELD(transposed.col, 72, void*);
  GO_FIELD(transposed.number, 80, void*);
  GO_FIELD(transposed.ends, 88, void*);
  GO_FIELD(transposed.ranks, 96, void*);
  GO_FIELD(transposed.order, 104, void*);
  GO_FIELD(transposed.count, 112, int32_t);
  GO_FIELD(transposed.filled, 116, int32_t);
  GO_FIELD(transposed.entries, 120, int32_t);
  GO_FIELD(edges.i, 128, void*);
  GO_FIELD(edges.j, 136, void*);
  GO_FIELD(edges.entries, 144, void*);
  GO_FIELD(edges.findings, 152, void*);
  GO_FIELD(edges.rowCheck.report, 160, void*);
  GO_FIELD(edges.rowCheck.source, 168, int32_t);
  GO_FIELD(edges.rowCheck.bound, 172, int32_t);
  GO_FIELD(edges.colCheck.report, 176, void*);
  GO_FIELD(edges.colCheck.source, 184, int32_t);
  GO_FIELD(edges.colCheck.bound, 188, int32_t);
  GO_FIELD(edges.n, 192, uint32_t);
  GO_FIELD(edges.rows, 196, uint32_t);
  GO_FIELD(edges.cols, 200, uint32_t);
  static_assert(sizeof(S) == 208, "the size differs from Go's");
};
