// attention_list_bands: lists the tiles of a mask that is made on the device, as args.cuh has them.
// Block: one band of one plane.
#include "attention/internal/entrywise/bands.go.cuh"
#include "attention/internal/masks/survey.cuh"

struct BandsArgs {
  Survey survey;
  List list;
  uint2* bands;
  uint32_t bandCount, transposed;
};
SAME_LAYOUT(bandsArgs, BandsArgs);

KERNEL(attention_list_bands, BandsArgs, kMostListThreads, 6) {
  Lister lister = {args.survey, bool(args.transposed), blockIdx.x / args.bandCount, blockIdx.x % args.bandCount, 1};
  awaitPriorGrid();
  lister.bound(1);
  const uint32_t begin = args.list.take(blockIdx.x, [&] { return lister.count(); });
  uint2* const tiles = reinterpret_cast<uint2*>(args.list.items) + begin;
  const uint32_t count = lister.each([&](uint32_t col, uint32_t place) { tiles[place] = {col, lister.shape(0, col)}; });
  if (threadIdx.x == 0) args.bands[blockIdx.x] = {begin, begin + count};
}
