// The rule by which the targets of a block draw. It matches hop.go bit for bit.
#pragma once

#include "internal/kernel/unroll.cuh"
#include "internal/sparse/bisect.cuh"

DEVICE uint64_t scramble(uint64_t key, uint64_t n) {
  uint64_t z = key + (n + 1) * 0x9e3779b97f4a7c15ull;
  z = (z ^ z >> 30) * 0xbf58476d1ce4e5b9ull;
  z = (z ^ z >> 27) * 0x94d049bb133111ebull;
  return z ^ z >> 31;
}

// partitionPoint counts the places below n at which a test holds. Those must come first.
template <class Index, class Test> DEVICE Index partitionPoint(Index n, Test holds) {
  Index lo = 0;
  while (lo < n) {
    const Index middle = lo + (n - lo) / 2;
    if (holds(middle)) {
      lo = middle + 1;
    } else {
      n = middle;
    }
  }
  return lo;
}

// Entries are some of the graph's, rising: a part of a list, or without one a run.
struct Entries {
  const int64_t* list;
  int64_t first, count;

  DEVICE int64_t at(int64_t i) const { return list ? list[first + i] : first + i; }
  DEVICE int64_t before(int64_t entry) const { return partitionPoint(count, [&](int64_t i) { return at(i) < entry; }); }
  DEVICE bool has(int64_t entry) const { return before(entry) < before(entry + 1); }
  DEVICE Entries after(int64_t n) const { return {list, first + n, count - n}; }
  DEVICE Entries within(int64_t lo, int64_t hi) const { return Entries{list, first, before(hi)}.after(before(lo)); }
};

struct Adjacency {
  const int64_t* offsets;
  const int32_t *source, *relation, *edge;  // all but source may be null
  const double* time;
  const void* values;
  Entries loops;  // listed only if there are times, among which the sources do not rise

  DEVICE Entries loopsOf(int32_t node, int64_t lo, int64_t hi) const {
    if (time) return loops.within(lo, hi);
    const int64_t first = lo + firstFrom(source + lo, 0, hi - lo, node);
    int64_t end = first;
    while (end < hi && source[end] == node) end++;
    return {nullptr, first, end - first};
  }
};

// Choice is what a node draws from in one relation. It takes its loops, and then some of the others.
struct Choice {
  uint64_t word;
  int64_t first;
  int32_t others, drawn;
  Entries hidden, loops;

  DEVICE int32_t length() const { return drawn + loops.count; }

  // entry returns the one at a place among the others.
  DEVICE int64_t entry(int32_t place) const {
    const int64_t e = first + place;
    if (!hidden.list && !loops.list) return e < loops.first ? e : e + loops.count;
    return e + partitionPoint(int32_t(hidden.count + loops.count), [&](int32_t k) { return hidden.before(e + k + 1) + loops.before(e + k + 1) > k; });
  }

  // shuffled returns place i after a Fisher-Yates shuffle. Following it back through
  // the swaps needs neither memory nor other threads.
  DEVICE int32_t shuffled(int32_t i) const {
    const auto swap = [&](int32_t i) { return i + int32_t(__umul64hi(scramble(word, i), uint32_t(others - i))); };
    int32_t place = swap(i);
    for (int32_t earlier = i - 1; earlier >= 0; earlier--) {
      if (swap(earlier) == place) place = earlier;
    }
    return place;
  }
};

struct Hop {
  uint64_t key;
  int32_t fanout;
  bool keepLoops, rescale;
};

struct Chooser {
  Adjacency graph;
  Hop hop;
  const int32_t* fanouts;  // by relation; null if all have the hop's
  Entries hidden;
  bool listed, recent, labor;

  // plain tells the compiler that there are no relations, times or hidden entries.
  DEVICE Chooser plain() const {
    Chooser c = *this;
    c.graph.relation = c.fanouts = nullptr, c.graph.time = nullptr, c.hidden = {};
    return c;
  }

  // forEach passes a node's choices to visit, until that returns false. A null time sees all edges.
  template <class Visit> DEVICE void forEach(int32_t node, const double* time, Visit visit) const {
    for (int64_t lo = graph.offsets[node], last = graph.offsets[node + 1], end; lo < last; lo = end) {
      const int32_t relation = graph.relation ? graph.relation[lo] : 0;
      end = graph.relation ? lo + firstFrom(graph.relation + lo, 1, last - lo, relation + 1) : last;
      const int64_t hi = time ? lo + partitionPoint(int32_t(end - lo), [&](int32_t i) { return graph.time[lo + i] < *time; }) : end;
      Choice c{scramble(hop.key, uint64_t(relation) << 32 | node), lo, 0, 0, hidden.within(lo, hi), {}};
      if (hop.keepLoops) {
        const Entries loops = graph.loopsOf(node, lo, hi);  // Those that are hidden come first.
        c.loops = loops.after(partitionPoint(loops.count, [&](int64_t i) { return c.hidden.has(loops.at(i)); }));
      }
      c.others = hi - lo - c.hidden.count - c.loops.count;
      c.drawn = min(c.others, fanouts ? fanouts[relation] : hop.fanout);
      if (!visit(c)) return;
    }
  }

  DEVICE bool ranks(const Choice& c) const { return labor && c.drawn < c.others; }

  // drawn returns entry i of those that a choice draws, unless it ranks them.
  DEVICE int64_t drawn(const Choice& c, int32_t i) const { return c.entry(recent || c.drawn == c.others ? c.others - c.drawn + i : c.shuffled(i)); }

  // lowestRanked has a warp list the entries that a choice draws by LABOR. Each sweep over
  // the others finds the next 32, and keeps the lowest ranks so far in the order of the lanes.
  DEVICE void lowestRanked(const Choice& c, int64_t* picked) const {
    constexpr int kAhead = 8;  // loads in flight in each lane
    constexpr uint64_t kNone = ~uint64_t(0);
    const int lane = threadIdx.x % kWarp;
    uint64_t least = 0;
    for (int32_t left = c.drawn; left > 0; left -= kWarp, picked += kWarp) {
      const int wanted = min(left, kWarp);
      uint64_t kept = kNone, limit = kNone;
      for (uint32_t first = 0; first < c.others; first += kAhead * kWarp) {
        int32_t sources[kAhead];
        EACH(j, kAhead) {
          if (first + j * kWarp >= c.others) break;
          sources[j] = graph.source[c.entry(min(first + j * kWarp + lane, uint32_t(c.others - 1)))];
        }
        EACH(j, kAhead) {
          if (first + j * kWarp >= c.others) break;
          const uint32_t place = first + j * kWarp + lane;
          const uint64_t earlier = listed && place < c.others ? repeats(c, c.entry(place), sources[j]) : 0;
          uint64_t rank = scramble(hop.key, earlier << 32 | sources[j]) >> 32 << 32 | place;
          if (place >= c.others || rank < least) rank = kNone;
          while (const unsigned lower = __ballot_sync(kAllLanes, rank < limit)) {
            const int from = __ffs(lower) - 1;
            const uint64_t next = __shfl_sync(kAllLanes, rank, from), below = __shfl_up_sync(kAllLanes, kept, 1);
            if (lane == from) rank = kNone;
            if (next < kept) kept = lane > 0 && next < below ? below : next;
            limit = __shfl_sync(kAllLanes, kept, wanted - 1);
          }
        }
      }
      if (lane < wanted) picked[lane] = c.entry(uint32_t(kept));
      least = limit + 1;
    }
  }

  // repeats counts the earlier entries of a choice that have the source of this one.
  DEVICE uint64_t repeats(const Choice& c, int64_t entry, int32_t source) const {
    if (entry == c.first || graph.source[entry - 1] != source) return 0;
    return entry - c.first - firstFrom(graph.source + c.first, 0, entry - c.first, source);
  }
};
