// The rule by which the targets of a block draw. It matches hop.go bit for bit.
#pragma once

#include "internal/sparse/bisect.cuh"

DEVICE uint64_t scramble(uint64_t key, uint64_t n) {
  uint64_t z = key + (n + 1) * 0x9e3779b97f4a7c15ull;
  z = (z ^ z >> 30) * 0xbf58476d1ce4e5b9ull;
  z = (z ^ z >> 27) * 0x94d049bb133111ebull;
  return z ^ z >> 31;
}

struct Choice {
  uint64_t key;
  int32_t first, loop, others, drawn;

  DEVICE int32_t length() const { return drawn + (loop >= 0); }
  DEVICE int32_t swap(int32_t i) const { return i + int32_t(__umul64hi(scramble(key, i), others - i)); }

  // pick returns entry i of those that the node takes. Following it back through
  // the shuffle's swaps needs neither memory nor other threads.
  DEVICE int32_t pick(int32_t i) const {
    if (i == drawn) return loop;
    int32_t place = i;
    if (drawn < others) {
      place = swap(i);
      for (int32_t earlier = i - 1; earlier >= 0; earlier--) {
        if (swap(earlier) == place) place = earlier;
      }
    }
    return first + place + (loop >= 0 && first + place >= loop);
  }
};

struct Hop {
  uint64_t key;
  int32_t fanout;
  bool keepLoops, rescale;

  DEVICE Choice choiceOf(int32_t node, const int32_t* ptr, const int32_t* col) const {
    const int32_t first = ptr[node], end = ptr[node + 1];
    int32_t loop = keepLoops ? firstFrom(col, first, end, node) : end;
    if (loop == end || col[loop] != node) loop = -1;
    const int32_t others = end - first - (loop >= 0);
    return {scramble(key, node), first, loop, others, min(others, fanout)};
  }
  DEVICE double scale(const Choice& c, int32_t entry) const {
    return !rescale || entry == c.loop ? 1 : double(c.others) / c.drawn;
  }
};
