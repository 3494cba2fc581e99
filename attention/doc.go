// Package attention computes softmax(score(q, k) + bias)·v over the entries of
// a [Mask], and its gradients, without storing the scores.
//
// Row i of a mask is a query, and its entries are the keys that it attends to.
// On a graph the row receives and the column sends, as in package spmm.
//
// # Shapes
//
//	q    [batch…, heads, queries, width]
//	k    [batch…, key heads, keys, width]
//	v    [batch…, key heads, keys, value width]
//	out  [batch…, heads, queries, value width]
//
// The leading axes of out are the call's, and those of the operands broadcast to
// them; a matrix is one head. The key heads divide the heads, and consecutive
// query heads share one. Widths are at most 256. Any view serves, so a packed
// q, k and v, node-major data and a part of a key cache need no copy.
//
// A mask that is made on the device, as by [FromRanges], has leading axes too. They broadcast
// to [batch…, heads] or to [batch…, key heads].
//
// # Decoding
//
// A paged cache has its table and its lengths on the device. [NewStep] reads them, [Append] writes
// the keys and values of the step's tokens, and [Decode] attends. All three can be captured.
//
// # Formulas
//
// [Options].Modify is a function of package formula, such as
//
//	func(score, slope) { return 50*tanh(score/50) - slope[head]*(query-key) }
//
// Its first parameter is the score with its bias, and the others are the tables. It can read:
//
//	batch  the place among all the batch axes, in row-major order
//	head   the query head
//	query  the query's position, as a [Rule] counts it; in a mask of [FromPattern], its row;
//	       in one of ranges, as [FromRanges] says
//	key    the key's position, which is its column
//
// A table takes one index for each axis, as in bias[head][query-key], and one that has a single
// element may go without. An index must be whole by its form: it is made of positions, whole
// constants, comparisons and floors, by sums, products and choices. One that is out of range is
// an error, unless its pair is no entry or its branch of a where is not taken. The call itself
// returns the error if the index is a position or a constant, and else a read of the result does.
//
// A formula has at most 16 reads by index, and a table 4 axes of at most 2²³. Unless the call is
// in float64, the positions that a formula reads must be below 2²⁴.
//
// # Edge cases
//
//   - An empty row, and one whose scores are all −Inf, gives zeros and zero
//     gradients. Its log-sum-exp is −Inf, or its sink.
//   - Each row subtracts its own maximum, so large scores do not overflow.
//   - A score of −Inf counts as no entry, and a bias of −Inf makes any score −Inf,
//     whatever Modify would. A score that is −Inf for another reason goes through Modify.
//   - A NaN or an infinity reaches only the results whose sums hold it. So a key
//     that a query does not attend to can hold anything, whoever else attends to it,
//     and so can the query of an empty row. A dropped entry's value is in no sum.
//   - Float16 and bfloat16 accumulate in float32. On the tensor cores the
//     probabilities and the gradients of the scores are rounded to half precision
//     before they are multiplied, and a formula's tanh, exp, log, sqrt and division are the GPU's
//     approximate ones, unless a comparison, a floor or an index depends on them.
//   - A destination must overlap no operand, no other destination, and not itself.
package attention
