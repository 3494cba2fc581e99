// Draw is one draw of a generator, as a kernel sees it.
#pragma once

#include "internal/kernel/arrival.cuh"
#include "internal/ops/philox/philox.cuh"

struct Draw {
  uint32_t state[4];

  Draw() = default;

  // All threads of a block must reach this. With null arrivals the generator stays
  // as it is; else it advances, and used, unless null, gets what it was.
  DEVICE Draw(uint32_t* generator, uint32_t* used, uint32_t* arrivals) {
    __shared__ uint32_t start[4];
    if (threadIdx.x == 0) {
      for (int i = 0; i < 4; i++) start[i] = generator[i];
      if (threadArrivesLast(arrivals, gridDim.x - 1)) {
        __threadfence();
        generator[2] = start[2] + 1;
        generator[3] = start[3] + (start[2] == UINT32_MAX);
        for (int i = 0; used && i < 4; i++) used[i] = start[i];
      }
    }
    __syncthreads();
    for (int i = 0; i < 4; i++) state[i] = start[i];
  }

  // words returns those of four elements, from a multiple of four on.
  DEVICE Pack<uint32_t, 4> words(uint64_t first) const {
    return philox(first >> 2, first >> 34, state[2], state[3], state[0], state[1]);
  }

  // drop zeroes the elements that dropout removes. They are numbered from first, a
  // multiple of N, which is 1 or a multiple of 4.
  template <class F, int N> DEVICE void drop(uint64_t threshold, uint64_t first, F (&x)[N]) const {
    if constexpr (N == 1) {
      const auto block = words(first);
      const uint32_t even = first & 2 ? block.at[2] : block.at[0], odd = first & 2 ? block.at[3] : block.at[1];
      if ((first & 1 ? odd : even) < threshold) x[0] = 0;
    } else {
#pragma unroll
      for (int four = 0; four < N; four += 4) {
        const auto block = words(first + four);
#pragma unroll
        for (int i = 0; i < 4; i++) x[four + i] = block.at[i] < threshold ? 0 : x[four + i];
      }
    }
  }
};
