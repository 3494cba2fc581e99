// A consumer warpgroup's 64 rows of sums, in registers: their products, masks and stores.
// Of N columns a lane holds N/2 sums. Sum i is in row lane/4 + 8·halfOf(i) of its warp's
// 16, and in column i/4·8 + lane%4·2 + i%2. Rounded in pairs, they are a left operand.
#pragma once

#include "attention/internal/flash/ring.cuh"

DEVICE constexpr int halfOf(int i) { return i / 2 % 2; }

template <class T> using Pair = std::conditional_t<std::is_same_v<T, f16>, __half2, __nv_bfloat162>;

template <class T> DEVICE uint32_t roundPair(float a, float b) {
  uint32_t pair;
  if constexpr (std::is_same_v<T, f16>) {
    asm("cvt.rn.f16x2.f32 %0, %2, %1;" : "=r"(pair) : "f"(a), "f"(b));
  } else {
    asm("cvt.rn.bf16x2.f32 %0, %2, %1;" : "=r"(pair) : "f"(a), "f"(b));
  }
  return pair;
}

// roundSums rounds what value gives for each index of the sums.
template <class T, int N, class Value> DEVICE void roundSums(uint32_t (&to)[N][4], Value value) {
  EACH(i, 4 * N) {
    const float low = value(2 * i), high = value(2 * i + 1);
    to[i / 4][i % 4] = roundPair<T>(low, high);
  }
}

// awaitSums is wgmmaWait, whose loop the compiler does not always unroll.
template <int Pending, int N> DEVICE void awaitSums(float (&sums)[N]) {
  asm volatile("wgmma.wait_group.sync.aligned %0;" ::"n"(Pending) : "memory");
  EACH(i, N) asm volatile("" : "+f"(sums[i])::"memory");
}

// settle has the values computed by this point, by changing them in a branch that no launch takes. Else the
// assembler moves that work to their first use, which is after the wait for the product that should hide it.
template <int N> DEVICE void settle(float (&values)[N]) {
  if (gridDim.y == 1) return;
  EACH(i, N) values[i] = __shfl_xor_sync(kAllLanes, values[i], 1);
}

// multiplyTransposed starts sums = a·bᵀ, for 64 rows of tile m of a, and tile n of b.
template <class T, class A, class B> DEVICE void multiplyTransposed(float (&sums)[B::kRows / 2], const A& a, uint32_t m, uint32_t row, const B& b, uint32_t n) {
  const uint64_t left = matrixDescriptor(a.at(m, row), 16), right = matrixDescriptor(b.at(n), 16);
  wgmmaFence();
  EACH(k, A::kCols / 16) {
    wgmma<T, B::kRows, Major::K, Major::K>(sums, left + (k / 4 * A::kSlabBytes / 16 + k % 4 * 2), right + (k / 4 * B::kSlabBytes / 16 + k % 4 * 2), k > 0);
  }
  wgmmaCommit();
}

// multiply starts sums = a·b, or with add sums += a·b, for tile n of b.
template <class T, class B> DEVICE void multiply(float (&sums)[B::kCols / 2], uint32_t (&a)[B::kRows / 16][4], const B& b, uint32_t n, bool add) {
  const uint64_t right = matrixDescriptor(b.at(n), B::kSlabBytes);
  fenceRegisters(a), fenceRegisters(sums), wgmmaFence();
  EACH(k, B::kRows / 16) wgmma<T, B::kCols, Major::K, Major::MN>(sums, a[k], right + k * 128, add || k > 0);
  wgmmaCommit();
}

// maskRows sets to −Inf the scores that lie outside the ranges of the lane's two queries.
template <int Count> DEVICE void maskRows(float (&scores)[Count], const Span (&ranges)[2], uint32_t key) {
  // below has a bit for each of the lane's columns that come before a key.
  auto below = [&](uint32_t limit) {
    const uint32_t distance = max(int(limit - key - laneIndex() % 4 * 2), 0);
    return __funnelshift_lc(~0u, 0, distance / 8 * 2 + min(distance % 8, 2));
  };
  EACH(half, 2) {
    const uint32_t entries = below(ranges[half].hi) & ~below(ranges[half].lo);
    EACH(j, Count / 2) {
      float& score = scores[j / 2 * 4 + 2 * half + j % 2];
      score = entries >> j & 1 ? score : -INFINITY;
    }
  }
}

// maskColumns is maskRows for transposed scores, given the lane's first key.
template <int Count> DEVICE void maskColumns(float (&scores)[Count], const Statistics<2 * Count>& band, uint32_t key) {
  EACH(j, Count / 4) {
    const auto two = reinterpret_cast<const Pack<Span, 2>*>(band.ranges)[4 * j + laneIndex() % 4];
    EACH(i, 4) scores[4 * j + i] = two.at[i % 2].has(key + 8 * halfOf(i)) ? scores[4 * j + i] : -INFINITY;
  }
}

// Columns is a row of Statistics, as a lane needs it for transposed sums.
template <int Rows> struct Columns {
  Pack<float, 4> fours[Rows / 16];

  // load takes multiples of 16. Where registers are short, a part is loaded early and the rest as they are freed.
  DEVICE void load(const float (&numbers)[Rows], int from = 0, int to = Rows) {
    EACH(j, Rows / 16) if (from <= 16 * j && 16 * j < to) fours[j] = reinterpret_cast<const Pack<float, 4>*>(numbers)[4 * j + laneIndex() % 4];
  }

  DEVICE float of(int sum) const { return fours[sum / 8].at[sum % 8 / 4 * 2 + sum % 2]; }
};

// Dropper finds which of a lane's Count scores dropout leaves.
template <bool Drops, int Count> struct Dropper {
  uint32_t draw[4], kept[Count / 32];

  DEVICE explicit Dropper(const FlashArgs& args) {
    if constexpr (Drops) EACH(i, 4) draw[i] = uniform(args.dropout.draw[i]);
  }

  static DEVICE float gain(const FlashArgs& args) { return Drops ? args.dropout.gain : 1; }

  // find takes the lane's first row, and the tile's first column.
  template <bool Transposed> DEVICE void find(const FlashArgs& args, uint32_t item, uint32_t row, uint32_t col) {
    if constexpr (Drops) {
      const DropoutArgs dropout = {draw};
      const uint32_t threshold = args.dropout.threshold;
      col += laneIndex() % 4 * 2;
      EACH(word, Count / 32) {
        uint32_t bits = 0;
#pragma unroll 1
        for (int part = 0; part < 2; part++, col += 32) {
          bits >>= 16;
          EACH(call, 4) {
            const uint32_t at = col + call / 2 * 16 + call % 2;
            const auto four = Transposed ? dropout.words(item, at, row) : dropout.words(item, row, at);
            EACH(w, 4) if (four.at[w] >= threshold) bits |= 0x10000u << (call / 2 * 8 + call % 2 + (Transposed ? 2 * w : w / 2 * 2 + w % 2 * 4));
          }
        }
        kept[word] = bits;
      }
    }
  }

  DEVICE bool keeps(int i) const { return !Drops || kept[i / 32] >> i % 32 & 1; }
  DEVICE uint32_t keptOfPair(int i, uint32_t pair) const {
    if (!keeps(i)) pair &= 0xffff0000u;
    return keeps(i + 1) ? pair : pair & 0xffffu;
  }

  DEVICE float ifKept(int i, float v) const { return keeps(i) ? v : 0; }
};

// exchange swaps b of the lanes whose bit is clear with a of their partners.
DEVICE void exchange(uint32_t& a, uint32_t& b, int bit) {
  const bool upper = threadIdx.x & bit;
  const uint32_t received = __shfl_xor_sync(kAllLanes, upper ? a : b, bit);
  a = upper ? received : a, b = upper ? b : received;
}

// storeRows writes a warp's Count sums, which value gives, from a row and a column on. It marks the rows if a result is
// not finite, or if a lane doubts its own. A guarded launch stores only marked rows. It returns whether it has stored.
template <class T, int Count, class Value>
DEVICE bool storeRows(const FlashArgs& args, Operand o, uint32_t item, uint32_t row, uint32_t col, Value value, bool doubts = false) {
  if (row >= args.rowsOf(o) || args.guarded && !uniform(args.markOf(o, item, row))) return false;
  Pair<T> zeros[2] = {};
  col += laneIndex() % 4 * 8;
  char* const first = args.rowOf(o, item, row + laneIndex() / 4) + col * sizeof(T);
  EACH(half, 2) {
    char* const to = first + 8 * half * args.operands[o].step;
    const uint32_t width = row + laneIndex() / 4 + 8 * half < args.rowsOf(o) ? args.widthOf(o) : 0;
    EACH(j, Count / 16) {
      uint32_t pairs[4];
      EACH(k, 4) {
        const int i = 16 * j + 4 * k + 2 * half;
        pairs[k] = roundPair<T>(value(i), value(i + 1));
        zeros[k % 2] = __hfma2(reinterpret_cast<Pair<T>&>(pairs[k]), Pair<T>{}, zeros[k % 2]);
      }
      // A quad transposes its pairs, so that each lane has 16 adjacent bytes.
      exchange(pairs[0], pairs[1], 1), exchange(pairs[2], pairs[3], 1), exchange(pairs[0], pairs[2], 2), exchange(pairs[1], pairs[3], 2);
      if (col + 32 * j < width) __stcs(reinterpret_cast<uint4*>(to + 64 * j), {pairs[0], pairs[1], pairs[2], pairs[3]});
    }
  }
  if (!args.guarded && (doubts || !__hbeq2(zeros[0], zeros[1]))) args.markOf(o, item, row) = args.spoiled[0] = args.spoiled[1 + args.group.divide(item)] = 1;
  return true;
}
