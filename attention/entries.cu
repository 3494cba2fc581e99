// The entry-wise kernels. entries_schedule.go picks one, and repeats the batches.
//
// plain:            dot products of packed rows on a pattern, with no bias or dropout.
// dot, gat, gatv2:  that score of packed rows, with every option.
// any:              any score and width, any alignment, and float64.

#include "attention/entries_passes.cuh"

// The three numbers are the blocks that an SM is to hold of each pass.
#define PASSES(name, T, forward, rows, columns, ...)                                        \
  KERNEL(attention_forward_##name##_##T, EntryArgs, kEntryThreads, forward) {               \
    Forward<Variant<T, __VA_ARGS__>>(args).run();                                           \
  }                                                                                         \
  KERNEL(attention_rows_##name##_##T, EntryArgs, kEntryThreads, rows) {                     \
    Backward<Variant<T, __VA_ARGS__>, false>(args).run();                                   \
  }                                                                                         \
  KERNEL(attention_columns_##name##_##T, EntryArgs, kEntryThreads, columns) {               \
    Backward<Variant<T, __VA_ARGS__>, true>(args).run();                                    \
  }

#ifndef X
#define X 0
#endif
PASSES(plain, f32, 8+X, 7+X, 6+X, kDot, true, true, 4)
PASSES(dot, f32, 6+X, 6+X, 5+X, kDot, true, false, 4)
PASSES(gat, f32, 6+X, 6+X, 5+X, kGAT, true, false, 8)
PASSES(gatv2, f32, 6+X, 5+X, 5+X, kGATv2, true, false, 4)
PASSES(any, f32, 3, 3, 3, kAnyForm, false, false, 4)

#define HALF_PASSES(T)                           \
  PASSES(plain, T, 6+X, 5+X, 4+X, kDot, true, true, 4) \
  PASSES(dot, T, 5+X, 5+X, 4+X, kDot, true, false, 4)  \
  PASSES(gat, T, 6+X, 5+X, 4+X, kGAT, true, false, 8)  \
  PASSES(gatv2, T, 4, 4, 4, kGATv2, true, false, 4) \
  PASSES(any, T, 3, 3, 3, kAnyForm, false, false, 4)

HALF_PASSES(bf16)
#ifndef QUICK
HALF_PASSES(f16)

PASSES(any, f64, 2, 2, 2, kAnyForm, false, false, 2)
#endif
