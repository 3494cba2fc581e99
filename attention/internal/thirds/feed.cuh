// How slabs reach a block: its own tile's once, and the other side's through a ring.
#pragma once

#include "attention/internal/thirds/steps.cuh"
#include "attention/internal/thirds/variants.go.cuh"
#include "internal/kernel/tma.cuh"
#include "internal/kernel/wgmma.cuh"

// Variant is what a kernel knows when it is compiled, as variants.go explains.
template <bool ByKeys, bool KeySums, bool ValueSums, int Slabs, int Kept, int Ring> struct Variant {
  static constexpr bool kByKeys = ByKeys, kSumsKeys = KeySums, kSumsValues = ValueSums, kForward = !ByKeys && ValueSums;
  static constexpr int kSlabs = Slabs, kKept = Kept, kRing = Ring;
  // Whether the tile's own slabs of kValue find no room, and come again in each step.
  static constexpr bool kReloads = KeySums && Kept < 2 * Slabs;
  static_assert(Kept >= Slabs && Ring >= (KeySums ? Slabs : 1) && Ring >= 2, "a step must fit");
  static_assert(Ring <= 2 * (kFactsInFlight - 1), "a step has at least two slabs");
  static_assert(Slabs == 1 || !(KeySums && ValueSums), "the registers hold no more");
};

extern __shared__ __align__(1024) char feedMemory[];

// Feed has the slabs of each step in the order that they are used. A step is one tile of the other side.
// All threads make each call, and one of them starts the copies.
template <class V> class Feed {
  struct Memory {
    Slab kept[V::kKept], ring[V::kRing];
    Facts facts[kFactsInFlight];
    uint64_t keptBarrier, barriers[V::kRing];
  };
  static_assert(sizeof(Memory) <= (V::kKept + V::kRing) * kSlabBytes + kFactsInFlight * kFactsBytes + kBarrierBytes, "the launch gives that much");

  static DEVICE Memory& memory() { return *reinterpret_cast<Memory*>(feedMemory); }
  static DEVICE uint32_t address(const void* p) { return __cvta_generic_to_shared(p); }

  const ThirdsArgs& args;
  const Side &own = V::kByKeys ? args.keys : args.queries, &other = V::kByKeys ? args.queries : args.keys;
  const uint32_t ownTile;
  std::conditional_t<V::kByKeys, AskingTiles, ReachedTiles> tiles{args, ownTile};
  int32_t tile = tiles.next();  // from which the next copy is, or −1
  uint32_t place = 0;           // of that copy in its step
  uint32_t begun = 0, released = 0;

  DEVICE const Slab* slabOf(const Side& side, uint32_t tile, uint32_t i) const { return side.slabs + uint64_t(tile) * side.tileSlabs + i; }

  // The gradients of the scores need the slabs of kValue first, and those of kKey to the end.
  DEVICE void copyInto(uint32_t slot) {
    if (tile < 0) return;
    const uint32_t ofValues = (1 + V::kReloads) * args.valueSlabs;
    if (threadIdx.x == 0) {
      const uint32_t i = !V::kSumsKeys ? place : place < ofValues ? args.keySlabs + place / (1 + V::kReloads) : place - ofValues;
      const Slab* const from = V::kReloads && place < ofValues && place % 2 ? slabOf(own, ownTile, i) : slabOf(other, tile, i);
      const uint32_t barrier = address(&memory().barriers[slot]);
      expectBytes(barrier, sizeof(Slab) + (place == 0) * sizeof(Facts));
      tmaLoad(&memory().ring[slot], from, sizeof(Slab), barrier);
      if (place == 0) tmaLoad(&memory().facts[begun % kFactsInFlight], other.facts + tile, sizeof(Facts), barrier);
    }
    __syncwarp();
    begun += place == 0;
    if (++place == ofValues + args.keySlabs) place = 0, tile = tiles.next();
  }

 public:
  DEVICE Feed(const ThirdsArgs& args, uint32_t ownTile) : args(args), ownTile(ownTile) {
    const uint32_t barrier = address(&memory().keptBarrier);
    if (threadIdx.x == 0) {
      initBarrier(barrier);
      EACH(slot, V::kRing) initBarrier(address(&memory().barriers[slot]));
      fenceAsyncProxy();
    }
    __syncthreads();
    if (tile < 0) return;
    if (threadIdx.x == 0) {
      const uint32_t bytes = (args.keySlabs + (V::kSumsKeys && !V::kReloads ? args.valueSlabs : 0)) * sizeof(Slab);
      expectBytes(barrier, bytes), tmaLoad(memory().kept, slabOf(own, ownTile, 0), bytes, barrier);
    }
#pragma unroll 1
    for (uint32_t slot = 0; slot < V::kRing; slot++) copyInto(slot);
    awaitBarrier(barrier, 0);
  }

  // has may be asked once the steps before have released their slabs.
  DEVICE bool has(uint32_t step) const { return step < begun; }

  // facts are there with the first slab of the step.
  DEVICE const Facts& facts(uint32_t step) const { return memory().facts[step % kFactsInFlight]; }

  DEVICE uint32_t kept(uint32_t i) const { return address(&memory().kept[i]); }

  // await returns slab i of those that have not been released.
  DEVICE uint32_t await(uint32_t i) const {
    const uint32_t slot = (released + i) % V::kRing;
    awaitBarrier(address(&memory().barriers[slot]), (released + i) / V::kRing % 2);
    return address(&memory().ring[slot]);
  }

  // release gives the oldest slab's place to the next copy.
  DEVICE void release() {
    __syncthreads();
    copyInto(released++ % V::kRing);
  }
};
