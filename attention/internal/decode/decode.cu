// decode_tiles_WIDTH_TYPE and decode_rows_TYPE: attention over one run of keys for each query, which
// may lie in pages. work.cuh says how the work is shared out. decode_join_TYPE joins split keys.
//
// Decoding is bound by the reads of the cache, each byte of which is read once.
//
// Trusts cuda.go: the rows of q are contiguous, and on the tensor cores they and those of out are whole,
// aligned packs; all the units together are fewer than 2³¹.
#include "attention/internal/decode/rows.cuh"
#include "attention/internal/decode/tiles.cuh"

extern __shared__ __align__(32) char teamMemory[];

// join has a block for each row. Its threads take so many columns each, in teams that each join a run of the
// partial results, of which they load a batch at once. An invariant call has one team, so the order is that of the keys.
template <class T, int Columns, int Batch> DEVICE void join(const DecodeArgs& args) {
  using F = Compute<T>;
  using Values = Pack<F, Columns>;

  // The prior grid has waited for all others, and writes nothing that the plan reads.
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

  const uint32_t lanes = (args.partialSize - kPartialHead) / Columns, team = threadIdx.x / lanes, col = threadIdx.x % lanes * Columns;
  const uint32_t teams = args.invariant ? 1 : max(min(blockDim.x / lanes, (count + Batch - 1) / Batch), 1), run = (count + teams - 1) / teams;
  uint32_t left = min((team + 1) * run, count) - min(team * run, count);
  Partial<F> partial(args, slot + team * run, place);
  T* const to = args.at<T>(kOut, sequence, head, token) + col * args.operands[kOut].colStep;
  Softmax<F> whole = Softmax<F>::empty();
  Values total = {};
  const auto add = [&](Softmax<F> part, const Values& values) {
    const Blend<F> blend = whole.join(part);
    EACH(j, Columns) total.at[j] = blend(total.at[j], values.at[j]);
  };
  awaitPriorGrid();
#pragma unroll 1
  for (; left > 0; left -= min(left, Batch)) {
    Softmax<F> parts[Batch];
    Values values[Batch];
    EACH(i, Batch) {
      parts[i] = Softmax<F>::empty(), values[i] = {};
      if (i < left) parts[i] = partial.softmax(), values[i] = partial.template values<Columns>(col);
      partial.memory += args.tileRows.value * args.partialSize;
    }
    EACH(i, Batch) add(parts[i], values[i]);
  }
  Values* const ofTeams = reinterpret_cast<Values*>(teamMemory);
  Softmax<F>* const softmaxes = reinterpret_cast<Softmax<F>*>(ofTeams + blockDim.x);
  if (teams > 1) {
    softmaxes[threadIdx.x] = whole, ofTeams[threadIdx.x] = total;
    __syncthreads();
  }
  if (team > 0) return;
#pragma unroll 4
  for (uint32_t other = 1; other < teams; other++) add(softmaxes[other * lanes + threadIdx.x], ofTeams[other * lanes + threadIdx.x]);
  const F share = whole.finish(args, sequence, row, col == 0);
  EACH(j, Columns) if (col + j < args.valueWidth) to[j * args.operands[kOut].colStep] = narrow<T>(times(total.at[j], share));
}

#define JOIN_KERNEL(T, name, columns, batch, blocks) KERNEL(decode_##name##_##T, DecodeArgs, kJoinThreads, blocks) { join<T, columns, batch>(args); }
JOIN_VARIANTS(JOIN_KERNEL)

#define ROW_KERNEL(T) KERNEL(decode_rows_##T, DecodeArgs, kMostWarps * kWarp, kRowBlocks) { attendRows<T, Scorer<Compute<T>>>(args); }
ROW_KERNEL(f32) ROW_KERNEL(f64)

#if __CUDA_ARCH__ < 800
ROW_KERNEL(f16) ROW_KERNEL(bf16)
#else
#define TILE_KERNEL(T, width, keys, blocks) \
  KERNEL(decode_tiles_##width##_##T, DecodeArgs, kMostWarps * kWarp, blocks) { attendTiles<T, width, keys, Scorer<float>>(args); }
TILE_VARIANTS(TILE_KERNEL)
#endif
