// modified_decode_*: the kernels of decode.cu with a formula.
#include "attention/internal/decode/modified.go.cuh"
#include "attention/internal/decode/rows.cuh"
#include "attention/internal/decode/tiles.cuh"
#include "attention/internal/modify/modify.cuh"

using ModifiedArgs = Extended<DecodeArgs>;
SAME_LAYOUT(modifiedArgs, ModifiedArgs);

template <class F> struct ModifiedScorer {
  const ModifyArgs& args;
  Modifier<F> modifier;
  F query;

  // declare comes first in a kernel, and in a function that is not inlined.
  static DEVICE void declare(const DecodeArgs& plain) { Modifier<F>::argsOf(plain).tables.declare(); }

  DEVICE ModifiedScorer(const DecodeArgs& plain, uint32_t sequence, const Row& row)
      : args(Modifier<F>::argsOf(plain)), modifier(Modifier<F>::of(args, plain.scale.as<F>(), sequence, row.head)), query(row.position) {}

  DEVICE F operator()(F product, uint32_t key) const { return times(modifier.at(product, query, key, query - key).value, F(args.gain)); }

  // report is for an entry whose score may be NaN because an index is out of range.
  DEVICE void report(F product, uint32_t key) const { modifier.checkedAt(args, true, product, query, key); }
};

#define MODIFIED_KERNEL(name, blocks, ...)                                 \
  KERNEL(modified_decode_##name, ModifiedArgs, kMostWarps * kWarp, blocks) { \
    args.modify.tables.declare();                                          \
    __VA_ARGS__(args.plain);                                               \
  }
#define ROW_KERNEL(T) MODIFIED_KERNEL(rows_##T, kRowBlocks, attendRows<T, ModifiedScorer<Compute<T>>>)
ROW_KERNEL(f32) ROW_KERNEL(f64)

#if __CUDA_ARCH__ < 800
ROW_KERNEL(f16) ROW_KERNEL(bf16)
#else
#define TILE_KERNEL(T, width, keys, blocks) MODIFIED_KERNEL(tiles_##width##_##T, blocks, attendTiles<T, width, keys, ModifiedScorer<float>>)
TILE_VARIANTS(TILE_KERNEL)
#endif
