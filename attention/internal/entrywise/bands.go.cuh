// Code generated from bands.go by go generate ./internal/kernel. DO NOT EDIT.
#pragma once

#include "internal/kernel/layout.cuh"

template <class S> struct go_bandsArgs {
  GO_FIELD(survey.hulls, 0, void*);
  GO_FIELD(survey.occupied, 8, void*);
  GO_FIELD(survey.pieces, 16, void*);
  GO_FIELD(survey.rows, 24, uint32_t);
  GO_FIELD(survey.keys, 28, uint32_t);
  GO_FIELD(survey.bands, 32, uint32_t);
  GO_FIELD(survey.room, 36, uint32_t);
  GO_FIELD(list.items, 40, void*);
  GO_FIELD(list.shapes, 48, void*);
  GO_FIELD(list.tally, 56, void*);
  GO_FIELD(list.room, 64, uint32_t);
  GO_FIELD(bands, 72, void*);
  GO_FIELD(bandCount, 80, uint32_t);
  GO_FIELD(transposed, 84, uint32_t);
  static_assert(sizeof(S) == 88, "the size differs from Go's");
};
