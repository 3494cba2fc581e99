// The scores, as the entry-wise kernels compute them. Each is a struct with:
//
//   kKind, kScalar, kWeighted
//       As in Go.
//   value(g, x, bias)
//       The score of the lane's own entry. It must be the same to the bit whether
//       x.own is the query or the key.
//   kActivated, derivative(g, x, bias)
//       Whether an activation follows the bias, and if so its derivative.
//   addGradient<WithWeights>(g, x, d, counted, dOwn, dWeights)
//       Given the gradient d of the pre-activation of the lane's own entry, adds the terms
//       of the entries that are set in `counted` to the gradients of x.own and the weights.
//
// g is a LaneGroup of entrywise/lanes.cuh, and x is its ScoreOperands.
#pragma once

#include "attention/internal/score/score.go.cuh"
#include "internal/kernel/common.cuh"

// DotScore is scale·q·k + bias.
struct DotScore {
  static constexpr ScoreKind kKind = kDot;
  static constexpr bool kScalar = false, kWeighted = false, kActivated = false;

  template <class G, class X, class F> static DEVICE F value(const G& g, const X& x, F bias) { return fma(g.scale(), g.dot(x.own, x.others), bias); }

  // The scale is applied when the sum is stored.
  template <bool WithWeights, class G, class X, class F> static DEVICE void addGradient(const G& g, const X& x, F d, uint32_t counted, F* dOwn, F*) {
    g.broadcast(d, counted, [&](int j, int i, F dj) { dOwn[i] += dj * x.others[j][i]; });
  }
};

// GATScore is LeakyReLU(q + k + bias), for scalars q and k.
struct GATScore {
  static constexpr ScoreKind kKind = kGAT;
  static constexpr bool kScalar = true, kWeighted = false, kActivated = true;

  template <class G, class X, class F> static DEVICE F value(const G& g, const X& x, F bias) {
    return fma(x.scalars + bias, g.slopeAt(x.scalars + bias), F(0));
  }

  template <class G, class X, class F> static DEVICE F derivative(const G& g, const X& x, F bias) { return g.slopeAt(x.scalars + bias); }

  template <bool WithWeights, class G, class X, class F> static DEVICE void addGradient(const G&, const X&, F d, uint32_t, F* dOwn, F*) { dOwn[0] += d; }
};

// GATv2Score is weights·LeakyReLU(q + k) + bias.
struct GATv2Score {
  static constexpr ScoreKind kKind = kGATv2;
  static constexpr bool kScalar = false, kWeighted = true, kActivated = false;

  template <class G, class X, class F> static DEVICE F value(const G& g, const X& x, F bias) {
    return bias + g.sumColumns([&](int j, int i, F sum) {
      const F z = x.own.at[i] + x.others[j][i];
      return fma(x.weights.at[i], z * g.slopeAt(z), sum);
    });
  }

  template <bool WithWeights, class G, class X, class F>
  static DEVICE void addGradient(const G& g, const X& x, F d, uint32_t counted, F* dOwn, F* dWeights) {
    g.broadcast(d, counted, [&](int j, int i, F dj) {
      const F z = x.own.at[i] + x.others[j][i], dz = dj * g.slopeAt(z);
      dOwn[i] += dz * x.weights.at[i];
      if (WithWeights) dWeights[i] += dz * z;
    });
  }
};

// OneOf is the scores that a kernel is compiled for.
template <class First, class... Rest> struct OneOf {
  static constexpr uint32_t kKindBits = ((1u << First::kKind) | ... | (1u << Rest::kKind));
  static constexpr bool kMayBeWeighted = (First::kWeighted || ... || Rest::kWeighted);

  // with calls body with the score of the given kind, which must be among them.
  template <class Body> static DEVICE auto with(ScoreKind kind, Body body) {
    if constexpr (sizeof...(Rest) == 0) {
      return body(First{});
    } else if (kind == First::kKind) {
      return body(First{});
    } else {
      return OneOf<Rest...>::with(kind, body);
    }
  }
};

// The names that the table of variants gives to them.
using ForDot = OneOf<DotScore>;
using ForGAT = OneOf<GATScore>;
using ForGATv2 = OneOf<GATv2Score>;
using ForAny = OneOf<GATScore, GATv2Score, DotScore>;
static_assert(ForAny::kKindBits == (1u << kKinds) - 1, "ForAny must list every score");
