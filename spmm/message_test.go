package spmm_test

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/formula"
	"github.com/edgewise-go/edgewise/gputest"
	"github.com/edgewise-go/edgewise/half"
	"github.com/edgewise-go/edgewise/handle"
	"github.com/edgewise-go/edgewise/internal/testing/property"
	"github.com/edgewise-go/edgewise/internal/testing/sparsetest"
	"github.com/edgewise-go/edgewise/spmm"
)

// term is an expression, as text and in plain Go. Its conditions read at and not x, so that
// finite differences cross no kink.
type term struct {
	text string
	of   func(x, at []float64) float64
}

func (t term) String() string { return t.text }

func parameter(i int) term {
	return term{fmt.Sprint("p", i), func(x, _ []float64) float64 { return x[i] }}
}

func joined(format string, f func(a, b float64) float64) func(a, b term) term {
	return func(a, b term) term {
		return term{fmt.Sprintf(format, a, b), func(x, at []float64) float64 { return f(a.of(x, at), b.of(x, at)) }}
	}
}

var (
	plus  = joined("(%v + %v)", func(a, b float64) float64 { return a + b })
	times = joined("(%v * %v)", func(a, b float64) float64 { return a * b })
	gated = joined("(sigmoid(%v) * %v)", func(a, b float64) float64 { return b / (1 + math.Exp(-a)) })
	joins = []func(a, b term) term{
		plus, times, gated,
		joined("tanh(%v - %v)", func(a, b float64) float64 { return math.Tanh(a - b) }),
		joined("(%v / (2 + cos(%v)))", func(a, b float64) float64 { return a / (2 + math.Cos(b)) }),
	}
)

func drawTerm(r *rapid.T, params, depth int) term {
	i, j := property.Below(r, params), property.Below(r, params)
	if depth == 0 {
		return parameter(i)
	}
	a, b := drawTerm(r, params, depth-1), drawTerm(r, params, property.Below(r, depth))
	if join := property.Below(r, len(joins)+1); join < len(joins) {
		return joins[join](a, b)
	}
	return term{fmt.Sprintf("where(p%d < p%d, %v, %v)", i, j, a, b), func(x, at []float64) float64 {
		if at[i] < at[j] {
			return a.of(x, at)
		}
		return b.of(x, at)
	}}
}

type home int

const (
	sources home = iota
	targets
	edges
)

// place describes an operand. Its gradient takes its layout.
type place struct {
	home
	sparsetest.Operand
	narrow, unwanted bool
}

// messages describes a call of Message.
type messages struct {
	graph       sparsetest.Graph
	width       int
	y           sparsetest.Operand
	term        term
	operands    []place
	reduction   spmm.Reduction
	mode        sparsetest.Mode
	adds        bool // to the gradients on the edges
	derivatives bool // of the operands on the targets
}

// size returns the rows and the columns of an operand.
func (m messages) size(p place) (rows, width int) {
	if width = m.width; p.narrow {
		width = 1
	}
	return []int{m.graph.Cols, m.graph.Rows, m.graph.Entries()}[p.home], width
}

// sent is one column of one message, with where its parts are in y and in the operands.
type sent struct {
	entry, yAt int
	share      float64
	at         []int
	x          []float64
}

// each takes the operands repeated over the items.
func (m messages) each(operands [][]float64, visit func(sent)) {
	g, lengths := m.graph, m.graph.Lengths()
	s := sent{share: 1, at: make([]int, len(operands)), x: make([]float64, len(operands))}
	for item := range sparsetest.Count(m.y.Items...) {
		for e, row := range g.Row {
			if m.reduction == spmm.Mean {
				s.share = 1 / float64(lengths[row])
			}
			for k := range m.width {
				s.entry, s.yAt = e, (item*g.Rows+int(row))*m.width+k
				for i, p := range m.operands {
					rows, width := m.size(p)
					s.at[i] = (item*rows+[]int{int(g.Col[e]), int(row), e}[p.home])*width + k%width
					s.x[i] = operands[i][s.at[i]]
				}
				visit(s)
			}
		}
	}
}

// steps bounds the values within a formula of operands in ±1, whose roundings a message inherits.
const steps = 8

// checkMessages compares Message with the term in float64, and MessageGrad with its finite differences.
func checkMessages[T dense.Float](c *gputest.Case, m messages) {
	var names []string
	var operands []spmm.Operand[T]
	var values, starts [][]float64
	grads := make([]*dense.Tensor[T], len(m.operands))
	for i, p := range m.operands {
		rows, width := m.size(p)
		x := gputest.Input[T](c, p.Layout, nil, sparsetest.Shape(p.Items, rows, width)...)
		on := []func(*dense.Tensor[T]) spmm.Operand[T]{spmm.OnSources[T], spmm.OnTargets[T], spmm.OnEdges[T]}[p.home]
		names, operands, values = append(names, parameter(i).text), append(operands, on(x)), append(values, sparsetest.Repeated(c, x, m.y.Items, 2))
		if starts = append(starts, nil); m.adds && p.home == edges {
			starts[i] = sparsetest.Coarse(c, len(values[i]))
		}
		if !p.unwanted {
			grads[i] = gputest.Output[T](c, p.Layout, starts[i], sparsetest.Shape(m.y.Items, rows, width)...)
		}
	}
	f := formula.MustParse(fmt.Sprintf("func(%s) { return %v }", strings.Join(names, ", "), m.term))
	p, shape := sparsetest.Pattern(c, m.graph), sparsetest.Shape(m.y.Items, m.graph.Rows, m.width)
	y, dy := gputest.Output[T](c, m.y.Layout, nil, shape...), gputest.Input[T](c, m.y.Layout, nil, shape...)
	options := spmm.MessageOptions[T]{Reduction: m.reduction, AddOnEdges: m.adds}
	if picks(m.reduction) {
		options.Winners = gputest.Output[int32](c, m.y.Layout, nil, shape...)
	}
	for i := 0; i < len(grads) && m.derivatives && !picks(m.reduction); i++ {
		if options.Derivatives = append(options.Derivatives, nil); m.operands[i].home == targets {
			options.Derivatives[i] = gputest.Output[T](c, m.operands[i].Layout, nil, shape...)
		}
	}
	m.mode.Call(c, func(h *handle.Handle) error {
		if err := spmm.Message(h, y, p, f, operands, options); err != nil {
			return err
		}
		return spmm.MessageGrad(h, grads, dy, p, f, operands, options)
	})

	want := sparsetest.NewSums(y.Len(), m.graph.Longest())
	var winners []float64
	if picks(m.reduction) {
		winners = gputest.Values(c, options.Winners)
		m.checkWinners(c, values, winners)
	}
	wantGrads, wantDerivatives := make([]differences, len(grads)), make([]differences, len(grads))
	for i := range wantGrads {
		wantGrads[i] = newDifferences(len(values[i]), max(m.graph.Longest(), m.graph.T().Longest(), 1)*m.width)
		for at, start := range starts[i] {
			wantGrads[i].Add(at, start)
		}
		wantDerivatives[i] = newDifferences(y.Len(), m.graph.Longest())
	}
	dys, moved := gputest.Values(c, dy), make([]float64, len(grads))
	m.each(values, func(s sent) {
		if winners != nil && winners[s.yAt] != float64(s.entry) {
			return
		}
		want.Add(s.yAt, s.share*m.term.of(s.x, s.x))
		want.Magnitudes[s.yAt] += s.share * steps
		for i := range grads {
			copy(moved, s.x)
			moved[i] = s.x[i] + step
			above := m.term.of(moved, s.x)
			moved[i] = s.x[i] - step
			slope := (above - m.term.of(moved, s.x)) / (2 * step)
			wantGrads[i].add(s.at[i], s.share, dys[s.yAt]*slope)
			wantDerivatives[i].add(s.yAt, s.share, slope)
		}
	})
	gputest.Expect(c, y, want.Want)
	expectEach(c, "gradient of ", grads, wantGrads)
	expectEach(c, "derivative by ", options.Derivatives, wantDerivatives)
}

// step is that of the finite differences.
const step = 1e-5

// differences are sums of finite differences.
type differences struct{ sparsetest.Sums }

func newDifferences(n, terms int) differences {
	d := differences{sparsetest.NewSums(n, terms)}
	d.Slack = make([]float64, n)
	return d
}

func (d differences) add(at int, share, v float64) {
	d.Add(at, share*v)
	d.Magnitudes[at] += share * steps
	d.Slack[at] += share * 100 * step * step
}

func expectEach[T dense.Float](c *gputest.Case, what string, got []*dense.Tensor[T], want []differences) {
	for i, tensor := range got {
		if tensor != nil {
			c.Run(what+parameter(i).text, func(c *gputest.Case) { gputest.Expect(c, tensor, want[i].Want) })
		}
	}
}

// checkWinners lets rounding decide between messages that are as good as equal.
func (m messages) checkWinners(c *gputest.Case, operands [][]float64, winners []float64) {
	sign := map[spmm.Reduction]float64{spmm.Max: 1, spmm.Min: -1}[m.reduction]
	best, won := slices.Repeat([]float64{-inf}, len(winners)), slices.Repeat([]float64{-inf}, len(winners))
	m.each(operands, func(s sent) {
		v := sign * m.term.of(s.x, s.x)
		if best[s.yAt] = max(best[s.yAt], v); winners[s.yAt] == float64(s.entry) {
			won[s.yAt] = v
		}
	})
	for i, winner := range winners {
		if won[i] < best[i]-1e-5 || (winner == -1) != (best[i] == -inf) {
			c.Fatalf("winner %d is entry %v, with %v where the best has %v", i, winner, sign*won[i], sign*best[i])
		}
	}
}

var reductions = []spmm.Reduction{spmm.Sum, spmm.Mean, spmm.Max, spmm.Min}

func TestRandomMessages(t *testing.T) {
	t.Parallel()
	sparsetest.Property(t, func(r *rapid.T) messages {
		budget := property.Budget(r)
		m := messages{
			graph: sparsetest.DrawGraph(r, budget), y: sparsetest.DrawResult(r), reduction: property.OneOf(r, reductions...),
			mode: property.OneOf(r, sparsetest.CapturedFirst, sparsetest.Replayed), derivatives: rapid.Bool().Draw(r, "derivatives"), adds: rapid.Bool().Draw(r, "adds"),
		}
		m.width = sparsetest.DrawWidth(r, budget, 8*(m.graph.Load(m.y.Items)+sparsetest.Count(m.y.Items...)*m.graph.Entries()))
		// Only where all views are aligned do lanes take packs.
		aligned := rapid.Bool().Draw(r, "aligned")
		for range 1 + property.Below(r, 4) {
			p := place{property.OneOf(r, sources, targets, edges), sparsetest.DrawOperand(r, m.y), property.Below(r, 4) == 3, property.Below(r, 4) == 3}
			if aligned {
				p.Layout, m.y.Layout = gputest.Padded, gputest.Contiguous
			}
			m.operands = append(m.operands, p)
		}
		m.term = drawTerm(r, len(m.operands), 1+property.Below(r, 3))
		return m
	}, checkMessages[float32], checkMessages[float64], checkMessages[half.Float16], checkMessages[half.BFloat16])
}

// weightedGate has an operand in each home, and a weight on the edges.
func weightedGate(g sparsetest.Graph, width int, r spmm.Reduction) messages {
	return messages{
		graph: g, width: width, reduction: r, derivatives: true,
		term:     times(parameter(3), gated(plus(parameter(0), parameter(1)), parameter(2))),
		operands: []place{{home: targets}, {home: edges}, {home: sources}, {home: edges, narrow: true}},
	}
}

func TestMessagesOnEveryStructure(t *testing.T) {
	t.Parallel()
	gputest.Run(t, func(c *gputest.Case) {
		for i, s := range sparsetest.Stepping(3, sparsetest.Structures()) {
			c.Run(s.Name, func(c *gputest.Case) { checkMessages[float32](c, weightedGate(s.Graph, 4, reductions[i%2*2])) })
			c.Run(s.Name+" transposed", func(c *gputest.Case) { checkMessages[float32](c, weightedGate(s.T(), 3, reductions[3-i%2*2])) })
		}
	})
}

// The gradient of a narrow operand is a sum over all the tiles.
func TestMessagesOfManyTiles(t *testing.T) {
	t.Parallel()
	gputest.Run(t, func(c *gputest.Case) {
		for i, width := range []int{1100, 1027} {
			m := weightedGate(sparsetest.Scattered(9, 3, 0, 9, 1), width, reductions[1+i])
			m.adds = true
			m.operands[0].narrow, m.operands[2].narrow, m.y = i == 0, i == 1, sparsetest.Of(2)
			c.Run(fmt.Sprint(width, " float32"), func(c *gputest.Case) { checkMessages[float32](c, m) })
			c.Run(fmt.Sprint(width, " bfloat16"), func(c *gputest.Case) { checkMessages[half.BFloat16](c, m) })
		}
	})
}

// At this width the CPU takes four entries at once, or four rows.
func TestMessagesOfRowsThatCrossBatches(t *testing.T) {
	t.Parallel()
	gputest.Run(t, func(c *gputest.Case) {
		g := sparsetest.Scattered(11, 0, 0, 0, 0, 0, 4, 0, 3, 11, 1, 1, 0, 0, 0, 0, 0, 2, 3, 0)
		for i, r := range reductions {
			m := weightedGate(g, 500, r)
			m.adds = i < 2
			c.Run(fmt.Sprint(r, " float32"), func(c *gputest.Case) { checkMessages[float32](c, m) })
			c.Run(fmt.Sprint(r, " float16"), func(c *gputest.Case) { checkMessages[half.Float16](c, m) })
		}
	})
}

// The CPU takes equal weights as one number, and zeros of two signs are not equal.
func TestMessagesWithEqualWeights(t *testing.T) {
	gputest.Run(t, func(c *gputest.Case) {
		quotient := formula.MustParse(`func(x, w) { return x / w }`)
		p, x := sparsetest.Pattern(c, sparsetest.Listed(1, columns{0}, columns{0})), gputest.Input[float32](c, gputest.Contiguous, list{2, 6}, 1, 2)
		for _, tc := range []struct{ w, y list }{
			{list{2, 2}, list{1, 3, 1, 3}},
			{list{0, math.Copysign(0, -1)}, list{inf, inf, -inf, -inf}},
		} {
			w, y := gputest.Input[float32](c, gputest.Contiguous, tc.w, 2), gputest.Output[float32](c, gputest.Contiguous, nil, 2, 2)
			c.Must(spmm.Message(c.H, y, p, quotient, []spmm.Operand[float32]{spmm.OnSources(x), spmm.OnEdges(w)}, spmm.MessageOptions[float32]{}))
			gputest.Equal(c, y, tc.y)
		}
	})
}

func TestMessagesWithMoreGradientsThanAPassHas(t *testing.T) {
	t.Parallel()
	gputest.Run(t, func(c *gputest.Case) {
		for name, homes := range map[string][]home{
			"sources": {edges, sources, sources, edges, sources, targets, sources, sources},
			"targets": {targets, targets, sources, targets, targets, targets},
			"edges":   {edges, edges, edges, edges, edges, edges},
		} {
			m := messages{graph: sparsetest.Thin(), width: 8, term: parameter(0), reduction: spmm.Mean, derivatives: true}
			for i, home := range homes {
				m.operands, m.term = append(m.operands, place{home: home}), gated(m.term, parameter(i))
			}
			c.Run(name, func(c *gputest.Case) { checkMessages[float32](c, m) })
		}
	})
}

func TestMessagesDoNotDependOnTheThreads(t *testing.T) {
	gputest.RunWith(t, handle.Options{Device: handle.CPU}, func(c *gputest.Case) {
		m := weightedGate(sparsetest.Threaded(), 3, spmm.Sum)
		m.mode = sparsetest.OtherThreads
		checkMessages[float32](c, m)
	})
}

// A symmetric pattern serves as its own transpose, unless an operand is on the edges.
func TestMessagesOnASymmetricPattern(t *testing.T) {
	gputest.Run(t, func(c *gputest.Case) {
		m := weightedGate(sparsetest.Listed(4, columns{1, 2}, columns{0}, columns{0, 2}, nil), 4, spmm.Mean)
		c.Run("with edges", func(c *gputest.Case) { checkMessages[float32](c, m) })
		m.operands[1].home, m.operands[3].home = sources, targets
		c.Run("without", func(c *gputest.Case) { checkMessages[float32](c, m) })
	})
}

var product2 = formula.MustParse(`func(x, w) { return x * w }`)

func TestMessagesAtTheirEdges(t *testing.T) {
	gputest.Run(t, func(c *gputest.Case) {
		for _, tc := range []struct {
			name            string
			graph           sparsetest.Graph
			reduction       spmm.Reduction
			x, w, y, dx, dw list
		}{
			{"from source to target", sparsetest.Listed(3, nil, columns{0}, columns{0, 1}), spmm.Sum, list{1, 10, 100}, list{1, 1, 1}, list{0, 1, 11}, list{12, 6, 0}, list{6, 6, 60}},
			{"an empty row", sparsetest.Listed(2, columns{0, 1}, nil), spmm.Max, list{-4, -2}, list{1, 1}, list{-2, 0}, list{0, 6}, list{0, -12}},
			{"a tie", row(3), spmm.Max, list{5, 10, 1}, list{2, 1, 1}, list{10}, list{12, 0, 0}, list{30, 0, 0}},
			{"a tie of infinities", row(3), spmm.Min, list{inf, inf, inf}, list{2, 1, 1}, list{inf}, list{12, 0, 0}, list{inf, 0, 0}},
			{"the first NaN wins", row(3), spmm.Max, list{inf, nan, nan}, list{1, 2, 3}, list{nan}, list{0, 12, 0}, list{0, nan, 0}},
			{"a NaN stays in its row", sparsetest.Listed(2, columns{0}, columns{1}), spmm.Mean, list{nan, 2}, list{1, 3}, list{nan, 6}, list{6, 18}, list{nan, 12}},
		} {
			c.Run(tc.name, func(c *gputest.Case) {
				vector := func(values list) *tensor { return gputest.Input[float32](c, gputest.Stepped, values, len(values)) }
				room := func(shape ...int) *tensor { return gputest.Output[float32](c, gputest.Contiguous, nil, shape...) }
				p, rows := sparsetest.Pattern(c, tc.graph), tc.graph.Rows
				operands := []spmm.Operand[float32]{spmm.OnSources(vector(tc.x)), spmm.OnEdges(vector(tc.w))}
				y, dy, grads := room(rows, 1), vector(list{6}).Broadcast(rows, 1), []*tensor{room(len(tc.x)), room(len(tc.w))}
				options := spmm.MessageOptions[float32]{Reduction: tc.reduction}
				if picks(tc.reduction) {
					options.Winners = gputest.Output[int32](c, gputest.Contiguous, nil, rows, 1)
				}
				c.Must(spmm.Message(c.H, y, p, product2, operands, options))
				c.Must(spmm.MessageGrad(c.H, grads, dy, p, product2, operands, options))
				gputest.Equal(c, y, tc.y)
				gputest.Equal(c, grads[0], tc.dx)
				gputest.Equal(c, grads[1], tc.dw)
			})
		}
	})
}

func TestMessagesInHalfPrecisionAreRoundedOnce(t *testing.T) {
	gputest.Run(t, func(c *gputest.Case) {
		filled := func(v float64, shape ...int) *dense.Tensor[half.Float16] {
			return gputest.Input[half.Float16](c, gputest.Contiguous, list{v}, 1).Broadcast(shape...)
		}
		p, y := sparsetest.Pattern(c, row(3000)), sparsetest.Zeros[half.Float16](c, 1, 4)
		operands := []spmm.Operand[half.Float16]{spmm.OnSources(filled(1, 3000, 4)), spmm.OnEdges(filled(1, 3000))}
		c.Must(spmm.Message(c.H, y, p, product2, operands, spmm.MessageOptions[half.Float16]{}))
		gputest.Equal(c, y, list{3000, 3000, 3000, 3000})
		operands[1] = spmm.OnEdges(filled(40000, 3000))
		c.Must(spmm.Message(c.H, y, p, product2, operands, spmm.MessageOptions[half.Float16]{Reduction: spmm.Mean}))
		gputest.Equal(c, y, list{40000, 40000, 40000, 40000})
	})
}

func TestMessagesAreNotStored(t *testing.T) {
	sparsetest.Long(t)
	gputest.Run(t, func(c *gputest.Case) {
		const nodes, degree, width = 500, 200, 64
		type tensor = dense.Tensor[half.BFloat16]
		zeros := func(rows int) *tensor { return sparsetest.Zeros[half.BFloat16](c, rows, width) }
		p, y := sparsetest.Pattern(c, sparsetest.Scattered(nodes, sparsetest.Cycle(nodes, degree)...)), zeros(nodes)
		operands := []spmm.Operand[half.BFloat16]{spmm.OnSources(zeros(nodes)), spmm.OnEdges(zeros(nodes * degree))}
		grads := []*tensor{zeros(nodes), zeros(nodes * degree)}
		both := func() error {
			c.Must(spmm.Message(c.H, y, p, product2, operands, spmm.MessageOptions[half.BFloat16]{}))
			return spmm.MessageGrad(c.H, grads, y, p, product2, operands, spmm.MessageOptions[half.BFloat16]{})
		}
		c.Must(both())
		if kept, scratch := sparsetest.Footprint(c, both); kept != 0 || scratch > 2*grads[1].Len()/10 {
			c.Errorf("the calls keep %d bytes, and take %d for messages of %d", kept, scratch, 2*grads[1].Len())
		}
	})
}

func TestMessageRefusals(t *testing.T) {
	gputest.Run(t, func(c *gputest.Case) {
		type operand = spmm.Operand[float32]
		f := newFixture(c)
		p, x, w, sum := f.a.Pattern(), spmm.OnSources(f.x), spmm.OnEdges(f.of(4)), spmm.MessageOptions[float32]{}
		forward := func(y *tensor, o spmm.MessageOptions[float32], operands ...operand) func() error {
			return func() error { return spmm.Message(c.H, y, p, product2, operands, o) }
		}
		backward := func(o spmm.MessageOptions[float32], grads ...*tensor) func() error {
			return func() error { return spmm.MessageGrad(c.H, grads, f.y, p, product2, []operand{x, w}, o) }
		}
		dx := f.of(3, 5)
		deriving := func(r spmm.Reduction, derivatives ...*tensor) func() error {
			return forward(f.y, spmm.MessageOptions[float32]{Reduction: r, Derivatives: derivatives}, x, spmm.OnTargets(f.a.Values().Slice(0, 0, 2)))
		}
		room := dx.Slice(0, 0, 2)
		const onlyTargets = " is only for Sum and Mean, and for an operand on the targets"
		sparsetest.Refuse(c, handle.ErrArgument, sparsetest.Refusals{
			"spmm.Message: the formula is nil, or was not made by Parse":    func() error { return spmm.Message(c.H, f.y, p, nil, []operand{x}, sum) },
			"spmm.Message: p is nil, or was not made by package csr":        func() error { return spmm.Message(c.H, f.y, nil, product2, []operand{x, w}, sum) },
			"spmm.Message: there are 1 operands for the 2 parameters [x w]": forward(f.y, sum, x),
			"spmm.Message: operand w: the tensor is nil":                    forward(f.y, sum, x, operand{}),
			"spmm.Message: Reduction is 4":                                  forward(f.y, spmm.MessageOptions[float32]{Reduction: 4}, x, w),
			"spmm.Message: Winners is set, and Reduction is not Max or Min": forward(f.y, spmm.MessageOptions[float32]{Winners: f.winners(2, 5)}, x, w),
			"spmm.Message: y overlaps operand w":                            forward(f.y, sum, x, spmm.OnTargets(f.y)),

			"spmm.Message: there are 1 Derivatives for 2 operands":    deriving(spmm.Sum, room),
			"spmm.Message: the derivative by operand x" + onlyTargets: deriving(spmm.Sum, f.of(2, 5), nil),
			"spmm.Message: the derivative by operand w" + onlyTargets: deriving(spmm.Max, nil, room),
			"spmm.Message: the derivative by operand w overlaps y":    deriving(spmm.Sum, nil, f.y),

			"spmm.MessageGrad: there are 1 gradients for 2 operands":                         backward(sum, dx),
			"spmm.MessageGrad: Winners is nil, and the gradient of Max or Min needs it":      backward(spmm.MessageOptions[float32]{Reduction: spmm.Min}, dx, nil),
			"spmm.MessageGrad: the gradient of operand x overlaps operand x":                 backward(sum, f.x, nil),
			"spmm.MessageGrad: the gradient of operand w overlaps dy":                        backward(sum, nil, f.y.Index(0, 0).Slice(0, 0, 4)),
			"spmm.MessageGrad: the gradient of operand w overlaps the gradient of operand x": backward(sum, dx, dx.Index(0, 0).Slice(0, 0, 4)),
		})
		sparsetest.Refuse(c, handle.ErrShape, sparsetest.Refusals{
			"spmm.Message: y is 2, and must be a matrix with the rows of p, which is 2x3":         forward(f.of(2), sum, x, w),
			"spmm.Message: y is 3x5, and must be a matrix with the rows of p, which is 2x3":       forward(dx, sum, x, w),
			"spmm.Message: operand x is 3x5, and must have a row for each of the 2 targets":       forward(f.y, sum, spmm.OnTargets(f.x), w),
			"spmm.Message: operand w is 4x2, and with y of 2x5 it must broadcast to 4x5":          forward(f.y, sum, x, spmm.OnEdges(f.of(4, 2))),
			"spmm.Message: operand w is 5, and must have a row for each of the 4 edges":           forward(f.y, sum, x, spmm.OnEdges(f.of(5))),
			"spmm.Message: the derivative by operand w is 3x5, and with y of 2x5 it must be 2x5":  deriving(spmm.Mean, nil, dx),
			"spmm.Message: Winners is 2x1, and with y of 2x5 it must be 2x5":                      forward(f.y, spmm.MessageOptions[float32]{Reduction: spmm.Max, Winners: f.winners(2, 1)}, x, w),
			"spmm.MessageGrad: the gradient of operand w is 4x5, and with dy of 2x5 it must be 4": backward(sum, dx, f.of(4, 5)),
		})
	})
}
