// map: the outputs of a formula, element by element, over views of any strides.
//
// Threads take units as units.cuh says. The kernel is written for the most inputs and outputs.
// Once the formula and the constants are in their places, the driver's compiler drops the
// views that are not used.
#include "internal/ops/pointwise/map_cuda.go.cuh"
#include "internal/ops/pointwise/overflow.cuh"
#include "internal/ops/pointwise/units.cuh"
#include "internal/ops/pointwise/work.cuh"

struct MapArgs {
  Shape shape;
  Strided views[kMaxOutputs + kMaxInputs];
  double scalars[kMaxInputs];
  IndexCheck overflow;
};
SAME_LAYOUT(mapArgs, MapArgs);

// gather loads the elements from `first` on, in row-major order, of a matrix of any strides.
template <class T, int N> DEVICE void gather(const Strided& matrix, const Divisor& width, uint32_t first, Pack<T, N>& to) {
  uint32_t column = width.split(first);
  const T* at = static_cast<const T*>(matrix.data) + first * matrix.stride[0] + column * matrix.stride[1];
  const int64_t nextRow = matrix.stride[0] - (width.value - 1) * matrix.stride[1];
  EACH(i, N) {
    to.at[i] = *at;
    const bool ends = ++column == width.value;
    at += ends ? nextRow : matrix.stride[1], column = ends ? 0 : column;
  }
}

// A kernel that gathers takes a matrix as one vector, whose packs run across the rows. Only the
// inputs that are not contiguous remain matrices, with their width in the second axis.
template <class T, int N, bool kGathers = false> DEVICE void map(const MapArgs& args) {
  using F = Compute<T>;
  using MapUnits = Units<N, sizeof(T) == 2 ? kHalfPrecisionPacks : kMapPacks, kMaxOutputs + kMaxInputs>;
  const MapUnits units(args.shape, args.views, kGathers || formulaConstant<kIsFlat>());
  Pack<T, N> in[kMaxInputs][MapUnits::kCount] = {}, out[kMaxOutputs][MapUnits::kCount];
  EACH(v, kMaxInputs) {
    if (kGathers && formulaConstant<kGatheredInputs>() >> v & 1) {
      EACH(u, MapUnits::kCount) gather(args.views[kMaxOutputs + v], args.shape.axes[1], units.unit(u) * N, in[v][u]);
    } else if (isLoaded(v)) {
      units.load(kMaxOutputs + v, !kGathers && isRepeated(v), in[v]);
    }
  }
  units.each([&](int u, int i) {
    F x[kMaxInputs], y[kMaxOutputs];
    EACH(v, kMaxInputs) x[v] = isLoaded(v) ? widen(in[v][u].at[i]) : F(args.scalars[v]);
    formula(y, x);
    EACH(v, kMaxOutputs) if (isOutput(v)) out[v][u].at[i] = fitted<T>(y[v], args.overflow);
  });
  EACH(v, kMaxOutputs) if (isOutput(v)) units.store(v, out[v]);
}

#define MAP(T)                                                                  \
  KERNEL(map_##T, MapArgs, kThreads, 1) { map<T, 1>(args); }                    \
  KERNEL(map_##T##_wide, MapArgs, kThreads, 1) { map<T, kPack<T>>(args); }      \
  KERNEL(map_##T##_gather, MapArgs, kThreads, 1) { map<T, kPack<T>, true>(args); }
FOR_EACH_FLOAT(MAP)
MAP(i32)
