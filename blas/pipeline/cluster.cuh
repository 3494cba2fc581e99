// The instructions by which the blocks of a cluster work together.
#pragma once

#include "internal/kernel/common.cuh"

DEVICE void syncCluster() { asm volatile("barrier.cluster.arrive.aligned; barrier.cluster.wait.aligned;" ::: "memory"); }

// arriveInBlock arrives at the barrier that has the same place in a block of the cluster.
DEVICE void arriveInBlock(uint32_t barrier, uint32_t block) {
  asm volatile("{ .reg .b32 there; mapa.shared::cluster.u32 there, %0, %1; mbarrier.arrive.shared::cluster.b64 _, [there]; }" ::"r"(barrier), "r"(block) : "memory");
}

// tmaMulticast is tmaLoad for each block whose bit is set, to the same place and barrier there.
DEVICE void tmaMulticast(uint32_t to, const void* map, int4 corner, uint32_t barrier, uint16_t blocks) {
  asm volatile("cp.async.bulk.tensor.4d.shared::cluster.global.mbarrier::complete_tx::bytes.multicast::cluster [%0], [%1, {%2, %3, %4, %5}], [%6], %7;"
               ::"r"(to), "l"(map), "r"(corner.x), "r"(corner.y), "r"(corner.z), "r"(corner.w), "r"(barrier), "h"(blocks) : "memory");
}
