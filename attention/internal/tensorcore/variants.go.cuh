// Code generated from variants.go by go generate ./internal/kernel. DO NOT EDIT.
#pragma once

#include "internal/kernel/layout.cuh"

#define FAST_VARIANTS(X) \
  X(forward, 64, 1, 2, false, 5) \
  X(backward, 64, 1, 2, false, 3) \
  X(forward, 128, 2, 2, false, 2) \
  X(backward, 128, 1, 2, false, 2)

#define GENERAL_VARIANTS(X) \
  X(forward, 64, 1, 2, true, 3) \
  X(backward, 64, 1, 2, true, 2) \
  X(forward, 128, 1, 2, true, 2) \
  X(backward, 128, 1, 1, true, 2) \
  X(forward, 256, 1, 1, true, 2) \
  X(backward, 256, 1, 1, true, 1)

constexpr int kMetadataBytes = 2048;
