// wgmma: the asynchronous matrix products of a warpgroup, on sm_90a.
#pragma once

#include "internal/kernel/ampere.cuh"

// matrixDescriptor describes a matrix in shared memory to wgmma: swizzled lines of
// 128 bytes, eight lines to 1,024 bytes, and the next 64 columns a slab on.
DEVICE uint64_t matrixDescriptor(uint32_t address, uint32_t slabBytes) {
  constexpr uint64_t kEightLines = 1024 / 16, kSwizzle128 = 1;
  return (kSwizzle128 << 62) | (kEightLines << 32) | (address / 16 + (slabBytes / 16 << 16));
}

#define SUMS4(i) "+f"(sums[i]), "+f"(sums[i + 1]), "+f"(sums[i + 2]), "+f"(sums[i + 3])
#define SUMS16(i) SUMS4(i), SUMS4(i + 4), SUMS4(i + 8), SUMS4(i + 12)
#define SUMS_32 SUMS16(0)
#define SUMS_64 SUMS_32, SUMS16(16)
#define SUMS_128 SUMS_64, SUMS16(32), SUMS16(48)
#define TEN(t) ", %" #t "0, %" #t "1, %" #t "2, %" #t "3, %" #t "4, %" #t "5, %" #t "6, %" #t "7, %" #t "8, %" #t "9"
#define FIRST_TEN "{%0, %1, %2, %3, %4, %5, %6, %7, %8, %9"
#define TEXT_32 FIRST_TEN ", %10, %11, %12, %13, %14, %15}, "
#define TEXT_64 FIRST_TEN TEN(1) TEN(2) ", %30, %31}, "
#define TEXT_128 FIRST_TEN TEN(1) TEN(2) TEN(3) TEN(4) TEN(5) ", %60, %61, %62, %63}, "
#define WGMMA_OF(type, n, operands, ...) \
  asm volatile("wgmma.mma_async.sync.aligned.m64n" #n "k16.f32." type "." type " " TEXT_##n operands ";" : SUMS_##n : __VA_ARGS__)
#define WGMMA(n, ...)                                             \
  if constexpr (N == n && std::is_same_v<T, f16>) WGMMA_OF("f16", n, __VA_ARGS__); \
  if constexpr (N == n && std::is_same_v<T, bf16>) WGMMA_OF("bf16", n, __VA_ARGS__)

// wgmmaAdd starts sums += a·b, for a of 64×16 and b of 16×N, whose lines are its rows.
template <class T, int N> DEVICE void wgmmaAdd(float* sums, const uint32_t (&a)[4], uint64_t b) {
  WGMMA(64, "{%32, %33, %34, %35}, %36, 1, 1, 1, 1", "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "l"(b));
  WGMMA(128, "{%64, %65, %66, %67}, %68, 1, 1, 1, 1", "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "l"(b));
}

// wgmmaTransposed starts sums = a·bᵀ, or with Add sums += a·bᵀ, for a of 64×16 and b of N×16.
template <class T, int N, bool Add> DEVICE void wgmmaTransposed(float* sums, uint64_t a, uint64_t b) {
  WGMMA(32, "%16, %17, %18, 1, 1, 0, 0", "l"(a), "l"(b), "n"(int(Add)));
  WGMMA(64, "%32, %33, %34, 1, 1, 0, 0", "l"(a), "l"(b), "n"(int(Add)));
}

template <class T, int N, bool Add> DEVICE void wgmmaTransposed(float* sums, const uint32_t (&a)[4], uint64_t b) {
  WGMMA(64, "{%32, %33, %34, %35}, %36, %37, 1, 1, 0", "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "l"(b), "n"(int(Add)));
}

// fenceRegisters keeps the compiler from moving work on the sums across this point.
template <int N> DEVICE void fenceRegisters(float (&sums)[N]) {
#pragma unroll
  for (float& sum : sums) asm volatile("" : "+f"(sum)::"memory");
}

template <int N> DEVICE void fenceRegisters(uint32_t (&fragments)[N][4]) {
#pragma unroll
  for (auto& s : fragments) asm volatile("" : "+r"(s[0]), "+r"(s[1]), "+r"(s[2]), "+r"(s[3])::"memory");
}

// keepAlive is for an operand that a loop reads and never writes. The assembler
// of CUDA 12.9 gives such registers away after their first use, so they are
// written here, in a branch that no launch takes.
template <int N> DEVICE void keepAlive(uint32_t (&fragments)[N][4]) {
  if (gridDim.y == 1) return;
#pragma unroll
  for (int i = 0; i < 4 * N; i++) fragments[i / 4][i % 4] = __shfl_xor_sync(kAllLanes, fragments[i / 4][i % 4], 1);
}

// A product's instructions go between wgmmaFence and wgmmaCommit.
DEVICE void wgmmaFence() { asm volatile("wgmma.fence.sync.aligned;" ::: "memory"); }
DEVICE void wgmmaCommit() { asm volatile("wgmma.commit_group.sync.aligned;" ::: "memory"); }

// wgmmaWait waits for all but the last Pending products, of which sums is one.
template <int Pending, int N> DEVICE void wgmmaWait(float (&sums)[N]) {
  asm volatile("wgmma.wait_group.sync.aligned %0;" ::"n"(Pending) : "memory");
  fenceRegisters(sums);
}

// fenceAsyncProxy lets wgmma and TMA see what the thread wrote, after the next barrier.
DEVICE void fenceAsyncProxy() { asm volatile("fence.proxy.async.shared::cta;" ::: "memory"); }
