// norm: the root of the sum of the squares of each vector of a batch.
//
// Group: one piece of one vector. Its lanes take the elements in turn, kNormInFlight
//        at a time, and add up by shuffles.
//
// With `parts` the sums go there, and norm_finish adds the pieces in order.
// Nothing is atomic, so results repeat bit for bit.
//
// Bound by reads of x.
#include "blas/lanegroups.cuh"
#include "blas/norm_cuda.go.cuh"

enum { kDst, kX };
enum { kSmall, kMedium, kLarge, kRanges };
static_assert(kRanges == kNormRanges, "Go allocates the parts");

struct NormArgs {
  void* dst;
  const void* x;
  void* parts;  // [vectors, pieces, kRanges] of the compute type, or null
  Axes<2> axes;
  int64_t vectors, length, step, depth;  // depth is the elements of a piece
  Divisor64 pieces;
  LaneGroups groups;
};
SAME_LAYOUT(normArgs, NormArgs);

// Squares is Blue's algorithm, as squares in norm_cpu.go is, in the compute type.
// In float a scaled square lies from 2^-122 to 2^88, so 2^39 of them have a sum.
template <class F> struct Squares {
  static constexpr F kBound = sizeof(F) == 8 ? 0x1p450 : 0x1p44, kScale = sizeof(F) == 8 ? 0x1p600 : 0x1p88;
  F sums[kRanges] = {};
  F excess = 0;  // of the medium sum, by Kahan's method, so that long vectors lose no accuracy

  // of sorts the terms into ranges only if their plain sum is not medium.
  template <class T> static DEVICE Squares of(const T (&terms)[kNormInFlight]) {
    Squares plain, sorted;
#pragma unroll
    for (int k = 0; k < kNormInFlight; k++) plain.add(kMedium, widen(terms[k]));
    if (plain.sums[kMedium] >= 1 / (kBound * kBound) && plain.sums[kMedium] <= kBound * kBound) return plain;
#pragma unroll
    for (int k = 0; k < kNormInFlight; k++) {
      const F v = widen(terms[k]);
      if (fabs(v) > kBound) {
        sorted.add(kLarge, v * (1 / kScale));
      } else if (fabs(v) < 1 / kBound) {
        sorted.add(kSmall, v * kScale);
      } else {
        sorted.add(kMedium, v);
      }
    }
    return sorted;
  }

  DEVICE void add(int range, F v) { sums[range] = fma(v, v, sums[range]); }

  DEVICE void join(const F* other) {
    const F term = other[kMedium] - excess, sum = sums[kMedium] + term;
    excess = (sum - sums[kMedium]) - term;
    sums[kSmall] += other[kSmall], sums[kMedium] = sum, sums[kLarge] += other[kLarge];
  }

  DEVICE F root() const {
    if (sums[kLarge] > 0) return sqrt(sums[kLarge] + sums[kMedium] / kScale / kScale) * kScale;
    if (sums[kMedium] == 0) return sqrt(sums[kSmall]) / kScale;
    return sqrt(sums[kMedium] + sums[kSmall] / kScale / kScale);
  }
};

template <class T> DEVICE void store(const NormArgs& args, int64_t vector, const Squares<Compute<T>>& squares) {
  static_cast<T*>(args.dst)[args.axes.offset(kDst, vector)] = narrow<T>(squares.root());
}

template <class T> DEVICE void norm(const NormArgs& args) {
  using F = Compute<T>;
  const int64_t group = args.groups.number(LaneGroups::warp());
  int64_t vector = group;
  const int64_t begin = args.pieces.split(vector) * args.depth, end = vector < args.vectors ? min(begin + args.depth, args.length) : 0;
  const T* x = static_cast<const T*>(args.x) + args.axes.offset(kX, vector);
  const int lanes = args.groups.lanes();
  Squares<F> squares;
  awaitPriorGrid();
  for (int64_t i = begin + args.groups.lane(); i < end; i += kNormInFlight * lanes) {
    T terms[kNormInFlight] = {};
#pragma unroll
    for (int k = 0; k < kNormInFlight; k++) {
      if (i + k * lanes < end) terms[k] = x[(i + k * lanes) * args.step];
    }
    squares.join(Squares<F>::of(terms).sums);
  }
  args.groups.addUp(squares.sums);
  if (vector >= args.vectors || args.groups.lane() > 0) return;
  if (!args.parts) return store<T>(args, vector, squares);
#pragma unroll
  for (int range = 0; range < kRanges; range++) static_cast<F*>(args.parts)[group * kRanges + range] = squares.sums[range];
}

// finish gives a lane group to each vector.
template <class T> DEVICE void finish(const NormArgs& args) {
  using F = Compute<T>;
  const int64_t vector = args.groups.number(LaneGroups::warp());
  const int pieces = vector < args.vectors ? args.pieces.value : 0;
  Squares<F> squares;
  awaitPriorGrid();
#pragma unroll 8
  for (int piece = args.groups.lane(); piece < pieces; piece += args.groups.lanes()) {
    squares.join(static_cast<const F*>(args.parts) + (vector * pieces + piece) * kRanges);
  }
  args.groups.addUp(squares.sums);
  if (pieces > 0 && args.groups.lane() == 0) store<T>(args, vector, squares);
}

#define NORMS(T)                                                   \
  KERNEL(norm_##T, NormArgs, kVectorThreads, 8) { norm<T>(args); } \
  KERNEL(norm_finish_##T, NormArgs, kVectorThreads, 4) { finish<T>(args); }
FOR_EACH_FLOAT(NORMS)
