package dense_test

import (
	"errors"
	"math"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/gputest"
	"github.com/edgewise-go/edgewise/half"
	"github.com/edgewise-go/edgewise/handle"
	"github.com/edgewise-go/edgewise/internal/testing/property"
	"github.com/edgewise-go/edgewise/internal/testing/sparsetest"
)

// operands are a destination of at least one axis, and two tensors that broadcast to it.
type operands struct {
	dst, a, b sparsetest.Operand
	axis      int
	axes      []int
	choice    int // among the variants of a call
}

func drawOperands(r *rapid.T) operands {
	rank := property.OneOf(r, 1, 2, 2, 2, 3, 3, 4, 5, 8)
	p := operands{dst: sparsetest.Laid(sparsetest.DrawLayout(r), property.Sizes(r, rank, max(property.Budget(r)/2, property.Small))...)}
	draw := func() sparsetest.Operand {
		return property.OneOf(r, p.dst, sparsetest.Laid(sparsetest.DrawLayout(r), p.dst.Items...), sparsetest.DrawOperand(r, p.dst))
	}
	p.a, p.b, p.axis, p.choice = draw(), draw(), property.Below(r, rank), property.Below(r, 1<<16)
	p.axes = rapid.SliceOfDistinct(rapid.IntRange(0, rank-1), rapid.ID).Draw(r, "axes")
	return p
}

func inputOf[T dense.Elem](c *gputest.Case, o sparsetest.Operand, values []float64) *dense.Tensor[T] {
	return gputest.Input[T](c, o.Layout, values, o.Items...)
}

func outputOf[T dense.Elem](c *gputest.Case, o sparsetest.Operand) *dense.Tensor[T] {
	return gputest.Output[T](c, o.Layout, nil, o.Items...)
}

func TestRandomFormulas(t *testing.T) {
	t.Parallel()
	sparsetest.Property(t, drawOperands, anyFormula[float32], anyFormula[float64], anyFormula[half.Float16], anyFormula[half.BFloat16])
}

func anyFormula[T dense.Float](c *gputest.Case, p operands) {
	all := formulas[T]()
	f := all[p.choice%len(all)]
	c.Log(f.name)
	f.check(c, outputOf[T](c, p.dst), inputOf[T](c, p.a, nil), inputOf[T](c, p.b, nil))
}

func TestRandomCopies(t *testing.T) {
	t.Parallel()
	sparsetest.Property(t, drawOperands, anyCopy[float32], anyCopy[float64], anyCopy[half.Float16], anyCopy[half.BFloat16], anyCopy[int32])
}

// anyCopy converts to any type, and copies with the axes in any order.
func anyCopy[T dense.Elem](c *gputest.Case, p operands) {
	shape := p.dst.Items
	converts := []func(*gputest.Case, gputest.Layout, gputest.Layout, []float64, ...int){
		checkConvert[float32, T], checkConvert[float64, T], checkConvert[half.Float16, T], checkConvert[half.BFloat16, T], checkConvert[int32, T],
	}
	values := whole(c, size(shape), -5000, 5000)
	converts[p.choice%len(converts)](c, p.dst.Layout, p.a.Layout, values, shape...)

	order, strides := slices.Clone(p.axes), make([]int, len(shape))
	for axis := range shape {
		if strides[axis] = size(shape[axis+1:]); !slices.Contains(order, axis) {
			order = append(order, axis)
		}
	}
	x := gputest.Input[T](c, p.b.Layout, values, shape...).Permute(order...)
	dst, want := gputest.Output[T](c, p.dst.Layout, nil, x.Shape()...), make([]float64, len(values))
	for i := range want {
		at, rest := 0, i
		for _, axis := range slices.Backward(order) {
			at, rest = at+rest%shape[axis]*strides[axis], rest/shape[axis]
		}
		want[i] = values[at]
	}
	c.Call(func(h *handle.Handle) error { return dense.Copy(h, dst, x) })
	gputest.Equal(c, dst, want)
}

func TestRandomComparisons(t *testing.T) {
	t.Parallel()
	sparsetest.Property(t, drawOperands, anyComparison[float32], anyComparison[float64], anyComparison[half.Float16], anyComparison[half.BFloat16], anyComparison[int32])
}

func anyComparison[T dense.Elem](c *gputest.Case, p operands) {
	a, b := inputOf[T](c, p.a, whole(c, size(p.a.Items), -2, 3)), inputOf[T](c, p.b, whole(c, size(p.b.Items), -2, 3))
	checkCompare(c, dense.Relation(p.choice%len(relations)), outputOf[T](c, p.dst), outputOf[T](c, p.dst), a, b)
}

func TestRandomReductions(t *testing.T) {
	t.Parallel()
	sparsetest.Property(t, drawOperands, anyReduction[float32], anyReduction[float64], anyReduction[half.Float16], anyReduction[half.BFloat16])
}

func anyReduction[T dense.Float](c *gputest.Case, p operands) {
	shape := p.dst.Items
	if checkSum[T](c, p.a.Layout, shape, p.axes...); shape[p.axis] == 0 {
		return
	}
	values := sparsetest.Coarse(c, size(shape))
	lines, _ := folded(shape, p.axis)
	sums, best, winners := make([]float64, size(lines)), slices.Repeat([]float64{-2}, size(lines)), make([]float64, size(lines))
	// Equal terms round alike, so a plain sum would be further out than float64's results are.
	inner, lost := size(shape[p.axis+1:]), make([]float64, len(sums))
	for i, v := range values {
		line := project(i, shape, lines)
		term := math.Exp(v) + lost[line]
		sum := sums[line] + term
		if sums[line], lost[line] = sum, term-(sum-sums[line]); v > best[line] {
			best[line], winners[line] = v, float64(i/inner%shape[p.axis])
		}
	}
	x, softmax, at := gputest.Input[T](c, p.a.Layout, values, shape...), outputOf[T](c, p.dst), gputest.Output[int32](c, p.b.Layout, nil, lines...)
	c.Call(func(h *handle.Handle) error {
		return errors.Join(dense.ArgMax(h, at, x, p.axis), dense.Softmax(h, softmax, x, p.axis))
	})
	for i, v := range values {
		values[i] = math.Exp(v) / sums[project(i, shape, lines)]
	}
	gputest.Equal(c, at, winners)
	gputest.Expect(c, softmax, gputest.Want{Values: values, Terms: shape[p.axis]})
}

// lookup is a case of indexing. The higher its skew, the more indices name the first rows.
type lookup struct {
	indexed
	layout gputest.Layout
	skew   float64
}

func TestRandomIndexing(t *testing.T) {
	t.Parallel()
	sparsetest.Property(t, func(r *rapid.T) lookup {
		rank := 1 + property.Below(r, 3)
		items, axis := property.Sizes(r, rank, max(property.Budget(r)/4, property.Small)), property.Below(r, rank)
		table, index := slices.Clone(items), slices.Clone(items)
		table[axis] = 1 + property.Below(r, property.OneOf(r, min(items[axis], 9), items[axis], 2*items[axis]))
		for i := range index {
			if i != axis && rapid.Bool().Draw(r, "repeats") {
				index[i] = 1
			}
		}
		return lookup{indexed{table, property.OneOf(r, index, items[axis:][:1]), axis}, sparsetest.DrawLayout(r), property.OneOf(r, 1.0, 3, 50)}
	}, anyLookup[float32], anyLookup[float64], anyLookup[half.Float16], anyLookup[half.BFloat16], anyLookup[int32])
}

func anyLookup[T dense.Elem](c *gputest.Case, p lookup) {
	rows := c.Random(size(p.index))
	for i, v := range rows {
		rows[i] = math.Floor(math.Pow((v+1)/2, p.skew) * float64(p.table[p.axis]))
	}
	checkIndexed[T](c, p.indexed, p.layout, rows, (*gputest.Case).CallAndReplay)
}

func TestRandomDraws(t *testing.T) {
	t.Parallel()
	sparsetest.Property(t, drawOperands, anyDraw[float32], anyDraw[float64], anyDraw[half.Float16], anyDraw[half.BFloat16])
}

func anyDraw[T dense.Float](c *gputest.Case, p operands) {
	seed, y := uint64(p.choice), outputOf[T](c, p.dst)
	r := newRandom(c, seed)
	checkUniform(c, y, r, seed, 0)
	checkDropout(c, y, inputOf[T](c, p.a, nil), r, seed, 1)
	checkNormal(c, y, r, seed, 2)
}

// tall is a matrix for the calls on columns.
type tall struct {
	rows, cols int
	layout     gputest.Layout
}

func TestRandomColumns(t *testing.T) {
	t.Parallel()
	sparsetest.Property(t, func(r *rapid.T) tall {
		cols := rapid.IntRange(0, 70).Draw(r, "cols")
		return tall{property.Sizes(r, 1, property.Budget(r)/8/(cols+4))[0], cols, sparsetest.DrawLayout(r)}
	}, anyColumns[float32], anyColumns[float64], anyColumns[half.Float16], anyColumns[half.BFloat16])
}

func anyColumns[T dense.Float](c *gputest.Case, p tall) {
	checkMulColumns[T](c, p.layout, p.rows, p.cols)
	checkCombineColumns[T](c, p.layout, p.rows, p.cols, float64(p.rows%2)/2)
	checkDifferences[T](c, p.layout, p.rows, p.cols)
}

func TestRandomLines(t *testing.T) {
	t.Parallel()
	sparsetest.Property(t, drawOperands, anyLines[float32], anyLines[float64], anyLines[half.Float16], anyLines[half.BFloat16], anyLines[int32])
}

// anyLines takes running sums, a sort and a top-k along one axis.
func anyLines[T dense.Elem](c *gputest.Case, p operands) {
	shape := p.dst.Items
	x, sums := inputOf[T](c, p.a, whole(c, size(p.a.Items), -50, 50)), outputOf[T](c, p.dst)
	c.CallAndReplay(func(h *handle.Handle) error { return dense.CumSum(h, sums, x, p.axis) })
	gputest.Equal(c, sums, runningSums(stretch(c, x, shape), shape, p.axis))
	if n := shape[p.axis]; size(shape) > 0 {
		checkOrder(c, p.dst.Layout, x.Broadcast(shape...), p.axis, []int{p.choice % (n + 1)}, dense.Direction(p.choice%2))
	}
}
