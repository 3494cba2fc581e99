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

// testCase is a Forward and a Backward call, to be checked against the oracle. Its
// tensors are q, k, v, bias, weights, sinks, dOut, out, lse, probabilities, dQ, dK, dV,
// dBias, dWeights and dSinks.
type testCase struct {
	note              string // of what the name would not show
	mask              testMask
	items             []int // the leading axes of out
	keyHeads          int   // 0 for as many as heads
	width, valueWidth int
	score             scoring
	bias              bool
	modify            *modifier
	sinks, lseGrad    bool
	invariant         bool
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

// over returns a case of two heads.
func over(mask testMask, width int) testCase {
	return testCase{mask: mask, items: []int{2}, width: width, valueWidth: width}
}

// with returns a changed copy of tc.
func (tc testCase) with(change func(*testCase)) testCase {
	change(&tc)
	return tc
}

func (tc testCase) String() string {
	words := []string{tc.mask.name, fmt.Sprintf("w%d", tc.width)}
	add := func(shown bool, word string) {
		if shown {
			words = append(words, word)
		}
	}
	add(tc.valueWidth != tc.width, fmt.Sprintf("vw%d", tc.valueWidth))
	add(true, fmt.Sprintf("heads%v", tc.items))
	add(tc.keyHeads > 0, fmt.Sprintf("on%d", tc.keyHeads))
	add(tc.score.name != "", fmt.Sprintf("%s(%v)", tc.score.name, tc.score.factor))
	add(tc.bias, "bias")
	if tc.modify != nil {
		add(true, tc.modify.name)
	}
	add(tc.sinks, "sinks")
	add(tc.lseGrad, "lseGrad")
	add(tc.invariant, "invariant")
	add(tc.dropout > 0, fmt.Sprintf("dropout%v", tc.dropout))
	add(tc.nodes, "nodes")
	add(tc.probabilities, "probabilities")
	add(len(tc.omit) > 0, "no-"+strings.Join(tc.omit, "-"))
	add(tc.layout != gputest.Contiguous, tc.layout.String())
	add(tc.note != "", tc.note)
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

// checkInAllTypes runs cases in each type. Under -short it runs every fifth.
func checkInAllTypes(t *testing.T, cases []testCase) {
	t.Helper()
	t.Parallel()
	cases = sparsetest.Stepping(5, cases)
	gputest.RunFloats(t, checkEach[float32](cases), checkEach[float64](cases), checkEach[half.Float16](cases), checkEach[half.BFloat16](cases))
}

// checkInTwoTypes runs each case in one half type and in one other.
func checkInTwoTypes(t *testing.T, cases []testCase) {
	t.Helper()
	t.Parallel()
	var turns [2][]testCase
	for i, tc := range sparsetest.Stepping(5, cases) {
		turn := (i + i/2 + i/4) % 2 // so that no factor of a list stays with one type
		turns[turn] = append(turns[turn], tc)
	}
	gputest.RunFloats(t, checkEach[float32](turns[0]), checkEach[float64](turns[1]), checkEach[half.Float16](turns[1]), checkEach[half.BFloat16](turns[0]))
}

func checkEach[T dense.Float](cases []testCase) func(*gputest.Case) {
	return func(c *gputest.Case) {
		for _, tc := range cases {
			c.Run(tc.String(), func(c *gputest.Case) { checkCase[T](c, tc) })
		}
	}
}

func checkCase[T dense.Float](c *gputest.Case, tc testCase) {
	checkOn(c, tc, map[string]*dense.Tensor[T]{})
}

// fixture is a case with its tensors.
type fixture[T dense.Float] struct {
	testCase
	c       *gputest.Case
	tensors map[string]*dense.Tensor[T]
	made    *attention.Mask
	options attention.Options[T]
	dTables []*dense.Tensor[float32]
}

// checkOn is checkCase with some of the tensors given. It adds the others.
func checkOn[T dense.Float](c *gputest.Case, tc testCase, tensors map[string]*dense.Tensor[T]) {
	a := prepare(c, tc, tensors)
	a.mode.Call(c, a.forward())
	want := a.oracle()
	a.expect(want, "out", "probabilities")
	if a.options.LogSumExp == nil {
		return
	}
	if gputest.Expect(labelled(c, "lse"), a.options.LogSumExp, want["lse"]); c.Failed() {
		// Backward is still checked, on what Forward should have written.
		c.Must(tensors["out"].SetSlice(c.H, gputest.Round[T](want["out"].Values)))
		c.Must(a.options.LogSumExp.SetSlice(c.H, want["lse"].Values))
		want = a.oracle()
	}
	a.mode.Call(c, a.backward())
	a.expect(want, "dQ", "dK", "dV", "dBias", "dWeights", "dSinks")
	for i, t := range a.dTables {
		gputest.Expect(labelled(c, fmt.Sprint("dTable", i)), t, want[fmt.Sprint("dTable", i)])
	}
}

// prepare makes the mask, the operands and the destinations of Forward.
func prepare[T dense.Float](c *gputest.Case, tc testCase, tensors map[string]*dense.Tensor[T]) *fixture[T] {
	a := &fixture[T]{testCase: tc, c: c, tensors: tensors, made: tc.mask.make(c)}
	a.input("q", 3) // Scores that differ by a few make each key count differently.
	a.input("k", 1)
	a.input("v", 1)
	a.input("dOut", 1)
	a.output("out")
	a.options = attention.Options[T]{Score: tc.score.score(), Dropout: tc.dropout, Invariant: tc.invariant}
	if tc.bias {
		a.options.Bias = a.input("bias", 2)
	}
	if tc.score.name == "gatv2" {
		a.options.Weights = a.input("weights", 2/math.Sqrt(float64(tc.width)))
	}
	if tc.modify != nil {
		a.options.Modify, a.options.Tables = tc.modify.make(c, tc)
	}
	if tc.sinks {
		a.options.Sinks = a.input("sinks", 4)
	}
	if tc.lseGrad {
		a.options.LogSumExpGrad = gputest.Input[float64](c, tc.layoutOf("lse"), nil, sparsetest.Shape(tc.items, tc.mask.Rows)...)
	}
	if tc.probabilities {
		a.options.Probabilities = a.output("probabilities")
	}
	if !slices.Contains(tc.omit, "lse") {
		a.options.LogSumExp = gputest.Output[float64](c, tc.layoutOf("lse"), nil, sparsetest.Shape(tc.items, tc.mask.Rows)...)
	}
	if tc.dropout > 0 {
		a.options.Random, a.options.Draw = seeded(c, 1<<40+7), gputest.Output[int32](c, gputest.Contiguous, nil, 4)
	}
	if tc.nodes {
		ids := make([]float64, max(tc.mask.Rows, tc.mask.Cols))
		for i := range ids {
			ids[i] = float64(tc.nodeID(int32(i)))
		}
		a.options.Nodes = gputest.Input[int32](c, tc.layout, ids, len(ids))
	}
	return a
}

// nodeID returns what dropout knows a row or a column by.
func (tc testCase) nodeID(i int32) int32 {
	if tc.nodes {
		return i * 7919 % 100_003
	}
	return i
}

func seeded(c *gputest.Case, seed uint64) *dense.Random {
	r, err := dense.NewRandom(c.H, seed)
	return sparsetest.Own(c, r, err)
}

// forward returns a call that takes the same draw each time.
func (a *fixture[T]) forward() func(*handle.Handle) error {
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
func (a *fixture[T]) backward() func(*handle.Handle) error {
	grads := attention.Grads[T]{Q: a.output("dQ"), K: a.output("dK"), V: a.output("dV")}
	if a.bias {
		grads.Bias = a.output("dBias")
	}
	if a.options.Weights != nil {
		grads.Weights = a.output("dWeights")
	}
	if a.sinks {
		grads.Sinks = a.output("dSinks")
	}
	for _, table := range a.options.Tables {
		grads.Tables = append(grads.Tables, gputest.Output[float32](a.c, a.layout, nil, table.Shape()...))
	}
	a.dTables = grads.Tables
	return func(h *handle.Handle) error {
		return attention.Backward(h, grads, a.tensors["dOut"], a.tensors["out"], a.made, a.tensors["q"], a.tensors["k"], a.tensors["v"], a.options)
	}
}

func (tc testCase) layoutOf(name string) gputest.Layout {
	if layout, ok := tc.layouts[name]; ok {
		return layout
	}
	return tc.layout
}

// shapeOf returns the shape that a tensor has, or is broadcast to.
func (tc testCase) shapeOf(name string) (items, inner []int) {
	keyItems := slices.Clone(tc.items)
	if last := len(keyItems) - 1; last >= 0 {
		keyItems[last] = cmp.Or(tc.keyHeads, keyItems[last])
	}
	switch name {
	case "q", "dQ":
		return tc.items, []int{tc.mask.Rows, tc.width}
	case "k", "dK":
		return keyItems, []int{tc.mask.Cols, tc.width}
	case "v", "dV":
		return keyItems, []int{tc.mask.Cols, tc.valueWidth}
	case "out", "dOut":
		return tc.items, []int{tc.mask.Rows, tc.valueWidth}
	case "weights", "dWeights":
		return tc.items, []int{tc.width}
	case "sinks", "dSinks":
		return tc.items, nil
	}
	return tc.items, []int{tc.mask.Entries()}
}

func (a *fixture[T]) input(name string, spread float64) *dense.Tensor[T] {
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

func (a *fixture[T]) output(name string) *dense.Tensor[T] {
	if a.tensors[name] == nil && !slices.Contains(a.omit, name) {
		items, inner := a.shapeOf(name)
		a.tensors[name] = gputest.Output[T](a.c, a.layoutOf(name), nil, sparsetest.Shape(items, inner...)...)
	}
	return a.tensors[name]
}
