// Code generated from transpose.go by go generate ./internal/kernel. DO NOT EDIT.
#pragma once

#include "internal/kernel/layout.cuh"

template <class S> struct go_rowsOfArgs {
  GO_FIELD(rows.ptr, 0, void*);
  GO_FIELD(rows.col, 8, void*);
  GO_FIELD(rows.number, 16, void*);
  GO_FIELD(rows.ends, 24, void*);
  GO_FIELD(rows.ranks, 32, void*);
  GO_FIELD(rows.order, 40, void*);
  GO_FIELD(rows.count, 48, int32_t);
  GO_FIELD(rows.filled, 52, int32_t);
  GO_FIELD(rows.entries, 56, int32_t);
  GO_FIELD(count.onDevice, 64, void*);
  GO_FIELD(entries, 72, void*);
  GO_FIELD(dst, 80, void*);
  static_assert(sizeof(S) == 88, "the size differs from Go's");
};

template <class S> struct go_rowPointersArgs {
  GO_FIELD(sortedRows, 0, void*);
  GO_FIELD(count, 8, void*);
  GO_FIELD(ptr, 16, void*);
  GO_FIELD(entries, 24, int64_t);
  GO_FIELD(rows, 32, int64_t);
  static_assert(sizeof(S) == 40, "the size differs from Go's");
};
