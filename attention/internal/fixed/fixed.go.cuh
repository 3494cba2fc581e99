// Code generated from fixed.go by go generate ./internal/kernel. DO NOT EDIT.
#pragma once

#include "internal/kernel/layout.cuh"

constexpr int kBinExponents = 8;
constexpr int kBins = 32;
constexpr int kLowestUnit = -142;
constexpr int kHasPlusInf = 1;
constexpr int kHasMinusInf = 2;
constexpr int kRoundThreads = 128;

template <class S> struct go_SumsArgs {
  GO_FIELD(words, 0, void*);
  GO_FIELD(elements, 8, uint32_t);
  GO_FIELD(lost, 12, uint32_t);
  static_assert(sizeof(S) == 16, "the size differs from Go's");
};

template <class S> struct go_roundArgs {
  GO_FIELD(sums.words, 0, void*);
  GO_FIELD(sums.elements, 8, uint32_t);
  GO_FIELD(sums.lost, 12, uint32_t);
  GO_FIELD(to, 16, void*);
  static_assert(sizeof(S) == 24, "the size differs from Go's");
};
