// TMA, the tensor memory accelerator of sm_90, and the mbarriers that count its bytes.
#pragma once

#include "internal/kernel/common.cuh"

// electOne is true in one lane of the warp.
DEVICE bool electOne() {
  uint32_t chosen;
  asm volatile("{ .reg .pred p; elect.sync _|p, 0xffffffff; selp.u32 %0, 1, 0, p; }" : "=r"(chosen));
  return chosen;
}

// A barrier's phase ends once so many threads have arrived, and the bytes that they expect have come.
DEVICE void initBarrier(uint32_t barrier, uint32_t arrivals = 1) {
  asm volatile("mbarrier.init.shared::cta.b64 [%0], %1;" ::"r"(barrier), "r"(arrivals) : "memory");
}

DEVICE void arrive(uint32_t barrier) { asm volatile("mbarrier.arrive.shared::cta.b64 _, [%0];" ::"r"(barrier) : "memory"); }

// arriveAfterCopies arrives once the thread's copy_async calls so far have ended.
DEVICE void arriveAfterCopies(uint32_t barrier) { asm volatile("cp.async.mbarrier.arrive.noinc.shared::cta.b64 [%0];" ::"r"(barrier) : "memory"); }

// expectBytes arrives too.
DEVICE void expectBytes(uint32_t barrier, uint32_t bytes) {
  asm volatile("mbarrier.arrive.expect_tx.shared::cta.b64 _, [%0], %1;" ::"r"(barrier), "r"(bytes) : "memory");
}

// awaitBarrier waits for the end of an even or an odd phase.
DEVICE void awaitBarrier(uint32_t barrier, uint32_t parity) {
  asm volatile("{ .reg .pred p; again: mbarrier.try_wait.parity.shared::cta.b64 p, [%0], %1; @!p bra again; }" ::"r"(barrier), "r"(parity) : "memory");
}

// tmaLoad starts to copy the box of a tensor map that starts at a corner.
DEVICE void tmaLoad(uint32_t to, const void* map, int4 corner, uint32_t barrier) {
  asm volatile("cp.async.bulk.tensor.4d.shared::cluster.global.mbarrier::complete_tx::bytes [%0], [%1, {%2, %3, %4, %5}], [%6];"
               ::"r"(to), "l"(map), "r"(corner.x), "r"(corner.y), "r"(corner.z), "r"(corner.w), "r"(barrier) : "memory");
}

// This one is a plain bulk copy, of a multiple of 16 bytes.
DEVICE void tmaLoad(void* to, const void* from, uint32_t bytes, uint32_t barrier) {
  asm volatile("cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes [%0], [%1], %2, [%3];"
               ::"r"(uint32_t(__cvta_generic_to_shared(to))), "l"(from), "r"(bytes), "r"(barrier) : "memory");
}
