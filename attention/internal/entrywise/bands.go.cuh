// Code generated from bands.go by go generate ./internal/kernel. DO NOT EDIT.
#pragma once

#include "internal/kernel/layout.cuh"

template <class S> struct go_bandsArgs {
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
  GO_FIELD(bands, 96, void*);
  GO_FIELD(bandCount, 104, uint32_t);
  static_assert(sizeof(S) == 112, "the size differs from Go's");
};
