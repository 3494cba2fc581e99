// Which plane of a mask each head follows.
#pragma once

#include "attention/internal/masks/device.go.cuh"
#include "internal/kernel/common.cuh"

struct Planes {
  uint32_t batchStep, sharing;

  DEVICE uint32_t of(uint32_t batch, uint32_t head) const { return batch * batchStep + head / sharing; }
};
SAME_LAYOUT(Planes, Planes);
