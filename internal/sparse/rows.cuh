// A planned CSR structure, and the values on its entries.
#pragma once

#include "internal/kernel/common.cuh"

// Twin of sparse.EachOf: the threads of a block, and a thread's number.
constexpr int kEachThreads = 256;
DEVICE int64_t eachIndex() { return int64_t(blockIdx.x) * kEachThreads + threadIdx.x; }

// Mark is the plan's word for 32 entries.
struct Mark {
  uint32_t ends;  // bit i: entry i is the last of its row
  int32_t rank;   // rows that end before these entries

  // rankOf numbers the row of entry e among the rows that have entries.
  DEVICE int32_t rankOf(uint32_t e) const { return rank + __popc(ends & ((1u << e % kWarp) - 1)); }
};

// Rows is the twin of sparse.Rows.
struct Rows {
  const int32_t* ptr;
  const int32_t* col;
  const int32_t* number;  // an entry's place among the values; null if its own
  uint32_t* ends;
  int32_t* ranks;
  int32_t* order;  // the rows with entries, then the empty ones; null if none is empty
  int32_t count, filled;
  uint32_t entries, unused;

  // Past the last entry a mark has no ends.
  DEVICE Mark mark(uint32_t e) const {
    const uint32_t word = min(e, entries + kWarp - 1) / kWarp;
    return {__ldg(ends + word), __ldg(ranks + word)};
  }
  DEVICE int32_t rowOfRank(int32_t rank) const { return order ? __ldg(order + rank) : rank; }
  DEVICE int32_t rowOf(uint32_t e) const { return rowOfRank(mark(e).rankOf(e)); }
  DEVICE uint32_t numberOf(uint32_t e) const { return number ? __ldg(number + e) : e; }
  DEVICE int32_t lengthOf(int32_t row) const { return __ldg(ptr + row + 1) - __ldg(ptr + row); }
};

// loadOnce reads what no other warp will, and so keeps it out of L1, which is
// better spent on gathered rows. It has L2 fetch what follows.
DEVICE int32_t loadOnce(const int32_t* p) {
#if __CUDA_ARCH__ >= 800
  int32_t v;
  asm("ld.global.nc.L1::no_allocate.L2::256B.b32 %0, [%1];" : "=r"(v) : "l"(p));
  return v;
#else
  return __ldg(p);
#endif
}
DEVICE f32 loadOnce(const f32* p) { return __int_as_float(loadOnce(reinterpret_cast<const int32_t*>(p))); }
template <class T> DEVICE T loadOnce(const T* p) { return __ldg(p); }

// loadRun reads the K elements of an array of n from e on, where K divides e.
// Past the end it repeats the last.
template <int K, class T> DEVICE Pack<T, K> loadRun(const T* p, uint32_t e, uint32_t n) {
  if constexpr (K == 1) {
    return {loadOnce(p + min(e, n - 1))};
  } else {
    if (e + K <= n && uintptr_t(p) % sizeof(Pack<T, K>) == 0) return *reinterpret_cast<const Pack<T, K>*>(p + e);
    Pack<T, K> run;
#pragma unroll
    for (int k = 0; k < K; k++) run.at[k] = p[min(e + k, n - 1)];
    return run;
  }
}

// Values is the twin of sparse.Values.
template <class T> struct Values {
  T* data;  // null if every entry is 1
  int64_t stride;

  DEVICE Values from(int64_t offset) const { return {data ? data + offset : nullptr, stride}; }
  DEVICE T& operator[](int64_t number) const { return data[number * stride]; }
  DEVICE Compute<T> of(int64_t number) const { return data ? widen((*this)[number]) : 1; }

  // run is loadRun for the values of entries, in the order of rows.
  template <int K> DEVICE Pack<T, K> run(const Rows& rows, uint32_t e) const {
    if (data && stride == 1 && !rows.number) return loadRun<K>(data, e, rows.entries);
    Pack<T, K> run;
#pragma unroll
    for (int k = 0; k < K; k++) run.at[k] = data ? (*this)[rows.numberOf(min(e + k, rows.entries - 1))] : narrow<T>(1);
    return run;
  }
};

// Dense is the twin of sparse.Dense: a matrix with any strides.
template <class T> struct Dense {
  T* data;
  int64_t rowStride, colStride;

  DEVICE Dense from(int64_t offset) const { return {data ? data + offset : nullptr, rowStride, colStride}; }
  DEVICE T* row(uint32_t i) const { return data + i * rowStride; }
  DEVICE T& at(uint32_t i, int64_t j) const { return row(i)[j * colStride]; }
};

// Scalar is the twin of sparse.Scalar. It comes in both types so that inner
// loops neither convert it nor keep it in a register.
struct Scalar {
  double wide;
  float rounded, unused;

  template <class F> DEVICE F as() const { return sizeof(F) == sizeof(double) ? F(wide) : F(rounded); }
};
