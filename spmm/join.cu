// The kernels around a tiled product. All are bound by memory.
//
// spmm_order:      copies values in another order.
// spmm_rest_packs: the gather of half precision, with the sums left in float32.
// spmm_planes:     splits a float32 x into a plane for each of its thirds.
// spmm_join:       adds the parts, and applies alpha, the mean and beta.

#include "internal/kernel/thirds.cuh"
#include "internal/kernel/unroll.cuh"
#include "spmm/join.go.cuh"
#include "spmm/product.cuh"

template <class T> struct OrderArgs {
  const int32_t *places, *number;  // number, unless it is null, applies to the places
  Values<T> values;
  Batch<1> batch;
  T* dst;
  uint32_t entries, blocks;  // of an item
};
SAME_LAYOUT(orderArgs, OrderArgs<f32>);

template <class T> DEVICE void order(const OrderArgs<T>& args) {
  const uint32_t item = blockIdx.x / args.blocks, e = blockIdx.x % args.blocks * kEachThreads + threadIdx.x;
  const int32_t place = loadOnce(args.places + min(e, args.entries - 1)), number = args.number ? args.number[place] : place;
  const Values<T> values = args.values.from(args.batch.offset(0, item));
  awaitPriorGrid();
  if (e < args.entries) args.dst[int64_t(item) * args.entries + e] = values[number];
}

#define ORDER(T) KERNEL(spmm_order_##T, OrderArgs<T>, kEachThreads, 1) { order(args); }
FOR_EACH_FLOAT(ORDER)

// Unrounded is Plain for a y of float32.
template <class T, int Batch, int Lanes> struct Unrounded : Plain<T, Adjacent<T>, Batch, Lanes> {
  using Base = Plain<T, Adjacent<T>, Batch, Lanes>;
  using Base::Base, typename Base::Sum;
  const Dense<float> sums = this->columns.from(sameBits<Dense<float>>(this->args.y).from(this->args.batch.offset(1, this->split.item())));

  DEVICE void store(int32_t row, const Sum& sum) const {
    if (this->columns.has(0)) *reinterpret_cast<Pack<float, Base::V>*>(sums.nearRow(row)) = sameBits<Pack<float, Base::V>>(sum);
  }
  DEVICE void storeEmpty(int32_t) const {}
};

template <class T, int Batch, int Lanes> using rest_packs = Unrounded<T, Batch, Lanes>;
REST_VARIANTS(PRODUCT_KERNEL)

struct PlanesArgs {
  Dense<f32> x;
  Batch<1> batch;
  bf16* planes;  // [planes][items][rows][pitch]
  int64_t width, pitch, planeStep;
  uint32_t rows, blocks, lanes, unused;
};
SAME_LAYOUT(planesArgs, PlanesArgs);

// A group of lanes takes a row, a pack to a lane.
KERNEL(spmm_planes, PlanesArgs, kEachThreads, 1) {
#if __CUDA_ARCH__ >= 900
  const uint32_t item = blockIdx.x / args.blocks, row = blockIdx.x % args.blocks * (kEachThreads / args.lanes) + threadIdx.x / args.lanes;
  const float* x = args.x.row(row) + args.batch.offset(0, item);
  awaitPriorGrid();
  if (row >= args.rows) return;
#pragma unroll 2
  for (int64_t col = threadIdx.x % args.lanes * 4; col < args.width; col += args.lanes * 4) {
    const float4 pack = loadOnce(reinterpret_cast<const float4*>(x + col));
    uint32_t firstPair[kLow + 1];
    splitPair(pack.x, pack.y, [&](int third, uint32_t pair) { firstPair[third] = pair; });
    bf16* to = args.planes + (int64_t(item) * args.rows + row) * args.pitch + col;
    splitPair(pack.z, pack.w, [&](int third, uint32_t pair) { *reinterpret_cast<uint2*>(to + third * args.planeStep) = make_uint2(firstPair[third], pair); });
  }
#endif
}

template <class T> struct JoinArgs {
  const float* parts;  // [splits][items][rows][pitch]
  const int32_t* ptr;  // null unless it is a mean
  Dense<T> y;
  Batch<1> batch;
  int64_t width, pitch, splitStep;
  float alpha, beta;
  uint32_t rows, splits, blocks, lanes, alignedY, unused;
};
SAME_LAYOUT(joinArgs, JoinArgs<f32>);

// A group of lanes takes a row, four columns to a lane.
template <class T> DEVICE void join(const JoinArgs<T>& args) {
  constexpr int V = 4;
  const uint32_t item = blockIdx.x / args.blocks, row = blockIdx.x % args.blocks * (kEachThreads / args.lanes) + threadIdx.x / args.lanes;
  const Dense<T> y = args.y.from(args.batch.offset(0, item));
  awaitPriorGrid();
  if (row >= args.rows) return;
  for (int64_t col = threadIdx.x % args.lanes * V; col < args.width; col += args.lanes * V) {
    const float* part = args.parts + (int64_t(item) * args.rows + row) * args.pitch + col;
    Pack<float, V> sum = {};
#pragma unroll 4
    for (uint32_t split = 0; split < args.splits; split++) {
      const auto more = loadOnce(reinterpret_cast<const Pack<float, V>*>(part + split * args.splitStep));
      EACH(k, V) sum.at[k] += more.at[k];
    }
    Pack<T, V> out;
    EACH(k, V) {
      float v = args.alpha * sum.at[k];
      if (args.ptr) v = quotient(v, float(max(args.ptr[row + 1] - args.ptr[row], 1)));
      if (args.beta != 0 && col + k < args.width) v += args.beta * widen(y.at(row, col + k));
      out.at[k] = narrow<T>(v);
    }
    if (args.alignedY) {
      *reinterpret_cast<Pack<T, V>*>(y.row(row) + col) = out;
    } else {
      EACH(k, V) if (col + k < args.width) y.at(row, col + k) = out.at[k];
    }
  }
}

#define JOIN(T) KERNEL(spmm_join_##T, JoinArgs<T>, kEachThreads, 1) { join(args); }
JOIN(f32) JOIN(f16) JOIN(bf16)
