package reduce

import (
	"math"

	"github.com/edgewise-go/edgewise/internal/core"
	"github.com/edgewise-go/edgewise/internal/cpu/simd"
	"github.com/edgewise-go/edgewise/internal/num"
	"github.com/edgewise-go/edgewise/internal/ops/pointwise"
	"github.com/edgewise-go/edgewise/internal/parallel"
)

// tileLen is the most elements of a tile, which then stays in a core's cache.
const tileLen = 4096

// summary is what a line, or a piece of one, folds to: sum·exp(top).
type summary struct{ top, sum float64 }

func (s summary) plus(other summary) summary {
	top := max(s.top, other.top)
	return summary{top, s.sum*math.Exp(s.top-top) + other.sum*math.Exp(other.top-top)}
}

// tile is several whole lines, or a piece of one.
type tile[F num.Native] struct {
	length    int // of each line's part
	x, dy     []F // for a gradient, x is the result
	work      []F // what fold leaves for finish
	summaries []summary
}

func (t *tile[F]) line(of []F, i int) []F { return of[i*t.length:][:t.length] }

// lineOp folds lines, and then maps their elements.
type lineOp[F num.Native] interface {
	// fold sets the tile's summaries.
	fold(t *tile[F])
	// finish sets y, which may be an input, to line i of the tile. whole sums up all its pieces.
	finish(y []F, t *tile[F], i int, whole summary)
}

// byLine applies an op along the last axis. A line of several pieces takes two passes.
func byLine[F num.Native, Op lineOp[F]](c *core.Call, dst core.View, inputs []core.View) {
	var op Op
	length := dst.Size(-1)
	count, pieces, together := dst.Len()/length, num.CeilDiv(length, tileLen), max(tileLen/length, 1)
	groups, size := num.CeilDiv(count, together), min(tileLen, dst.Len())
	// Adjacent lines follow each other, as they may share cache lines.
	eachTile := func(body func(t *tile[F], line, piece int, spare []F)) {
		x, dy := pointwise.Flatten[F](inputs[0]), pointwise.Flatten[F](inputs[len(inputs)-1])
		parallel.For(groups*pieces, 2*pointwise.Grain/tileLen, func(lo, hi int) {
			spare, summaries := make([]F, 3*size), make([]summary, min(together, count))
			for i := lo; i < hi; i++ {
				line, piece := i%groups*together, i/groups
				t := tile[F]{length: min(length-piece*tileLen, tileLen), summaries: summaries[:min(together, count-line)]}
				start, n := line*length+piece*tileLen, len(t.summaries)*t.length
				if t.x, t.work = x.Read(start, spare[:n]), spare[size:][:n]; len(inputs) > 1 {
					t.dy = dy.Read(start, spare[2*size:][:n])
				}
				op.fold(&t)
				body(&t, line, piece, spare[:n])
			}
		})
	}
	c.Run(func() {
		var wholes []summary
		if pieces > 1 {
			wholes = make([]summary, pieces*count)
			eachTile(func(t *tile[F], line, piece int, _ []F) { wholes[piece*count+line] = t.summaries[0] })
			for i, part := range wholes[count:] {
				wholes[i%count] = wholes[i%count].plus(part)
			}
		}
		out := pointwise.Flatten[F](dst)
		eachTile(func(t *tile[F], line, piece int, spare []F) {
			start := line*length + piece*tileLen
			y := out.Room(start, spare)
			for i, whole := range t.summaries {
				if pieces > 1 {
					whole = wholes[line]
				}
				op.finish(t.line(y, i), t, i, whole)
			}
			out.Write(start, y)
		})
	})
}

type softmax[F num.Native] struct{}

// fold leaves exp(x − top). top is never −Inf, so that a masked element gives 0 and not NaN.
func (softmax[F]) fold(t *tile[F]) {
	for i := range t.summaries {
		x, shifted, top := t.line(t.x, i), t.line(t.work, i), F(math.Inf(-1))
		for _, v := range x {
			if v > top {
				top = v
			}
		}
		if t.summaries[i].top = max(float64(top), -math.MaxFloat64); math.IsInf(float64(top), -1) {
			top = 0
		}
		for j, v := range x {
			shifted[j] = v - top
		}
	}
	simd.Exp(t.work)
	for i := range t.summaries {
		var sum float64
		for _, v := range t.line(t.work, i) {
			sum += float64(v)
		}
		t.summaries[i].sum = sum
	}
}

func (softmax[F]) finish(y []F, t *tile[F], i int, whole summary) {
	scale := num.Choose(whole.sum == 0, 0, 1/whole.sum)
	if top := t.summaries[i].top; top != whole.top {
		scale *= math.Exp(top - whole.top)
	}
	for j, v := range t.line(t.work, i) {
		y[j] = v * F(scale)
	}
}

type logSoftmax[F num.Native] struct{ softmax[F] }

func (logSoftmax[F]) finish(y []F, t *tile[F], i int, whole summary) {
	masked := whole.sum == 0
	top, norm := F(num.Choose(masked, 0, whole.top)), F(num.Choose(masked, 0, math.Log(whole.sum)))
	for j, v := range t.line(t.x, i) {
		y[j] = v - top - norm
	}
}

type softmaxGrad[F num.Native] struct{}

func (softmaxGrad[F]) fold(t *tile[F]) {
	for i := range t.summaries {
		sum, dy := 0.0, t.line(t.dy, i)
		for j, y := range t.line(t.x, i) {
			sum += float64(y * dy[j])
		}
		t.summaries[i] = summary{sum: sum}
	}
}

func (softmaxGrad[F]) finish(dx []F, t *tile[F], i int, whole summary) {
	dy := t.line(t.dy, i)
	for j, y := range t.line(t.x, i) {
		dx[j] = y * (dy[j] - F(whole.sum))
	}
}

type logSoftmaxGrad[F num.Native] struct{}

// fold leaves exp(y).
func (logSoftmaxGrad[F]) fold(t *tile[F]) {
	copy(t.work, t.x)
	simd.Exp(t.work)
	for i := range t.summaries {
		sum, dy, masked := 0.0, t.line(t.dy, i), F(math.Inf(-1))
		for j, y := range t.line(t.x, i) {
			sum += float64(num.Choose(y == masked, 0, dy[j]))
		}
		t.summaries[i] = summary{sum: sum}
	}
}

func (logSoftmaxGrad[F]) finish(dx []F, t *tile[F], i int, whole summary) {
	dy, chances, masked := t.line(t.dy, i), t.line(t.work, i), F(math.Inf(-1))
	for j, y := range t.line(t.x, i) {
		dx[j] = num.Choose(y == masked, 0, dy[j]-chances[j]*F(whole.sum))
	}
}
