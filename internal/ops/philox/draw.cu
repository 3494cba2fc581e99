// random_fill: dst = uniform or normal numbers.
//
// Block:  reads the state, and counts its arrival. The last to arrive knows that
//         all have read, and advances the state, so a draw is one launch.
// Thread: loops over groups of four elements, a grid apart, each from one block of Philox.
//
// Fills serve initialisation, and work in double so that every type rounds the same numbers.
#include "internal/ops/philox/cuda.go.cuh"
#include "internal/ops/philox/draw.cuh"
#include "internal/ops/philox/philox.go.cuh"
#include "internal/ops/pointwise/round.cuh"

constexpr double kPi = 3.141592653589793;

struct DrawArgs {
  void* dst;  // contiguous
  uint32_t *state, *used, *arrivals;  // used may be null
  int64_t size, skipped;
  double shift, scale;
  Kind kind;
};
SAME_LAYOUT(drawArgs, DrawArgs);

template <class T> DEVICE void fill(const DrawArgs& args) {
  const Draw draw(args.state, args.used, args.arrivals);
  const int64_t step = int64_t(gridDim.x) * kThreads * 4;
#pragma unroll 1
  for (int64_t first = (int64_t(blockIdx.x) * kThreads + threadIdx.x) * 4; first < args.size; first += step) {
    const auto words = draw.words(args.skipped + first);
#pragma unroll 1
    for (int i = 0; i < 4 && first + i < args.size; i++) {
      const double even = i < 2 ? words.at[0] : words.at[2], odd = i < 2 ? words.at[1] : words.at[3];
      double variate = (i % 2 ? odd : even) * 0x1p-32;
      if (args.kind == kNormal) {
        variate = sqrt(-2 * log((even + 1) * 0x1p-32)) * cos(kPi * (odd * 0x1p-31 - 0.5 * (i % 2)));
      }
      static_cast<T*>(args.dst)[first + i] = nearest<T>(__dadd_rn(args.shift, __dmul_rn(args.scale, variate)));
    }
  }
}

#define FILL(T) KERNEL(random_fill_##T, DrawArgs, kThreads, 2) { fill<T>(args); }
FOR_EACH_FLOAT(FILL)
