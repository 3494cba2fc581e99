// How element-wise kernels divide views of any strides among their threads.
//
// Block:  kThreads * kCount consecutive units, in the order of the first view's memory.
// Thread: kCount of them, kThreads apart. It loads all before it stores any,
//         which keeps enough bytes in flight, and lets a destination be an operand.
// Unit:   one element, or in a wide kernel a pack along the last axis.
//
// Units are numbered in 32 bits, and offsets have 64. A wide kernel is launched only
// where every pack is aligned, or its operand has stride 0 along the last axis.
#pragma once

#include "internal/kernel/divisor.cuh"
#include "internal/kernel/unroll.cuh"
#include "internal/ops/pointwise/units.go.cuh"

struct Shape {
  uint32_t rank, units;
  Divisor axes[kMaxRank];
};

struct Strided {
  void* data;
  int64_t stride[kMaxRank];
};

// Units is where a thread's units of N elements are in each view.
template <int N, int kPacks, int kViews> struct Units {
  static constexpr int kCount = N == 1 ? kNarrowUnits : kPacks;
  const Shape& shape;
  const Strided* views;
  uint32_t first;
  int64_t offset[kViews][kCount];

  // A template tells what it knows to be flat, which spares the loop over the axes.
  DEVICE Units(const Shape& shape, const Strided* views, bool flat = false)
      : shape(shape), views(views), first(blockIdx.x * (kThreads * kCount) + threadIdx.x) {
    uint32_t rest[kCount];
    EACH(u, kCount) {
      rest[u] = unit(u);
      EACH(v, kViews) offset[v][u] = 0;
    }
#pragma unroll 1
    for (int axis = shape.rank - 1; !flat && axis > 0; axis--) EACH(u, kCount) step(u, axis, shape.axes[axis].split(rest[u]));
    EACH(u, kCount) step(u, 0, rest[u]);
  }

  DEVICE bool inside(int u) const { return first + u * kThreads < shape.units; }

  // Past the end a thread loads the last unit again, and stores nothing.
  DEVICE uint32_t unit(int u) const { return inside(u) ? first + u * kThreads : shape.units - 1; }

  DEVICE void step(int u, int axis, uint32_t index) { EACH(v, kViews) offset[v][u] += index * views[v].stride[axis]; }

  // repeats tells whether a view has stride 0 along the last axis.
  DEVICE bool repeats(int view) const { return views[view].stride[shape.rank - 1] == 0; }

  template <class T> DEVICE void load(int view, bool repeats, Pack<T, N> (&to)[kCount]) const {
    const T* data = static_cast<const T*>(views[view].data);
    if (N > 1 && repeats) {
      each([&](int u, int i) { to[u].at[i] = data[offset[view][u]]; });
      return;
    }
    EACH(u, kCount) to[u] = *reinterpret_cast<const Pack<T, N>*>(data + offset[view][u]);
  }

  template <class T> DEVICE void store(int view, const Pack<T, N> (&from)[kCount]) const {
    EACH(u, kCount) {
      if (inside(u)) *reinterpret_cast<Pack<T, N>*>(static_cast<T*>(views[view].data) + offset[view][u]) = from[u];
    }
  }

  template <class Body> static DEVICE void each(Body body) { EACH(u, kCount) EACH(i, N) body(u, i); }
};
