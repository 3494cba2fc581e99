package dense_test

import (
	"errors"
	"fmt"
	"math"
	"testing"

	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/gputest"
	"github.com/edgewise-go/edgewise/half"
	"github.com/edgewise-go/edgewise/handle"
)

func TestCompareAndSelect(t *testing.T) {
	runElems(t, testCompare[float32], testCompare[float64], testCompare[half.Float16], testCompare[half.BFloat16], testCompare[int32])
}

var relations = map[dense.Relation]func(a, b float64) bool{
	dense.Equal:        func(a, b float64) bool { return a == b },
	dense.NotEqual:     func(a, b float64) bool { return a != b },
	dense.Less:         func(a, b float64) bool { return a < b },
	dense.LessEqual:    func(a, b float64) bool { return a <= b },
	dense.Greater:      func(a, b float64) bool { return a > b },
	dense.GreaterEqual: func(a, b float64) bool { return a >= b },
}

func testCompare[T dense.Elem](c *gputest.Case) {
	for relation := range relations {
		c.Run(fmt.Sprint(relation), func(c *gputest.Case) {
			layout, shape := gputest.Layouts()[relation], []int{3, 16}
			a := gputest.Input[T](c, layout, append(whole(c, 47, -2, 3), math.NaN()), shape...)
			b := gputest.Input[T](c, layout, whole(c, 16, -2, 3), 16)
			checkCompare(c, relation, gputest.Output[T](c, layout, nil, shape...), gputest.Output[T](c, layout, nil, shape...), a, b)
		})
	}
}

// checkCompare chooses a where the relation holds, and b elsewhere.
func checkCompare[T dense.Elem](c *gputest.Case, relation dense.Relation, mask, chosen, a, b *dense.Tensor[T]) {
	c.CallAndReplay(func(h *handle.Handle) error {
		return errors.Join(dense.Compare(h, mask, a, relation, b), dense.Select(h, chosen, mask, a, b))
	})
	holds, wantMask, want := relations[relation], make([]float64, mask.Len()), stretch(c, b, mask.Shape())
	for i, v := range stretch(c, a, mask.Shape()) {
		if holds(v, want[i]) {
			wantMask[i], want[i] = 1, v
		}
	}
	gputest.Equal(c, mask, wantMask)
	gputest.Equal(c, chosen, want)
}

func TestAbsAndClampOfIntegers(t *testing.T) {
	gputest.Run(t, func(c *gputest.Case) {
		x := gputest.Input[int32](c, gputest.Contiguous, []float64{math.MinInt32 + 1, -1<<24 - 1, 2, 1<<24 + 1}, 4)
		y := gputest.Output[int32](c, gputest.OddPitch, nil, 2, 4)
		c.Call(func(h *handle.Handle) error {
			wantError(c, dense.Clamp(h, y, x, 0.2, 0.8), handle.ErrArgument, "dense.Clamp: the range from 0.2 to 0.8 is empty")
			wantError(c, dense.Clamp(h, y, x, math.NaN(), 1), handle.ErrArgument, "from NaN to 1")
			wantError(c, dense.Compare(h, y, x, -1, x), handle.ErrArgument, "dense.Compare: there is no relation -1")
			wantError(c, dense.Select(h, y, x.Slice(0, 0, 3), x, x), handle.ErrShape, "dense.Select: mask is 3")
			return errors.Join(dense.Abs(h, y.Index(0, 0), x), dense.Clamp(h, y.Index(0, 1), x, 0.5, math.Inf(1)))
		})
		gputest.Equal(c, y, []float64{math.MaxInt32, 1<<24 + 1, 2, 1<<24 + 1, 1, 1, 2, 1<<24 + 1})
	})
}
