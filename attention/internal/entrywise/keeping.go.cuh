// Code generated from keeping.go by go generate ./internal/kernel. DO NOT EDIT.
#pragma once

#include "internal/kernel/layout.cuh"

template <class S> struct go_placesArgs {
  GO_FIELD(rows.ptr, 0, void*);
  GO_FIELD(rows.col, 8, void*);
  GO_FIELD(rows.number, 16, void*);
  GO_FIELD(rows.ends, 24, void*);
  GO_FIELD(rows.ranks, 32, void*);
  GO_FIELD(rows.order, 40, void*);
  GO_FIELD(rows.count, 48, int32_t);
  GO_FIELD(rows.filled, 52, int32_t);
  GO_FIELD(rows.entries, 56, int32_t);
  GO_FIELD(columns.ptr, 64, void*);
  GO_FIELD(columns.col, 72, void*);
  GO_FIELD(columns.number, 80, void*);
  GO_FIELD(columns.ends, 88, void*);
  GO_FIELD(columns.ranks, 96, void*);
  GO_FIELD(columns.order, 104, void*);
  GO_FIELD(columns.count, 112, int32_t);
  GO_FIELD(columns.filled, 116, int32_t);
  GO_FIELD(columns.entries, 120, int32_t);
  GO_FIELD(places, 128, void*);
  static_assert(sizeof(S) == 136, "the size differs from Go's");
};
