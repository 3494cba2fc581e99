// The instructions of sm_80 and later that feed and drive the tensor cores.
// Addresses of 32 bits are in shared memory.
#pragma once

#include <type_traits>

#include "internal/kernel/common.cuh"

// copy_async starts to copy the first bytes of kBytes, and clears the rest.
template <int kBytes> DEVICE void copy_async(uint32_t to, const void* from, int bytes) {
  if constexpr (kBytes == 16) {
    asm volatile("cp.async.cg.shared.global.L2::128B [%0], [%1], 16, %2;" ::"r"(to), "l"(from), "r"(bytes));
  } else {
    asm volatile("cp.async.ca.shared.global.L2::128B [%0], [%1], %3, %2;" ::"r"(to), "l"(from), "r"(bytes), "n"(kBytes));
  }
}

// commit_copies makes a group of the thread's copies since the last one.
DEVICE void commit_copies() { asm volatile("cp.async.commit_group;"); }

// await_copies waits for all but the thread's last Pending groups.
template <int Pending> DEVICE void await_copies() { asm volatile("cp.async.wait_group %0;" ::"n"(Pending) : "memory"); }

// load_square reads four 8×8 matrices of 16-bit elements. Each lane names one line.
template <bool Transposed> DEVICE void load_square(uint32_t (&to)[4], uint32_t line) {
  if constexpr (Transposed) {
    asm volatile("ldmatrix.sync.aligned.m8n8.x4.trans.shared.b16 {%0, %1, %2, %3}, [%4];"
                 : "=r"(to[0]), "=r"(to[1]), "=r"(to[2]), "=r"(to[3]) : "r"(line));
  } else {
    asm volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0, %1, %2, %3}, [%4];"
                 : "=r"(to[0]), "=r"(to[1]), "=r"(to[2]), "=r"(to[3]) : "r"(line));
  }
}

// mma adds the product of 16×16 and 16×8 half-precision matrices to a lane's four of 16×8 sums.
template <class T> DEVICE void mma(float* sums, const uint32_t (&a)[4], uint32_t b0, uint32_t b1) {
#define MMA(type)                                                                                                        \
  asm("mma.sync.aligned.m16n8k16.row.col.f32." type "." type ".f32 {%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, "        \
      "{%0, %1, %2, %3};"                                                                                                \
      : "+f"(sums[0]), "+f"(sums[1]), "+f"(sums[2]), "+f"(sums[3]) : "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "r"(b0), "r"(b1))
  if constexpr (std::is_same_v<T, f16>) {
    MMA("f16");
  } else {
    MMA("bf16");
  }
#undef MMA
}

// fast_exp2 is one instruction. Results below the normal numbers become 0.
DEVICE float fast_exp2(float x) {
  asm("ex2.approx.ftz.f32 %0, %0;" : "+f"(x));
  return x;
}
