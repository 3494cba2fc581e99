// The planner is a warp that draws tickets for work, finds its tiles, and lists them a few steps ahead of
// the other warps. A ticket is a block of one head's queries, or of its keys, which the thread block then owns.
#pragma once

#include "attention/internal/flash/ring.cuh"

enum StepFlag : uint32_t {
  kFirst = 1,   // of an own block
  kEnd = 2,     // there is no more work, and this is no step. It counts as a first one
  kCloses = 4,  // the band has no later keys
  kEdge = 8,    // the first warpgroup's rows need masking; the next bits are the others'
};

// Step is a tile that has entries.
struct alignas(16) Step {
  uint32_t item, query, key, flags;

  static constexpr int kFlagBits = 8;
  DEVICE bool is(uint32_t flag) const { return flags & flag; }
  DEVICE Step forWarp() const { return {item, query, key, uniform(flags)}; }
  // after is one more than the band's block of keys before this one, or 0.
  DEVICE uint32_t after() const { return flags >> kFlagBits; }
};

// Plan has step n once the next one can be read too.
struct Plan : Ring<8> {
  Step steps[8];

  DEVICE void init(int readers) { Ring::init(readers, 1); }
  DEVICE const Step& at(uint32_t n) const { return steps[n % 8]; }
  DEVICE Step take(uint32_t n) { return await(n), at(n).forWarp(); }
};

class Planner {
  const FlashArgs& args;
  Plan& plan;
  uint32_t n = 0;
  bool fresh = true;  // whether the ticket has no step yet

  DEVICE void add(Step step) {
    plan.awaitRoom(n);
    step.flags |= fresh ? kFirst : 0;
    if (laneIndex() == 0) {
      plan.steps[n % 8] = step;
      if (n > 0) arrive(plan.barrier(n - 1));
      if (step.is(kEnd)) arrive(plan.barrier(n));
    }
    n++, fresh = false;
  }

  // eachTicket calls f with a head and a block. The blocks of about `together` heads alternate: few enough
  // heads to stay in L2, and enough for the short blocks to even out the long ones.
  template <class F> DEVICE void eachTicket(uint32_t heads, uint32_t blocks, uint32_t together, F f) {
    const uint32_t rounds = (heads + together - 1) / together;
    together = (heads + rounds - 1) / rounds;
    for (;;) {
      const uint32_t ticket = uniform(laneIndex() == 0 ? atomicAdd(args.tickets, 1) : 0);
      fresh = true;
      if (ticket >= heads * blocks) break;
      const uint32_t first = ticket / (together * blocks) * together, count = min(together, heads - first), rest = ticket - first * blocks;
      f(first + rest % count, rest / count);
    }
    add({0, 0, 0, kEnd});
  }

  // clear writes the zeros of a block that has no entries.
  DEVICE void clear(Operand o, uint32_t item, uint32_t first, uint32_t rows) const {
    char* to = args.rowOf(o, item, first) + 16 * laneIndex();
    if (8 * laneIndex() >= args.widthOf(o)) return;
#pragma unroll 1
    for (rows = min(rows, args.rowsOf(o) - first); rows > 0; rows--, to += args.operands[o].step) *reinterpret_cast<uint4*>(to) = {};
  }

  // staggered returns how many key items must alternate for a block of keys to start a few steps after the one
  // before it, whose sums of dQ it adds to. In a window it starts on later bands, and needs less. It samples 32 blocks.
  DEVICE uint32_t staggered() const {
    constexpr uint32_t kGap = 3;  // in steps
    const uint32_t block = uint64_t(2 * laneIndex() + 1) * args.keyBlocks() / (2 * kWarp);
    const Reach* const reach = args.reachesOf(uint64_t(laneIndex()) * args.items / kWarp) + block;
    const Span bands = reach->bands();
    const uint32_t before = block > 0 ? reach[-1].end : bands.hi, lead = bands.hi > before ? min(bands.hi - before, kGap) : 0;
    const float steps = float(__reduce_add_sync(kAllLanes, bands.empty() ? 0 : bands.hi - bands.lo)) * args.group.value;
    const uint32_t needed = __fdividef(__reduce_add_sync(kAllLanes, kGap - lead) * gridDim.x, steps + 1);
    return max(max(needed, 3 * gridDim.x / args.keyBlocks()), kLeastTogether);
  }

 public:
  DEVICE Planner(const FlashArgs& args, Plan& plan) : args(args), plan(plan) {}

  // byQueries goes from the last queries down, which under a causal mask is the longest first.
  template <int Queries, int Keys> DEVICE void byQueries(Operand result) {
    const uint32_t blocks = (args.queries + Queries - 1) / Queries;
    eachTicket(args.items, blocks, args.together, [&](uint32_t item, uint32_t block) {
      if (args.guarded && !args.spoiled[1 + args.group.divide(item)]) return;
      const uint32_t query = (blocks - 1 - block) * Queries;
      const Band<Queries> band([&](uint32_t row) { return args.range(item, query + row); });
      for (uint32_t key = 0; (key = band.firstFrom(key)) != kNoKey; key += Keys) {
        uint32_t edges = 0;
        key -= key % Keys;
        EACH(i, Queries / kWarp) edges |= band.ranges[i].covers({key, key + Keys}) ? 0 : kEdge << i / 2;
        add({item, query, key, __reduce_or_sync(kAllLanes, edges)});
      }
      if (!fresh) return;
      clear(result, item, query, Queries);
      if (result != kOut || !args.operands[kLogSumExp].data) return;
#pragma unroll 1
      for (uint32_t row = query + laneIndex(); row < min(query + Queries, args.queries); row += kWarp) args.logSumExp(item, row) = args.sinks ? args.sinks[item] : -INFINITY;
    });
  }

  // byKeys goes from the first keys up. So a block waits only for lower tickets, which running
  // blocks have drawn, and there is no deadlock however few of them run.
  template <int Queries> DEVICE void byKeys() {
    eachTicket(args.keyItems(), args.keyBlocks(), staggered(), [&](uint32_t keyItem, uint32_t block) {
      if (args.guarded && !args.spoiled[1 + keyItem]) return;
      const uint32_t first = keyItem * args.group.value, key = block * kBlockRows, middle = key + kBlockRows / 2, end = key + kBlockRows;
      const Reach reach = args.reachesOf(first)[block];
      for (uint32_t item = first; item < first + args.group.value; item++) {
        reach.eachBand(args.hulls + uint64_t(item) * args.bands, {key, end}, [&](uint32_t b) {
          const Span* const ranges = args.statisticsOf<Queries>(item, b * Queries).ranges;
          const Band<Queries> band([&](uint32_t row) { return ranges[row]; });
          if (band.firstFrom(key) >= end) return;
          const uint32_t after = (band.endBefore(key) + kBlockRows - 1) / kBlockRows;
          const uint32_t edges = (band.covers({key, middle}) ? 0 : kEdge) | (band.covers({middle, end}) ? 0 : 2 * kEdge);
          add({item, b * Queries, key, after << Step::kFlagBits | edges | (band.firstFrom(end) == kNoKey ? kCloses : 0)});
        });
      }
      if (fresh) clear(kDK, first, key, kBlockRows), clear(kDV, first, key, kBlockRows);
    });
  }
};
