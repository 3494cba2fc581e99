// order_short: sorts rows that fit the registers of a block.
//
// Group:  a power of two of threads, for one row. It merges their runs by a bitonic
//         network or, if few results are wanted, pops the least of their heads k times.
// Thread: kSortItems items, which it first sorts by itself.
//
// An item has its place below its key, so no two are equal, and the sort is stable.
#pragma once

#include "internal/ops/order/order.cuh"
#include "internal/kernel/shuffle.cuh"

template <class W> struct ShortArgs {
  OrderArgs<W> order;
  uint32_t threads;
  bool pops;
};
SAME_LAYOUT(shortArgs, ShortArgs<uint32_t>);

template <class W> struct Item {
  static constexpr int kWords = sizeof(W) / 4 + 1;
  static_assert(kMostThreads * kSortItems < 1 << 16, "a place has 16 bits");
  uint32_t words[kWords];  // the lowest first

  static DEVICE Item of(Key<W> key, uint32_t place) {
    if constexpr (kWords == 1) return {key << 16 | place};
    else if constexpr (kWords == 2) return {place, key};
    else return {place, uint32_t(key), uint32_t(key >> 32)};
  }

  DEVICE uint32_t place() const { return words[0] & 0xffff; }

  DEVICE uint64_t top() const { return uint64_t(words[kWords - 1]) << 32 | words[kWords - 2]; }

  DEVICE bool operator<(const Item& other) const {
    if constexpr (kWords == 1) return words[0] < other.words[0];
    else if constexpr (kWords == 2) return top() < other.top();
    else return top() < other.top() | top() == other.top() & words[0] < other.words[0];
  }

  DEVICE void replaceIf(bool condition, const Item& other) { EACH(w, kWords) words[w] = condition ? other.words[w] : words[w]; }
};

// compareWithin puts each item in order with the one at an XOR distance.
template <int kDistance, class I> DEVICE void compareWithin(I (&items)[kSortItems]) {
  EACH(i, kSortItems) {
    if (const int j = i ^ kDistance; i < j) {
      const I low = items[i];
      const bool swaps = items[j] < low;
      items[i].replaceIf(swaps, items[j]), items[j].replaceIf(swaps, low);
    }
  }
}

// compareAcross does so with the items of the thread at an XOR distance, or with their reverse.
template <bool kReversed, class I> DEVICE void compareAcross(I (&items)[kSortItems], uint32_t distance, uint32_t* shared) {
  I others[kSortItems];
  if (distance < kWarp) {
    EACH(i, kSortItems) EACH(w, I::kWords) others[i].words[w] = __shfl_xor_sync(kAllLanes, items[i].words[w], distance);
  } else {
    EACH(w, I::kWords) {
      EACH(i, kSortItems) shared[i * blockDim.x + threadIdx.x] = items[i].words[w];
      __syncthreads();
      EACH(i, kSortItems) others[i].words[w] = shared[i * blockDim.x + (threadIdx.x ^ distance)];
      __syncthreads();
    }
  }
  const bool lower = threadIdx.x < (threadIdx.x ^ distance);
  EACH(i, kSortItems) {
    const I& other = others[kReversed ? kSortItems - 1 - i : i];
    items[i].replaceIf(other < items[i] == lower, other);
  }
}

DEVICE uint32_t leastOf(uint32_t v, int lanes) {
#if __CUDA_ARCH__ >= 800
  if (lanes == kWarp) return __reduce_min_sync(kAllLanes, v);
#endif
  EACH(step, 5) if (1 << step < lanes) v = butterfly(v, 1 << step, [](uint32_t a, uint32_t b) { return min(a, b); });
  return v;
}

template <class W> DEVICE void sortShort(const ShortArgs<W>& args) {
  using I = Item<W>;
  static_assert(kSortItems == 8, "the networks within a thread are written for 8");
  extern __shared__ uint32_t shared[];  // kSortItems for each thread; in the end the sorted places of each row
  const OrderArgs<W>& a = args.order;
  const uint32_t threads = args.threads, member = threadIdx.x & (threads - 1), shift = __ffs(threads) - 1;
  const int64_t firstRow = int64_t(blockIdx.x) * (blockDim.x >> shift);
  const uint32_t rows = min(a.rows - firstRow, int64_t(blockDim.x >> shift)), row = threadIdx.x >> shift, n = row < rows ? a.n : 0;
  const W* x = a.x + (firstRow + row) * a.n;
  W bits[kSortItems];
  I items[kSortItems];
  EACH(i, kSortItems) bits[i] = i * threads + member < n ? x[i * threads + member] : 0;
  EACH(i, kSortItems) items[i] = I::of(i * threads + member < n ? a.ordering.key(bits[i]) : kLastKey<W>, i * threads + member);
  compareWithin<1>(items);
  compareWithin<3>(items), compareWithin<1>(items);
  compareWithin<7>(items), compareWithin<2>(items), compareWithin<1>(items);

  uint32_t* const places = shared + row * a.k;
  if (args.pops) {
    for (uint32_t j = 0; j < a.k; j++) {
      bool least = true;
      EACH(w, I::kWords) {
        const uint32_t word = items[0].words[I::kWords - 1 - w];
        least &= word == leastOf(least ? word : ~0u, threads);
      }
      if (least) places[j] = items[0].place();
      EACH(i, kSortItems) items[i].replaceIf(least, i + 1 < kSortItems ? items[i + 1] : I::of(kLastKey<W>, 0xffff));
    }
  } else {
    for (uint32_t merged = 2; merged <= threads; merged *= 2) {
      compareAcross<true>(items, merged - 1, shared);
      for (uint32_t distance = merged / 4; distance > 0; distance /= 2) compareAcross<false>(items, distance, shared);
      compareWithin<4>(items), compareWithin<2>(items), compareWithin<1>(items);
    }
    EACH(i, kSortItems) if (member * kSortItems + i < a.k) places[member * kSortItems + i] = items[i].place();
  }
  __syncthreads();
  for (uint32_t i = threadIdx.x; i < rows * a.k; i += blockDim.x) a.take(firstRow * a.k + i, firstRow + i / a.k, shared[i]);
}
