// The splitters and the consumers for float32, which multiply the thirds of internal/kernel/thirds.cuh.
//
// The tensor cores truncate their sums. So the products of the high thirds leave them after
// every 32 terms, for ordinary additions. The other five are 256 times smaller, and have sums
// of their own, which stay longer. A sum that is not finite is computed again on the CUDA cores.
//
// The CUDA cores round a short sum so seldom that this could be worse. So there the high
// products leave after every 16 terms, and what their additions lose is kept too.
#pragma once

#include "blas/pipeline/args.cuh"
#include "blas/pipeline/storage.cuh"
#include "internal/kernel/thirds.cuh"

// termOf says which of eight terms wgmma gets as element e of pair i. Any order will do that
// a and b share, and with these the consumers read a without bank conflicts.
template <Major A> DEVICE constexpr int termOf(int i, int e) { return A == Major::K ? i + 4 * e : 2 * i + e; }

// A plane has a line of 64 bytes for each column of the tile, swizzled.
constexpr int kPlaneLineBytes = 64;

DEVICE uint64_t planeDescriptor(uint32_t address) {
  constexpr uint64_t kEightLines = 8 * kPlaneLineBytes / 16, kSwizzle64 = 2;
  return (kSwizzle64 << 62) | (kEightLines << 32) | (1 << 16) | address / 16;
}

// splitEight gives a pack of each plane to put(offset, pack), for eight terms of a column.
template <class S, Major A, class Put> DEVICE void splitEight(const float (&v)[8], uint32_t col, uint32_t eight, Put put) {
  Pack<uint32_t, 4> packs[3];
#pragma unroll
  for (int i = 0; i < 4; i++) splitPair(v[termOf<A>(i, 0)], v[termOf<A>(i, 1)], [&](int third, uint32_t pair) { packs[third].at[i] = pair; });
#pragma unroll
  for (int third = kHigh; third <= kLow; third++) put(col * kPlaneLineBytes + (eight ^ col / 2 % 4) * 16 + third * S::kPlaneBytes, packs[third]);
}

// splitOnce is for a b that many tiles use. Its block makes the planes of one step, in global memory.
template <class S> DEVICE void splitOnce(const PipelineArgs<f32>& args) {
  const Product<f32>& p = args.product;
  const uint32_t steps = uint32_t(p.k + S::kDepth - 1) / S::kDepth, column = blockIdx.x / steps, col = threadIdx.x / 4, eight = threadIdx.x % 4;
  const int64_t row = column % p.across * S::kCols + col, first = blockIdx.x % steps * S::kDepth + 8 * eight;
  const float* const from = p.b.data + column / p.across * args.itemSteps[2] + row * p.b.rowStep + first * p.b.kStep;
  float v[8];
#pragma unroll
  for (int i = 0; i < 8; i++) v[i] = row < p.b.rows && first + i < p.k ? from[i * p.b.kStep] : 0;
  char* const to = args.planes + int64_t(blockIdx.x) * 3 * S::kPlaneBytes;
  auto put = [&](uint32_t offset, Pack<uint32_t, 4> pack) { storeGlobal(reinterpret_cast<uint32_t*>(to + offset), pack); };
  p.a.alongK ? splitEight<S, Major::K>(v, col, eight, put) : splitEight<S, Major::MN>(v, col, eight, put);
}

template <class S, Major B> DEVICE void loadEight(float (&v)[8], uint32_t stage, uint32_t col, uint32_t eight) {
  if constexpr (B == Major::K) {
    const uint32_t from = stage + col * kLineBytes + (2 * eight ^ col % 8) * 16;
    loadWords<4>(v, from), loadWords<4>(v + 4, from ^ 16);
  } else {
    const uint32_t from = stage + col / S::kDepth * S::kBoxBytes + 8 * eight * kLineBytes + col % S::kDepth * 4;
#pragma unroll
    for (int i = 0; i < 8; i++) v[i] = loadWord((from ^ 16 * i) + i * kLineBytes);
  }
}

// splitStages is the splitters' work for any other b, which wgmma can take only from shared memory.
template <class S> DEVICE void splitStages() {
  constexpr int kEights = S::kCols * S::kDepth / 8 / kWarpgroup;
  const uint32_t col = threadIdx.x % S::kCols, firstEight = threadIdx.x % kWarpgroup / S::kCols * kEights;
  auto stages = S::stageRing();
  auto planes = S::planeRing();
  S::eachJob([&](const Job<f32>& job) {
    withMajors(job, [&](auto a, auto b) {
#pragma unroll 1
      for (int left = job.terms; left > 0; left -= S::kDepth, stages.advance(), planes.advance()) {
        stages.awaitFull(), planes.awaitEmpty();
        float v[2][8];
        loadEight<S, b>(v[0], S::stage(stages.slot, 1), col, firstEight);
#pragma unroll
        for (int i = 0; i < kEights; i++) {
          if (i + 1 < kEights) loadEight<S, b>(v[(i + 1) % 2], S::stage(stages.slot, 1), col, firstEight + i + 1);
          splitEight<S, a>(v[i % 2], col, firstEight + i, [&](uint32_t offset, Pack<uint32_t, 4> p) {
            asm volatile("st.shared.v4.b32 [%0], {%1, %2, %3, %4};" ::"r"(S::planes(planes.slot) + offset), "r"(p.at[0]), "r"(p.at[1]), "r"(p.at[2]), "r"(p.at[3]) : "memory");
          });
        }
        fenceAsyncProxy();
        arriveAsWarp(planes.full()), arrive(stages.empty());
      }
    });
  });
}

// exactSum stops at a NaN, so that operands full of them cost little.
DEVICE float exactSum(const Job<f32>& job, int row, int col) {
  const Side &a = job.sides[0], &b = job.sides[1];
  auto start = [](const Side& s, int64_t row) { return s.data + row * (s.alongK ? s.step : 4); };
  const char *x = start(a, row), *y = start(b, col);
  const int64_t xStep = a.alongK ? 4 : a.step, yStep = b.alongK ? 4 : b.step;
  double sum = 0;
#pragma unroll 1
  for (int left = job.terms; left > 0 && sum == sum; left -= 8) {
#pragma unroll
    for (int i = 0; i < 8; i++, x += xStep, y += yStep) {
      auto at = [&](const char* p) { return double(i < left ? *reinterpret_cast<const float*>(p) : 0.f); };
      sum = fma(at(x), at(y), sum);
    }
  }
  return sum;
}

template <class S> struct ThirdsConsumer {
  static constexpr int kSums = S::kCols / 2;
  const PipelineArgs<f32>& args;
  const int warp;
  decltype(S::stageRing()) stages = S::stageRing();
  decltype(S::planeRing()) planes = S::planeRing();

  // Fragments are the thirds of a warp's 16 rows of a stage, for two instructions of 16 terms each.
  using Fragments = uint32_t[3][2][4];

  DEVICE void takeA(Fragments& a, bool alongK) {
    const uint32_t lane = laneIndex(), stage = S::stage(stages.slot, 0);
    uint32_t words[4][4];  // for each eight terms, a pair of the upper row and one of the lower
    stages.awaitFull();
    if (alongK) {
      const uint32_t from = stage + (16 * warp + lane % 8 + lane / 16 * 8) * kLineBytes + (lane / 8 % 2 ^ lane % 8) * 16;
#pragma unroll
      for (int eight = 0; eight < 4; eight++) load_square<false>(words[eight], from ^ 32 * eight);
    } else {
      const uint32_t term = termOf<Major::MN>(lane % 4, 0);
      const uint32_t from = stage + warp / 2 * S::kBoxBytes + term * kLineBytes + ((warp % 2 * 16 + lane / 4) * 4 ^ term * 16);
#pragma unroll
      for (int i = 0; i < 16; i++) words[i / 4][i % 4] = __float_as_uint(loadWord((from ^ i % 4 * 16) + (i / 4 * 8 + i % 2) * kLineBytes));
    }
#pragma unroll
    for (int i = 0; i < 8; i++) {
      const uint32_t* pair = &words[i / 2][i % 2 * 2];
      splitPair(__uint_as_float(pair[0]), __uint_as_float(pair[1]), [&](int third, uint32_t pair) { a[third][i / 4][i % 4] = pair; });
    }
    fenceRegisters(a[kHigh]), fenceRegisters(a[kMiddle]), fenceRegisters(a[kLow]);
    if (!S::kOnce) release();
  }

  DEVICE void release() { arrive(stages.empty()), stages.advance(); }

  // Thirds are those of a step, of both operands.
  struct Thirds {
    const Fragments& a;
    const uint64_t b;

    template <int N> DEVICE void multiply(float (&to)[N], Third ofA, Third ofB, int k, int col, bool add) const {
      wgmma<bf16, 2 * N, Major::K, Major::K>(to, a[ofA][k], b + (ofB * S::kPlaneBytes + col * kPlaneLineBytes + 32 * k) / 16, add);
    }

    DEVICE void multiplySmall(float (&small)[kSums], int k, bool add) const {
      multiply(small, kLow, kHigh, k, 0, add), multiply(small, kHigh, kLow, k, 0, true), multiply(small, kMiddle, kMiddle, k, 0, true);
      multiply(small, kMiddle, kHigh, k, 0, true), multiply(small, kHigh, kMiddle, k, 0, true);
    }
  };

  DEVICE Thirds awaitB(const Fragments& a) {
    if (!S::kOnce) planes.awaitFull();
    return {a, planeDescriptor(S::kOnce ? S::stage(stages.slot, 1) : S::planes(planes.slot))};
  }

  DEVICE void releaseB() {
    if (S::kOnce) return release();
    arriveAsWarp(planes.empty());
    planes.advance();
  }

  // step takes the high products 64 columns at a time, for lack of registers, and adds
  // them to the sums while the tensor cores are busy with the small ones.
  DEVICE void step(float (&sums)[kSums], float (&high)[32], float (&small)[kSums], const Fragments& a, bool add) {
    constexpr int kHalves = S::kCols / 64;
    const Thirds t = awaitB(a);
#pragma unroll
    for (int half = 0; half < kHalves; half++) {
      wgmmaFence();
      t.multiply(high, kHigh, kHigh, 0, 64 * half, false), t.multiply(high, kHigh, kHigh, 1, 64 * half, true);
      wgmmaCommit();
#pragma unroll
      for (int k = half; k < half + 2 / kHalves; k++) t.multiplySmall(small, k, add || k > 0);
      wgmmaCommit();
      half + 1 < kHalves ? wgmmaWait<1>(high) : wgmmaWait<0>(high);
#pragma unroll
      for (int i = 0; i < 32; i++) sums[32 * half + i] += high[i];
      fenceRegisters(sums);
    }
    fenceRegisters(small);
    releaseB();
  }

  // sumShort is for the narrow tile, which has the registers.
  DEVICE void sumShort(float (&sums)[kSums], float (&first)[kSums], int terms, bool alongK) {
    float second[kSums], small[kSums], lost[kSums] = {};
    auto promote = [&](const float (&high)[kSums]) {
#pragma unroll
      for (int i = 0; i < kSums; i++) {
        const float sum = sums[i] + high[i];
        lost[i] += high[i] - (sum - sums[i]), sums[i] = sum;
      }
    };
    int done = 0;
#pragma unroll 1
    do {
      Fragments a;
      takeA(a, alongK);
      const Thirds t = awaitB(a);
      wgmmaFence();
      t.multiply(first, kHigh, kHigh, 0, 0, false), t.multiply(second, kHigh, kHigh, 1, 0, false);
      wgmmaCommit();
      t.multiplySmall(small, 0, done > 0), t.multiplySmall(small, 1, true);
      wgmmaCommit();
      wgmmaWait<1>(first), fenceRegisters(second);
      promote(first), promote(second);
      fenceRegisters(sums), fenceRegisters(lost), wgmmaWait<0>(small);
      releaseB();
    } while ((done += S::kDepth) < terms);
#pragma unroll
    for (int i = 0; i < kSums; i++) sums[i] += small[i] + lost[i];
  }

  DEVICE void multiply(float (&sums)[kSums], const Job<f32>& job) {
    constexpr int kSmallTerms = 1024;  // Their truncations would show in a sum some hundred times as long.
    const bool alongK = uniform<int>(job.sides[0].alongK);
    float high[32];  // In a narrower scope the compiler lets it share local memory with the copy of redo.
    int left = uniform(job.terms);
    if constexpr (S::kCols == kShortSumCols) {
      if (left > 0 && left < kShortSum) sumShort(sums, high, left, alongK), left = 0;
    }
#pragma unroll 1
    while (left > 0) {
      float small[kSums];
      const int stop = max(left - kSmallTerms, 0);
      bool add = false;
#pragma unroll 1
      do {
        Fragments a;
        takeA(a, alongK);
        step(sums, high, small, a, add);
        add = true, left -= S::kDepth;
      } while (left > stop);
#pragma unroll
      for (int i = 0; i < kSums; i++) sums[i] += small[i];
    }
    float zeros[4] = {};  // unless a sum is not finite
#pragma unroll
    for (int i = 0; i < kSums; i++) sums[i] *= 1 / (kThirdsScale * kThirdsScale), zeros[i % 4] = fma(sums[i], 0.f, zeros[i % 4]);
    if (zeros[0] + zeros[1] + zeros[2] + zeros[3] != 0) redo(sums, job);
    __syncwarp();
  }

  DEVICE void redo(float (&sums)[kSums], const Job<f32>& job) const {
    float copy[kSums];  // in local memory, which a loop can index
#pragma unroll
    for (int i = 0; i < kSums; i++) copy[i] = sums[i];
#pragma unroll 1
    for (int i = 0; i < kSums; i++) {
      const int row = rowOfSum(threadIdx.x, i), col = colOfSum(threadIdx.x, i);
      if (!isfinite(copy[i]) && row < job.sides[0].rows && col < job.sides[1].rows) copy[i] = exactSum(job, row, col);
    }
#pragma unroll
    for (int i = 0; i < kSums; i++) sums[i] = copy[i];
  }
};
