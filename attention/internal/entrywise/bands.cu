// attention_list_bands: lists a round of the tiles of a mask that is made on the device, as args.cuh has them.
// Block: one band of one plane.
#include "attention/internal/entrywise/bands.go.cuh"
#include "attention/internal/masks/survey.cuh"

struct BandsArgs {
  Survey survey;
  List list;
  uint2* bands;
  uint32_t bandCount, unused;
};
SAME_LAYOUT(bandsArgs, BandsArgs);

KERNEL(attention_list_bands, BandsArgs, kMostListThreads, 6) {
  Lister lister = {args.survey, blockIdx.x % args.bandCount, 1};
  awaitPriorGrid();
  lister.enter(blockIdx.x / args.bandCount);
  const uint32_t begin = args.list.take(blockIdx.x, [&] { return lister.count(); });
  uint2* const tiles = reinterpret_cast<uint2*>(args.list.items) + begin;
  const uint32_t count = lister.each([&](Column column, uint32_t place) { tiles[place] = {column.col, column.shapes[0]}; });
  if (threadIdx.x == 0) args.bands[blockIdx.x] = {begin, begin + count};
}
