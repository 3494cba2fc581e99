// map: the outputs of a formula, element by element, over views of any strides.
//
// Threads take units as units.cuh says. The kernel is written for the most inputs and outputs.
// Once the formula and the constants are in their places, the driver's compiler drops the
// views that are not used.
#include "internal/ops/pointwise/map.go.cuh"
#include "internal/ops/pointwise/round.cuh"
#include "internal/ops/pointwise/units.cuh"
#include "internal/ops/pointwise/work.cuh"

struct MapArgs {
  Shape shape;
  Strided views[kMaxOutputs + kMaxInputs];
  double scalars[kMaxInputs];
};
SAME_LAYOUT(mapArgs, MapArgs);

template <class T, int N> DEVICE void map(const MapArgs& args) {
  using F = Compute<T>;
  using MapUnits = Units<N, sizeof(T) == 2 ? kHalfPrecisionPacks : kMapPacks, kMaxOutputs + kMaxInputs>;
  const MapUnits units(args.shape, args.views, formulaConstant<kIsFlat>());
  Pack<T, N> in[kMaxInputs][MapUnits::kCount] = {}, out[kMaxOutputs][MapUnits::kCount];
  EACH(v, kMaxInputs) if (isLoaded(v)) units.load(kMaxOutputs + v, isRepeated(v), in[v]);
  units.each([&](int u, int i) {
    F x[kMaxInputs], y[kMaxOutputs];
    EACH(v, kMaxInputs) x[v] = isLoaded(v) ? widen(in[v][u].at[i]) : F(args.scalars[v]);
    formula(y, x);
    EACH(v, kMaxOutputs) out[v][u].at[i] = nearest<T>(y[v]);
  });
  EACH(v, kMaxOutputs) if (isOutput(v)) units.store(v, out[v]);
}

#define MAP(T)                                                \
  KERNEL(map_##T, MapArgs, kThreads, 1) { map<T, 1>(args); } \
  KERNEL(map_##T##_wide, MapArgs, kThreads, 1) { map<T, kPack<T>>(args); }
FOR_EACH_FLOAT(MAP)
MAP(i32)
