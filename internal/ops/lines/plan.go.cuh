// Code generated from plan.go by go generate ./internal/kernel. DO NOT EDIT.
#pragma once

#include "internal/kernel/layout.cuh"

constexpr int kMostThreads = 1024;
constexpr int kPackBytes = 16;
constexpr int kWideDepth = 4;
constexpr int kNarrowDepth = 8;

enum Phase : int32_t {
  kWholePhase = 0,
  kFoldPhase = 1,
  kMapPhase = 2,
};

template <class S> struct go_Lines {
  GO_ARRAY(data, 3, 24);
  GO_FIELD(data[0], 0, void*);
  GO_ARRAY(step, 3, 24);
  GO_FIELD(step[0], 24, int64_t);
  GO_ARRAY(shape, 7, 112);
  GO_FIELD(shape[0].value, 48, int64_t);
  GO_FIELD(shape[0].inverse, 56, uint64_t);
  GO_ARRAY(stride, 3, 168);
  GO_ARRAY(stride[0], 7, 56);
  GO_FIELD(stride[0][0], 160, int64_t);
  GO_FIELD(count, 328, int64_t);
  GO_FIELD(length, 336, int64_t);
  GO_FIELD(states, 344, void*);
  GO_FIELD(partials, 352, void*);
  GO_FIELD(arrivals, 360, void*);
  GO_FIELD(pieces.value, 368, uint32_t);
  GO_FIELD(pieces.inverse, 372, uint32_t);
  GO_FIELD(pieces.shift, 376, uint32_t);
  GO_FIELD(team.value, 384, uint32_t);
  GO_FIELD(team.inverse, 388, uint32_t);
  GO_FIELD(team.shift, 392, uint32_t);
  GO_FIELD(packs.value, 400, uint32_t);
  GO_FIELD(packs.inverse, 404, uint32_t);
  GO_FIELD(packs.shift, 408, uint32_t);
  GO_FIELD(rank, 416, int32_t);
  GO_FIELD(pitch, 420, int32_t);
  GO_FIELD(teams, 424, int32_t);
  GO_FIELD(lanes, 428, int32_t);
  GO_FIELD(acrossShift, 432, int32_t);
  GO_FIELD(rounds, 436, int32_t);
  GO_FIELD(stashed, 440, int32_t);
  GO_FIELD(stashStart, 444, int32_t);
  GO_FIELD(phase, 448, int32_t);
  GO_FIELD(reversed, 452, int32_t);
  static_assert(sizeof(S) == 456, "the size differs from Go's");
};
