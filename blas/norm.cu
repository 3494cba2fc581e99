// norm: the root of the sum of the squares of each vector of a batch.
//
// Team: one piece of one vector. Its lanes take the elements in turn, kInFlight
//       at a time, and add up by shuffles.
//
// With `parts` the sums go there, and norm_finish adds the pieces in order.
// Nothing is atomic, so results repeat bit for bit.
//
// Bound by reads of x.
#include "blas/team.cuh"

constexpr int kInFlight = 8;

enum { kDst, kX };
enum { kSmall, kMedium, kLarge, kRanges };

struct NormArgs {
  void* dst;
  const void* x;
  double* parts;  // [vectors, pieces, kRanges], or null
  Axes<2> axes;
  int64_t vectors, length, step, depth;  // depth is the elements of a piece
  Divisor pieces;
  Teams teams;
};

// Squares is the twin of squares in norm_cpu.go, which explains it.
struct Squares {
  static constexpr double kBound = 0x1p450, kScale = 0x1p600;
  double sums[kRanges] = {};

  DEVICE void add(float v) { sums[kMedium] = fma(double(v), double(v), sums[kMedium]); }

  DEVICE void add(double v) {
    if (fabs(v) > kBound) {
      sums[kLarge] = fma(v / kScale, v / kScale, sums[kLarge]);
    } else if (fabs(v) < 1 / kBound) {
      sums[kSmall] = fma(v * kScale, v * kScale, sums[kSmall]);
    } else {
      sums[kMedium] = fma(v, v, sums[kMedium]);
    }
  }

  DEVICE double root() const {
    if (sums[kLarge] > 0) return sqrt(sums[kLarge] + sums[kMedium] / kScale / kScale) * kScale;
    if (sums[kMedium] == 0) return sqrt(sums[kSmall]) / kScale;
    return sqrt(sums[kMedium] + sums[kSmall] / kScale / kScale);
  }
};

template <class T> DEVICE void store(const NormArgs& args, int64_t vector, const Squares& squares) {
  static_cast<T*>(args.dst)[args.axes.offset(kDst, vector)] = narrow<T>(squares.root());
}

template <class T> DEVICE void norm(const NormArgs& args) {
  const int64_t team = args.teams.team(Teams::warp());
  int64_t vector = team;
  const int64_t begin = args.pieces.take(vector) * args.depth, end = vector < args.vectors ? min(begin + args.depth, args.length) : 0;
  const T* x = static_cast<const T*>(args.x) + args.axes.offset(kX, vector);
  const int lanes = args.teams.lanes();
  Squares squares;
  awaitEarlier();
  for (int64_t i = begin + args.teams.lane(); i < end; i += kInFlight * lanes) {
    T terms[kInFlight] = {};
#pragma unroll
    for (int k = 0; k < kInFlight; k++) {
      if (i + k * lanes < end) terms[k] = x[(i + k * lanes) * args.step];
    }
#pragma unroll
    for (int k = 0; k < kInFlight; k++) squares.add(widen(terms[k]));
  }
  args.teams.add_up(squares.sums);
  if (vector >= args.vectors || args.teams.lane() > 0) return;
  if (!args.parts) return store<T>(args, vector, squares);
#pragma unroll
  for (int range = 0; range < kRanges; range++) args.parts[team * kRanges + range] = squares.sums[range];
}

// finish gives a team to each vector.
template <class T> DEVICE void finish(const NormArgs& args) {
  const int64_t vector = args.teams.team(Teams::warp());
  const int pieces = vector < args.vectors ? args.pieces.value : 0;
  Squares squares;
  awaitEarlier();
#pragma unroll 8
  for (int piece = args.teams.lane(); piece < pieces; piece += args.teams.lanes()) {
#pragma unroll
    for (int range = 0; range < kRanges; range++) squares.sums[range] += args.parts[(vector * pieces + piece) * kRanges + range];
  }
  args.teams.add_up(squares.sums);
  if (pieces > 0 && args.teams.lane() == 0) store<T>(args, vector, squares);
}

#define NORMS(T)                                              \
  KERNEL(norm_##T, NormArgs, kThreads, 8) { norm<T>(args); } \
  KERNEL(norm_finish_##T, NormArgs, kThreads, 4) { finish<T>(args); }
FOR_EACH_FLOAT(NORMS)
