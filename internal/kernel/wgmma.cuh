// wgmma: the asynchronous matrix products of a warpgroup, on sm_90a.
#pragma once

#include "internal/kernel/ampere.cuh"

constexpr int kWarpgroup = 4 * kWarp;

// matrixDescriptor describes a matrix in shared memory to wgmma: swizzled lines of
// 128 bytes, eight lines to 1,024 bytes, and the next 64 columns a slab on.
DEVICE uint64_t matrixDescriptor(uint32_t address, uint32_t slabBytes) {
  constexpr uint64_t kEightLines = 1024 / 16, kSwizzle128 = 1;
  return (kSwizzle128 << 62) | (kEightLines << 32) | (address / 16 + (slabBytes / 16 << 16));
}

// An instruction lists each of its registers, so these macros spell out one for each N.
// SUMS_N binds a thread's N/2 sums, TEXT_N names them, and INPUTS_N numbers the operands after them.
#define SUMS4(i) "+f"(sums[i]), "+f"(sums[i + 1]), "+f"(sums[i + 2]), "+f"(sums[i + 3])
#define SUMS16(i) SUMS4(i), SUMS4(i + 4), SUMS4(i + 8), SUMS4(i + 12)
#define SUMS_32 SUMS16(0)
#define SUMS_64 SUMS_32, SUMS16(16)
#define SUMS_128 SUMS_64, SUMS16(32), SUMS16(48)
#define SUMS_192 SUMS_128, SUMS16(64), SUMS16(80)
#define SUMS_256 SUMS_192, SUMS16(96), SUMS16(112)
#define SIX(t) ", %" #t "0, %" #t "1, %" #t "2, %" #t "3, %" #t "4, %" #t "5"
#define TEN(t) SIX(t) ", %" #t "6, %" #t "7, %" #t "8, %" #t "9"
#define FIRST_TEN "%0, %1, %2, %3, %4, %5, %6, %7, %8, %9"
#define FIRST_NINETY FIRST_TEN TEN(1) TEN(2) TEN(3) TEN(4) TEN(5) TEN(6) TEN(7) TEN(8)
#define TEXT_32 FIRST_TEN SIX(1)
#define TEXT_64 FIRST_TEN TEN(1) TEN(2) ", %30, %31"
#define TEXT_128 FIRST_TEN TEN(1) TEN(2) TEN(3) TEN(4) TEN(5) ", %60, %61, %62, %63"
#define TEXT_192 FIRST_NINETY SIX(9)
#define TEXT_256 FIRST_NINETY TEN(9) TEN(10) TEN(11) SIX(12) ", %126, %127"
#define INPUTS_32(f) f(16, 17, 18, 19, 20, 21, 22)
#define INPUTS_64(f) f(32, 33, 34, 35, 36, 37, 38)
#define INPUTS_128(f) f(64, 65, 66, 67, 68, 69, 70)
#define INPUTS_192(f) f(96, 97, 98, 99, 100, 101, 102)
#define INPUTS_256(f) f(128, 129, 130, 131, 132, 133, 134)
#define ADD(add, ...) "setp.ne.b32 add, %" #add ", 0; "
#define A_SHARED(add, b, transB, a, transA, ...) "%" #a ", %" #b ", add, 1, 1, %" #transA ", %" #transB
#define A_REGISTERS(add, b, transB, a0, a1, a2, a3) "{%" #a0 ", %" #a1 ", %" #a2 ", %" #a3 "}, %" #b ", add, 1, 1, %" #transB
#define WGMMA_OF(type, n, form, ...)                                                                            \
  if constexpr (N == n && std::is_same_v<T, type>)                                                              \
  asm volatile("{ .reg .pred add; " INPUTS_##n(ADD) "wgmma.mma_async.sync.aligned.m64n" #n "k16.f32." #type "." #type \
               " {" TEXT_##n "}, " INPUTS_##n(form) "; }"                                                       \
               : SUMS_##n : "r"(int(add)), "l"(b), "n"(int(B)), __VA_ARGS__)
#define WGMMA_N(n, ...) WGMMA_OF(f16, n, __VA_ARGS__); WGMMA_OF(bf16, n, __VA_ARGS__)
#define WGMMA(...)                                                                 \
  static_assert(N == 32 || N == 64 || N == 128 || N == 192 || N == 256);           \
  WGMMA_N(32, __VA_ARGS__); WGMMA_N(64, __VA_ARGS__); WGMMA_N(128, __VA_ARGS__); \
  WGMMA_N(192, __VA_ARGS__); WGMMA_N(256, __VA_ARGS__)

// Major is the axis that runs along the lines of an operand in shared memory: that of the sum, or the other.
enum class Major { K, MN };

// wgmma starts sums = a·b, or with add sums += a·b, for a of 64×16 and b of 16×N. Each is a descriptor.
template <class T, int N, Major A, Major B> DEVICE void wgmma(float* sums, uint64_t a, uint64_t b, bool add) {
  WGMMA(A_SHARED, "l"(a), "n"(int(A)));
}

// This one takes a from registers, laid out as for mma, and so is always K-major there.
template <class T, int N, Major A, Major B> DEVICE void wgmma(float* sums, const uint32_t (&a)[4], uint64_t b, bool add) {
  static_assert(A == Major::K);
  WGMMA(A_REGISTERS, "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]));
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

// A warpgroup gives up registers, or waits to get them, until each of its threads has N.
template <int N> DEVICE void releaseRegisters() { asm volatile("setmaxnreg.dec.sync.aligned.u32 %0;" ::"n"(N)); }
template <int N> DEVICE void claimRegisters() { asm volatile("setmaxnreg.inc.sync.aligned.u32 %0;" ::"n"(N)); }

// fenceAsyncProxy lets wgmma and TMA see what the thread wrote, after the next barrier.
DEVICE void fenceAsyncProxy() { asm volatile("fence.proxy.async.shared::cta;" ::: "memory"); }
