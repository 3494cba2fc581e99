// The tiles of the other side that a tile meets.
#pragma once

#include "attention/internal/thirds/args.cuh"

// AskingTiles lists the tiles of queries whose hulls meet a tile of keys, in all the heads of
// its group. It looks at 32 at a time, so the whole warp must make each call.
class AskingTiles {
  const ThirdsArgs& args;
  const uint32_t firstKey;
  const Span tiles;
  uint32_t item, headsLeft = args.group - 1, base = tiles.lo - kWarp, found = 0;

 public:
  DEVICE AskingTiles(const ThirdsArgs& args, uint32_t keyTile)
      : args(args), firstKey(keyTile % args.keys.tiles * kTileRows), tiles(args.reaches[keyTile].bands()), item(keyTile / args.keys.tiles * args.group) {}

  // next returns the number of a tile among those of all items, or −1.
  DEVICE int32_t next() {
    while (!found) {
      if (base + kWarp < tiles.hi) {
        base += kWarp;
      } else if (headsLeft > 0 && !tiles.empty()) {
        headsLeft--, item++, base = tiles.lo;
      } else {
        return -1;
      }
      const uint32_t tile = base + threadIdx.x % kWarp;
      found = __ballot_sync(kAllLanes, tile < tiles.hi && args.queries.facts[item * args.queries.tiles + tile].hull.meets({firstKey, firstKey + kTileRows}));
    }
    const uint32_t tile = base + __ffs(found) - 1;
    found &= found - 1;
    return item * args.queries.tiles + tile;
  }
};

// ReachedTiles is AskingTiles for a tile of queries.
class ReachedTiles {
  const Band<kTileRows> band;
  const uint32_t first;
  uint32_t from = 0;

 public:
  DEVICE ReachedTiles(const ThirdsArgs& args, uint32_t queryTile)
      : band([&](uint32_t row) { return args.queries.facts[queryTile].ranges[row]; }), first(queryTile / args.queries.tiles / args.group * args.keys.tiles) {}

  DEVICE int32_t next() {
    const uint32_t key = band.firstFrom(from);
    from = (key / kTileRows + 1) * kTileRows;
    return key == kNoKey ? -1 : int32_t(first + key / kTileRows);
  }
};
