// Code generated from cuda.go by go generate ./internal/kernel. DO NOT EDIT.
#pragma once

#include "internal/kernel/layout.cuh"

constexpr int kThreads = 256;
constexpr int kGroup = 8;

template <class S> struct go_mixArgs_float32 {
  GO_FIELD(rows.dst, 0, void*);
  GO_FIELD(rows.src, 8, void*);
  GO_FIELD(rows.batch.rank, 16, int64_t);
  GO_ARRAY(rows.batch.shape, 8, 64);
  GO_FIELD(rows.batch.shape[0], 24, int64_t);
  GO_ARRAY(rows.batch.stride, 2, 128);
  GO_ARRAY(rows.batch.stride[0], 8, 64);
  GO_FIELD(rows.batch.stride[0][0], 88, int64_t);
  GO_FIELD(rows.count, 216, int64_t);
  GO_FIELD(dstStep, 224, int64_t);
  GO_FIELD(srcStep, 232, int64_t);
  GO_FIELD(results, 240, int64_t);
  GO_FIELD(terms, 248, int64_t);
  GO_FIELD(weights, 256, void*);
  GO_ARRAY(few, 64, 256);
  GO_FIELD(few[0], 264, float);
  GO_FIELD(alpha, 520, float);
  GO_FIELD(beta, 524, float);
  static_assert(sizeof(S) == 528, "the size differs from Go's");
};
template <class S> struct go_mixArgs_float64 {
  GO_FIELD(rows.dst, 0, void*);
  GO_FIELD(rows.src, 8, void*);
  GO_FIELD(rows.batch.rank, 16, int64_t);
  GO_ARRAY(rows.batch.shape, 8, 64);
  GO_FIELD(rows.batch.shape[0], 24, int64_t);
  GO_ARRAY(rows.batch.stride, 2, 128);
  GO_ARRAY(rows.batch.stride[0], 8, 64);
  GO_FIELD(rows.batch.stride[0][0], 88, int64_t);
  GO_FIELD(rows.count, 216, int64_t);
  GO_FIELD(dstStep, 224, int64_t);
  GO_FIELD(srcStep, 232, int64_t);
  GO_FIELD(results, 240, int64_t);
  GO_FIELD(terms, 248, int64_t);
  GO_FIELD(weights, 256, void*);
  GO_ARRAY(few, 64, 512);
  GO_FIELD(few[0], 264, double);
  GO_FIELD(alpha, 776, double);
  GO_FIELD(beta, 784, double);
  static_assert(sizeof(S) == 792, "the size differs from Go's");
};

template <class S> struct go_differencesArgs {
  GO_FIELD(rows.dst, 0, void*);
  GO_FIELD(rows.src, 8, void*);
  GO_FIELD(rows.batch.rank, 16, int64_t);
  GO_ARRAY(rows.batch.shape, 8, 64);
  GO_FIELD(rows.batch.shape[0], 24, int64_t);
  GO_ARRAY(rows.batch.stride, 2, 128);
  GO_ARRAY(rows.batch.stride[0], 8, 64);
  GO_FIELD(rows.batch.stride[0][0], 88, int64_t);
  GO_FIELD(rows.count, 216, int64_t);
  GO_FIELD(step, 224, int64_t);
  GO_FIELD(order, 232, int64_t);
  static_assert(sizeof(S) == 240, "the size differs from Go's");
};
