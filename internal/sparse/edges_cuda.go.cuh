// Code generated from edges_cuda.go by go generate ./internal/kernel. DO NOT EDIT.
#pragma once

#include "internal/kernel/layout.cuh"

template <class S> struct go_edgesArgs {
  GO_FIELD(edges.i, 0, void*);
  GO_FIELD(edges.j, 8, void*);
  GO_FIELD(edges.entries, 16, void*);
  GO_FIELD(edges.findings, 24, void*);
  GO_FIELD(edges.rowCheck.report, 32, void*);
  GO_FIELD(edges.rowCheck.source, 40, int32_t);
  GO_FIELD(edges.rowCheck.bound, 44, int32_t);
  GO_FIELD(edges.colCheck.report, 48, void*);
  GO_FIELD(edges.colCheck.source, 56, int32_t);
  GO_FIELD(edges.colCheck.bound, 60, int32_t);
  GO_FIELD(edges.n, 64, uint32_t);
  GO_FIELD(edges.rows, 68, uint32_t);
  GO_FIELD(edges.cols, 72, uint32_t);
  GO_FIELD(sorted.rows, 80, void*);
  GO_FIELD(sorted.order, 88, void*);
  GO_FIELD(stretches.sums, 96, void*);
  GO_FIELD(stretches.n, 104, int64_t);
  GO_FIELD(stretches.each, 112, int64_t);
  GO_FIELD(entryRows, 120, void*);
  GO_FIELD(entryCols, 128, void*);
  GO_FIELD(count, 136, void*);
  static_assert(sizeof(S) == 144, "the size differs from Go's");
};
