// Code generated from plan.go by go generate ./internal/kernel. DO NOT EDIT.
#pragma once

#include "internal/kernel/layout.cuh"

constexpr int kOrderThreads = 1024;

template <class S> struct go_plan {
  GO_FIELD(list.items, 0, void*);
  GO_FIELD(list.shapes, 8, void*);
  GO_FIELD(list.tally, 16, void*);
  GO_FIELD(unordered, 24, void*);
  GO_FIELD(rowBlocks, 32, void*);
  GO_FIELD(items, 40, void*);
  GO_FIELD(headEnds, 48, void*);
  GO_FIELD(transposed, 56, uint32_t);
  GO_FIELD(bands, 60, uint32_t);
  GO_FIELD(strips, 64, uint32_t);
  GO_FIELD(heads, 68, uint32_t);
  GO_FIELD(units, 72, uint32_t);
  GO_FIELD(rowBlocksInUnit, 76, uint32_t);
  GO_FIELD(unitsInBatch, 80, uint32_t);
  GO_FIELD(sharers, 84, uint32_t);
  GO_FIELD(inBatch, 88, uint32_t);
  GO_FIELD(adjacent, 92, uint32_t);
  GO_FIELD(interleaved, 96, uint32_t);
  GO_FIELD(orderBlocks, 100, uint32_t);
  static_assert(sizeof(S) == 104, "the size differs from Go's");
};

template <class S> struct go_planArgs {
  GO_FIELD(survey.hulls, 0, void*);
  GO_FIELD(survey.occupied, 8, void*);
  GO_FIELD(survey.pieces, 16, void*);
  GO_FIELD(survey.rows, 24, uint32_t);
  GO_FIELD(survey.keys, 28, uint32_t);
  GO_FIELD(survey.bands, 32, uint32_t);
  GO_FIELD(survey.room, 36, uint32_t);
  GO_ARRAY(plans, 2, 208);
  GO_FIELD(plans[0].list.items, 40, void*);
  GO_FIELD(plans[0].list.shapes, 48, void*);
  GO_FIELD(plans[0].list.tally, 56, void*);
  GO_FIELD(plans[0].unordered, 64, void*);
  GO_FIELD(plans[0].rowBlocks, 72, void*);
  GO_FIELD(plans[0].items, 80, void*);
  GO_FIELD(plans[0].headEnds, 88, void*);
  GO_FIELD(plans[0].transposed, 96, uint32_t);
  GO_FIELD(plans[0].bands, 100, uint32_t);
  GO_FIELD(plans[0].strips, 104, uint32_t);
  GO_FIELD(plans[0].heads, 108, uint32_t);
  GO_FIELD(plans[0].units, 112, uint32_t);
  GO_FIELD(plans[0].rowBlocksInUnit, 116, uint32_t);
  GO_FIELD(plans[0].unitsInBatch, 120, uint32_t);
  GO_FIELD(plans[0].sharers, 124, uint32_t);
  GO_FIELD(plans[0].inBatch, 128, uint32_t);
  GO_FIELD(plans[0].adjacent, 132, uint32_t);
  GO_FIELD(plans[0].interleaved, 136, uint32_t);
  GO_FIELD(plans[0].orderBlocks, 140, uint32_t);
  static_assert(sizeof(S) == 248, "the size differs from Go's");
};
