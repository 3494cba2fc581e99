// Code generated from cuda.go by go generate ./internal/kernel. DO NOT EDIT.
#pragma once

#include "internal/kernel/layout.cuh"

constexpr int kRoundBits = 5;
constexpr int kWordBytes = 16;
constexpr int kLaborWarps = 2;

template <class S> struct go_hopSizes {
  GO_FIELD(entries, 0, int64_t);
  GO_FIELD(sources, 8, int64_t);
  GO_FIELD(merged, 16, int64_t);
  static_assert(sizeof(S) == 24, "the size differs from Go's");
};

template <class S> struct go_hopArgs {
  GO_FIELD(chooser.graph.offsets, 0, void*);
  GO_FIELD(chooser.graph.source, 8, void*);
  GO_FIELD(chooser.graph.relation, 16, void*);
  GO_FIELD(chooser.graph.edge, 24, void*);
  GO_FIELD(chooser.graph.time, 32, void*);
  GO_FIELD(chooser.graph.values, 40, void*);
  GO_FIELD(chooser.graph.loops.list, 48, void*);
  GO_FIELD(chooser.graph.loops.first, 56, int64_t);
  GO_FIELD(chooser.graph.loops.count, 64, int64_t);
  GO_FIELD(chooser.hop.key, 72, uint64_t);
  GO_FIELD(chooser.hop.fanout, 80, int32_t);
  GO_FIELD(chooser.hop.keepLoops, 84, bool);
  GO_FIELD(chooser.hop.rescale, 85, bool);
  GO_FIELD(chooser.fanouts, 88, void*);
  GO_FIELD(chooser.hidden.list, 96, void*);
  GO_FIELD(chooser.hidden.first, 104, int64_t);
  GO_FIELD(chooser.hidden.count, 112, int64_t);
  GO_FIELD(chooser.listed, 120, bool);
  GO_FIELD(chooser.recent, 121, bool);
  GO_FIELD(chooser.labor, 122, bool);
  GO_FIELD(times, 128, void*);
  GO_FIELD(moments, 136, int64_t);
  GO_FIELD(seeds, 144, int64_t);
  GO_FIELD(longest, 152, int64_t);
  GO_FIELD(earlier, 160, void*);
  GO_FIELD(sizes, 168, void*);
  GO_FIELD(from.nodes, 176, void*);
  GO_FIELD(from.moments, 184, void*);
  GO_FIELD(to.nodes, 192, void*);
  GO_FIELD(to.moments, 200, void*);
  GO_FIELD(rows.sums.bases, 208, void*);
  GO_FIELD(rows.sums.total, 216, void*);
  GO_FIELD(rows.sums.arrivals, 224, void*);
  GO_FIELD(rows.parts, 232, void*);
  GO_FIELD(pairs.sums.bases, 240, void*);
  GO_FIELD(pairs.sums.total, 248, void*);
  GO_FIELD(pairs.sums.arrivals, 256, void*);
  GO_FIELD(pairs.parts, 264, void*);
  GO_FIELD(prior.words, 272, void*);
  GO_FIELD(prior.sums.bases, 280, void*);
  GO_FIELD(prior.sums.total, 288, void*);
  GO_FIELD(prior.sums.arrivals, 296, void*);
  GO_FIELD(prior.size, 304, int64_t);
  GO_FIELD(prior.shift, 312, int64_t);
  GO_FIELD(round.words, 320, void*);
  GO_FIELD(round.sums.bases, 328, void*);
  GO_FIELD(round.sums.total, 336, void*);
  GO_FIELD(round.sums.arrivals, 344, void*);
  GO_FIELD(round.size, 352, int64_t);
  GO_FIELD(round.shift, 360, int64_t);
  GO_FIELD(next.words, 368, void*);
  GO_FIELD(next.sums.bases, 376, void*);
  GO_FIELD(next.sums.total, 384, void*);
  GO_FIELD(next.sums.arrivals, 392, void*);
  GO_FIELD(next.size, 400, int64_t);
  GO_FIELD(next.shift, 408, int64_t);
  GO_FIELD(row, 416, void*);
  GO_FIELD(source, 424, void*);
  GO_FIELD(slot, 432, void*);
  GO_FIELD(picked, 440, void*);
  GO_FIELD(scale, 448, void*);
  GO_FIELD(labelOf, 456, void*);
  GO_FIELD(order, 464, void*);
  GO_FIELD(drawn.ptr, 472, void*);
  GO_FIELD(drawn.col, 480, void*);
  GO_FIELD(drawn.edges, 488, void*);
  GO_FIELD(drawn.values, 496, void*);
  GO_FIELD(merged.ptr, 504, void*);
  GO_FIELD(merged.col, 512, void*);
  GO_FIELD(merged.edges, 520, void*);
  GO_FIELD(merged.values, 528, void*);
  GO_FIELD(relation, 536, void*);
  GO_FIELD(time, 544, void*);
  static_assert(sizeof(S) == 552, "the size differs from Go's");
};
