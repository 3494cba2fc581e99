// Code generated from plan.go by go generate ./internal/kernel. DO NOT EDIT.
#pragma once

#include "internal/kernel/layout.cuh"

constexpr int kOrderThreads = 256;

template <class S> struct go_plan {
  GO_FIELD(list.items, 0, void*);
  GO_FIELD(list.shapes, 8, void*);
  GO_FIELD(list.tally, 16, void*);
  GO_FIELD(list.room, 24, uint32_t);
  GO_FIELD(unordered, 32, void*);
  GO_FIELD(rowBlocks, 40, void*);
  GO_FIELD(lengths, 48, void*);
  GO_FIELD(items, 56, void*);
  GO_FIELD(headEnds, 64, void*);
  GO_FIELD(transposed, 72, uint32_t);
  GO_FIELD(bands, 76, uint32_t);
  GO_FIELD(strips, 80, uint32_t);
  GO_FIELD(heads, 84, uint32_t);
  GO_FIELD(units, 88, uint32_t);
  GO_FIELD(rowBlocksInUnit, 92, uint32_t);
  GO_FIELD(unitsInBatch, 96, uint32_t);
  GO_FIELD(sharers, 100, uint32_t);
  GO_FIELD(inBatch, 104, uint32_t);
  GO_FIELD(adjacent, 108, uint32_t);
  GO_FIELD(interleaved, 112, uint32_t);
  GO_FIELD(chunks, 116, uint32_t);
  GO_FIELD(blocksInChunk, 120, uint32_t);
  static_assert(sizeof(S) == 128, "the size differs from Go's");
};

template <class S> struct go_planArgs {
  GO_FIELD(survey.hulls, 0, void*);
  GO_FIELD(survey.occupied, 8, void*);
  GO_FIELD(survey.pieces, 16, void*);
  GO_FIELD(survey.rows, 24, uint32_t);
  GO_FIELD(survey.keys, 28, uint32_t);
  GO_FIELD(survey.bands, 32, uint32_t);
  GO_FIELD(survey.room, 36, uint32_t);
  GO_ARRAY(plans, 2, 256);
  GO_FIELD(plans[0].list.items, 40, void*);
  GO_FIELD(plans[0].list.shapes, 48, void*);
  GO_FIELD(plans[0].list.tally, 56, void*);
  GO_FIELD(plans[0].list.room, 64, uint32_t);
  GO_FIELD(plans[0].unordered, 72, void*);
  GO_FIELD(plans[0].rowBlocks, 80, void*);
  GO_FIELD(plans[0].lengths, 88, void*);
  GO_FIELD(plans[0].items, 96, void*);
  GO_FIELD(plans[0].headEnds, 104, void*);
  GO_FIELD(plans[0].transposed, 112, uint32_t);
  GO_FIELD(plans[0].bands, 116, uint32_t);
  GO_FIELD(plans[0].strips, 120, uint32_t);
  GO_FIELD(plans[0].heads, 124, uint32_t);
  GO_FIELD(plans[0].units, 128, uint32_t);
  GO_FIELD(plans[0].rowBlocksInUnit, 132, uint32_t);
  GO_FIELD(plans[0].unitsInBatch, 136, uint32_t);
  GO_FIELD(plans[0].sharers, 140, uint32_t);
  GO_FIELD(plans[0].inBatch, 144, uint32_t);
  GO_FIELD(plans[0].adjacent, 148, uint32_t);
  GO_FIELD(plans[0].interleaved, 152, uint32_t);
  GO_FIELD(plans[0].chunks, 156, uint32_t);
  GO_FIELD(plans[0].blocksInChunk, 160, uint32_t);
  static_assert(sizeof(S) == 296, "the size differs from Go's");
};
