// Code generated from pages.go by go generate ./internal/kernel. DO NOT EDIT.
#pragma once

#include "internal/kernel/layout.cuh"

constexpr int kStepThreads = 256;
constexpr int kAppendThreads = 128;

template <class S> struct go_pagesArgs {
  GO_FIELD(table, 0, void*);
  GO_FIELD(spans, 8, void*);
  GO_FIELD(check.report, 16, void*);
  GO_FIELD(check.source, 24, int32_t);
  GO_FIELD(check.bound, 28, int32_t);
  GO_FIELD(size.value, 32, uint32_t);
  GO_FIELD(size.inverse, 36, uint32_t);
  GO_FIELD(size.shift, 40, uint32_t);
  GO_FIELD(width, 48, int64_t);
  static_assert(sizeof(S) == 56, "the size differs from Go's");
};

template <class S> struct go_stepArgs {
  GO_FIELD(pages.table, 0, void*);
  GO_FIELD(pages.spans, 8, void*);
  GO_FIELD(pages.check.report, 16, void*);
  GO_FIELD(pages.check.source, 24, int32_t);
  GO_FIELD(pages.check.bound, 28, int32_t);
  GO_FIELD(pages.size.value, 32, uint32_t);
  GO_FIELD(pages.size.inverse, 36, uint32_t);
  GO_FIELD(pages.size.shift, 40, uint32_t);
  GO_FIELD(pages.width, 48, int64_t);
  GO_FIELD(table, 56, void*);
  GO_FIELD(lengths, 64, void*);
  GO_FIELD(counts, 72, void*);
  GO_FIELD(listings, 80, void*);
  GO_FIELD(positions, 88, void*);
  GO_FIELD(length.report, 96, void*);
  GO_FIELD(length.source, 104, int32_t);
  GO_FIELD(length.bound, 108, int32_t);
  GO_FIELD(count.report, 112, void*);
  GO_FIELD(count.source, 120, int32_t);
  GO_FIELD(count.bound, 124, int32_t);
  GO_FIELD(last.report, 128, void*);
  GO_FIELD(last.source, 136, int32_t);
  GO_FIELD(last.bound, 140, int32_t);
  GO_FIELD(others.report, 144, void*);
  GO_FIELD(others.source, 152, int32_t);
  GO_FIELD(others.bound, 156, int32_t);
  GO_FIELD(tokens, 160, uint32_t);
  static_assert(sizeof(S) == 168, "the size differs from Go's");
};

template <class S> struct go_appendArgs {
  GO_FIELD(pages.table, 0, void*);
  GO_FIELD(pages.spans, 8, void*);
  GO_FIELD(pages.check.report, 16, void*);
  GO_FIELD(pages.check.source, 24, int32_t);
  GO_FIELD(pages.check.bound, 28, int32_t);
  GO_FIELD(pages.size.value, 32, uint32_t);
  GO_FIELD(pages.size.inverse, 36, uint32_t);
  GO_FIELD(pages.size.shift, 40, uint32_t);
  GO_FIELD(pages.width, 48, int64_t);
  GO_ARRAY(to, 2, 80);
  GO_FIELD(to[0].data, 56, void*);
  GO_FIELD(to[0].pageStep, 64, int64_t);
  GO_FIELD(to[0].headStep, 72, int64_t);
  GO_FIELD(to[0].rowStep, 80, int64_t);
  GO_FIELD(to[0].colStep, 88, int64_t);
  GO_ARRAY(from, 2, 80);
  GO_FIELD(from[0].data, 136, void*);
  GO_FIELD(from[0].pageStep, 144, int64_t);
  GO_FIELD(from[0].headStep, 152, int64_t);
  GO_FIELD(from[0].rowStep, 160, int64_t);
  GO_FIELD(from[0].colStep, 168, int64_t);
  GO_ARRAY(widths, 2, 8);
  GO_FIELD(widths[0], 216, uint32_t);
  GO_FIELD(rows, 224, int64_t);
  GO_FIELD(heads, 232, uint32_t);
  GO_FIELD(tokens, 236, uint32_t);
  static_assert(sizeof(S) == 240, "the size differs from Go's");
};
