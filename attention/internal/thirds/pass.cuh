// A block's pass over the tiles that its own meets. Going by keys is going by queries, transposed:
//
//   scores     = own key · other keyᵀ        value sums += p · other value     (out, or dV)
//   dP         = own value · other valueᵀ    key sums   += dS · other key      (dQ, or dK)
//
// where the key and the value of a query are its q and its dOut.
#pragma once

#include <float.h>

#include "attention/internal/thirds/feed.cuh"
#include "attention/internal/thirds/products.cuh"

constexpr float kLog2E = 1.4426950408889634;

DEVICE float exponential(float x) { return fast_exp2(x * kLog2E); }

// tileOfBlock takes a few items at a time, whose slabs stay in L2. Among those the
// tiles that a causal mask gives the most steps start first.
template <bool ByKeys> DEVICE uint32_t tileOfBlock(const Side& side, uint32_t together) {
  const uint32_t first = blockIdx.x / (together * side.tiles) * together, items = min(together, side.items - first);
  const uint32_t place = blockIdx.x - first * side.tiles, rank = place / items;
  return (first + place % items) * side.tiles + (ByKeys ? rank : side.tiles - 1 - rank);
}

template <class V> struct Pass {
  const ThirdsArgs& args;
  const Side& own = V::kByKeys ? args.keys : args.queries;
  const uint32_t tile = tileOfBlock<V::kByKeys>(own, args.together), item = tile / own.tiles;
  const uint32_t firstRow = tile % own.tiles * kTileRows;
  Feed<V> feed{args, tile};
  Square keySums[V::kSlabs] = {}, valueSums[V::kSlabs] = {};
  // The online softmax of the lane's two rows: the greatest score, and its share of Σ exp(score − top).
  float top[2] = {-FLT_MAX, -FLT_MAX}, total[2] = {};

  // Queries is what a lane knows of its two rows, in a pass by queries.
  struct Queries {
    Span ranges[2], common;
    float high[2], low[2], mean[2];
  } queries;

  // sumOverSlabs calls multiply(part, slab), and adds up the parts.
  template <class Multiply> DEVICE void sumOverSlabs(Square& sums, uint32_t slabs, Multiply multiply) {
    if constexpr (V::kSlabs == 1) {
      multiply(sums, 0);
    } else {
      EACH(i, kShare) sums[i] = 0;
#pragma unroll 1
      for (uint32_t slab = 0; slab < slabs; slab++) {
        Square part;
        multiply(part, slab);
        EACH(i, kShare) sums[i] += part[i];
      }
    }
  }

  // addProduct sets sums = shrink·sums + factors·(the oldest slabs), and releases those.
  DEVICE void addProduct(Square (&sums)[V::kSlabs], Factors factors, uint32_t slabs, const float (&shrink)[2] = {1, 1}) {
    EACH(slab, V::kSlabs) {
      if (slab > 0 && slab >= slabs) break;
      Square part;
      factors.multiply(part, feed.await(0));
      feed.release();
      EACH(i, kShare) sums[slab][i] = fmaf(sums[slab][i], shrink[halfOf(i)], part[i]);
    }
  }

  // mask scales the products. It gives −Inf for no entry, and NaN for one with a wild row, which spoils the sums.
  DEVICE void mask(Square& scores, const Facts& other) const {
    const float factor = args.scale * kUnscale;
    EACH(i, kShare) scores[i] = __fmul_rn(scores[i], factor);
    const uint32_t firstKey = V::kByKeys ? firstRow : other.firstRow;
    const Span common = V::kByKeys ? other.common : queries.common;
    if (!common.covers({firstKey, firstKey + kTileRows}) || other.wild) {
      const uint64_t wild = other.wild >> colOf(0);
      EACH(i, kShare) {
        const bool entry = V::kByKeys ? other.ranges[colOf(i)].has(firstKey + rowOf(halfOf(i))) : queries.ranges[halfOf(i)].has(firstKey + colOf(i));
        scores[i] = !entry ? -INFINITY : wild >> (i / 4 * 8 + i % 2) & 1 ? NAN : scores[i];
      }
    }
  }

  // draw returns a bit for each score that dropout leaves.
  DEVICE uint32_t draw(const Facts& other) const {
    if (!args.dropout.draw) return ~0u;
    uint32_t kept = 0;
#pragma unroll 2
    for (int four = 0; four < kShare / 4; four++) {
      const int i = four / 2 * 8 + four % 2;
      const uint32_t row = firstRow + rowOf(0), col = other.firstRow + colOf(i);
      const auto words = V::kByKeys ? args.dropout.words(other.item, col, row) : args.dropout.words(item, row, col);
      EACH(w, 4) kept |= uint32_t(args.dropout.keeps(words.at[w])) << (V::kByKeys ? 2 * w : w / 2 * 2 + w % 2 * 4) << i;
    }
    return kept;
  }

  // raise moves a row's top, and returns what its sums so far shrink by.
  DEVICE float raise(int half, float score) {
    const float before = top[half];
    top[half] = fmaxf(before, score);
    return exponential(before - top[half]);
  }

  // weigh turns scores into the terms of the online softmax.
  DEVICE void weigh(Square& p, float (&shrink)[2]) {
    float most[2] = {-INFINITY, -INFINITY}, sums[2] = {};
    EACH(i, kShare) most[halfOf(i)] = fmaxf(most[halfOf(i)], p[i]);
    EACH(half, 2) shrink[half] = raise(half, allReduceUp(most[half], 1, 4, Larger{}));
    EACH(i, kShare) sums[halfOf(i)] += p[i] = exponential(p[i] - top[halfOf(i)]);
    EACH(half, 2) total[half] = fmaf(total[half], shrink[half], sums[half]);
  }

  DEVICE void step(const Facts& other) {
    constexpr bool kBoth = V::kSumsKeys && V::kSumsValues;
    Square p, dP;
    if constexpr (V::kSumsKeys) {
      sumOverSlabs(dP, args.valueSlabs, [&](Square& part, uint32_t slab) {
        multiplyTransposed<V::kByKeys>(part, V::kReloads ? feed.await(1) : feed.kept(args.keySlabs + slab), feed.await(0));
        if (!kBoth) EACH(used, 1 + V::kReloads) feed.release();
      });
    }
    sumOverSlabs(p, args.keySlabs, [&](Square& part, uint32_t slab) {
      multiplyTransposed<V::kByKeys>(part, feed.kept(slab), feed.await(V::kSumsKeys ? kBoth + slab : 0));
      if (!V::kSumsKeys) feed.release();
    });
    mask(p, other);

    float shrink[2] = {1, 1};
    if constexpr (V::kForward) {
      weigh(p, shrink);
    } else {
      EACH(i, kShare) {
        const float high = V::kByKeys ? other.high[colOf(i)] : queries.high[halfOf(i)], low = V::kByKeys ? other.low[colOf(i)] : queries.low[halfOf(i)];
        p[i] = exponential(p[i] - high - low);
      }
    }
    const uint32_t kept = draw(other);
    if constexpr (V::kSumsKeys) {
      if (args.dropout.draw) EACH(i, kShare) dP[i] = kept >> i & 1 ? dP[i] : 0;
      EACH(i, kShare) dP[i] = p[i] * fmaf(dP[i], args.gain * kUnscale, -(V::kByKeys ? other.mean[colOf(i)] : queries.mean[halfOf(i)]));
    }
    if constexpr (V::kSumsValues) {
      if (args.dropout.draw) EACH(i, kShare) p[i] = kept >> i & 1 ? p[i] : 0;
      addProduct(valueSums, Factors(p), args.valueSlabs, shrink);
    }
    if constexpr (V::kSumsKeys) addProduct(keySums, Factors(dP), args.keySlabs);
  }

  // store marks the rows that are not finite as spoiled.
  DEVICE void store(Role role, const Square (&sums)[V::kSlabs], uint32_t width, const float (&factors)[2]) const {
    if (!own.has(role)) return;
    const HeadOf<float> to = own.head(role, item);
    EACH(half, 2) {
      const uint32_t row = firstRow + rowOf(half);
      if (row >= own.rows) continue;
      float* const first = &to.at(row, colOf(0));
      const bool inPairs = to.colStep == 1 && width % 2 == 0 && uintptr_t(first) % sizeof(float2) == 0;
      float zero = 0;
      EACH(slab, V::kSlabs) EACH(eight, kSlabCols / 8) {
        const int i = 4 * eight + 2 * half, col = slab * kSlabCols + 8 * eight;
        const float2 pair = {sums[slab][i] * factors[half], sums[slab][i + 1] * factors[half]};
        zero = fmaf(pair.x, 0, fmaf(pair.y, 0, zero));
        if (col + colOf(0) >= width) continue;
        if (inPairs) {
          *reinterpret_cast<float2*>(first + col) = pair;
        } else {
          first[col * to.colStep] = pair.x;
          if (col + colOf(1) < width) first[(col + 1) * to.colStep] = pair.y;
        }
      }
      if (zero != 0) own.spoiled[uint64_t(tile) * kTileRows + rowOf(half)] = true;
    }
  }

  // normalize ends the softmax of a row, and returns what its sums are multiplied by.
  DEVICE float normalize(int half) {
    float sum = allReduceUp(total[half], 1, 4), shrink = 1;
    if (args.sinks) shrink = raise(half, args.sinks[item]), sum = fmaf(sum, shrink, exponential(args.sinks[item] - top[half]));
    const uint32_t row = firstRow + rowOf(half);
    if (own.has(kLogSumExp) && row < own.rows && threadIdx.x % 4 == 0) own.head<double>(kLogSumExp, item).at(row) = top[half] + log(double(sum));
    EACH(slab, V::kSlabs) EACH(i, kShare) if (halfOf(i) == half) valueSums[slab][i] *= kUnscale;
    return sum == 0 ? 0 : shrink * args.gain / sum;
  }

  DEVICE void run() {
    if constexpr (!V::kByKeys) {
      const Facts& facts = own.facts[tile];
      queries.common = facts.common;
      EACH(half, 2) {
        const int row = rowOf(half);
        queries.ranges[half] = facts.ranges[row], queries.high[half] = facts.high[row], queries.low[half] = facts.low[row], queries.mean[half] = facts.mean[row];
      }
    }
#pragma unroll 1
    for (uint32_t i = 0; feed.has(i); i++) step(feed.facts(i));
    if constexpr (V::kSumsKeys) store(kKeySums, keySums, args.width, {args.scale * kUnscale, args.scale * kUnscale});
    if constexpr (V::kForward) {
      store(kValueSums, valueSums, args.valueWidth, {normalize(0), normalize(1)});
    } else if constexpr (V::kSumsValues) {
      store(kValueSums, valueSums, args.valueWidth, {args.gain * kUnscale, args.gain * kUnscale});
    }
  }
};
