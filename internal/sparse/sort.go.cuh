// Code generated from sort.go by go generate ./internal/kernel. DO NOT EDIT.
#pragma once

#include "internal/kernel/layout.cuh"

constexpr int kSortThreads = 256;
constexpr int kSortTile = 4096;
constexpr int kDigitBits = 8;
constexpr int kFewTiles = 128;

template <class S> struct go_scanArgs {
  GO_FIELD(data, 0, void*);
  GO_FIELD(tileSums, 8, void*);
  GO_FIELD(n, 16, int64_t);
  static_assert(sizeof(S) == 24, "the size differs from Go's");
};

template <class S> struct go_sortArgs {
  GO_FIELD(keys, 0, void*);
  GO_FIELD(values, 8, void*);
  GO_FIELD(sortedKeys, 16, void*);
  GO_FIELD(sortedValues, 24, void*);
  GO_FIELD(counts, 32, void*);
  GO_FIELD(wanted, 40, void*);
  GO_FIELD(length, 48, uint32_t);
  GO_FIELD(tiles, 52, uint32_t);
  GO_FIELD(shift, 56, uint32_t);
  static_assert(sizeof(S) == 64, "the size differs from Go's");
};
