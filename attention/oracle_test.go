package attention_test

import (
	"fmt"
	"math"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/edgewise-go/edgewise/attention/internal/problem"
	"github.com/edgewise-go/edgewise/gputest"
	"github.com/edgewise-go/edgewise/internal/testing/sparsetest"
)

// oracle returns what each destination should hold, once Forward has run.
func (a *fixture[T]) oracle() map[string]gputest.Want {
	items := sparsetest.Count(a.items...)
	keyItems, _ := a.shapeOf("k")
	group := items / max(sparsetest.Count(keyItems...), 1)
	operand := func(name string) func(item int) []float64 {
		leading, inner := a.shapeOf(name)
		values, size := sparsetest.Repeated(a.c, a.tensors[name], leading, len(inner)), sparsetest.Count(inner...)
		return func(item int) []float64 {
			if values == nil {
				return nil
			}
			return values[item*size:][:size]
		}
	}
	q, k, v, bias, weights, dOut, out := operand("q"), operand("k"), operand("v"), operand("bias"), operand("weights"), operand("dOut"), operand("out")
	keep, sinks, tables := a.keeps(), operand("sinks"), a.newTableOracle()
	var lseGrad []float64
	if a.lseGrad {
		lseGrad = gputest.Values(a.c, a.options.LogSumExpGrad)
	}

	h := gputest.Head{
		Queries: a.mask.Rows, Keys: a.mask.Cols, Width: a.width, ValueWidth: a.valueWidth,
		Scale: a.score.factor, Slope: a.score.factor, Additive: a.score.name == "gat" || a.score.name == "gatv2",
	}
	if a.score.name == "" {
		h.Scale = 1 / math.Sqrt(float64(max(a.width, 1)))
	}
	wants := map[string]gputest.Want{}
	gather := func(name string, sharing, item int, w gputest.Want) {
		all := wants[name]
		if item%sharing == 0 {
			wants[name] = gputest.Want{Values: append(all.Values, w.Values...), Slack: append(all.Slack, w.Slack...)}
			return
		}
		floats.Add(all.Values[len(all.Values)-len(w.Values):], w.Values)
		floats.Add(all.Slack[len(all.Slack)-len(w.Slack):], w.Slack)
	}
	for item := range items {
		plane := a.mask.planeOf(a.items, item)
		h.Row, h.Col = plane.Row, plane.Col
		h.Q, h.K, h.V, h.Bias, h.Weights, h.Keep = q(item), k(item/group), v(item/group), bias(item), weights(item), keep(item)
		if a.options.LogSumExp != nil {
			h.DOut, h.Out = dOut(item), out(item)
		}
		if h.Sink, h.Modify = sinks(item), tables.modify(item); a.lseGrad {
			h.DLogSumExp = lseGrad[item*h.Queries:]
		}
		w := gputest.Attention[T](h)
		tables.add(w.DScores)
		gather("dSinks", 1, item, w.DSink)
		gather("out", 1, item, w.Out)
		gather("lse", 1, item, w.LogSumExp)
		gather("dQ", 1, item, w.DQ)
		gather("dK", group, item, w.DK)
		gather("dV", group, item, w.DV)
		gather("dWeights", 1, item, w.DWeights)
		if a.bias || a.probabilities {
			gather("probabilities", 1, item, w.Probabilities)
			gather("dBias", 1, item, w.DBias)
		}
	}
	for i, w := range tables.gradients {
		wants[fmt.Sprint("dTable", i)] = w
	}
	if items == 0 { // Key heads that no query head uses.
		for _, name := range []string{"dK", "dV"} {
			leading, inner := a.shapeOf(name)
			wants[name] = gputest.Want{Values: make([]float64, sparsetest.Count(leading...)*sparsetest.Count(inner...))}
		}
	}
	return wants
}

// keeps returns, for an item, what dropout multiplies each probability by.
func (a *fixture[T]) keeps() func(item int) []float64 {
	if a.dropout == 0 {
		return func(int) []float64 { return nil }
	}
	draw := gputest.Round[int32](gputest.Values(a.c, a.options.Draw))
	threshold := (&problem.Problem{Dropout: a.dropout}).DropoutArgs().Threshold
	return func(item int) []float64 {
		plane := a.mask.planeOf(a.items, item)
		keep := make([]float64, plane.Entries())
		for e := range keep {
			if uint64(problem.DropoutWord(draw, item, a.nodeID(plane.Row[e]), a.nodeID(plane.Col[e]))) >= threshold {
				keep[e] = 1 / (1 - a.dropout)
			}
		}
		return keep
	}
}

// expect checks those of the named tensors that the case has.
func (a *fixture[T]) expect(wants map[string]gputest.Want, names ...string) {
	a.c.Helper()
	for _, name := range names {
		if t := a.tensors[name]; t != nil {
			gputest.Expect(labelled(a.c, fmt.Sprint(name, t.Shape())), t, wants[name])
		}
	}
}

// labelled returns a case whose errors start with label.
func labelled(c *gputest.Case, label string) *gputest.Case {
	own := *c
	own.TB = labeller{c.TB, label}
	return &own
}

type labeller struct {
	testing.TB
	label string
}

func (l labeller) Errorf(format string, args ...any) {
	l.Helper()
	l.TB.Errorf("%s: %s", l.label, fmt.Sprintf(format, args...))
}
