// Code generated from entrywise.go by go generate ./internal/kernel. DO NOT EDIT.
#pragma once

#include "internal/kernel/layout.cuh"

enum Role : int32_t {
  kQ = 0,
  kK = 1,
  kV = 2,
  kOut = 3,
  kBias = 4,
  kWeights = 5,
  kLogSumExp = 6,
  kStatistics = 7,
  kDOut = 8,
  kDQ = 9,
  kDK = 10,
  kDV = 11,
  kDBias = 12,
  kDWeights = 13,
  kProbabilities = 14,
  kDScores = 15,
  kRoles = 16,
};

constexpr int kStatisticsLen = 4;
constexpr int kStatisticsMean = 2;
