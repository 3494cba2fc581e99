// The gradient of x in a maximum or minimum, in float32, where dy, the winners and
// the result are in whole, aligned packs. It is a sum over the transpose that keeps
// the columns that an entry won. Masked in message.cu takes all other cases.

#include "spmm/product.cuh"

struct Won : Plain<f32, Adjacent<f32>, kMessageBatch> {
  using Base = Plain<f32, Adjacent<f32>, kMessageBatch>;
  using Base::Base;

  struct Keys : Base::Keys {
    int32_t number;
  };
  struct Terms : Base::Terms {
    Pack<int32_t, V> winners[kMessageBatch];
    int32_t numbers[1];
  };

  const Dense<int32_t> winners = columns.from(args.winners.from(args.batch.offset(4, split.item())));

  DEVICE Keys fetch(uint32_t e) const { return {Base::fetch(e), int32_t(rows.numberOf(min(e, rows.entries - 1)))}; }

  DEVICE Terms gather(const Keys& keys, uint32_t e) const {
    Terms terms{Base::gather(keys, e), {}, {keys.number}};
#pragma unroll
    for (int j = 0; j < kMessageBatch; j++) terms.winners[j] = loadColumns<V>(winners, ofBatch<kMessageBatch>(keys.cols.at, j), 0);
    return terms;
  }

  DEVICE void add(Sum& sum, const Terms& terms, int j) const {
    const float value = weight(terms, j);
    const int32_t number = ofBatch<kMessageBatch>(terms.numbers, j);
#pragma unroll
    for (int k = 0; k < V; k++) {
      if (terms.winners[j].at[k] == number) sum.at[k] += value * terms.x[j].at[k];
    }
  }
};

template <class, int, int> using won_packs = Won;
WON_VARIANTS(PRODUCT_KERNEL)
