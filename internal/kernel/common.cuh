// What every kernel shares: how one is declared, the element types, and the
// twins of the structs that package core fills in.
#pragma once

#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <stdint.h>

// A kernel takes one struct, args, whose twin in Go has the same layout. Its
// name is unique in the library.
#ifndef KERNEL
#define KERNEL(name, Args, threads, blocks) \
  extern "C" __global__ void __launch_bounds__(threads, blocks) name(const __grid_constant__ Args args)
#endif

#define DEVICE __device__ __forceinline__

// The names are those of num.Type, so that Go can spell a kernel's name.
using f32 = float;
using f64 = double;
using f16 = __half;
using bf16 = __nv_bfloat16;
using i32 = int32_t;

#define FOR_EACH_FLOAT(X) X(f32) X(f64) X(f16) X(bf16)

constexpr int kWarp = 32;
constexpr unsigned kAllLanes = 0xffffffffu;
constexpr int kMaxRank = 8;

// Compute<T> is the type that arithmetic on T is done in.
template <class T> struct ComputeOf { using Type = float; };
template <> struct ComputeOf<f64> { using Type = double; };
template <> struct ComputeOf<i32> { using Type = double; };
template <class T> using Compute = typename ComputeOf<T>::Type;

DEVICE float widen(f32 v) { return v; }
DEVICE double widen(f64 v) { return v; }
DEVICE float widen(f16 v) { return __half2float(v); }
DEVICE float widen(bf16 v) { return __bfloat162float(v); }
DEVICE double widen(i32 v) { return v; }

// narrow rounds to the nearest T, ties to even.
template <class T> DEVICE T narrow(Compute<T> v) { return T(v); }
template <> DEVICE f16 narrow<f16>(float v) { return __float2half_rn(v); }
template <> DEVICE bf16 narrow<bf16>(float v) { return __float2bfloat16_rn(v); }

// Pack is N adjacent elements that move in one access.
template <class T, int N> struct alignas(sizeof(T) * (N & -N)) Pack { T at[N]; };

// kPack<T> elements make 16 bytes, the widest access that a lane has.
template <class T> constexpr int kPack = 16 / sizeof(T);

// Batch is the twin of core.Batch: the leading axes that N operands share.
template <int N> struct Batch {
  int64_t rank;
  int64_t shape[kMaxRank];
  int64_t stride[N][kMaxRank];

  // offset is where the given item of an operand starts, in elements.
  DEVICE int64_t offset(int operand, int64_t item) const {
    int64_t sum = 0;
#pragma unroll 1
    for (int axis = rank - 1; axis > 0; axis--) {
      sum += item % shape[axis] * stride[operand][axis];
      item /= shape[axis];
    }
    return sum + item * stride[operand][0];
  }
};

// IndexCheck is the twin of core.IndexCheck.
struct IndexCheck {
  int4* report;
  int32_t source, bound;

  // allows tells whether index is in range. If not, the next wait reports it.
  DEVICE bool allows(int32_t index) const {
    if (uint32_t(index) < uint32_t(bound)) return true;
    *report = make_int4(source, index, bound, 0);
    return false;
  }
};
