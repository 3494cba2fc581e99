package autograd

import "slices"

// These work out the shapes of results without judging the operands. Those that
// do not fit are refused by the call that does the work, in its own words.

// leading returns shape without its last inner axes.
func leading(shape []int, inner int) []int { return shape[:max(len(shape)-inner, 0)] }

// batched returns the axes of batch followed by the inner ones.
func batched(batch []int, inner ...int) []int { return slices.Concat(batch, inner) }

// resized returns shape with length n along an axis, if it has that axis.
func resized(shape []int, axis, n int) []int {
	shape = slices.Clone(shape)
	if axis >= -len(shape) && axis < len(shape) {
		shape[(axis+len(shape))%len(shape)] = n
	}
	return shape
}
