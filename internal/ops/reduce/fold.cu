// fold: each output is a reduction of `length` terms, `step` apart.
//
// Block:  one piece of the terms of a group of outputs.
// Thread: one lane of one output. It takes every lanes-th term of the piece,
//         kInFlight at a time. The lanes then merge in a tree in shared memory.
//         Adjacent threads are lanes of one output, or, where the outputs'
//         terms are interleaved in memory, the same lane of adjacent outputs.
//
// With several pieces the results go to `partials`, and the _merge kernel folds
// those in the same way. Nothing is atomic, so results repeat bit for bit.
//
// Bound by reads of x.
#include "internal/ops/pointwise/round.cuh"
#include "internal/ops/reduce/cuda.go.cuh"

struct FoldArgs {
  void* dst;
  const void* x;
  void* partials;  // [outputs, pieces] of State, or null
  Batch<2> batch;  // dst, and the first term
  int64_t outputs, length, step, pieceLength;
  int64_t divisor;  // of a sum
  uint32_t pieces, group, lanes, interleaved;
};
SAME_LAYOUT(foldArgs, FoldArgs);

template <class T> struct Sum {
  using Term = T;
  using Result = T;
  using State = Compute<T>;
  static DEVICE State empty() { return 0; }
  static DEVICE State of(T term, int64_t) { return widen(term); }
  static DEVICE State merge(State a, State b) { return a + b; }
  static DEVICE Result result(State s, int64_t divisor) {
    if (divisor > 1 << 24) return nearest<T>(s / double(divisor));  // A float cannot hold it.
    return nearest<T>(divisor == 1 ? s : s / State(int32_t(divisor)));
  }
};

// beats orders NaN above every number.
template <class F> DEVICE bool beats(F a, F b) { return a > b || (a != a && b == b); }

template <class T> struct Max {
  using Term = T;
  using Result = T;
  using State = Compute<T>;
  static DEVICE State empty() { return -INFINITY; }
  static DEVICE State of(T term, int64_t) { return widen(term); }
  static DEVICE State merge(State a, State b) { return beats(b, a) ? b : a; }
  static DEVICE Result result(State s, int64_t) { return narrow<T>(s); }
};

template <class T> struct ArgMax {
  using Term = T;
  using Result = i32;
  struct State {
    Compute<T> value;
    i32 index;
  };
  static DEVICE State empty() { return {-INFINITY, INT32_MAX}; }
  static DEVICE State of(T term, int64_t index) { return {widen(term), i32(index)}; }
  static DEVICE State merge(State a, State b) {
    return beats(b.value, a.value) || (!beats(a.value, b.value) && b.index < a.index) ? b : a;
  }
  static DEVICE Result result(State s, int64_t) { return s.index; }
};

// Merging is R over its own partial results.
template <class R> struct Merging : R {
  using Term = typename R::State;
  static DEVICE Term of(Term term, int64_t) { return term; }
};

template <class R> DEVICE typename R::State foldLane(const FoldArgs& args, const typename R::Term* x, int64_t i, int64_t end) {
  const int64_t lanes = args.lanes, jump = lanes * args.step;
  auto state = R::empty();
  for (x += i * args.step; i + (kInFlight - 1) * lanes < end; i += kInFlight * lanes) {
    typename R::Term terms[kInFlight];
#pragma unroll
    for (int k = 0; k < kInFlight; k++, x += jump) terms[k] = *x;
    auto round = R::of(terms[0], i);
#pragma unroll
    for (int k = 1; k < kInFlight; k++) round = R::merge(round, R::of(terms[k], i + k * lanes));
    state = R::merge(state, round);
  }
  // The last few are loaded together too: they are all that a short row has.
  typename R::Term terms[kInFlight - 1] = {};
#pragma unroll
  for (int k = 0; k < kInFlight - 1; k++, x += jump) {
    if (i + k * lanes < end) terms[k] = *x;
  }
#pragma unroll
  for (int k = 0; k < kInFlight - 1; k++) {
    if (i + k * lanes < end) state = R::merge(state, R::of(terms[k], i + k * lanes));
  }
  return state;
}

template <class R, bool merging> DEVICE void fold(const FoldArgs& args) {
  using State = typename R::State;
  static_assert(sizeof(State) <= kStateBytes, "Go allocates the partial results");
  __shared__ State states[kThreads];
  const uint32_t thread = threadIdx.x, groups = gridDim.x / args.pieces, piece = blockIdx.x / groups;
  const uint32_t lane = args.interleaved ? thread / args.group : thread % args.lanes;
  const uint32_t member = args.interleaved ? thread % args.group : thread / args.lanes;
  const int64_t output = int64_t(blockIdx.x % groups) * args.group + member;
  const bool active = lane < args.lanes && member < args.group && output < args.outputs;

  State state = R::empty();
  if (active) {
    const int64_t first = merging ? output * args.length : args.batch.offset(1, output);
    const int64_t begin = piece * args.pieceLength, end = begin + args.pieceLength;
    state = foldLane<R>(args, static_cast<const typename R::Term*>(args.x) + first, begin + lane, end < args.length ? end : args.length);
  }
  // In each round the upper lanes retire, and write their slot, once.
  for (uint32_t live = args.lanes; live > 1;) {
    const uint32_t half = (live + 1) / 2;
    if (lane >= half && lane < live) states[thread] = state;
    __syncthreads();
    if (lane + half < live) state = R::merge(state, states[thread + half * (args.interleaved ? args.group : 1)]);
    live = half;
  }
  if (!active || lane > 0) return;
  if (args.partials) {
    static_cast<State*>(args.partials)[output * args.pieces + piece] = state;
  } else {
    static_cast<typename R::Result*>(args.dst)[args.batch.offset(0, output)] = R::result(state, args.divisor);
  }
}

#define FOLD(name, R, T)                                                         \
  KERNEL(fold_##name##_##T, FoldArgs, kThreads, 4) { fold<R<T>, false>(args); } \
  KERNEL(fold_##name##_##T##_merge, FoldArgs, kThreads, 2) { fold<Merging<R<T>>, true>(args); }
#define FOLDS(T) FOLD(sum, Sum, T) FOLD(max, Max, T) FOLD(argmax, ArgMax, T)
FOR_EACH_FLOAT(FOLDS)
FOLDS(i32)
