// Code generated from cuda.go by go generate ./internal/kernel. DO NOT EDIT.
#pragma once

#include "internal/kernel/layout.cuh"

constexpr int kThreads = 256;
constexpr int kGroup = 8;
constexpr int kRowsPerBlock = 32;

template <class S> struct go_meanArgs {
  GO_FIELD(task.logits.data, 0, void*);
  GO_FIELD(task.logits.rowStep, 8, int64_t);
  GO_FIELD(task.logits.classStep, 16, int64_t);
  GO_FIELD(task.targets.data, 24, void*);
  GO_FIELD(task.targets.rowStep, 32, int64_t);
  GO_FIELD(task.targets.classStep, 40, int64_t);
  GO_FIELD(task.labels.data, 48, void*);
  GO_FIELD(task.labels.step, 56, int64_t);
  GO_FIELD(task.weights.data, 64, void*);
  GO_FIELD(task.weights.step, 72, int64_t);
  GO_FIELD(task.classWeights.data, 80, void*);
  GO_FIELD(task.classWeights.step, 88, int64_t);
  GO_FIELD(task.classes, 96, int64_t);
  GO_FIELD(task.counts, 104, void*);
  GO_FIELD(task.mass, 112, void*);
  GO_FIELD(task.score, 120, int32_t);
  GO_FIELD(rows.data, 128, void*);
  GO_FIELD(rows.step, 136, int64_t);
  GO_FIELD(chosen, 144, int64_t);
  GO_FIELD(rowCheck.report, 152, void*);
  GO_FIELD(rowCheck.source, 160, int32_t);
  GO_FIELD(rowCheck.bound, 164, int32_t);
  GO_FIELD(labelCheck.report, 168, void*);
  GO_FIELD(labelCheck.source, 176, int32_t);
  GO_FIELD(labelCheck.bound, 180, int32_t);
  GO_FIELD(sums, 184, void*);
  GO_FIELD(finished, 192, void*);
  GO_FIELD(mean, 200, void*);
  static_assert(sizeof(S) == 208, "the size differs from Go's");
};

template <class S> struct go_gradArgs {
  GO_FIELD(task.logits.data, 0, void*);
  GO_FIELD(task.logits.rowStep, 8, int64_t);
  GO_FIELD(task.logits.classStep, 16, int64_t);
  GO_FIELD(task.targets.data, 24, void*);
  GO_FIELD(task.targets.rowStep, 32, int64_t);
  GO_FIELD(task.targets.classStep, 40, int64_t);
  GO_FIELD(task.labels.data, 48, void*);
  GO_FIELD(task.labels.step, 56, int64_t);
  GO_FIELD(task.weights.data, 64, void*);
  GO_FIELD(task.weights.step, 72, int64_t);
  GO_FIELD(task.classWeights.data, 80, void*);
  GO_FIELD(task.classWeights.step, 88, int64_t);
  GO_FIELD(task.classes, 96, int64_t);
  GO_FIELD(task.counts, 104, void*);
  GO_FIELD(task.mass, 112, void*);
  GO_FIELD(task.score, 120, int32_t);
  GO_FIELD(grad.data, 128, void*);
  GO_FIELD(grad.rowStep, 136, int64_t);
  GO_FIELD(grad.classStep, 144, int64_t);
  GO_FIELD(rows, 152, int64_t);
  GO_FIELD(seed, 160, void*);
  static_assert(sizeof(S) == 168, "the size differs from Go's");
};
