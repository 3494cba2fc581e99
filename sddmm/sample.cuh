// sample: a dot product of a row of a and a row of b for each entry.
//
// Block: a range of consecutive entries, the same number for every block.
// Warp:  an equal share of that range, in rounds.
// Group: `lanes` lanes that take Batch consecutive entries in each round.
// Lane:  V columns at a time of each of those products. A butterfly of shuffles
//        then leaves each lane with one whole product, for a coalesced store.
//
// Bound by the gather of rows of b. A row of a is read once for a run of
// entries in the batch, and otherwise comes from L1.
#pragma once

#include <type_traits>

#include "internal/kernel/shuffle.cuh"
#include "internal/sparse/columns.cuh"
#include "internal/sparse/walk.cuh"
#include "sddmm/cuda.go.cuh"

template <class T> struct SampleArgs {
  Rows rows;
  Split split;
  Values<T> s, scales;
  Dense<T> a, b;
  Batch<4> batch;  // of the four above
  int64_t width;
  Scalar alpha, beta;
};
SAME_LAYOUT(sampleArgs, SampleArgs<f32>);

// A reader loads a lane's V columns of a row, from first on.

// Packs reads whole, aligned packs.
template <class T> struct Packs {
  static constexpr int V = kPack<T>;
  using Index = uint32_t;
  Index first;

  DEVICE Packs(int, int member, Index) : first(member * V) {}
  DEVICE Pack<T, V> load(const Dense<T>& m, uint32_t row) const { return loadColumns<V>(m, row, first); }
};

// Elements reads columns a group's width apart, on the terms of Spaced.
template <class T, int Count, bool Near> struct Elements {
  static constexpr int V = Count;
  using Index = std::conditional_t<Near, uint32_t, int64_t>;
  Index first, width;
  int lanes;

  DEVICE Elements(int lanes, int member, Index width) : first(member), width(width), lanes(lanes) {}
  DEVICE Pack<T, V> load(const Dense<T>& m, uint32_t row) const {
    const T* start = Near ? m.nearRow(row, first) : &m.at(row, first);
    Pack<T, V> pack;
#pragma unroll
    for (int k = 0; k < V; k++) {
      pack.at[k] = k == 0 || first + k * lanes < width ? start[k * lanes * (Near ? 1 : m.colStride)] : T(0.f);
    }
    return pack;
  }
};

template <class T, int V> DEVICE void addProducts(Compute<T>& dot, const Pack<T, V>& left, const Pack<T, V>& right) {
#pragma unroll
  for (int v = 0; v < V; v++) dot += widen(left.at[v]) * widen(right.at[v]);
}

// ShortRows has the loads of all rows of a in flight at once.
template <int Batch> struct ShortRows {
  int32_t row[Batch];

  DEVICE explicit ShortRows(int32_t ownRow) {
#pragma unroll
    for (int j = 0; j < Batch; j++) row[j] = __shfl_sync(kAllLanes, ownRow, j, Batch);
  }
  template <class T, int V, class Reader>
  DEVICE void multiply(Compute<T> (&dots)[Batch], const Dense<T>& a, const Reader& reader, const Pack<T, V> (&right)[Batch]) const {
    Pack<T, V> left[Batch];
#pragma unroll
    for (int j = 0; j < Batch; j++) left[j] = reader.load(a, row[j]);
#pragma unroll
    for (int j = 0; j < Batch; j++) addProducts(dots[j], left[j], right[j]);
  }
};

// LongRows expects a batch to lie in one row or two, and so spends its registers
// on b. Any rows between those two are read as they come.
template <int Batch> struct LongRows {
  int32_t row[Batch];
  bool mixed;

  DEVICE explicit LongRows(int32_t ownRow) {
    row[0] = __shfl_sync(kAllLanes, ownRow, 0, Batch);
    mixed = __any_sync(kAllLanes, ownRow != row[0]);
    if (mixed) {
#pragma unroll
      for (int j = 1; j < Batch; j++) row[j] = __shfl_sync(kAllLanes, ownRow, j, Batch);
    }
  }
  template <class T, int V, class Reader>
  DEVICE void multiply(Compute<T> (&dots)[Batch], const Dense<T>& a, const Reader& reader, const Pack<T, V> (&right)[Batch]) const {
    const Pack<T, V> first = reader.load(a, row[0]);
    if (!mixed) {
#pragma unroll
      for (int j = 0; j < Batch; j++) addProducts(dots[j], first, right[j]);
      return;
    }
    const Pack<T, V> last = reader.load(a, row[Batch - 1]);
#pragma unroll
    for (int j = 0; j < Batch; j++) {
      Pack<T, V> left = row[j] == row[0] ? first : last;
      if (row[j] != row[0] && row[j] != row[Batch - 1]) left = reader.load(a, row[j]);
      addProducts(dots[j], left, right[j]);
    }
  }
};

template <class Reader, bool kLongRows, int Batch, int Lanes, class T>
DEVICE void sample(const SampleArgs<T>& args) {
  static_assert(Batch <= Lanes, "each entry of a batch has a lane to store it");
  constexpr int V = Reader::V;
  using F = Compute<T>;
  const Rows& rows = args.rows;
  const Split& split = args.split;
  const Place<Lanes> place(split);
  const int lanes = place.lanes, member = place.member, warp = ownWarp();
  const auto ofItem = [&](int operand, auto array) { return array.from(args.batch.offset(operand, split.item())); };
  const Values<T> s = ofItem(0, args.s), scales = ofItem(1, args.scales);
  const Dense<T> a = ofItem(2, args.a), b = ofItem(3, args.b);
  const F alpha = args.alpha.template as<F>(), beta = args.beta.template as<F>();

  const Share share(split, rows);
  if (share.entries < rows.entries) {
    awaitPriorGrid();
#pragma unroll 1
    for (uint32_t e = share.entries + share.block * blockDim.x + threadIdx.x; e < rows.entries; e += split.blocks * blockDim.x) s[e] = narrow<T>(0);
  }
  const uint32_t stop = share.start(warp + 1), round = kWarp / lanes * Batch;
  const uint32_t inRound = place.leader / lanes * Batch + member % Batch, last = rows.entries - 1;
  uint32_t e = share.start(warp);
  if (e >= stop) return awaitPriorGrid();
  int32_t ownCol = loadOnce(rows.col + min(e + inRound, last)), ownRow = rows.rowOf(min(e + inRound, last));
  awaitPriorGrid();
  for (; e < stop; e += round) {
    const std::conditional_t<kLongRows, LongRows<Batch>, ShortRows<Batch>> receivers(ownRow);
    int32_t col[Batch];
#pragma unroll
    for (int j = 0; j < Batch; j++) col[j] = __shfl_sync(kAllLanes, ownCol, j, Batch);

    const uint32_t own = e + inRound, next = min(own + round, last);
    const bool stores = member < Batch && own < stop;
    const uint32_t number = stores ? rows.numberOf(own) : 0;
    const F scale = stores ? alpha * scales.of(number) : 0, old = stores && beta != 0 ? beta * widen(s[number]) : 0;
    ownCol = loadOnce(rows.col + next);
    const Mark mark = rows.mark(next);

    F dots[Batch] = {};
    const typename Reader::Index width = args.width;
#pragma unroll 1
    for (Reader reader(lanes, member, width); reader.first < width; reader.first += lanes * V) {
      Pack<T, V> right[Batch];
#pragma unroll
      for (int j = 0; j < Batch; j++) right[j] = reader.load(b, col[j]);
      receivers.multiply(dots, a, reader, right);
    }
    ownRow = rows.rowOfRank(mark.rankOf(next));
    const F dot = allReduceUp(reduceScatter(dots), Batch, lanes);
    if (stores) s[number] = narrow<T>(scale * dot + old);
  }
}
