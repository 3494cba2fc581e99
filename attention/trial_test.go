package attention_test

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/edgewise-go/edgewise/attention"
	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/gputest"
	"github.com/edgewise-go/edgewise/half"
	"github.com/edgewise-go/edgewise/handle"
	"github.com/edgewise-go/edgewise/internal/testing/sparsetest"
)

// trial is a Forward and a Backward call, to be checked against the oracle. Its
// tensors are q, k, v, bias, weights, dOut, out, lse, probabilities, dQ, dK, dV,
// dBias and dWeights.
type trial struct {
	note              string // of what the name would not show
	mask              specimen
	items             []int // the leading axes of out
	keyHeads          int   // 0 for as many as heads
	width, valueWidth int
	score             scoring
	bias              bool
	dropout           float64
	nodes             bool // whether dropout draws by nodeID
	probabilities     bool
	omit              []string // destinations; without lse there is no Backward

	layout  gputest.Layout
	layouts map[string]gputest.Layout // where a tensor's differs
	axes    map[string][]int          // the leading axes of operands that broadcast
	edit    func(name string, values []float64)
	mode    sparsetest.Mode
}

// over returns a trial of two heads.
func over(mask specimen, width int) trial {
	return trial{mask: mask, items: []int{2}, width: width, valueWidth: width}
}

// with returns a changed copy of tr.
func (tr trial) with(change func(*trial)) trial {
	change(&tr)
	return tr
}

func (tr trial) String() string {
	words := []string{tr.mask.name, fmt.Sprintf("w%d", tr.width)}
	add := func(shown bool, word string) {
		if shown {
			words = append(words, word)
		}
	}
	add(tr.valueWidth != tr.width, fmt.Sprintf("vw%d", tr.valueWidth))
	add(true, fmt.Sprintf("heads%v", tr.items))
	add(tr.keyHeads > 0, fmt.Sprintf("on%d", tr.keyHeads))
	add(tr.score.name != "", fmt.Sprintf("%s(%v)", tr.score.name, tr.score.factor))
	add(tr.bias, "bias")
	add(tr.dropout > 0, fmt.Sprintf("dropout%v", tr.dropout))
	add(tr.nodes, "nodes")
	add(tr.probabilities, "probabilities")
	add(len(tr.omit) > 0, "no-"+strings.Join(tr.omit, "-"))
	add(tr.layout != gputest.Contiguous, tr.layout.String())
	add(tr.note != "", tr.note)
	return strings.Join(words, ",")
}

// scoring is a Score that a test can read. The zero value is the default.
type scoring struct {
	name   string
	factor float64
}

var gatScoring, gatv2Scoring = scoring{"gat", 0.2}, scoring{"gatv2", 0.2}

func (s scoring) score() attention.Score {
	if s.name == "" {
		return attention.Score{}
	}
	return map[string]func(float64) attention.Score{"dot": attention.Dot, "gat": attention.GAT, "gatv2": attention.GATv2}[s.name](s.factor)
}

// tryAll runs trials in each type. Under -short it runs every fifth.
func tryAll(t *testing.T, trials []trial) {
	t.Helper()
	t.Parallel()
	trials = sparsetest.Stepping(5, trials)
	gputest.RunFloats(t, tryEach[float32](trials), tryEach[float64](trials), tryEach[half.Float16](trials), tryEach[half.BFloat16](trials))
}

// tryInTurns runs each trial in one half type and in one other.
func tryInTurns(t *testing.T, trials []trial) {
	t.Helper()
	t.Parallel()
	var turns [2][]trial
	for i, tr := range sparsetest.Stepping(5, trials) {
		turn := (i + i/2 + i/4) % 2 // so that no factor of a list stays with one type
		turns[turn] = append(turns[turn], tr)
	}
	gputest.RunFloats(t, tryEach[float32](turns[0]), tryEach[float64](turns[1]), tryEach[half.Float16](turns[1]), tryEach[half.BFloat16](turns[0]))
}

func tryEach[T dense.Float](trials []trial) func(*gputest.Case) {
	return func(c *gputest.Case) {
		for _, tr := range trials {
			c.Run(tr.String(), func(c *gputest.Case) { try[T](c, tr) })
		}
	}
}

func try[T dense.Float](c *gputest.Case, tr trial) { tryOn(c, tr, map[string]*dense.Tensor[T]{}) }

// attempt is a trial in progress.
type attempt[T dense.Float] struct {
	trial
	c       *gputest.Case
	tensors map[string]*dense.Tensor[T]
	made    *attention.Mask
	options attention.Options[T]
}

// tryOn is try with some of the tensors given. It adds the others.
func tryOn[T dense.Float](c *gputest.Case, tr trial, tensors map[string]*dense.Tensor[T]) {
	a := prepare(c, tr, tensors)
	a.mode.Call(c, a.forward())
	want := a.oracle()
	a.expect(want, "out", "probabilities")
	if a.options.LogSumExp == nil {
		return
	}
	if gputest.Expect(labelled(c, "lse"), a.options.LogSumExp, want["lse"]); c.Failed() {
		// Backward is still judged, on what Forward should have written.
		c.Must(tensors["out"].SetSlice(c.H, gputest.Round[T](want["out"].Values)))
		c.Must(a.options.LogSumExp.SetSlice(c.H, want["lse"].Values))
		want = a.oracle()
	}
	a.mode.Call(c, a.backward())
	a.expect(want, "dQ", "dK", "dV", "dBias", "dWeights")
}

// prepare makes the mask, the operands and the destinations of Forward.
func prepare[T dense.Float](c *gputest.Case, tr trial, tensors map[string]*dense.Tensor[T]) *attempt[T] {
	a := &attempt[T]{trial: tr, c: c, tensors: tensors, made: tr.mask.make(c)}
	a.input("q", 3) // Scores that differ by a few make each key count differently.
	a.input("k", 1)
	a.input("v", 1)
	a.input("dOut", 1)
	a.output("out")
	a.options = attention.Options[T]{Score: tr.score.score(), Dropout: tr.dropout}
	if tr.bias {
		a.options.Bias = a.input("bias", 2)
	}
	if tr.score.name == "gatv2" {
		a.options.Weights = a.input("weights", 2/math.Sqrt(float64(tr.width)))
	}
	if tr.probabilities {
		a.options.Probabilities = a.output("probabilities")
	}
	if !slices.Contains(tr.omit, "lse") {
		a.options.LogSumExp = gputest.Output[float64](c, tr.layoutOf("lse"), nil, sparsetest.Shape(tr.items, tr.mask.Rows)...)
	}
	if tr.dropout > 0 {
		a.options.Random, a.options.Draw = seeded(c, 1<<40+7), gputest.Output[int32](c, gputest.Contiguous, nil, 4)
	}
	if tr.nodes {
		ids := make([]float64, max(tr.mask.Rows, tr.mask.Cols))
		for i := range ids {
			ids[i] = float64(tr.nodeID(int32(i)))
		}
		a.options.Nodes = gputest.Input[int32](c, tr.layout, ids, len(ids))
	}
	return a
}

// nodeID returns what dropout knows a row or a column by.
func (tr trial) nodeID(i int32) int32 {
	if tr.nodes {
		return i * 7919 % 100_003
	}
	return i
}

func seeded(c *gputest.Case, seed uint64) *dense.Random {
	r, err := dense.NewRandom(c.H, seed)
	return sparsetest.Own(c, r, err)
}

// forward returns a call that takes the same draw each time.
func (a *attempt[T]) forward() func(*handle.Handle) error {
	var start *dense.Tensor[int32]
	if a.dropout > 0 {
		words := gputest.Values(a.c, a.options.Random.State())
		words[2], words[3] = 5, 3 // Both words of the count matter.
		start = gputest.Input[int32](a.c, gputest.Contiguous, words, 4)
	}
	return func(h *handle.Handle) error {
		if start != nil {
			a.c.Must(dense.Copy(h, a.options.Random.State(), start))
		}
		return attention.Forward(h, a.tensors["out"], a.made, a.tensors["q"], a.tensors["k"], a.tensors["v"], a.options)
	}
}

// backward makes the gradients, and returns the call.
func (a *attempt[T]) backward() func(*handle.Handle) error {
	grads := attention.Grads[T]{Q: a.output("dQ"), K: a.output("dK"), V: a.output("dV")}
	if a.bias {
		grads.Bias = a.output("dBias")
	}
	if a.options.Weights != nil {
		grads.Weights = a.output("dWeights")
	}
	return func(h *handle.Handle) error {
		return attention.Backward(h, grads, a.tensors["dOut"], a.tensors["out"], a.made, a.tensors["q"], a.tensors["k"], a.tensors["v"], a.options)
	}
}

func (tr trial) layoutOf(name string) gputest.Layout {
	if layout, ok := tr.layouts[name]; ok {
		return layout
	}
	return tr.layout
}

// shapeOf returns the shape that a tensor has, or is broadcast to.
func (tr trial) shapeOf(name string) (items, inner []int) {
	keyItems := slices.Clone(tr.items)
	if last := len(keyItems) - 1; last >= 0 {
		keyItems[last] = cmp.Or(tr.keyHeads, keyItems[last])
	}
	switch name {
	case "q", "dQ":
		return tr.items, []int{tr.mask.Rows, tr.width}
	case "k", "dK":
		return keyItems, []int{tr.mask.Cols, tr.width}
	case "v", "dV":
		return keyItems, []int{tr.mask.Cols, tr.valueWidth}
	case "out", "dOut":
		return tr.items, []int{tr.mask.Rows, tr.valueWidth}
	case "weights", "dWeights":
		return tr.items, []int{tr.width}
	}
	return tr.items, []int{tr.mask.Entries()}
}

func (a *attempt[T]) input(name string, spread float64) *dense.Tensor[T] {
	if a.tensors[name] == nil {
		items, inner := a.shapeOf(name)
		if own, ok := a.axes[name]; ok {
			items = own
		}
		shape := sparsetest.Shape(items, inner...)
		values := a.c.Random(sparsetest.Count(shape...))
		for i := range values {
			values[i] *= spread
		}
		if a.edit != nil {
			a.edit(name, values)
		}
		a.tensors[name] = gputest.Input[T](a.c, a.layoutOf(name), values, shape...)
	}
	return a.tensors[name]
}

func (a *attempt[T]) output(name string) *dense.Tensor[T] {
	if a.tensors[name] == nil && !slices.Contains(a.omit, name) {
		items, inner := a.shapeOf(name)
		a.tensors[name] = gputest.Output[T](a.c, a.layoutOf(name), nil, sparsetest.Shape(items, inner...)...)
	}
	return a.tensors[name]
}
