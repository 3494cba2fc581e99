// Code generated from variants.go by go generate ./internal/kernel. DO NOT EDIT.
#pragma once

#include "internal/kernel/layout.cuh"

#define PASS_VARIANTS(X) \
  X(out, false, false, true, 1, 1, 3) \
  X(dq, false, true, false, 1, 2, 2) \
  X(dkdv, true, true, true, 1, 2, 2) \
  X(out, false, false, true, 2, 2, 2) \
  X(dq, false, true, false, 2, 4, 5) \
  X(dk, true, true, false, 2, 4, 5) \
  X(dv, true, false, true, 2, 2, 2) \
  X(out, false, false, true, 4, 4, 5) \
  X(dq, false, true, false, 4, 4, 5) \
  X(dk, true, true, false, 4, 4, 5) \
  X(dv, true, false, true, 4, 4, 5)

constexpr int kPassThreads = 128;
constexpr int kFactsInFlight = 4;
constexpr int kBarrierBytes = 64;
