package nn_test

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"sync"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/edgewise-go/edgewise/autograd"
	"github.com/edgewise-go/edgewise/csr"
	"github.com/edgewise-go/edgewise/gputest"
	"github.com/edgewise-go/edgewise/handle"
	"github.com/edgewise-go/edgewise/hostcsr"
	"github.com/edgewise-go/edgewise/nn"
)

func newModel(c *gputest.Case, seed uint64) *nn.Model[float64] {
	m := nn.NewModel[float64](c.H, seed)
	c.Cleanup(func() { c.Must(m.Close()) })
	return m
}

func newTape(c *gputest.Case, options autograd.Options) *autograd.Tape {
	t := autograd.NewTape(c.H, options)
	c.Cleanup(func() { c.Must(t.Close()) })
	return t
}

func upload(c *gputest.Case, m *hostcsr.Matrix[float64]) *csr.Matrix[float64] {
	a, err := csr.Upload(c.H, m)
	c.Must(err)
	c.Cleanup(func() { c.Must(a.Close()) })
	return a
}

func TestGCN(t *testing.T) {
	const targets, sources, in = 3, 4, 2
	graph := must(hostcsr.FromCOO(targets, sources, []int{0, 0, 2, 2}, []int{1, 3, 0, 1}, []float64{0.5, -1, 2, 3}))
	gputest.Run(t, func(c *gputest.Case) {
		for _, test := range []struct {
			out            int
			sparse, noBias bool
		}{{out: 1}, {out: 3}, {out: 3, sparse: true}, {out: 2, noBias: true}} {
			c.Run(fmt.Sprintf("%+v", test), func(c *gputest.Case) {
				a, x := upload(c, graph), gputest.Input[float64](c, gputest.Contiguous, nil, sources, in)
				m := newModel(c, 1)
				layer := nn.NewGCN(m, "layer", in, test.out, nn.GCNOptions{NoBias: test.noBias})
				bias := make([]float64, test.out)
				if c.Must(m.Err()); !test.noBias {
					bias = c.Random(test.out)
					c.Must(layer.Bias.Value.SetSlice(c.H, bias))
				}
				forward := func(t *autograd.Tape) *autograd.Var[float64] {
					if test.sparse {
						return layer.ForwardSparse(t, autograd.ConstSparse(t, a), autograd.FromDense(t, autograd.Const(t, x)))
					}
					return layer.Forward(t, autograd.ConstSparse(t, a), autograd.Const(t, x))
				}

				t := newTape(c, autograd.Options{})
				y := forward(t)
				c.Must(t.Err())
				xw := gputest.Gemm(sources, test.out, in, 1, gputest.Values(c, x), gputest.Values(c, layer.Weight.Value), 0, nil)
				want := gputest.SpMM(test.out, 1, graph, xw.Values, 1, slices.Repeat(bias, targets)).Values
				if got := gputest.Values(c, y.Value()); !floats.EqualApprox(got, want, 1e-12) {
					c.Errorf("got %v, want %v", got, want)
				}

				c.Must(t.Backward(autograd.Sum(t, autograd.Mul(t, y, y))))
				for _, p := range m.Params() {
					gputest.Gradient(c, p.Value, gputest.Values(c, p.Grad), func() float64 {
						y := gputest.Values(c, forward(newTape(c, autograd.Options{Inference: true})).Value())
						return floats.Dot(y, y)
					})
				}
			})
		}
	})
}

func TestGCNAggregatesOnTheNarrowerSide(t *testing.T) {
	const few, many, wide = 2, 1024, 64
	star := must(hostcsr.FromCOO[float64](few, many, []int{0}, []int{5}, nil))
	gputest.Run(t, func(c *gputest.Case) {
		a := upload(c, star)
		// On the wrong side either would need a second tensor of many×wide.
		for _, test := range []struct {
			a       *csr.Matrix[float64]
			in, out int
		}{{a, 1, wide}, {a.T(), wide, 1}} {
			_, sources := test.a.Dims()
			x := gputest.Input[float64](c, gputest.Contiguous, nil, sources, test.in)
			layer := nn.NewGCN(newModel(c, 1), "layer", test.in, test.out, nn.GCNOptions{})
			t := newTape(c, autograd.Options{Inference: true})
			c.H.ResetPeak()
			before := c.H.Memory().Peak
			layer.Forward(t, autograd.ConstSparse(t, test.a), autograd.Const(t, x))
			if c.Must(t.Err()); c.H.Memory().Peak-before >= 8*many*wide {
				c.Errorf("%d to %d features took %d bytes", test.in, test.out, c.H.Memory().Peak-before)
			}
		}
	})
}

func TestGlorot(t *testing.T) {
	gputest.Run(t, func(c *gputest.Case) {
		draw := func(seed uint64) []float64 {
			return gputest.Values(c, newModel(c, seed).NewParam("w", nn.Glorot, 2, 20, 30).Value)
		}
		w, bound := draw(1), math.Sqrt(6.0/50)
		if lo, hi := slices.Min(w)/bound, slices.Max(w)/bound; lo < -1 || lo > -0.98 || hi < 0.98 || hi > 1 {
			c.Errorf("the weights span %v to %v of the bound", lo, hi)
		}
		if !slices.Equal(w, draw(1)) || slices.Equal(w, draw(2)) {
			c.Error("the weights do not follow the seed")
		}
	})
}

func TestParamsByName(t *testing.T) {
	gputest.Run(t, func(c *gputest.Case) {
		m := newModel(c, 1)
		nn.NewGCN(m, "conv1", 2, 2, nn.GCNOptions{})
		nn.NewGCN(m, "conv10", 2, 2, nn.GCNOptions{NoBias: true})
		for query, want := range map[string]string{
			"":                  "conv1.weight conv1.bias conv10.weight",
			"conv1":             "conv1.weight conv1.bias",
			"conv10 conv1.bias": "conv1.bias conv10.weight",
			"conv":              "",
			"conv1 conv2":       "",
		} {
			var got []string
			for _, p := range m.Params(strings.Fields(query)...) {
				got = append(got, p.Name)
			}
			if strings.Join(got, " ") != want {
				c.Errorf("Params(%s) gives %v, want %s", query, got, want)
			}
		}
	})
}

func TestDropout(t *testing.T) {
	const n = 400
	diagonal := make([]int, n)
	for i := range diagonal {
		diagonal[i] = i
	}
	identity := must(hostcsr.FromCOO[float64](n, n, diagonal, diagonal, nil))
	gputest.Run(t, func(c *gputest.Case) {
		layer, a := nn.NewDropout(newModel(c, 1), 0.75), upload(c, identity)
		draw := func(options autograd.Options) []float64 {
			t := newTape(c, options)
			return gputest.Values(c, layer.ForwardSparse(t, autograd.ConstSparse(t, a)).Values().Value())
		}
		first := draw(autograd.Options{})
		kept := floats.Count(func(v float64) bool { return v == 4 }, first)
		if kept < 65 || kept > 135 || floats.Sum(first) != 4*float64(kept) {
			c.Errorf("%d of %d are kept, with a sum of %v", kept, n, floats.Sum(first))
		}
		if slices.Equal(first, draw(autograd.Options{})) {
			c.Error("two passes drop the same entries")
		}
		if got := draw(autograd.Options{Inference: true}); !slices.Equal(got, slices.Repeat([]float64{1}, n)) {
			c.Errorf("inference gives %v", got)
		}
	})
}

func TestModelKeepsItsFirstError(t *testing.T) {
	type model = *nn.Model[float64]
	gputest.Run(t, func(c *gputest.Case) {
		for _, test := range []struct {
			want    string
			kind    error
			mistake func(m model)
		}{
			{"bad.weight", handle.ErrShape, func(m model) { nn.NewGCN(m, "bad", -1, 2, nn.GCNOptions{}) }},
			{"taken", handle.ErrArgument, func(m model) { m.NewParam("first.bias", nil) }},
			{"nn.Glorot", handle.ErrShape, func(m model) { m.NewParam("vector", nn.Glorot, 3) }},
			{"rate is NaN", handle.ErrArgument, func(m model) { nn.NewDropout(m, math.NaN()) }},
			{"the model is closed", handle.ErrClosed, func(m model) { c.Must(m.Close()) }},
		} {
			m, t := newModel(c, 1), newTape(c, autograd.Options{})
			nn.NewGCN(m, "first", 2, 2, nn.GCNOptions{})
			test.mistake(m)
			nn.NewDropout(m, 2).Forward(t, nn.NewGCN(m, "later", 2, 2, nn.GCNOptions{}).Forward(t, nil, nil))
			if err := m.Err(); !errors.Is(err, test.kind) || !strings.Contains(err.Error(), test.want) {
				c.Errorf("got %v, want %q and %v", err, test.want, test.kind)
			}
			if err := t.Err(); !errors.Is(err, handle.ErrArgument) || !strings.Contains(err.Error(), "the layer is nil") {
				c.Errorf("the tape has the error %v", err)
			}
		}
	})
}

func TestInferenceFromManyGoroutines(t *testing.T) {
	graph := must(hostcsr.FromCOO[float64](2, 3, []int{0, 1, 1}, []int{2, 0, 1}, nil))
	gputest.Run(t, func(c *gputest.Case) {
		m, a, x := newModel(c, 1), upload(c, graph), gputest.Input[float64](c, gputest.Contiguous, nil, 3, 4)
		layer, drop := nn.NewGCN(m, "layer", 4, 2, nn.GCNOptions{}), nn.NewDropout(m, 0.5)
		var results [8][]float64
		var failures [len(results)]error
		var running sync.WaitGroup
		for i := range results {
			t := newTape(c, autograd.Options{Inference: true})
			running.Go(func() {
				y := layer.Forward(t, autograd.ConstSparse(t, a), drop.Forward(t, autograd.Const(t, x)))
				results[i], failures[i] = y.Value().ToSlice(c.H)
			})
		}
		running.Wait()
		c.Must(errors.Join(failures[:]...))
		for _, got := range results[1:] {
			if !slices.Equal(got, results[0]) {
				c.Errorf("one goroutine gets %v, and another %v", results[0], got)
			}
		}
	})
}
