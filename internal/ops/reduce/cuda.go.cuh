// Code generated from cuda.go by go generate ./internal/kernel. DO NOT EDIT.
#pragma once

#include "internal/kernel/layout.cuh"

template <class S> struct go_foldArgs {
  GO_ARRAY(lines.data, 3, 24);
  GO_FIELD(lines.data[0], 0, void*);
  GO_ARRAY(lines.step, 3, 24);
  GO_FIELD(lines.step[0], 24, int64_t);
  GO_ARRAY(lines.shape, 7, 112);
  GO_FIELD(lines.shape[0].value, 48, int64_t);
  GO_FIELD(lines.shape[0].inverse, 56, uint64_t);
  GO_ARRAY(lines.stride, 3, 168);
  GO_ARRAY(lines.stride[0], 7, 56);
  GO_FIELD(lines.stride[0][0], 160, int64_t);
  GO_FIELD(lines.count, 328, int64_t);
  GO_FIELD(lines.length, 336, int64_t);
  GO_FIELD(lines.states, 344, void*);
  GO_FIELD(lines.partials, 352, void*);
  GO_FIELD(lines.arrivals, 360, void*);
  GO_FIELD(lines.pieces.value, 368, uint32_t);
  GO_FIELD(lines.pieces.inverse, 372, uint32_t);
  GO_FIELD(lines.pieces.shift, 376, uint32_t);
  GO_FIELD(lines.team.value, 384, uint32_t);
  GO_FIELD(lines.team.inverse, 388, uint32_t);
  GO_FIELD(lines.team.shift, 392, uint32_t);
  GO_FIELD(lines.packs.value, 400, uint32_t);
  GO_FIELD(lines.packs.inverse, 404, uint32_t);
  GO_FIELD(lines.packs.shift, 408, uint32_t);
  GO_FIELD(lines.rank, 416, int32_t);
  GO_FIELD(lines.pitch, 420, int32_t);
  GO_FIELD(lines.teams, 424, int32_t);
  GO_FIELD(lines.lanes, 428, int32_t);
  GO_FIELD(lines.acrossShift, 432, int32_t);
  GO_FIELD(lines.rounds, 436, int32_t);
  GO_FIELD(lines.stashed, 440, int32_t);
  GO_FIELD(lines.stashStart, 444, int32_t);
  GO_FIELD(lines.phase, 448, int32_t);
  GO_FIELD(lines.reversed, 452, int32_t);
  GO_FIELD(divisor, 456, int64_t);
  GO_FIELD(overflow.report, 464, void*);
  GO_FIELD(overflow.source, 472, int32_t);
  GO_FIELD(overflow.bound, 476, int32_t);
  static_assert(sizeof(S) == 480, "the size differs from Go's");
};
