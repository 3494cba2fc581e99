// The pages of a step, and the tensors that are read through them.
#pragma once

#include "attention/internal/decode/pages.go.cuh"
#include "internal/kernel/dependent.cuh"
#include "internal/kernel/divisor.cuh"

// Operand is a tensor of [pages, heads, rows, columns]. Its steps count elements.
struct Operand {
  void* data;
  int64_t pageStep, headStep, rowStep, colStep;

  DEVICE int64_t offset(uint32_t page, uint32_t head, uint32_t row) const { return page * pageStep + head * headStep + row * rowStep; }
  template <class T> DEVICE T* at(uint32_t page, uint32_t head, uint32_t row) const { return static_cast<T*>(data) + offset(page, head, row); }
};

// Span is how many tokens a sequence had before the step, and how many the step adds.
struct alignas(8) Span {
  uint32_t length, count;
};

struct Pages {
  int32_t* table;  // [sequence][width]; only the places that a span reaches are filled
  Span* spans;
  IndexCheck check;
  Divisor size;
  int64_t width;

  DEVICE int32_t of(uint32_t sequence, uint32_t key) const { return table[sequence * width + size.divide(key)]; }
};
SAME_LAYOUT(pagesArgs, Pages);
