// The lists of a query's nearest points. One lives in shared memory and belongs to a warp,
// all of whose lanes make each call.
#pragma once

#include <type_traits>

#include "csr/internal/search/cuda.go.cuh"
#include "internal/sparse/rows.cuh"

DEVICE int laneId() { return threadIdx.x % kWarp; }

// agreed tells the compiler that all lanes have the same v, so it need not guard against their divergence.
DEVICE uint32_t agreed(uint32_t v) { return __shfl_sync(kAllLanes, v, 0); }
DEVICE int warpId() { return agreed(threadIdx.x / kWarp); }

template <class F> using Word = std::conditional_t<sizeof(F) == 4, uint32_t, unsigned long long>;

// Key orders points by their distance, and then by their number. As unsigned
// words distances keep their order, and every NaN is above them.
template <class F> struct alignas(2 * sizeof(F)) Key {
  uint32_t point;
  Word<F> distance;

  static DEVICE Key none() { return {~0u, ~Word<F>(0)}; }
  DEVICE bool operator<(const Key& b) const {
    if constexpr (sizeof(F) == 4) return sameBits<uint64_t>(*this) < sameBits<uint64_t>(b);
    return distance < b.distance || distance == b.distance && point < b.point;
  }
  DEVICE Key ofLane(int lane) const { return {__shfl_sync(kAllLanes, point, lane), __shfl_sync(kAllLanes, distance, lane)}; }
  DEVICE Key ofLaneBefore() const { return {__shfl_up_sync(kAllLanes, point, 1), __shfl_up_sync(kAllLanes, distance, 1)}; }
};

// Cloud is the points, or the queries, of all graphs.
struct Cloud {
  void* features;
  const int32_t* offsets;
  uint32_t pitch;
  int32_t count, graphs, unused;

  template <class F> DEVICE F* feature(int f) const { return static_cast<F*>(features) + uint64_t(f) * pitch; }
};
SAME_LAYOUT(cloud, Cloud);

struct SearchArgs {
  Cloud points, queries;
  const int32_t* order;
  void* boxes;
  int32_t* lengths;
  int32_t* columns;
  const int32_t* rowPtr;
  void* keys;
  Scalar limit;
  uint32_t levelStart[kMostLevels + 1];
  int32_t levels, width, k, room, same, skipsSelf, unused;

  template <class F> DEVICE Key<F> firstLimit() const { return {0, sameBits<Word<F>>(limit.as<F>())}; }
};
SAME_LAYOUT(searchArgs, SearchArgs);

// Row is where a query's neighbours go.
struct Row {
  int32_t* columns;
  int32_t most;  // 0 if they are only counted

  DEVICE Row(const SearchArgs& a, uint32_t query) {
    if (a.rowPtr) {
      columns = a.columns + a.rowPtr[query], most = a.rowPtr[query + 1] - a.rowPtr[query];
    } else {
      columns = a.columns + int64_t(query) * a.k, most = a.columns ? a.k : 0;
    }
  }
};

// Few is for a k up to 32·N. It keeps its keys sorted, N adjacent ones for each lane.
template <class F, int N> struct Few {
  Key<F> keys[kWarp * N];
  Key<F> limit;  // only a key under this can be a neighbour

  DEVICE void start(const SearchArgs& a, uint32_t, int64_t) {
    for (int i = 0; i < N; i++) keys[laneId() * N + i] = a.firstLimit<F>();
    if (laneId() == 0) limit = a.firstLimit<F>();
  }

  DEVICE void offer(const SearchArgs& a, Key<F> key) {
    uint32_t takers = __ballot_sync(kAllLanes, key < limit);
    if (!takers) return;
    Key<F> mine[N];
    for (int i = 0; i < N; i++) mine[i] = keys[laneId() * N + i];
#pragma unroll 1
    do {
      const int lane = 31 - __clz(takers);
      const Key<F> next = key.ofLane(lane), beforeMine = mine[N - 1].ofLaneBefore();
#pragma unroll
      for (int i = N - 1; i >= 0; i--) {
        const Key<F> before = i > 0 ? mine[i - 1] : beforeMine, moved = (laneId() + i > 0) & (next < before) ? before : next;
        mine[i] = next < mine[i] ? moved : mine[i];
      }
      takers ^= 1u << lane;
    } while (takers);
    __syncwarp();
    for (int i = 0; i < N; i++) {
      keys[laneId() * N + i] = mine[i];
      if (laneId() * N + i == a.k - 1) limit = mine[i];
    }
    __syncwarp();
  }

  DEVICE void finish(const SearchArgs& a, uint32_t query) {
    int count = 0;
    for (int i = 0; i < N; i++) count += __popc(__ballot_sync(kAllLanes, keys[laneId() * N + i] < a.firstLimit<F>()));
    count = min(count, a.k);
    const Row row(a, query);
#pragma unroll 1
    for (int i = laneId(); i < count; i += kWarp) {
      const uint32_t point = keys[i].point;
      int place = 0;
#pragma unroll 4
      for (int j = 0; j < count; j++) place += keys[j].point < point;
      if (place < row.most) row.columns[place] = point;
    }
    if (a.lengths && laneId() == 0) a.lengths[query] = count;
  }
};

// sortByWarp is a bitonic sort whose exchanges all go one way, so n need be no power of two.
template <class V> __device__ __noinline__ void sortByWarp(V* v, uint32_t n) {
  __syncwarp();
  for (uint32_t half = 1; half < n; half *= 2) {
    for (uint32_t step = half; step > 0; step /= 2) {
#pragma unroll 1
      for (uint32_t pair = laneId(), i; (i = 2 * pair - (pair & (step - 1))) < n; pair += kWarp) {
        const uint32_t j = step == half ? i ^ (2 * half - 1) : i + step;
        if (j >= n) continue;
        if (const V low = v[i], high = v[j]; high < low) v[i] = high, v[j] = low;
      }
      __syncwarp();
    }
  }
}

// Many is for any k. It appends to a buffer in global memory, and keeps the first k whenever that
// fills. Without a buffer it keeps every point, in the row itself.
template <class F> struct Many {
  Key<F> limit;
  Key<F>* keys;
  int32_t* columns;
  uint32_t count, most;

  DEVICE void start(const SearchArgs& a, uint32_t query, int64_t buffer) {
    if (laneId() > 0) return;
    const Row row(a, query);
    *this = {a.firstLimit<F>(), a.room ? static_cast<Key<F>*>(a.keys) + buffer * a.room : nullptr, row.columns, 0, uint32_t(row.most)};
  }

  DEVICE void offer(const SearchArgs& a, Key<F> key) {
    const bool takes = key < limit;
    if (const uint32_t takers = __ballot_sync(kAllLanes, takes)) append(key, takers, a.k, a.room);
  }

  __device__ __noinline__ void append(Key<F> key, uint32_t takers, uint32_t k, uint32_t room) {
    const uint32_t place = count + __popc(takers & ((1u << laneId()) - 1)), total = count + __popc(takers);
    if (takers >> laneId() & 1) {
      if (keys) {
        keys[place] = key;
      } else if (place < most) {
        columns[place] = key.point;
      }
    }
    const bool full = keys && total + kWarp > room;
    if (full) sortByWarp(keys, total);
    __syncwarp();
    if (laneId() == 0) {
      count = full ? k : total;
      if (full) limit = keys[k - 1];
      if (!keys && total >= k) limit = {};  // Counting ends at k.
    }
    __syncwarp();
  }

  DEVICE void finish(const SearchArgs& a, uint32_t query) {
    const uint32_t length = min(count, uint32_t(a.k)), stored = min(length, most);
    if (keys) {
      if (count > length) sortByWarp(keys, count);
#pragma unroll 1
      for (uint32_t i = laneId(); i < stored; i += kWarp) columns[i] = keys[i].point;
    }
    sortByWarp(columns, stored);
    if (a.lengths && laneId() == 0) a.lengths[query] = length;
  }
};
