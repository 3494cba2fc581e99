// philox is philox.Block on the device: four random words for a counter and a key.
#pragma once

#include "internal/kernel/common.cuh"

DEVICE Pack<uint32_t, 4> philox(uint32_t a, uint32_t b, uint32_t c, uint32_t d, uint32_t k0, uint32_t k1) {
#pragma unroll
  for (int round = 0; round < 10; round++) {
    const uint64_t p = uint64_t(0xd2511f53u) * a, q = uint64_t(0xcd9e8d57u) * c;
    a = uint32_t(q >> 32) ^ b ^ k0, b = uint32_t(q);
    c = uint32_t(p >> 32) ^ d ^ k1, d = uint32_t(p);
    k0 += 0x9e3779b9u, k1 += 0xbb67ae85u;
  }
  return {{a, b, c, d}};
}
