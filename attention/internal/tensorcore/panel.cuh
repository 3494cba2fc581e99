// Half-precision matrices in shared memory, and a warpgroup's products with them.
//
// A warpgroup is four warps with 16 rows each. Of N columns a lane holds N/2
// accumulators, the "sums". Rounded in pairs, they are already laid out as the left
// operand of the next product.
//
// On sm_90a a product is asynchronous, and wgmmaWait ends it. On sm_80, and in a
// product "by warp", each warp does its rows at once, by mma.sync.
#pragma once

#include "attention/internal/tensorcore/work.cuh"
#include "internal/kernel/ampere.cuh"
#include "internal/sparse/rows.cuh"

#if __CUDA_ARCH__ >= 900 && !defined(WITHOUT_WGMMA)
#define WITH_WGMMA
#include "internal/kernel/tma.cuh"
#include "internal/kernel/wgmma.cuh"
#else
template <int Pending, int N> DEVICE void wgmmaWait(float (&)[N]) {}
DEVICE void fenceAsyncProxy() {}
#endif

constexpr int kWarpgroupRows = kWarpgroupBands * kSide;

// In compact code a loop over a lane's values stays a loop, and the values lie in local memory.
// The driver compiles that several times faster. Only a template has such code, and elsewhere a
// pragma without a count gives better machine code.
#ifdef WITH_FORMULA
#define PRAGMA(text) _Pragma(#text)
#define UNROLL_UNLESS(compact) PRAGMA(unroll(compact ? 1 : 128))
#else
#define UNROLL_UNLESS(compact) _Pragma("unroll")
#endif

// A lane's sum i is in row lane/4 + 8·halfOf(i) of its warp, and in column colOf(i).
DEVICE int halfOf(int i) { return i / 2 % 2; }
DEVICE uint32_t colOf(int i) { return i / 4 * 8 + i % 2 + threadIdx.x % 4 * 2; }

extern __shared__ __align__(1024) char panelMemory[];
DEVICE uint32_t panelBase() { return __cvta_generic_to_shared(panelMemory); }

// Panel is Rows×Cols elements, as slabs of 64 columns. The packs of a row are
// swizzled, so that the same pack of eight rows lies in eight different banks.
template <int Rows, int Cols> struct Panel {
  static constexpr int kSlabBytes = Rows * 128, kBytes = Cols / 64 * kSlabBytes;

  uint32_t address;  // a multiple of 1,024

  // at is where the pack from a column on is. For a row that is a multiple of 8
  // it is also how wgmma names the matrix that starts there.
  DEVICE uint32_t at(uint32_t row, uint32_t col) const {
    return address + col / 64 * kSlabBytes + row * 128 + (col / 8 % 8 ^ row % 8) * 16;
  }

  // loadFragment reads 16×16 elements as four 8×8 matrices: down first, or else across first.
  template <bool DownFirst, bool Transposed> DEVICE void loadFragment(uint32_t (&to)[4], uint32_t row, uint32_t col) const {
    const uint32_t minor = threadIdx.x & 8, major = threadIdx.x / 2 & 8;
    load_square<Transposed>(to, at(row + threadIdx.x % 8 + (DownFirst ? minor : major), col + (DownFirst ? major : minor)));
  }

  template <class T> DEVICE T element(uint32_t row, uint32_t col) const {
    return reinterpret_cast<const T*>(panelMemory + (at(row, col) - panelBase()))[col % 8];
  }
};

// roundPair rounds two sums into one register.
template <class T> DEVICE uint32_t roundPair(float a, float b) {
  if constexpr (std::is_same_v<T, f16>) {
    return sameBits<uint32_t>(__floats2half2_rn(a, b));
  } else {
    return sameBits<uint32_t>(__floats2bfloat162_rn(a, b));
  }
}

// RegisterOperand is a warpgroup's 64×Depth elements in registers: the left operand of products.
template <class T, int Depth, bool Compact> struct RegisterOperand {
  uint32_t fragments[Depth / 16][4];

  // A RegisterOperand rounds what value gives for each index of the sums.
  template <class Value> DEVICE explicit RegisterOperand(Value value) {
    UNROLL_UNLESS(Compact)
    for (int i = 0; i < Depth / 2; i += 2) fragments[i / 8][i / 2 % 4] = roundPair<T>(value(i), value(i + 1));
  }

  DEVICE void clear(int i) { fragments[i / 8][i / 2 % 4] &= i % 2 ? 0x0000ffffu : 0xffff0000u; }

  // addProduct starts sums += this·b, for as many columns of b as there are sums.
  template <int Count, int Cols> DEVICE void addProduct(float (&sums)[Count], Panel<Depth, Cols> b, int firstCol) {
#ifdef WITH_WGMMA
    constexpr int kCols = Count < 64 ? 2 * Count : 128;
    fenceRegisters(fragments), fenceRegisters(sums), wgmmaFence();
#pragma unroll
    for (int k = 0; k < Depth; k += 16) {
#pragma unroll
      for (int col = 0; col < 2 * Count; col += kCols) {
        const uint64_t from = matrixDescriptor(b.at(0, firstCol), b.kSlabBytes) + (k * 128 + col / 64 * b.kSlabBytes) / 16;
        wgmma<T, kCols, Major::K, Major::MN>(sums + col / 2, fragments[k / 16], from, true);
      }
    }
    wgmmaCommit();
#else
    addByWarp(sums, b, firstCol, [](uint32_t pair) { return pair; });
#endif
  }

  // addGuarded is addProduct, but a NaN or an infinity in b meets only the factors
  // whose bits are set in `present`. The others must be 0. The finite elements of b
  // go through the tensor cores, so a sum that holds no other has its usual value.
  template <int Count, int Cols> DEVICE void addGuarded(float (&sums)[Count], Panel<Depth, Cols> b, int firstCol, uint32_t present) const {
    constexpr uint32_t kExponents = std::is_same_v<T, f16> ? 0x7c007c00 : 0x7f807f80;
    uint32_t leftOut = 0;
    addByWarp(sums, b, firstCol, [&](uint32_t pair) {
      const uint32_t notFinite = __vcmpeq2(pair & kExponents, kExponents);
      leftOut |= notFinite;
      return pair & ~notFinite;
    });
    if (!__any_sync(kAllLanes, leftOut)) return;
#pragma unroll 1
    for (int k = 0; k < Depth; k++) {
      // Column k is factors `first` and `first` + 2 of the quad's lane `owner`.
      const int first = k / 8 * 4 + k % 2, owner = k % 8 / 2;
      const uint32_t inRows = __shfl_sync(kAllLanes, present, owner, 4) >> first;
      const float factors[2] = {__shfl_sync(kAllLanes, factor(first), owner, 4), __shfl_sync(kAllLanes, factor(first + 2), owner, 4)};
      UNROLL_UNLESS(Compact)
      for (int i = 0; i < Count; i++) {
        const float x = widen(b.template element<T>(k, firstCol + colOf(i)));
        if (!isfinite(x) && inRows >> 2 * halfOf(i) & 1) sums[i] += factors[halfOf(i)] * x;
      }
    }
  }

 private:
  // factor picks by comparisons, since an index would move the fragments out of the registers.
  DEVICE float factor(int index) const {
    uint32_t pair = 0;
    UNROLL_UNLESS(Compact)
    for (int i = 0; i < Depth / 4; i++) pair = i == index / 2 ? fragments[i / 4][i % 4] : pair;
    return widen(sameBits<T>(uint16_t(pair >> index % 2 * 16)));
  }

  // addByWarp passes each pair of elements of b through a filter.
  template <int Count, int Cols, class Filter> DEVICE void addByWarp(float (&sums)[Count], Panel<Depth, Cols> b, int firstCol, Filter filter) const {
    UNROLL_UNLESS(Compact)
    for (int k = 0; k < Depth; k += 16) {
      UNROLL_UNLESS(Compact)
      for (int col = 0; col < 2 * Count; col += 16) {
        uint32_t right[4];
        b.template loadFragment<true, true>(right, k, firstCol + col);
        mma<T>(sums + col / 2, fragments[k / 16], filter(right[0]), filter(right[1]));
        mma<T>(sums + col / 2 + 4, fragments[k / 16], filter(right[2]), filter(right[3]));
      }
    }
  }
};

// OwnRows is a warpgroup's 64 rows of a panel, which it multiplies by many others,
// transposed. wgmma is faster on the first Held columns, which are in registers.
template <class T, int Rows, int Cols, int Held, bool ByWarp, bool Compact> struct OwnRows {
  const Panel<Rows, Cols> panel;
  const int warp;
  uint32_t fragments[Held ? Held / 16 : 1][4];

  DEVICE void load() {
#pragma unroll
    for (int k = 0; k < Held; k += 16) panel.template loadFragment<true, false>(fragments[k / 16], 16 * warp, k);
  }

  // keep is for each turn of a loop that load is not in.
  DEVICE void keep() {
#ifdef WITH_WGMMA
    if constexpr (Held > 0) keepAlive(fragments);
#endif
  }

  // multiplyTransposed starts sums = this·bᵀ.
  template <int N> DEVICE void multiplyTransposed(float (&sums)[N / 2], Panel<N, Cols> b) {
#ifdef WITH_WGMMA
    if constexpr (ByWarp) return multiplyTransposedByWarp(sums, b);
    const uint64_t left = matrixDescriptor(panel.address + warp / 4 * kWarpgroupRows * 128, 16), right = matrixDescriptor(b.address, 16);
    if constexpr (Held > 0) fenceRegisters(fragments);
    wgmmaFence();
#pragma unroll
    for (int k = 0; k < Cols; k += 16) {
      auto multiply = [&](const auto& a) {
        const uint64_t from = right + Panel<N, Cols>{0}.at(0, k) / 16;
        wgmma<T, N, Major::K, Major::K>(sums, a, from, k > 0);
      };
      k < Held ? multiply(fragments[k < Held ? k / 16 : 0]) : multiply(left + Panel<Rows, Cols>{0}.at(0, k) / 16);
    }
    wgmmaCommit();
#else
    multiplyTransposedByWarp(sums, b);
#endif
  }

  template <int N> DEVICE void multiplyTransposedByWarp(float (&sums)[N / 2], Panel<N, Cols> b) {
    UNROLL_UNLESS(Compact)
    for (float& sum : sums) sum = 0;
    UNROLL_UNLESS(Compact)
    for (int k = 0; k < Cols; k += 16) {
      uint32_t left[4], right[4];
      if (k >= Held) panel.template loadFragment<true, false>(left, 16 * warp, k);
      const auto& a = k < Held ? fragments[k < Held ? k / 16 : 0] : left;
      UNROLL_UNLESS(Compact)
      for (int row = 0; row < N; row += 16) {
        b.template loadFragment<false, false>(right, row, k);
        mma<T>(sums + row / 2, a, right[0], right[1]);
        mma<T>(sums + row / 2 + 4, a, right[2], right[3]);
      }
    }
  }
};
