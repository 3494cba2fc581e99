// How a consumer's sums reach memory. Each warp passes its 16 rows through a slice of shared
// memory, a line of each at a time, so that its lanes then store adjacent elements.
#pragma once

#include "blas/pipeline/args.cuh"
#include "blas/pipeline/storage.cuh"
#include "internal/ops/philox/draw.cuh"

template <class S> struct Epilogue {
  using T = typename S::T;
  static constexpr int kSums = S::kCols / 2;
  const PipelineArgs<T>& args;
  const Job<T>& job;
  const int warp;
  const uint32_t lane = laneIndex(), slice = S::slice(warp);
  const int rows = job.sides[0].rows - 16 * warp, cols = job.sides[1].rows;

  // prefetch brings the addend into L2, while the tensor cores work.
  DEVICE void prefetch() const {
    const auto& addend = job.c.addend;
    if (job.c.beta == 0 || job.part || addend.colStep != 1 || int(lane % 16) >= rows) return;
    const T* const row = addend.data + (16 * warp + lane % 16) * addend.rowStep;
    for (int col = lane / 16 * S::kDepth; col < cols; col += 2 * S::kDepth) asm volatile("prefetch.global.L2 [%0];" ::"l"(row + col));
  }

  DEVICE void store(float (&sums)[kSums]) const {
    if (rows <= 0) return;
    if (job.part) return setAside(sums);
    finish(sums);
    if (job.c.width == kPack<T> && job.c.beta == 0) return storePacks(sums);
#pragma unroll 1
    for (int col = 0; col < cols; col += 32) {
#pragma unroll
      for (int first = 0; first < kSums; first += 16) {
        if (col == 2 * first) put(sums + first);
      }
      __syncwarp();
      job.c.width >= 4 ? blend<4>(col) : job.c.width == 2 ? blend<2>(col) : blend<1>(col);
      __syncwarp();
    }
  }

 private:
  DEVICE void setAside(const float (&sums)[kSums]) const {
    float4* const to = job.part + threadIdx.x;
#pragma unroll
    for (int i = 0; i < kSums; i += 4) {
      if (2 * i < cols) to[i / 4 * kConsumerWarps * kWarp] = make_float4(sums[i], sums[i + 1], sums[i + 2], sums[i + 3]);
    }
  }

  // sumAt is the address of one of the 16×32 sums in the slice.
  DEVICE uint32_t sumAt(uint32_t row, uint32_t col) const { return slice + row * kLineBytes + (col ^ row % 4 * 8) * 4; }

  DEVICE void put(const float* sums) const {
#pragma unroll
    for (int i = 0; i < 16; i += 2) {
      const uint32_t to = (sumAt(lane / 4, lane % 4 * 2) ^ i / 4 * 32) + i / 2 % 2 * 8 * kLineBytes;
      asm volatile("st.shared.v2.f32 [%0], {%1, %2};" ::"r"(to), "f"(sums[i]), "f"(sums[i + 1]) : "memory");
    }
  }

  // blend stores the slice in runs of N elements. It loads all its addends before it stores.
  template <int N> DEVICE void blend(int firstCol) const {
    constexpr int kLanes = 32 / N, kRuns = 16 / N;
    const int top = lane / kLanes, col = firstCol + lane % kLanes * N, height = col < cols ? rows - top : 0;
    auto corner = [&](const auto& matrix) { return matrix.data + (16 * warp + top) * matrix.rowStep + col * (N > 1 ? 1 : matrix.colStep); };
    const float alpha = job.c.alpha, beta = job.c.beta;
    float v[kRuns][N];
#pragma unroll
    for (int run = 0; run < kRuns; run++) loadWords<N>(v[run], sumAt(top + run * N, lane % kLanes * N));
    if (beta != 0) {
      const T* const from = corner(job.c.addend);
      const int64_t step = N * job.c.addend.rowStep;
      Pack<T, N> added[kRuns] = {};
#pragma unroll
      for (int run = 0; run < kRuns; run++) {
        if (run * N < height) added[run] = *reinterpret_cast<const Pack<T, N>*>(from + run * step);
      }
#pragma unroll
      for (int i = 0; i < 16; i++) v[i / N][i % N] = fma(alpha, v[i / N][i % N], beta * widen(added[i / N].at[i % N]));
    } else {
#pragma unroll
      for (int i = 0; i < 16; i++) v[i / N][i % N] = fma(alpha, v[i / N][i % N], 0.f);
    }
    T* to = corner(job.c.to);
    const int64_t step = N * job.c.to.rowStep;
#pragma unroll
    for (int run = 0; run < kRuns; run++, to += step) {
      Pack<T, N> pack;
#pragma unroll
      for (int i = 0; i < N; i++) pack.at[i] = narrow<T>(v[run][i]);
      if (run * N < height) storeGlobal(to, pack);
    }
  }

  DEVICE void finish(float (&sums)[kSums]) const {
    const Finish<T>& f = args.finish;
    if (f.bias) {
      const auto* const bias = reinterpret_cast<const Pack<T, 2>*>(f.bias + job.sides[1].row);
#pragma unroll
      for (int i = 0; i < kSums; i += 4) {
        const Pack<T, 2> pair = bias[min(colOfSum(lane, i), cols - 2) / 2];
#pragma unroll
        for (int j = 0; j < 4; j++) sums[i + j] += widen(pair.at[j % 2]);
      }
    }
    if (f.relu) {
#pragma unroll
      for (float& sum : sums) asm("max.NaN.f32 %0, %0, 0f00000000;" : "+f"(sum));
    }
    if (f.state) drop(sums);
  }

  // A block of random words serves four columns of a row, which two lanes hold. So in drop
  // one of them draws for their upper row, and the other for the lower.
  DEVICE void drop(float (&sums)[kSums]) const {
    const Finish<T>& f = args.finish;
    Draw draw;
    for (int i = 0; i < 4; i++) draw.state[i] = f.state[i];
    const uint32_t odd = lane % 2;
    const uint64_t corner = (job.sides[0].row + rowOfSum(threadIdx.x, 2 * odd)) * args.product.b.rows + job.sides[1].row + (lane & 2) * 2;
#pragma unroll
    for (int first = 0; first < kSums; first += 32) {
      if (2 * first >= cols) break;
      uint32_t kept = 0;  // four bits for every eight columns
#pragma unroll 4
      for (int eight = 0; eight < 8; eight++) {
        const auto words = draw.words(corner + 2 * first + 8 * eight);
#pragma unroll
        for (int i = 0; i < 4; i++) kept |= uint32_t(words.at[i] >= f.threshold) << (4 * eight + i);
      }
      const uint32_t other = __shfl_xor_sync(kAllLanes, kept, 1), ofRows[2] = {odd ? other >> 2 : kept, odd ? kept >> 2 : other};
#pragma unroll
      for (int i = 0; i < 32; i++) sums[first + i] = ofRows[i / 2 % 2] >> (i & ~2) & 1 ? f.scale * sums[first + i] : 0;
    }
  }

  // putRounded is put for twice as many columns, in half precision.
  DEVICE void putRounded(const float* sums) const {
    const uint32_t line = slice + lane % 16 * kLineBytes + (lane / 16 ^ lane % 8) * 16;
#pragma unroll
    for (int square = 0; square < 4; square++) {
      Pack<T, 8> pack;
#pragma unroll
      for (int i = 0; i < 8; i++) pack.at[i] = narrow<T>(sums[8 * square + i]);
      uint4 w;
      memcpy(&w, &pack, sizeof w);
      asm volatile("stmatrix.sync.aligned.m8n8.x4.shared.b16 [%0], {%1, %2, %3, %4};" ::"r"(line ^ 32 * square), "r"(w.x), "r"(w.y), "r"(w.z), "r"(w.w) : "memory");
    }
  }

  // storePacks is for rows of whole packs, and no addend. The slice then holds the results themselves.
  DEVICE void storePacks(float (&sums)[kSums]) const {
    constexpr int kSumsInSlice = S::kDepth / 2;
    const float alpha = job.c.alpha;
    const int64_t step = 4 * job.c.to.rowStep;
    const int top = lane / 8, col = lane % 8 * kPack<T>;
    T* const to = job.c.to.data + (16 * warp + top) * job.c.to.rowStep + col;
    auto packAt = [&](uint32_t row) { return S::kThirds ? sumAt(row, col) : slice + row * kLineBytes + (lane % 8 ^ row % 8) * 16; };
#pragma unroll
    for (int first = 0; first < kSums; first += kSumsInSlice) {
      if (2 * first >= cols) break;
#pragma unroll
      for (int i = first; i < first + kSumsInSlice; i++) sums[i] = fma(alpha, sums[i], 0.f);
      if constexpr (S::kThirds) put(sums + first); else putRounded(sums + first);
      __syncwarp();
      Pack<float, 4> packs[4];
#pragma unroll
      for (int run = 0; run < 4; run++) loadWords<4>(packs[run].at, packAt(top + 4 * run));
#pragma unroll
      for (int run = 0; run < 4; run++) {
        if (top + 4 * run < rows && 2 * first + col < cols) storeGlobal(reinterpret_cast<float*>(to + run * step + 2 * first), packs[run]);
      }
      __syncwarp();
    }
  }
};
