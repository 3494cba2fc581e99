package sparse_test

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/edgewise-go/edgewise/csr"
	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/formula"
	"github.com/edgewise-go/edgewise/gputest"
	"github.com/edgewise-go/edgewise/half"
	"github.com/edgewise-go/edgewise/handle"
	"github.com/edgewise-go/edgewise/internal/core"
	"github.com/edgewise-go/edgewise/internal/sparse"
	"github.com/edgewise-go/edgewise/internal/testing/sparsetest"
	"github.com/edgewise-go/edgewise/sddmm"
	"github.com/edgewise-go/edgewise/spmm"
)

// edgeList is the tensors from which a padded pattern is made.
type edgeList struct {
	c                    *gputest.Case
	rows, cols, capacity int
	i, j, entries        *dense.Tensor[int32]
}

func newEdgeList(c *gputest.Case, rows, cols, capacity int) edgeList {
	vector := func() *dense.Tensor[int32] { return sparsetest.Zeros[int32](c, capacity) }
	return edgeList{c, rows, cols, capacity, vector(), vector(), vector()}
}

// fill lists the entries of g at random places among padding, and some of them twice.
func (l edgeList) fill(g sparsetest.Graph) (numbers []int) {
	keys, places := l.c.Random(l.capacity), make([]int, l.capacity)
	for k := range places {
		places[k] = k
	}
	slices.SortFunc(places, func(a, b int) int { return cmp.Compare(keys[a], keys[b]) })
	i, j, numbers := make([]int32, l.capacity), make([]int32, l.capacity), make([]int, l.capacity)
	for e, k := range places {
		if i[k], j[k], numbers[k] = -1, -1, -1; e < g.Entries()*9/8 {
			e %= g.Entries()
			i[k], j[k], numbers[k] = g.Row[e], g.Col[e], e
		}
	}
	l.c.Must(errors.Join(l.i.SetSlice(l.c.H, i), l.j.SetSlice(l.c.H, j)))
	return numbers
}

func (l edgeList) pattern(h *handle.Handle) *csr.Pattern {
	p, err := csr.FromPaddedEdges(h, l.entries, l.rows, l.cols, l.i, l.j)
	return sparsetest.Own(l.c, p, err)
}

// graphs returns some that fit: a thin one, a full one, one with a long row, and an empty one.
func (l edgeList) graphs() []sparsetest.Graph {
	full, hub := make([]int, l.rows), make([]int, l.rows)
	for e := 0; e < l.capacity && e < l.rows*l.cols; e++ {
		full[e%l.rows]++
	}
	thin := slices.Clone(full)
	for row := range thin {
		thin[row] = thin[row] * (row % 3) / 2
		hub[l.rows/2] = min(l.cols, l.capacity/2)
	}
	return []sparsetest.Graph{
		sparsetest.Scattered(l.cols, thin...), sparsetest.Scattered(l.cols, full...),
		sparsetest.Scattered(l.cols, hub...), sparsetest.Scattered(l.cols, make([]int, l.rows)...),
	}
}

func capture(c *gputest.Case, h *handle.Handle, body func(h *handle.Handle)) *handle.Recording {
	r, err := h.Capture(func(h *handle.Handle) error {
		body(h)
		return nil
	})
	return sparsetest.Own(c, r, err)
}

const (
	heads = 2
	width = 8
)

// workbench has operands for every operation on a pattern, and keeps their results.
type workbench[T dense.Float] struct {
	c                *gputest.Case
	capacity         int
	nodes, perEntry  *dense.Tensor[T] // [heads, the most nodes or the capacity, width]
	results          map[string]*dense.Tensor[T]
	winners, longest *dense.Tensor[int32]
}

func newWorkbench[T dense.Float](c *gputest.Case, nodes, capacity int) workbench[T] {
	return workbench[T]{
		c: c, capacity: capacity, results: map[string]*dense.Tensor[T]{},
		nodes:    gputest.Input[T](c, gputest.Contiguous, sparsetest.Coarse(c, heads*nodes*width), heads, nodes, width),
		perEntry: sparsetest.Zeros[T](c, heads, capacity, width),
		winners:  sparsetest.Zeros[int32](c, heads, nodes, width), longest: sparsetest.Zeros[int32](c, heads, nodes),
	}
}

// fill gives so many entries values, and the padding NaN.
func (w workbench[T]) fill(count int) {
	w.c.Must(w.perEntry.SetSlice(w.c.H, gputest.Round[T](sparsetest.Coarse(w.c, w.perEntry.Len()))))
	w.c.Must(dense.Fill(w.c.H, w.perEntry.Slice(1, count, w.capacity), math.NaN()))
}

var gated = formula.MustParse(`func(source, target, edge, weight) { return weight * (source*edge + target) }`)

// run does every operation on p. A result starts as NaN, but as zeros past the entries of p.
func (w workbench[T]) run(h *handle.Handle, p *csr.Pattern) {
	c, n := w.c, p.Entries()
	rows, cols := p.Dims()
	result := func(name string, room, length int, inner ...int) *dense.Tensor[T] {
		if w.results[name] == nil {
			w.results[name] = sparsetest.Zeros[T](c, append([]int{heads, room}, inner...)...)
		}
		t := w.results[name]
		c.Must(errors.Join(dense.Fill(h, t, 0), dense.Fill(h, t.Slice(1, 0, length), math.NaN())))
		return t.Slice(1, 0, length)
	}
	onRows := func(name string, inner ...int) *dense.Tensor[T] { return result(name, rows, rows, inner...) }
	onCols := func(name string) *dense.Tensor[T] { return result(name, cols, cols, width) }
	onEntries := func(name string, inner ...int) *dense.Tensor[T] { return result(name, w.capacity, n, inner...) }
	matrix := func(name string) *csr.Matrix[T] { return sparsetest.On(c, p, onEntries(name)) }

	x, y, edges := w.nodes.Slice(1, 0, cols), w.nodes.Slice(1, 0, rows), w.perEntry.Slice(1, 0, n)
	a, b, ones := sparsetest.On(c, p, edges.Index(2, 0)), sparsetest.On(c, p, edges.Index(2, 1)), sparsetest.On[T](c, p, nil)
	longest, largest := w.longest.Slice(1, 0, rows), spmm.Options[T]{Reduction: spmm.Max, Edges: edges, Winners: w.winners.Slice(1, 0, rows)}
	operands := []spmm.Operand[T]{spmm.OnSources(x), spmm.OnTargets(y), spmm.OnEdges(edges), spmm.OnEdges(edges.Slice(2, 0, 1))}
	mean := spmm.MessageOptions[T]{Reduction: spmm.Mean}
	sampled, scaled := matrix("sddmm.MulAdd"), matrix("sddmm.MulAdd with alpha 0")
	c.Must(errors.Join(
		spmm.Mul(h, onRows("spmm.Mul", width), a, x),
		spmm.Mul(h, onRows("spmm.Mul of ones", 1), ones, x.Slice(2, 0, 1)),
		spmm.Reduce(h, onRows("a mean", width), a, x, spmm.Options[T]{Reduction: spmm.Mean}),
		spmm.Reduce(h, onRows("a maximum", width), a, x, largest),
		spmm.ReduceGrad(h, spmm.Grads[T]{X: onCols("its dx"), Values: onEntries("its dValues"), Edges: onEntries("its dEdges", width)}, y, a, x, largest),
		spmm.Message(h, onRows("spmm.Message", width), p, gated, operands, mean),
		spmm.MessageGrad(h, []*dense.Tensor[T]{onCols("dSource"), onRows("dTarget", width), onEntries("dEdge", width), onEntries("dWeight", 1)}, y, p, gated, operands, mean),
		sddmm.MulScaled(h, matrix("sddmm.MulScaled"), a, y, x.T()),
		dense.Copy(h, sampled.Values(), a.Values()), sddmm.MulAdd(h, sampled, 2, y, x.T(), 0.5),
		dense.Copy(h, scaled.Values(), a.Values()), sddmm.MulAdd(h, scaled, 0, y, x.T(), 0.5),
		sddmm.Edgewise(h, onEntries("sddmm.Edgewise", width), sddmm.Subtract, p, y, x),
		csr.RowSum(h, onRows("csr.RowSum"), a),
		csr.RowMax(h, onRows("csr.RowMax"), longest, a),
		csr.RowMaxGrad(h, matrix("csr.RowMaxGrad"), longest, y.Index(2, 0)),
		csr.ScaleRows(h, matrix("csr.ScaleRows"), a, y.Index(2, 0)),
		csr.Softmax(h, matrix("csr.Softmax"), a),
		csr.SoftmaxGrad(h, matrix("csr.SoftmaxGrad"), a, b),
	))
	if rows*cols < 1<<16 {
		grid := onRows("csr.ToDense", cols)
		c.Must(errors.Join(csr.ToDense(h, grid, a), csr.Sample(h, matrix("csr.Sample"), grid)))
	}
}

// expect fails the test unless w has the results that the exact pattern of g gives in another.
func (w workbench[T]) expect(another workbench[T], g sparsetest.Graph) {
	another.nodes, another.perEntry = w.nodes, w.perEntry
	another.run(w.c.H, sparsetest.Pattern(w.c, g))
	for name, want := range another.results {
		got := gputest.Values(w.c, w.results[name])
		for k, v := range gputest.Values(w.c, want) {
			// Only quotients and powers are rounded, as the operands are coarse.
			if tolerance := 4 * roundoff[T]() * max(math.Abs(v), 1); !(math.Abs(got[k]-v) <= tolerance) {
				w.c.Errorf("%s on %v: element %d of %v is %v, want %v", name, g, k, want.Shape(), got[k], v)
				break
			}
		}
	}
}

func roundoff[T dense.Float]() float64 {
	if _, ok := any(*new(T)).(half.BFloat16); ok {
		return 0x1p-8
	}
	return 0x1p-18
}

func checkOperations[T dense.Float](c *gputest.Case, rows, cols, capacity int) {
	l, nodes := newEdgeList(c, rows, cols, capacity), max(rows, cols)
	for _, transposed := range []bool{false, true} {
		padded, exact := newWorkbench[T](c, nodes, capacity), newWorkbench[T](c, nodes, capacity)
		step := func(h *handle.Handle) {
			if p := l.pattern(h); transposed {
				padded.run(h, p.T())
			} else {
				padded.run(h, p)
			}
		}
		var recording *handle.Recording
		for _, g := range l.graphs() {
			l.fill(g)
			if padded.fill(g.Entries()); recording == nil {
				step(c.H)
				recording = capture(c, c.H, step)
			} else {
				c.Must(recording.Replay())
			}
			if transposed {
				g = g.T()
			}
			padded.expect(exact, g)
		}
	}
}

func TestPaddingChangesNoResult(t *testing.T) {
	gputest.Run(t, func(c *gputest.Case) {
		c.Run("small", func(c *gputest.Case) { checkOperations[float32](c, 70, 90, 601) })
		c.Run("bfloat16", func(c *gputest.Case) { checkOperations[half.BFloat16](c, 300, 40, 1100) })
		c.Run("no columns", func(c *gputest.Case) { checkOperations[float32](c, 3, 0, 5) })
		c.Run("no capacity", func(c *gputest.Case) { checkOperations[float32](c, 3, 2, 0) })
		c.Run("several blocks", func(c *gputest.Case) { checkOperations[float32](c, 900, 4500, 9000) })
	})
}

func integers[I int | int32](list []I) (values []float64) {
	for _, v := range list {
		values = append(values, float64(v))
	}
	return values
}

func TestTheArraysOfAPaddedPattern(t *testing.T) {
	gputest.Run(t, func(c *gputest.Case) {
		for _, size := range [][3]int{{1, 1, 1}, {5, 7, 33}, {255, 256, 1025}, {8192, 3, 8192}, {3, 8192, 8192}, {8193, 70, 500}, {9000, 70000, 40000}, {3000, 9000, 600_000}} {
			c.Run(fmt.Sprint(size), func(c *gputest.Case) {
				if size[2] > 100_000 && (c.H.Backend() == handle.CPU || testing.Short()) {
					c.Skip("only a GPU's sort takes another way here")
				}
				l := newEdgeList(c, size[0], size[1], size[2])
				for _, g := range l.graphs() {
					checkArrays(l, g)
				}
			})
		}
	})
}

func checkArrays(l edgeList, g sparsetest.Graph) {
	c, numbers := l.c, l.fill(g)
	p, host := l.pattern(c.H), sparsetest.Host[float32](c, g, nil)
	rowPtr, colIdx, _ := host.Raw()
	gputest.Equal(c, p.RowPtr(), integers(rowPtr))
	gputest.Equal(c, p.ColIdx(), append(integers(colIdx), make([]float64, l.capacity-g.Entries())...))
	gputest.Equal(c, p.Count(), []float64{float64(g.Entries())})
	taken := map[float64]bool{}
	for k, got := range gputest.Values(c, l.entries) {
		if numbers[k] >= 0 && int(got) != numbers[k] || numbers[k] < 0 && (int(got) < g.Entries() || int(got) >= l.capacity || taken[got]) {
			c.Fatalf("%v: edge %d became entry %v, want %d", g, k, got, numbers[k])
		}
		taken[got] = true
	}
	checkTransposed(c, p.T(), g.T())

	exact, err := p.T().Exact(c.H)
	if sparsetest.Own(c, exact, err); !p.Padded() || p.Entries() != l.capacity || exact.Padded() || exact.Entries() != g.Entries() {
		c.Errorf("%v: the patterns have %d and %d entries", g, p.Entries(), exact.Entries())
	}
	checkTransposed(c, exact, g.T())
	values := c.Random(l.capacity)
	got, err := sparsetest.On(c, p, gputest.Input[float64](c, gputest.Contiguous, values, l.capacity)).Download(c.H)
	c.Must(err)
	if gotPtr, gotIdx, data := got.Raw(); !slices.Equal(gotPtr, rowPtr) || !slices.Equal(gotIdx, colIdx) || !slices.Equal(data, values[:g.Entries()]) {
		c.Errorf("%v: the download differs", g)
	}
}

func expectRefusal(c *gputest.Case, err error, text string) {
	c.Helper()
	if !errors.Is(err, handle.ErrArgument) || !strings.Contains(err.Error(), text) {
		c.Errorf("got %v, want %q", err, text)
	}
}

// columnSums gives the count of each column of p, by its plan and its transpose.
func columnSums(c *gputest.Case, h *handle.Handle, y *dense.Tensor[float32], p *csr.Pattern) error {
	return csr.RowSum(h, y, sparsetest.On[float32](c, p.T(), nil))
}

func TestARecordedPatternIsNeverStale(t *testing.T) {
	gputest.Run(t, func(c *gputest.Case) {
		for _, size := range []struct{ capacity, cols int }{{200, 30}, {200, 20000}} {
			for _, recordsTranspose := range []bool{false, true} {
				l, other := newEdgeList(c, 20, size.cols, size.capacity), sparsetest.Another(c, c.H.Backend())
				y, frozen := sparsetest.Zeros[float32](c, l.cols), sparsetest.Zeros[float32](c, l.capacity)
				c.Must(dense.Fill(c.H, frozen, 1))
				var p *csr.Pattern
				maker := capture(c, c.H, func(h *handle.Handle) {
					if p = l.pattern(h); recordsTranspose {
						c.Must(columnSums(c, h, y, p))
					}
				})
				user := capture(c, other, func(h *handle.Handle) { c.Must(columnSums(c, h, y, p)) })
				expectRefusal(c, columnSums(c, c.H, y, p), "a is made by a recording that has not been replayed")
				expectRefusal(c, user.Replay(), "a is made by a recording that has not been replayed")
				m, ones := sparsetest.On(c, p, frozen), frozen.Slice(0, 0, l.rows).Reshape(l.rows, 1)
				for _, g := range l.graphs() {
					l.fill(g)
					c.Must(errors.Join(maker.Replay(), m.Freeze(c.H)))
					for _, use := range []func() error{
						user.Replay,
						func() error { return columnSums(c, other, y, p) },
						func() error { return spmm.Mul(c.H, y.Reshape(l.cols, 1), m.T(), ones) },
					} {
						c.Must(errors.Join(dense.Fill(c.H, y, math.NaN()), c.H.Sync(), use(), other.Sync()))
						gputest.Equal(c, y, integers(g.T().Lengths()))
					}
				}
			}
		}
	})
}

func TestAnotherHandleFollowsTheMaker(t *testing.T) {
	gputest.Run(t, func(c *gputest.Case) {
		l, other := newEdgeList(c, 300, 20000, 9000), sparsetest.Another(c, c.H.Backend())
		y, first, slow := sparsetest.Zeros[float32](c, l.cols), sparsetest.Zeros[float32](c, l.cols), sparsetest.Zeros[float32](c, 1<<20)
		delay := func() {
			for i := 0; i < 200 && c.H.Backend() == handle.CUDA; i++ {
				c.Must(dense.Fill(c.H, slow, 1))
			}
		}
		for k, g := range l.graphs() {
			l.fill(g)
			c.Must(c.H.Sync())
			delay()
			p := l.pattern(c.H)
			if k%2 == 0 { // The transpose is then the maker's too.
				delay()
				c.Must(columnSums(c, c.H, first, p))
			}
			c.Must(errors.Join(columnSums(c, other, y, p), other.Sync()))
			gputest.Equal(c, y, integers(g.T().Lengths()))
		}
	})
}

func TestABadEdgeIsLeftOutAndReported(t *testing.T) {
	gputest.Run(t, func(c *gputest.Case) {
		for _, cols := range []int{3, 30000} {
			for text, edge := range map[string][2]int32{"i holds 2, which is not in [0, 2)": {2, 0}, "i holds -1,": {-1, 0}, "j holds -1,": {0, -1}} {
				l, y := newEdgeList(c, 2, cols, 3), sparsetest.Zeros[float32](c, cols)
				c.Must(errors.Join(l.i.SetSlice(c.H, []int32{1, edge[0], -1}), l.j.SetSlice(c.H, []int32{2, edge[1], -1})))
				c.Must(columnSums(c, c.H, y, l.pattern(c.H)))
				_, err := y.ToSlice(c.H)
				expectRefusal(c, err, "an earlier csr.FromPaddedEdges: "+text)
				gputest.Equal(c, y.Slice(0, 0, 3), []float64{0, 0, 1})
			}
		}
	})
}

func TestScanLengths(t *testing.T) {
	gputest.Run(t, func(c *gputest.Case) {
		for _, rows := range []int{0, 1, 4096, 8193, 50000} {
			lengths, want := sparsetest.Cycle(rows, 2, 0, 5), make([]int, rows+1)
			for row, length := range lengths {
				want[row+1] = want[row] + length
			}
			scan := func(capacity int) (*dense.Tensor[int32], error) {
				rowPtr := gputest.Output[int32](c, gputest.Contiguous, append(integers(lengths), 77), rows+1)
				c.Must(do(c.H, func(call *core.Call) {
					sparse.ScanLengths(call, call.Out("rowPtr", core.Unwrap(rowPtr)), capacity)
				}))
				_, err := rowPtr.ToSlice(c.H)
				return rowPtr, err
			}
			rowPtr, err := scan(want[rows])
			c.Must(err)
			if gputest.Equal(c, rowPtr, integers(want)); rows == 0 {
				continue
			}
			rowPtr, err = scan(want[rows] - 1)
			expectRefusal(c, err, fmt.Sprintf("the pattern has %d entries, and its capacity is %d", want[rows], want[rows]-1))
			gputest.Equal(c, rowPtr, make([]float64, rows+1))
			if lengths = sparsetest.Cycle(rows, 1<<20); rows >= 4096 { // The total wraps in 32 bits.
				_, err = scan(math.MaxInt32)
				expectRefusal(c, err, "and its capacity is")
			}
		}
	})
}

func TestAPatternsArraysAreReadOnly(t *testing.T) {
	gputest.Run(t, func(c *gputest.Case) {
		p := sparsetest.Pattern(c, sparsetest.Listed(3, []int32{0, 2}, nil, []int32{1}))
		gputest.Equal(c, p.RowPtr(), []float64{0, 2, 2, 3})
		gputest.Equal(c, p.T().Count(), []float64{3})
		for _, t := range []*dense.Tensor[int32]{p.RowPtr(), p.ColIdx().Slice(0, 1, 2), p.Count()} {
			expectRefusal(c, dense.Fill(c.H, t, 9), "is a read-only part of a pattern")
			expectRefusal(c, t.SetSlice(c.H, make([]int32, t.Len())), "is a read-only part of a pattern")
			c.Must(t.Close())
		}
		gputest.Equal(c, p.ColIdx(), []float64{0, 2, 1})
		_, err := p.T().ColIdx().ToSlice(c.H)
		expectRefusal(c, err, "the pattern is a transposed view")
	})
}
