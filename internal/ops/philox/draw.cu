// random_fill: dst = uniform or normal numbers. random_dropout: dst = dropout(x).
//
// Block:  reads the state, and counts its arrival. The last to arrive knows that
//         all have read, and advances the state, so a draw is one launch.
// Thread: loops over groups of adjacent elements, a grid apart. A group takes
//         whole blocks of Philox's four words, and in dropout whole packs.
//
// Dropout is bound by memory. Fills serve initialisation, and work in double so
// that every type rounds the same numbers.
#include "internal/ops/philox/cuda.go.cuh"
#include "internal/ops/philox/draw.cuh"
#include "internal/ops/philox/philox.go.cuh"
#include "internal/ops/pointwise/round.cuh"

constexpr double kPi = 3.141592653589793;

struct DrawArgs {
  void* dst;  // contiguous, as x is
  const void* x;
  uint32_t* state;
  uint32_t* used;      // or null
  uint32_t* arrivals;  // null to leave the state as it is
  int64_t size;
  double shift, scale;
  uint64_t threshold;
  Kind kind;
};
SAME_LAYOUT(drawArgs, DrawArgs);

template <int N, class Body> DEVICE void forGroups(int64_t size, Body body) {
  const int64_t step = int64_t(gridDim.x) * kThreads * N;
#pragma unroll 1
  for (int64_t first = (int64_t(blockIdx.x) * kThreads + threadIdx.x) * N; first < size; first += step) body(first);
}

template <class T> DEVICE void fill(const DrawArgs& args) {
  const Draw draw(args.state, args.used, args.arrivals);
  forGroups<4>(args.size, [&](int64_t first) {
    const auto words = draw.words(first);
#pragma unroll 1
    for (int i = 0; i < 4 && first + i < args.size; i++) {
      const double even = i < 2 ? words.at[0] : words.at[2], odd = i < 2 ? words.at[1] : words.at[3];
      double variate = (i % 2 ? odd : even) * 0x1p-32;
      if (args.kind == kNormal) {
        variate = sqrt(-2 * log((even + 1) * 0x1p-32)) * cos(kPi * (odd * 0x1p-31 - 0.5 * (i % 2)));
      }
      static_cast<T*>(args.dst)[first + i] = nearest<T>(__dadd_rn(args.shift, __dmul_rn(args.scale, variate)));
    }
  });
}

template <class T> DEVICE void dropout(const DrawArgs& args) {
  constexpr int N = kPack<T> > 4 ? kPack<T> : 4;
  using Packs = Pack<T, kPack<T>>;
  static_assert(kAlignment % alignof(Packs) == 0, "dst and x start on a pack");
  const Draw draw(args.state, args.used, args.arrivals);
  const Compute<T> scale = args.scale;
  forGroups<N>(args.size, [&](int64_t first) {
    const T* x = static_cast<const T*>(args.x) + first;
    T* dst = static_cast<T*>(args.dst) + first;
    const bool whole = first + N <= args.size;
    Packs group[N / kPack<T>] = {};
    auto at = [&](int i) -> T& { return group[i / kPack<T>].at[i % kPack<T>]; };
    if (whole) {
#pragma unroll
      for (int p = 0; p < N / kPack<T>; p++) group[p] = reinterpret_cast<const Packs*>(x)[p];
    } else {
#pragma unroll
      for (int i = 0; i < N; i++) {
        if (first + i < args.size) at(i) = x[i];
      }
    }
    Compute<T> scaled[N];
#pragma unroll
    for (int i = 0; i < N; i++) scaled[i] = scale * widen(at(i));
    draw.drop(args.threshold, first, scaled);
#pragma unroll
    for (int i = 0; i < N; i++) at(i) = narrow<T>(scaled[i]);
    if (whole) {
#pragma unroll
      for (int p = 0; p < N / kPack<T>; p++) reinterpret_cast<Packs*>(dst)[p] = group[p];
    } else {
#pragma unroll
      for (int i = 0; i < N; i++) {
        if (first + i < args.size) dst[i] = at(i);
      }
    }
  });
}

#define DRAWS(T)                                                     \
  KERNEL(random_fill_##T, DrawArgs, kThreads, 2) { fill<T>(args); } \
  KERNEL(random_dropout_##T, DrawArgs, kThreads, 5) { dropout<T>(args); }
FOR_EACH_FLOAT(DRAWS)
