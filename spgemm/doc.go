// Package spgemm multiplies two sparse matrices, and gives a sparse one.
//
// [Mul] makes the product. It has two halves, which can be used apart: [Pattern] finds
// where the entries are, and [Masked] computes the values on any given pattern. So where
// the structure is kept and only the values change, a step needs only Masked.
//
// # Shapes
//
// With a of m×k and b of k×n, the result is m×n. The values of a and b are
// [heads…, entries], and broadcast to those of the result. An operand may be a transposed
// view, may be padded, and may have no values, which counts as ones.
//
// The size of a product is known only on the device. So Mul and Pattern wait for it once,
// unless they are given an [Options.Capacity].
//
// # Edge cases
//
//   - The product has an entry wherever an entry of a meets one of b, even if the terms there
//     are zeros or cancel. Its columns are sorted, and none is repeated.
//   - An entry of a mask that has no terms is 0. Empty shapes are legal.
//   - A NaN or an infinity reaches only the entries whose sums hold it.
//   - Half precision accumulates in float32 or better, and is rounded once.
//   - One hub can make a product dense. One of more than 2³¹−1 entries is refused as soon
//     as the count passes that.
//
// # Gradients
//
// Given the gradient dc of c = a·b, or of a masked product, those of the operands are masked
// products too. In this form neither has more work than the product, but for a logarithm:
//
//	spgemm.Masked(h, da.T(), b, dc.T()) // daᵀ = b·dcᵀ
//	spgemm.Masked(h, db, a.T(), dc)     // db = aᵀ·dc
//
// # Speed
//
// A term is an entry (i, k) of a with an entry (k, j) of b. Time grows with the terms, and
// scratch only with the operands and the result. Under a mask, an entry (i, k) costs
// by the shorter of row k of b and row i of the mask.
//
// On a GPU, Masked takes 12 bytes of scratch for each value of the result, or 20 in float64,
// if a is wide enough to have a row of over 4,096 entries. Mul without a capacity takes that only if a has one.
package spgemm
