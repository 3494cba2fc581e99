// activate: y = dropout(f(x + bias)). activate_grad: dx, and its column sums.
//
// Both walk as columnwise.cuh says, and are bound by memory, so a thread loads its
// next row before it works on the present one. The kind is a branch that all
// threads take alike, once for each access: a kernel for each would be nine times
// the code.
#include "internal/ops/activate/activate.go.cuh"
#include "internal/ops/activate/cuda.go.cuh"
#include "internal/ops/activate/logistic.cuh"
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
  Kind kind;
};
SAME_LAYOUT(activateArgs, ActivateArgs);

template <class F> DEVICE F normalBelow(F x) { return F(0.5) * erfc(x * F(-0.7071067811865476)); }

// gated is x * gate, where a gate of 0 stops even an infinite x.
template <class F> DEVICE F gated(F x, F gate) { return gate == 0 ? 0 : x * gate; }

template <class F, int N> DEVICE void apply(Kind kind, F slope, F (&x)[N]) {
  switch (kind) {
    case kIdentity: break;
    case kReLU: EACH(i, N) x[i] = x[i] <= 0 ? 0 : x[i]; break;
    case kLeakyReLU: EACH(i, N) x[i] = x[i] > 0 ? x[i] : slope * x[i]; break;
    case kELU: EACH(i, N) x[i] = x[i] > 0 ? x[i] : expm1(x[i]); break;
    case kSigmoid: EACH(i, N) x[i] = logistic(x[i]); break;
    case kTanh: EACH(i, N) x[i] = tanh(x[i]); break;
    case kSoftplus: EACH(i, N) x[i] = logOnePlusExp(x[i]); break;
    case kGELU: EACH(i, N) x[i] = gated(x[i], normalBelow(x[i])); break;
    case kSiLU: EACH(i, N) x[i] = gated(x[i], logistic(x[i])); break;
    default: __trap();
  }
}

// chain multiplies g by the derivative. From kGELU on v is the input, and else the result.
template <class F, int N> DEVICE void chain(Kind kind, F slope, const F (&v)[N], F (&g)[N]) {
  switch (kind) {
    case kIdentity: break;
    case kReLU: EACH(i, N) g[i] = v[i] <= 0 ? 0 : g[i]; break;
    case kLeakyReLU: EACH(i, N) g[i] *= v[i] > 0 ? 1 : slope; break;
    case kELU: EACH(i, N) g[i] *= v[i] > 0 ? 1 : v[i] + 1; break;
    case kSigmoid: EACH(i, N) g[i] *= v[i] * (1 - v[i]); break;
    case kTanh: EACH(i, N) g[i] *= 1 - v[i] * v[i]; break;
    case kSoftplus: EACH(i, N) g[i] *= -expm1(-v[i]); break;
    case kGELU: EACH(i, N) g[i] *= normalBelow(v[i]) + gated(v[i], F(0.3989422804014327) * exp(F(-0.5) * v[i] * v[i])); break;
    case kSiLU:
      EACH(i, N) {
        const F s = logistic(v[i]);
        g[i] *= s + gated(v[i], s * (1 - s));
      }
      break;
    default: __trap();
  }
}

// drawnAs returns the place of an element in the draw. The wait for a key overlaps
// that for the next row.
DEVICE uint64_t drawnAs(const ActivateArgs& a, int64_t row, int64_t column) {
  return (a.keys ? a.keys[row] : row) * a.tiling.width + column;
}

template <class T, int N> DEVICE void forward(const ActivateArgs& a) {
  using F = Compute<T>;
  const Tiling& t = a.tiling;
  const Draw draw = a.state ? Draw(a.state, a.used, a.arrivals) : Draw();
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
    apply(a.kind, slope, x);
    if (a.state) draw.drop(a.threshold, drawnAs(a, row, w.column), x);
    Pack<T, N> y;
    EACH(i, N) y.at[i] = narrow<T>(scale * x[i]);
    a.dst.at<T, N>(row, w.column) = y;
  }
}

template <class T, int N> DEVICE void backward(const ActivateArgs& a) {
  using F = Compute<T>;
  const Tiling& t = a.tiling;
  const Draw draw = a.state ? Draw(a.state, nullptr, nullptr) : Draw();
  const Walk<N> w(t);
  const F scale = a.scale, unscale = a.kind >= kGELU ? 1 : 1 / a.scale, slope = a.slope;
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
    EACH(i, N) g[i] = scale * widen(dy.at[i]), v[i] = unscale * widen(saved.at[i]) + widen(bias.at[i]);
    load(row + w.step);
    chain(a.kind, slope, v, g);
    if (a.state) draw.drop(a.threshold, drawnAs(a, row, w.column), g);
    Pack<T, N> dx;
    EACH(i, N) dx.at[i] = narrow<T>(g[i]), sums[i].at[0] += g[i];
    a.dst.at<T, N>(row, w.column) = dx;
  }
  if (a.dbias) joinRows(t, sums, [&](int64_t column, Sums<F, 1> sum) { static_cast<T*>(a.dbias)[column] = narrow<T>(sum.at[0]); });
}

#define KERNELS(T, N)                                                                 \
  KERNEL(activate_##T##_##N, ActivateArgs, kThreads, 4) { forward<T, N>(args); }      \
  KERNEL(activate_grad_##T##_##N, ActivateArgs, kThreads, N == 8 ? 2 : 4) { backward<T, N>(args); }
FOR_EACH_ACCESS(KERNELS)
