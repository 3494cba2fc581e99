// Code generated from plan.go by go generate ./internal/kernel. DO NOT EDIT.
#pragma once

#include "internal/kernel/layout.cuh"

constexpr int kOrderThreads = 256;

template <class S> struct go_plan {
  GO_FIELD(survey.bands, 0, void*);
  GO_FIELD(survey.pieces, 8, void*);
  GO_FIELD(survey.cells, 16, void*);
  GO_FIELD(survey.order, 24, void*);
  GO_FIELD(survey.rows, 32, uint32_t);
  GO_FIELD(survey.keys, 36, uint32_t);
  GO_FIELD(survey.firstBand, 40, uint32_t);
  GO_FIELD(survey.bandCount, 44, uint32_t);
  GO_FIELD(survey.room, 48, uint32_t);
  GO_FIELD(survey.levels, 52, uint32_t);
  GO_FIELD(survey.byKeys, 56, uint32_t);
  GO_FIELD(list.items, 64, void*);
  GO_FIELD(list.shapes, 72, void*);
  GO_FIELD(list.tally, 80, void*);
  GO_FIELD(list.room, 88, uint32_t);
  GO_FIELD(unordered, 96, void*);
  GO_FIELD(rowBlocks, 104, void*);
  GO_FIELD(lengths, 112, void*);
  GO_FIELD(items, 120, void*);
  GO_FIELD(headEnds, 128, void*);
  GO_FIELD(bands, 136, uint32_t);
  GO_FIELD(strips, 140, uint32_t);
  GO_FIELD(heads, 144, uint32_t);
  GO_FIELD(units, 148, uint32_t);
  GO_FIELD(rowBlocksInUnit, 152, uint32_t);
  GO_FIELD(unitsInBatch, 156, uint32_t);
  GO_FIELD(sharers, 160, uint32_t);
  GO_FIELD(inBatch, 164, uint32_t);
  GO_FIELD(adjacent, 168, uint32_t);
  GO_FIELD(interleaved, 172, uint32_t);
  GO_FIELD(chunks, 176, uint32_t);
  GO_FIELD(blocksInChunk, 180, uint32_t);
  static_assert(sizeof(S) == 184, "the size differs from Go's");
};

template <class S> struct go_planArgs {
  GO_ARRAY(plans, 2, 368);
  GO_FIELD(plans[0].survey.bands, 0, void*);
  GO_FIELD(plans[0].survey.pieces, 8, void*);
  GO_FIELD(plans[0].survey.cells, 16, void*);
  GO_FIELD(plans[0].survey.order, 24, void*);
  GO_FIELD(plans[0].survey.rows, 32, uint32_t);
  GO_FIELD(plans[0].survey.keys, 36, uint32_t);
  GO_FIELD(plans[0].survey.firstBand, 40, uint32_t);
  GO_FIELD(plans[0].survey.bandCount, 44, uint32_t);
  GO_FIELD(plans[0].survey.room, 48, uint32_t);
  GO_FIELD(plans[0].survey.levels, 52, uint32_t);
  GO_FIELD(plans[0].survey.byKeys, 56, uint32_t);
  GO_FIELD(plans[0].list.items, 64, void*);
  GO_FIELD(plans[0].list.shapes, 72, void*);
  GO_FIELD(plans[0].list.tally, 80, void*);
  GO_FIELD(plans[0].list.room, 88, uint32_t);
  GO_FIELD(plans[0].unordered, 96, void*);
  GO_FIELD(plans[0].rowBlocks, 104, void*);
  GO_FIELD(plans[0].lengths, 112, void*);
  GO_FIELD(plans[0].items, 120, void*);
  GO_FIELD(plans[0].headEnds, 128, void*);
  GO_FIELD(plans[0].bands, 136, uint32_t);
  GO_FIELD(plans[0].strips, 140, uint32_t);
  GO_FIELD(plans[0].heads, 144, uint32_t);
  GO_FIELD(plans[0].units, 148, uint32_t);
  GO_FIELD(plans[0].rowBlocksInUnit, 152, uint32_t);
  GO_FIELD(plans[0].unitsInBatch, 156, uint32_t);
  GO_FIELD(plans[0].sharers, 160, uint32_t);
  GO_FIELD(plans[0].inBatch, 164, uint32_t);
  GO_FIELD(plans[0].adjacent, 168, uint32_t);
  GO_FIELD(plans[0].interleaved, 172, uint32_t);
  GO_FIELD(plans[0].chunks, 176, uint32_t);
  GO_FIELD(plans[0].blocksInChunk, 180, uint32_t);
  static_assert(sizeof(S) == 368, "the size differs from Go's");
};
