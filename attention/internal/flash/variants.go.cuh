// Code generated from variants.go by go generate ./internal/kernel. DO NOT EDIT.
#pragma once

#include "internal/kernel/layout.cuh"

constexpr int kSharedBytes = 232448;
constexpr int kBlockRows = 128;
constexpr int kMarkRows = 16;
constexpr int kStatisticsWords = 4;
constexpr int kBackwardThreads = 384;
constexpr int kLeastTogether = 16;
constexpr int kRowThreads = 512;
constexpr int kWideWidth = 256;
constexpr int kWideRows = 64;

#define FORWARD_VARIANTS(X) \
  X(64, 192, 128) \
  X(128, 128, 128) \
  X(256, 128, 64)

#define BACKWARD_VARIANTS(X) \
  X(64, 128, 128) \
  X(128, 64, 128)
