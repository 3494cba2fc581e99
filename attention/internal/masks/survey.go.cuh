// Code generated from survey.go by go generate ./internal/kernel. DO NOT EDIT.
#pragma once

#include "internal/kernel/layout.cuh"

constexpr int kSurveyThreads = 128;
constexpr int kMostListThreads = 256;
constexpr int kSurveyTallies = 3;

template <class S> struct go_SurveyArgs {
  GO_FIELD(hulls, 0, void*);
  GO_FIELD(occupied, 8, void*);
  GO_FIELD(pieces, 16, void*);
  GO_FIELD(rows, 24, uint32_t);
  GO_FIELD(keys, 28, uint32_t);
  GO_FIELD(bands, 32, uint32_t);
  GO_FIELD(room, 36, uint32_t);
  static_assert(sizeof(S) == 40, "the size differs from Go's");
};

template <class S> struct go_sweepArgs {
  GO_FIELD(survey.hulls, 0, void*);
  GO_FIELD(survey.occupied, 8, void*);
  GO_FIELD(survey.pieces, 16, void*);
  GO_FIELD(survey.rows, 24, uint32_t);
  GO_FIELD(survey.keys, 28, uint32_t);
  GO_FIELD(survey.bands, 32, uint32_t);
  GO_FIELD(survey.room, 36, uint32_t);
  GO_FIELD(ranges, 40, void*);
  GO_FIELD(blocks, 48, void*);
  GO_FIELD(shapes, 56, void*);
  GO_FIELD(transposedShapes, 64, void*);
  GO_FIELD(tallies, 72, void*);
  GO_FIELD(planes, 80, uint32_t);
  GO_FIELD(queries, 84, uint32_t);
  GO_FIELD(group, 88, uint32_t);
  GO_FIELD(size, 92, uint32_t);
  GO_FIELD(count, 96, uint32_t);
  GO_FIELD(groupsInPlane, 100, uint32_t);
  static_assert(sizeof(S) == 104, "the size differs from Go's");
};

template <class S> struct go_List {
  GO_FIELD(items, 0, void*);
  GO_FIELD(shapes, 8, void*);
  GO_FIELD(tally, 16, void*);
  GO_FIELD(room, 24, uint32_t);
  static_assert(sizeof(S) == 32, "the size differs from Go's");
};
