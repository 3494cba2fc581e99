// map: dst = op(a, b, c), element by element, over views of any strides.
// elementary: dst = sqrt(a) and the like, kept apart for their long code.
// convert: dst = a, from one type to another, by way of float unless one is double.
//
// Block:  kThreads * kUnits consecutive units, in the order of dst's memory.
// Thread: kUnits of them, kThreads apart. It loads all before it stores any,
//         which keeps enough bytes in flight, and lets dst be an operand.
// Unit:   one element, or in a wide kernel a pack along the last axis.
//
// Bound by memory. The operation, and the types of a conversion, are chosen at
// run time by a branch that the whole grid takes alike, so a new operation adds
// no kernel.
//
// Units are numbered in 32 bits, and offsets have 64. A wide kernel is launched only
// where every pack is aligned, or its operand has stride 0 along the last axis.
#include "internal/kernel/divisor.cuh"
#include "internal/num/num.go.cuh"
#include "internal/ops/pointwise/cuda.go.cuh"
#include "internal/ops/pointwise/pointwise.go.cuh"
#include "internal/ops/pointwise/round.cuh"

template <int N> constexpr int kUnits = N == 1 ? kNarrowUnits : kWideUnits;

struct MapArgs {
  void* data[kMaxViews];
  uint32_t rank, units;
  Divisor shape[kMaxRank];
  int64_t stride[kMaxViews][kMaxRank];
  double alpha, beta;
  Op op;
  ElementType to, from;
};
SAME_LAYOUT(mapArgs, MapArgs);

// Units is where a thread's units of N elements are in each view.
template <int N, int Views> struct Units {
  static constexpr int kCount = kUnits<N>;
  const MapArgs& args;
  uint32_t first;
  int64_t offset[Views][kCount];

  DEVICE Units(const MapArgs& args) : args(args), first(blockIdx.x * (kThreads * kCount) + threadIdx.x) {
    uint32_t rest[kCount];
#pragma unroll
    for (int u = 0; u < kCount; u++) {
      // Past the end a thread loads the last unit again, and stores nothing.
      rest[u] = inside(u) ? first + u * kThreads : args.units - 1;
#pragma unroll
      for (int v = 0; v < Views; v++) offset[v][u] = 0;
    }
#pragma unroll 1
    for (int axis = args.rank - 1; axis > 0; axis--) {
#pragma unroll
      for (int u = 0; u < kCount; u++) step(u, axis, args.shape[axis].split(rest[u]));
    }
#pragma unroll
    for (int u = 0; u < kCount; u++) step(u, 0, rest[u]);
  }

  DEVICE bool inside(int u) const { return first + u * kThreads < args.units; }

  DEVICE void step(int u, int axis, uint32_t index) {
#pragma unroll
    for (int v = 0; v < Views; v++) offset[v][u] += index * args.stride[v][axis];
  }

  template <class T> DEVICE void load(int view, Pack<T, N> (&to)[kCount]) const {
    const T* data = static_cast<const T*>(args.data[view]);
    if (N > 1 && args.stride[view][args.rank - 1] == 0) {
      each([&](int u, int i) { to[u].at[i] = data[offset[view][u]]; });
      return;
    }
#pragma unroll
    for (int u = 0; u < kCount; u++) to[u] = *reinterpret_cast<const Pack<T, N>*>(data + offset[view][u]);
  }

  template <class T> DEVICE void store(const Pack<T, N> (&from)[kCount]) const {
#pragma unroll
    for (int u = 0; u < kCount; u++) {
      if (inside(u)) *reinterpret_cast<Pack<T, N>*>(static_cast<T*>(args.data[0]) + offset[0][u]) = from[u];
    }
  }

  template <class Body> static DEVICE void each(Body body) {
#pragma unroll
    for (int u = 0; u < kCount; u++) {
#pragma unroll
      for (int i = 0; i < N; i++) body(u, i);
    }
  }
};

template <class T, int N, int Operands> DEVICE void map(const MapArgs& args) {
  using F = Compute<T>;
  const Units<N, Operands + 1> units(args);
  const F alpha = args.alpha, beta = args.beta;
  Pack<T, N> a[kUnits<N>], b[kUnits<N>];  // The result replaces a.
  if constexpr (Operands == 0) {
    units.each([&](int u, int i) { a[u].at[i] = nearest<T>(alpha); });
  } else if constexpr (Operands == 1) {
    units.load(1, a);
    auto set = [&](auto f) { units.each([&](int u, int i) { a[u].at[i] = nearest<T>(f(widen(a[u].at[i]))); }); };
    switch (args.op) {
      case kCopy: break;
      case kScale: set([&](F x) { return alpha * x; }); break;
      case kReLU: set([](F x) { return x <= 0 ? F(0) : x; }); break;
      case kAbs: set([](F x) { return fabs(x); }); break;
      case kClamp: set([&](F x) { return x < alpha ? alpha : x > beta ? beta : x; }); break;
      default: __trap();
    }
  } else if constexpr (Operands == 3) {
    if (args.op != kSelect) __trap();
    Pack<T, N> c[kUnits<N>];
    units.load(1, a);
    units.load(2, b);
    units.load(3, c);
    units.each([&](int u, int i) { a[u].at[i] = widen(a[u].at[i]) != 0 ? T(b[u].at[i]) : T(c[u].at[i]); });
  } else {
    units.load(1, a);
    units.load(2, b);
    auto set = [&](auto f) {
      units.each([&](int u, int i) { a[u].at[i] = nearest<T>(f(widen(a[u].at[i]), widen(b[u].at[i]))); });
    };
    auto setInComputeType = [&](auto f) {  // Softmax needs no other.
      if constexpr (sizeof(T) == sizeof(F)) {
        set(f);
      } else {
        __trap();
      }
    };
    switch (args.op) {
      case kAddScaled: set([&](F x, F y) { return fma(alpha, x, beta * y); }); break;
      case kAdd: set([](F x, F y) { return x + y; }); break;
      case kSub: set([](F x, F y) { return x - y; }); break;
      case kMul: set([](F x, F y) { return x * y; }); break;
      case kDiv: set([](F x, F y) { return x / y; }); break;
      case kReLUGrad: set([](F x, F y) { return y <= 0 ? F(0) : x; }); break;
      case kAbsGrad: set([](F x, F y) { return y > 0 ? x : y < 0 ? -x : F(0); }); break;
      case kClampGrad: set([&](F x, F y) { return y < alpha || y > beta ? F(0) : x; }); break;
      case kLess: set([](F x, F y) { return F(x < y); }); break;
      case kLessEqual: set([](F x, F y) { return F(x <= y); }); break;
      case kEqual: set([](F x, F y) { return F(x == y); }); break;
      case kNotEqual: set([](F x, F y) { return F(x != y); }); break;
      case kExpShifted: setInComputeType([](F x, F y) { return x == -INFINITY ? F(0) : exp(x - y); }); break;
      case kDivOrZero: setInComputeType([](F x, F y) { return y == 0 ? F(0) : x / y; }); break;
      default: __trap();
    }
  }
  units.store(a);
}

template <class F> __device__ __noinline__ F evaluate(Op op, F x) {
  switch (op) {
    case kSqrt: return sqrt(x);
    case kExp: return exp(x);
    case kLog: return log(x);
    case kSin: return sin(x);
    case kCos: return cos(x);
    default: __trap(); return x;
  }
}

template <class T, int N> DEVICE void elementary(const MapArgs& args) {
  const Units<N, 2> units(args);
  Pack<T, N> a[kUnits<N>];
  units.load(1, a);
  units.each([&](int u, int i) { a[u].at[i] = narrow<T>(evaluate(args.op, widen(a[u].at[i]))); });
  units.store(a);
}

// withType calls body with a value of the given type, which is no wider than Via.
template <class Via, class Body> DEVICE void withType(ElementType type, Body body) {
  switch (type) {
    case kFloat32: body(f32()); break;
    case kFloat64: body(Via()); break;
    case kFloat16: body(f16()); break;
    case kBFloat16: body(bf16()); break;
    case kInt32: body(i32()); break;
    default: __trap();
  }
}

// carry returns v as a Via, from which it rounds to the destination as v itself would.
template <class Via, class T> DEVICE Via carry(T v, bool) { return widen(v); }

// On the way to half precision an integer is rounded to odd, so that it does not
// become a tie.
template <> DEVICE float carry<float, i32>(i32 v, bool toHalf) {
  if (!toHalf) return __int2float_rn(v);
  const float truncated = __int2float_rz(v);
  return __uint_as_float(__float_as_uint(truncated) | (__float2int_rz(truncated) != v));
}

template <class Via, int N> DEVICE void convertUnits(const MapArgs& args) {
  const Units<N, 2> units(args);
  const bool toHalf = args.to == kFloat16 || args.to == kBFloat16;
  Via carried[kUnits<N>][N];
  withType<Via>(args.from, [&](auto type) {
    Pack<decltype(type), N> from[kUnits<N>];
    units.load(1, from);
    units.each([&](int u, int i) { carried[u][i] = carry<Via>(from[u].at[i], toHalf); });
  });
  withType<Via>(args.to, [&](auto type) {
    using T = decltype(type);
    Pack<T, N> to[kUnits<N>];
    units.each([&](int u, int i) { to[u].at[i] = nearest<T>(carried[u][i]); });
    units.store(to);
  });
}

#define MAP(operands, T)                                                             \
  KERNEL(map##operands##_##T, MapArgs, kThreads, operands < 2 ? 6 : 4) { map<T, 1, operands>(args); } \
  KERNEL(map##operands##_##T##_wide, MapArgs, kThreads, 4) { map<T, kPack<T>, operands>(args); }
#define MAPS(T) MAP(0, T) MAP(1, T) MAP(2, T) MAP(3, T)
FOR_EACH_FLOAT(MAPS)
MAPS(i32)

#define ELEMENTARY(T)                                                      \
  KERNEL(elementary_##T, MapArgs, kThreads, 4) { elementary<T, 1>(args); } \
  KERNEL(elementary_##T##_wide, MapArgs, kThreads, 4) { elementary<T, kPack<T>>(args); }
FOR_EACH_FLOAT(ELEMENTARY)

#define CONVERT(Via)                                                            \
  KERNEL(convert_##Via, MapArgs, kThreads, 4) { convertUnits<Via, 1>(args); } \
  KERNEL(convert_##Via##_wide, MapArgs, kThreads, 4) { convertUnits<Via, kConvertPack>(args); }
CONVERT(f32)
CONVERT(f64)
