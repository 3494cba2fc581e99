// Code generated from pattern_cuda.go by go generate ./internal/kernel. DO NOT EDIT.
#pragma once

#include "internal/kernel/layout.cuh"

constexpr int kShortTerms = 32;
constexpr int kShortThreads = 128;
constexpr int kMostThreads = 1024;
constexpr int kBins = 6;

template <class S> struct go_tally {
  GO_FIELD(found, 0, uint64_t);
  GO_FIELD(longRows, 8, uint64_t);
  GO_ARRAY(listed, 6, 48);
  GO_FIELD(listed[0], 16, uint64_t);
  GO_ARRAY(drawn, 12, 96);
  GO_FIELD(drawn[0], 64, uint64_t);
  static_assert(sizeof(S) == 160, "the size differs from Go's");
};

template <class S> struct go_patternArgs {
  GO_FIELD(a.ptr, 0, void*);
  GO_FIELD(a.col, 8, void*);
  GO_FIELD(a.number, 16, void*);
  GO_FIELD(b.ptr, 24, void*);
  GO_FIELD(b.col, 32, void*);
  GO_FIELD(b.number, 40, void*);
  GO_FIELD(c.ptr, 48, void*);
  GO_FIELD(c.col, 56, void*);
  GO_FIELD(c.number, 64, void*);
  GO_FIELD(lengths, 72, void*);
  GO_FIELD(binned, 80, void*);
  GO_FIELD(tally, 88, void*);
  GO_FIELD(rows, 96, uint32_t);
  GO_FIELD(cols, 100, uint32_t);
  GO_FIELD(binSize, 104, uint32_t);
  GO_FIELD(bin, 108, uint32_t);
  GO_FIELD(words, 112, uint32_t);
  GO_FIELD(longRow, 116, uint32_t);
  GO_ARRAY(mostTerms, 6, 24);
  GO_FIELD(mostTerms[0], 120, uint32_t);
  static_assert(sizeof(S) == 144, "the size differs from Go's");
};
