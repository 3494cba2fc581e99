// Run is N adjacent elements as they lie in memory, which one access moves.
#pragma once

#include <type_traits>

#include "internal/kernel/common.cuh"
#include "internal/kernel/unroll.cuh"

template <class T, int N, bool kPaired = sizeof(T) == 2 && N % 2 == 0> struct alignas(N * sizeof(T)) Run {
  T at[N];

  DEVICE Compute<T> operator[](int i) const { return widen(at[i]); }

  static DEVICE Run all(T v) {
    Run r;
    EACH(i, N) r.at[i] = v;
    return r;
  }

  static DEVICE Run of(const Compute<T> (&values)[N]) {
    Run r;
    EACH(i, N) r.at[i] = narrow<T>(values[i]);
    return r;
  }
};

// In half precision a pair shares a register, and is rounded by one instruction.
template <class T, int N> struct alignas(N * sizeof(T)) Run<T, N, true> {
  static constexpr bool kBrain = std::is_same_v<T, bf16>;
  uint32_t pairs[N / 2];

  DEVICE float operator[](int i) const {
    const uint32_t pair = pairs[i / 2];
    if constexpr (kBrain) return __uint_as_float(i % 2 ? pair & 0xffff0000u : pair << 16);
    const __half2 halves = reinterpret_cast<const __half2&>(pair);
    return i % 2 ? __high2float(halves) : __low2float(halves);
  }

  static DEVICE Run all(T v) {
    Run r;
    EACH(i, N / 2) r.pairs[i] = reinterpret_cast<const uint16_t&>(v) * 0x10001u;
    return r;
  }

  static DEVICE Run of(const float (&values)[N]) {
    Run r;
    EACH(i, N / 2) {
      if constexpr (kBrain) {
        const __nv_bfloat162 pair = __floats2bfloat162_rn(values[2 * i], values[2 * i + 1]);
        r.pairs[i] = reinterpret_cast<const uint32_t&>(pair);
      } else {
        const __half2 pair = __floats2half2_rn(values[2 * i], values[2 * i + 1]);
        r.pairs[i] = reinterpret_cast<const uint32_t&>(pair);
      }
    }
    return r;
  }
};
