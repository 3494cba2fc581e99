// Code generated from survey.go by go generate ./internal/kernel. DO NOT EDIT.
#pragma once

#include "internal/kernel/layout.cuh"

constexpr int kSurveyThreads = 128;
constexpr int kFewestListThreads = 64;
constexpr int kMostListThreads = 256;
constexpr int kMostListedBands = 4;

template <class S> struct go_SurveyArgs {
  GO_FIELD(bands, 0, void*);
  GO_FIELD(pieces, 8, void*);
  GO_FIELD(cells, 16, void*);
  GO_FIELD(order, 24, void*);
  GO_FIELD(rows, 32, uint32_t);
  GO_FIELD(keys, 36, uint32_t);
  GO_FIELD(firstBand, 40, uint32_t);
  GO_FIELD(bandCount, 44, uint32_t);
  GO_FIELD(room, 48, uint32_t);
  GO_FIELD(levels, 52, uint32_t);
  GO_FIELD(byKeys, 56, uint32_t);
  static_assert(sizeof(S) == 64, "the size differs from Go's");
};

template <class S> struct go_sweepArgs {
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
  GO_FIELD(ranges, 64, void*);
  GO_FIELD(blocks, 72, void*);
  GO_FIELD(shapes, 80, void*);
  GO_FIELD(tally, 88, void*);
  GO_FIELD(cells, 96, void*);
  GO_FIELD(planes, 104, uint32_t);
  GO_FIELD(queries, 108, uint32_t);
  GO_FIELD(group, 112, uint32_t);
  GO_FIELD(size, 116, uint32_t);
  GO_FIELD(count, 120, uint32_t);
  GO_FIELD(groupsInPlane, 124, uint32_t);
  static_assert(sizeof(S) == 128, "the size differs from Go's");
};

template <class S> struct go_List {
  GO_FIELD(items, 0, void*);
  GO_FIELD(shapes, 8, void*);
  GO_FIELD(tally, 16, void*);
  GO_FIELD(room, 24, uint32_t);
  static_assert(sizeof(S) == 32, "the size differs from Go's");
};
