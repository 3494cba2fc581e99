// activate: y = dropout(f(x + bias)). activate_grad: dx, and its column sums.
//
// Both walk as columnwise.cuh says, and are bound by memory, so a thread loads its
// next row before it works on the present one. The function is a formula.
#include "internal/kernel/jit/hole.cuh"
#include "internal/ops/activate/activate.go.cuh"
#include "internal/ops/activate/cuda.go.cuh"
#include "internal/ops/columnwise/columnwise.cuh"
#include "internal/ops/philox/draw.cuh"

struct ActivateArgs {
  Tiling tiling;
  Matrix dst, src, saved;
  const void* bias;  // may be null
  void* dbias;       // may be null
  uint32_t *state, *used, *arrivals;  // without a state nothing is dropped
  const uint32_t* keys;  // the row that each row draws as; null for itself
  uint64_t threshold;
  double scale, slope;
};
SAME_LAYOUT(activateArgs, ActivateArgs);

DEVICE bool drops() { return formulaConstant<0>(); }
DEVICE bool sumsBias() { return formulaConstant<1>(); }

// apply returns the value of the function, or given the last two inputs, its gradient.
template <class F> DEVICE F apply(F x, F slope, F gradient = 0, F result = 0) {
  F in[kInputs], out[1];
  in[kInputX] = x, in[kInputSlope] = slope, in[kInputGradient] = gradient, in[kInputResult] = result;
  formula(out, in);
  return out[0];
}

// drawnAs returns the place of an element in the draw. The wait for a key overlaps
// that for the next row.
DEVICE uint64_t drawnAs(const ActivateArgs& a, int64_t row, int64_t column) {
  return (a.keys ? a.keys[row] : row) * a.tiling.width + column;
}

template <class T, int N> DEVICE void forward(const ActivateArgs& a) {
  using F = Compute<T>;
  const Tiling& t = a.tiling;
  const Draw draw = drops() ? Draw(a.state, a.used, a.arrivals) : Draw();
  const Walk<N> w(t);
  const F scale = a.scale, slope = a.slope;
  F bias[N];
  EACH(i, N) bias[i] = parameter<T>(a.bias, w.column + i, 0);
  Pack<T, N> next = {};
  if (w.first < t.rows) next = a.src.at<T, N>(w.first, w.column);
#pragma unroll 1
  for (int64_t row = w.first; row < t.rows; row += w.step) {
    F x[N];
    EACH(i, N) x[i] = widen(next.at[i]) + bias[i];
    if (row + w.step < t.rows) next = a.src.at<T, N>(row + w.step, w.column);
    EACH(i, N) x[i] = apply(x[i], slope);
    if (drops()) draw.drop(a.threshold, drawnAs(a, row, w.column), x);
    Pack<T, N> y;
    EACH(i, N) y.at[i] = narrow<T>(scale * x[i]);
    a.dst.at<T, N>(row, w.column) = y;
  }
}

template <class T, int N> DEVICE void backward(const ActivateArgs& a) {
  using F = Compute<T>;
  const Tiling& t = a.tiling;
  const Draw draw = drops() ? Draw(a.state, nullptr, nullptr) : Draw();
  const Walk<N> w(t);
  const F scale = a.scale, unscale = 1 / a.scale, slope = a.slope;
  Pack<T, N> bias = {}, dy = {}, saved = {};
  if (a.bias) EACH(i, N) bias.at[i] = static_cast<const T*>(a.bias)[w.column + i];
  auto load = [&](int64_t row) {
    if (row >= t.rows) return;
    dy = a.src.at<T, N>(row, w.column);
    if (a.saved.data) saved = a.saved.at<T, N>(row, w.column);
  };
  Sums<F, 1> sums[N] = {};
  load(w.first);
#pragma unroll 1
  for (int64_t row = w.first; row < t.rows; row += w.step) {
    F g[N], v[N];
    EACH(i, N) g[i] = scale * widen(dy.at[i]), v[i] = widen(saved.at[i]);
    load(row + w.step);
    EACH(i, N) g[i] = apply(v[i] + widen(bias.at[i]), slope, g[i], unscale * v[i]);  // It reads x or y, as was saved.
    if (drops()) draw.drop(a.threshold, drawnAs(a, row, w.column), g);
    Pack<T, N> dx;
    EACH(i, N) dx.at[i] = narrow<T>(g[i]), sums[i].at[0] += g[i];
    a.dst.at<T, N>(row, w.column) = dx;
  }
  if (sumsBias()) joinRows(t, sums, [&](int64_t column, Sums<F, 1> sum) { static_cast<T*>(a.dbias)[column] = narrow<T>(sum.at[0]); });
}

#define KERNELS(T, N)                                                                 \
  KERNEL(activate_##T##_##N, ActivateArgs, kThreads, 4) { forward<T, N>(args); }      \
  KERNEL(activate_grad_##T##_##N, ActivateArgs, kThreads, N == 8 ? 2 : 4) { backward<T, N>(args); }
FOR_EACH_ACCESS(KERNELS)
