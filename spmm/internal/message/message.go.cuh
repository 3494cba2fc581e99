// Code generated from message.go by go generate ./internal/kernel. DO NOT EDIT.
#pragma once

#include "internal/kernel/layout.cuh"

enum Home : int32_t {
  kNowhere = 0,
  kRows = 1,
  kColumns = 2,
  kEntries = 3,
};

enum Reduction : int32_t {
  kSum = 0,
  kMean = 1,
  kMax = 2,
  kMin = 3,
};
