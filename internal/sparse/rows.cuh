// A planned CSR structure, and the values on its entries.
#pragma once

#include "internal/kernel/dependent.cuh"
#include "internal/sparse/each.cuh"

// Mark is the plan's word for 32 entries.
struct Mark {
  uint32_t ends;  // bit i: entry i is the last of its row
  int32_t rank;   // rows that end before these entries

  // rankOf numbers the row of entry e among the rows that have entries.
  DEVICE int32_t rankOf(uint32_t e) const { return rank + __popc(ends & ((1u << e % kWarp) - 1)); }
};

// Rows is sparse.Rows.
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

template <class To, class From> DEVICE To sameBits(const From& from) {
  static_assert(sizeof(To) == sizeof(From), "only the type changes");
  To to;
  memcpy(&to, &from, sizeof(To));
  return to;
}

// Bits<N> is a type of N bytes that the cache-hinted accesses take.
template <int N> struct BitsOf { using Type = int4; };
template <> struct BitsOf<8> { using Type = int2; };
template <> struct BitsOf<4> { using Type = int; };
template <> struct BitsOf<2> { using Type = short; };
template <int N> using Bits = typename BitsOf<N>::Type;

// loadOnce reads what no other warp will, and marks it as the first to leave the
// caches, which are better spent on gathered rows.
template <class V> DEVICE V loadOnce(const V* p) {
  if constexpr (sizeof(V) > sizeof(int4)) {
    const int4* parts = reinterpret_cast<const int4*>(p);
    return sameBits<V>(Pack<int4, 2>{__ldcs(parts), __ldcs(parts + 1)});
  } else {
    return sameBits<V>(__ldcs(reinterpret_cast<const Bits<sizeof(V)>*>(p)));
  }
}

// loadRun reads the K elements of an array of n from e on, where K divides e.
// Past the end it repeats the last.
template <int K, class T> DEVICE Pack<T, K> loadRun(const T* p, uint32_t e, uint32_t n) {
  if constexpr (K == 1) {
    return {loadOnce(p + min(e, n - 1))};
  } else {
    if (e + K <= n && uintptr_t(p) % sizeof(Pack<T, K>) == 0) return loadOnce(reinterpret_cast<const Pack<T, K>*>(p + e));
    Pack<T, K> run;
#pragma unroll
    for (int k = 0; k < K; k++) run.at[k] = p[min(e + k, n - 1)];
    return run;
  }
}

// Values is sparse.Values.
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

// Dense is sparse.Dense: a matrix with any strides.
template <class T> struct Dense {
  T* data;
  int64_t rowStride, colStride;
  uint32_t pitch, unused;  // rowStride in bytes, where that fits

  DEVICE Dense from(int64_t offset) const { return {data ? data + offset : nullptr, rowStride, colStride, pitch}; }
  DEVICE T* row(uint32_t i) const { return data + i * rowStride; }
  // nearRow is row(i) + j in one instruction, where rows are under 4 GiB apart.
  DEVICE T* nearRow(uint32_t i, int64_t j = 0) const {
    return reinterpret_cast<T*>(reinterpret_cast<char*>(data + j) + uint64_t(i) * pitch);
  }
  DEVICE T& at(uint32_t i, int64_t j) const { return row(i)[j * colStride]; }
};

// Scalar is sparse.Scalar. It comes in both types so that inner
// loops neither convert it nor keep it in a register.
struct Scalar {
  double wide;
  float rounded, unused;

  template <class F> DEVICE F as() const { return sizeof(F) == sizeof(double) ? F(wide) : F(rounded); }
};
