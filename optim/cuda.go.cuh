// Code generated from cuda.go by go generate ./internal/kernel. DO NOT EDIT.
#pragma once

#include "internal/kernel/layout.cuh"

constexpr int kThreads = 256;
constexpr int kTile = 1024;
constexpr int kSlotsPerLaunch = 32;

template <class S> struct go_stepArgs {
  GO_FIELD(rule, 0, int64_t);
  GO_FIELD(momentum, 8, double);
  GO_FIELD(beta1, 16, double);
  GO_FIELD(beta2, 24, double);
  GO_FIELD(epsilon, 32, double);
  GO_FIELD(warmup, 40, int64_t);
  GO_FIELD(decayEvery, 48, int64_t);
  GO_FIELD(cosine, 56, int64_t);
  GO_FIELD(decayBy, 64, double);
  GO_FIELD(cosineFloor, 72, double);
  GO_FIELD(clipNorm, 80, double);
  GO_FIELD(clipValue, 88, double);
  GO_FIELD(rate, 96, void*);
  GO_FIELD(steps, 104, void*);
  GO_FIELD(sums, 112, void*);
  GO_FIELD(finished, 120, void*);
  GO_FIELD(unspent, 128, void*);
  GO_FIELD(idle, 136, void*);
  GO_FIELD(boost, 144, void*);
  GO_FIELD(control.rise, 152, float);
  GO_FIELD(control.fall, 156, float);
  GO_FIELD(control.least, 160, float);
  GO_FIELD(control.most, 164, float);
  GO_FIELD(params, 168, int64_t);
  GO_FIELD(earlierParams, 176, int64_t);
  GO_FIELD(earlierBlocks, 184, int64_t);
  GO_FIELD(used, 192, int64_t);
  GO_ARRAY(slots, 32, 1536);
  GO_FIELD(slots[0].value, 200, void*);
  GO_FIELD(slots[0].grad, 208, void*);
  GO_FIELD(slots[0].state, 216, void*);
  GO_FIELD(slots[0].size, 224, int64_t);
  GO_FIELD(slots[0].firstBlock, 232, int64_t);
  GO_FIELD(slots[0].decay, 240, double);
  static_assert(sizeof(S) == 1736, "the size differs from Go's");
};
