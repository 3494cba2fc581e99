// The entry-wise kernels. entries_schedule.go picks one, and repeats the batches.
//
// plain:            dot products of packed rows on a pattern, with no bias or dropout.
// dot, gat, gatv2:  that score of packed rows, with every option.
// widegat:          two packs a lane, which halves the draws and the scalar work.
// any:              any score and width, any alignment, and float64.

#include "attention/entries_passes.cuh"

// The three numbers are the blocks that an SM is to hold of each pass, found by
// measurement. The rest is the Variant.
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

PASSES(plain, f32, 8, 7, 6, kDot, 4, 1, 4, true)
PASSES(dot, f32, 6, 6, 5, kDot, 4, 1, 4)
PASSES(gat, f32, 8, 7, 5, kGAT, 4, 1, 8)
PASSES(widegat, f32, 7, 6, 5, kGAT, 4, 2, 4)
PASSES(gatv2, f32, 6, 4, 5, kGATv2, 4, 1, 4)
PASSES(any, f32, 3, 3, 3, kAnyForm, 1, 8, 4)

#define HALF_PASSES(T)                           \
  PASSES(plain, T, 6, 5, 4, kDot, 8, 1, 4, true) \
  PASSES(dot, T, 5, 4, 4, kDot, 8, 1, 4)         \
  PASSES(gat, T, 7, 7, 4, kGAT, 8, 1, 8)         \
  PASSES(gatv2, T, 4, 3, 4, kGATv2, 8, 1, 4)     \
  PASSES(any, T, 3, 3, 3, kAnyForm, 1, 8, 4)

HALF_PASSES(f16)
HALF_PASSES(bf16)

PASSES(any, f64, 2, 2, 2, kAnyForm, 1, 8, 2)
