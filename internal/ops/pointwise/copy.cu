// fill: dst = value. copy: dst = src, bit for bit.
// convert: dst = src, from one type to another, by way of float unless one is double.
//
// Threads take units as units.cuh says, and are bound by memory. The types of a
// conversion are chosen at run time, by a branch that the whole grid takes alike.
#include "internal/num/num.go.cuh"
#include "internal/ops/pointwise/cuda.go.cuh"
#include "internal/ops/pointwise/round.cuh"
#include "internal/ops/pointwise/units.cuh"

struct CopyArgs {
  Shape shape;
  Strided views[2];  // dst and src
  double value;
  ElementType to, from;
};
SAME_LAYOUT(copyArgs, CopyArgs);

template <int N> using CopyUnits = Units<N, kCopyPacks, 2>;

template <class T, int N> DEVICE void fill(const CopyArgs& args) {
  const CopyUnits<N> units(args.shape, args.views);
  Pack<T, N> to[CopyUnits<N>::kCount];
  units.each([&](int u, int i) { to[u].at[i] = nearest<T>(Compute<T>(args.value)); });
  units.store(0, to);
}

template <class T, int N> DEVICE void copy(const CopyArgs& args) {
  const CopyUnits<N> units(args.shape, args.views);
  Pack<T, N> from[CopyUnits<N>::kCount];
  units.load(1, units.repeats(1), from);
  units.store(0, from);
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

template <class Via, int N> DEVICE void convert(const CopyArgs& args) {
  const CopyUnits<N> units(args.shape, args.views);
  const bool toHalf = args.to == kFloat16 || args.to == kBFloat16;
  Via carried[CopyUnits<N>::kCount][N];
  withType<Via>(args.from, [&](auto type) {
    Pack<decltype(type), N> from[CopyUnits<N>::kCount];
    units.load(1, units.repeats(1), from);
    units.each([&](int u, int i) { carried[u][i] = carry<Via>(from[u].at[i], toHalf); });
  });
  withType<Via>(args.to, [&](auto type) {
    using T = decltype(type);
    Pack<T, N> to[CopyUnits<N>::kCount];
    units.each([&](int u, int i) { to[u].at[i] = nearest<T>(carried[u][i]); });
    units.store(0, to);
  });
}

#define KERNELS(name, body, T, pack)                         \
  KERNEL(name, CopyArgs, kThreads, 4) { body<T, 1>(args); } \
  KERNEL(name##_wide, CopyArgs, kThreads, 4) { body<T, pack>(args); }
#define FILL(T) KERNELS(fill_##T, fill, T, kPack<T>)
FOR_EACH_FLOAT(FILL)
FILL(i32)
KERNELS(copy_2, copy, uint16_t, 8)
KERNELS(copy_4, copy, uint32_t, 4)
KERNELS(copy_8, copy, uint64_t, 2)
KERNELS(convert_f32, convert, f32, kConvertPack)
KERNELS(convert_f64, convert, f64, kConvertPack)
