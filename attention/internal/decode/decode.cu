// decode_tiles_WIDTH_TYPE and decode_rows_TYPE: attention over one run of keys for each query, which
// may lie in pages. work.cuh says how the work is shared out. decode_join_TYPE joins split keys.
//
// Decoding is bound by the reads of the cache, each byte of which is read once.
//
// Trusts cuda.go: the rows of q are contiguous, and all the units together are fewer than 2³¹.
#include "attention/internal/decode/rows.cuh"
#include "attention/internal/decode/tiles.cuh"

// join has a block for each row. Its threads take kJoinColumns columns each, in teams that each
// join a run of the partial results. An invariant call has one team, so that the order is that of the keys.
template <class T> DEVICE void join(const DecodeArgs& args) {
  using F = Compute<T>;
  using Values = Pack<F, kJoinColumns>;
  constexpr int kBatch = 48 / sizeof(F);  // partial results that are loaded at once
  __shared__ Values teamValues[kJoinThreads];
  __shared__ Softmax<F> teamSoftmax[kJoinThreads];

  // The kernel before this one has waited for all others, and writes nothing that the plan reads.
  const uint32_t token = blockIdx.x % args.tokens, head = blockIdx.x / args.tokens % args.heads(), sequence = blockIdx.x / args.tokens / args.heads();
  const Plan plan(args);
  const Span span = args.spanOf(sequence);
  const Plan::Load load = plan.loadOf(span);
  const Row row = rowOf(args, sequence, span, head, token);
  uint32_t keyHead = head, tile = token * args.group.value;
  tile += args.group.split(keyHead);
  const uint32_t place = args.tileRows.split(tile), units = args.unitsOf(row.hi - row.lo);
  const uint32_t unit = plan.unitsBefore(sequence) + (keyHead * load.tiles + tile) * load.units, slot = plan.slotOf(sequence, keyHead, tile, unit);
  const uint32_t count = units ? plan.slotOf(sequence, keyHead, tile, unit + units - 1) + 1 - slot : 0;

  const uint32_t lanes = args.partialWidth() / kJoinColumns, team = threadIdx.x / lanes, col = threadIdx.x % lanes * kJoinColumns;
  const uint32_t teams = args.invariant ? 1 : max(min(blockDim.x / lanes, (count + 3) / 4), 1), run = (count + teams - 1) / teams, end = min((team + 1) * run, count);
  Softmax<F> whole = Softmax<F>::empty();
  Values total = {};
  const auto add = [&](Softmax<F> part, const Values& values) {
    const Blend<F> blend = whole.join(part);
    EACH(j, kJoinColumns) total.at[j] = blend(total.at[j], values.at[j]);
  };
  awaitPriorGrid();
#pragma unroll 1
  for (uint32_t first = team * run; first < end; first += kBatch) {
    Softmax<F> parts[kBatch];
    Values values[kBatch];
    EACH(i, kBatch) {
      const Partial<F> partial(args, slot + first + i, place);
      if (first + i < end) parts[i] = partial.softmax(args), values[i] = partial.template values<kJoinColumns>(col);
    }
    EACH(i, kBatch) if (first + i < end) add(parts[i], values[i]);
  }
  if (teams > 1) {
    teamSoftmax[threadIdx.x] = whole, teamValues[threadIdx.x] = total;
    __syncthreads();
  }
  if (team > 0) return;
#pragma unroll 4
  for (uint32_t other = 1; other < teams; other++) add(teamSoftmax[other * lanes + threadIdx.x], teamValues[other * lanes + threadIdx.x]);
  const F share = whole.finish(args, sequence, row, col == 0);
  T* const to = args.at<T>(kOut, sequence, head, token);
  EACH(j, kJoinColumns) if (col + j < args.valueWidth) to[(col + j) * args.operands[kOut].colStep] = narrow<T>(times(total.at[j], share));
}

#define ROW_KERNELS(T)                                                                                                 \
  KERNEL(decode_rows_##T, DecodeArgs, kMostWarps * kWarp, kRowBlocks) { attendRows<T, Scorer<Compute<T>>>(args); } \
  KERNEL(decode_join_##T, DecodeArgs, kJoinThreads, 2) { join<T>(args); }
FOR_EACH_FLOAT(ROW_KERNELS)

#if __CUDA_ARCH__ >= 800
#define TILE_KERNEL(T, width, keys, blocks) \
  KERNEL(decode_tiles_##width##_##T, DecodeArgs, kMostWarps * kWarp, blocks) { attendTiles<T, width, keys, Scorer<float>>(args); }
TILE_VARIANTS(TILE_KERNEL)
#endif
