package autograd_test

import (
	"errors"
	"testing"

	"github.com/edgewise-go/edgewise/autograd"
	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/gputest"
	"github.com/edgewise-go/edgewise/half"
	"github.com/edgewise-go/edgewise/handle"
	"github.com/edgewise-go/edgewise/internal/testing/sparsetest"
)

func TestGATTermsGradients(t *testing.T) {
	gputest.Run(t, func(c *gputest.Case) {
		for name, join := range map[string]func(t tape, source, target variable) variable{
			"both":         autograd.Mul[float64],
			"source alone": func(_ tape, source, _ variable) variable { return source },
			"target alone": func(_ tape, _, target variable) variable { return target },
		} {
			differentiate(c, name, func(t tape, x []variable) variable {
				source, target := autograd.GATTerms(t, x[0], x[1])
				return join(t, source, target)
			}, shape{3, 2}, shape{3, 6}, shape{2, 2, 3})
		}
	})
}

func TestGATTermsOfManyNodes(t *testing.T) {
	gputest.RunFloats(t, manyTerms[float32], manyTerms[float64], manyTerms[half.Float16], manyTerms[half.BFloat16])
}

func manyTerms[T dense.Float](c *gputest.Case) {
	for _, size := range []shape{{333, 3, 21}, {40, 1, 7}, {0, 2, 4}, {5, 2, 0}} {
		checkTerms[T](c, size)
	}
}

// checkTerms has sums that are exact until they are rounded. The loss is
// Σ source + 2·Σ target + Σ z, so dz is added to.
func checkTerms[T dense.Float](c *gputest.Case, size shape) {
	nodes, heads, width := size[0], size[1], size[2]
	inner := heads * width
	zs, vs := sparsetest.Coarse(c, nodes*inner), sparsetest.Coarse(c, 2*inner)
	wantTerms, wantDZ, wantDV := make([]float64, 2*nodes*heads), make([]float64, nodes*inner), make([]float64, 2*inner)
	for i, v := range zs {
		wantDZ[i] = 1
		for set := range 2 {
			k := set*inner + i%inner
			wantTerms[set*nodes*heads+i/width] += v * vs[k]
			wantDZ[i] += float64(set+1) * vs[k]
			wantDV[k] += float64(set+1) * v
		}
	}
	z, vectors := gputest.Input[T](c, gputest.Contiguous, zs, nodes, inner), gputest.Input[T](c, gputest.Contiguous, vs, 2, heads, width)
	dz, dv := gputest.Output[T](c, gputest.Contiguous, nil, nodes, inner), gputest.Output[T](c, gputest.Contiguous, nil, 2, heads, width)
	terms := gputest.Output[T](c, gputest.Contiguous, nil, 2, nodes, heads)
	c.CallAndReplay(func(h *handle.Handle) error {
		t := autograd.NewTape(h, autograd.Options{})
		defer t.Close()
		x := autograd.Watch(t, z, dz)
		source, target := autograd.GATTerms(t, x, autograd.Watch(t, vectors, dv))
		t.Fail(errors.Join(dense.Copy(h, terms.Index(0, 0), source.Value()), dense.Copy(h, terms.Index(0, 1), target.Value())))
		return t.Backward(autograd.Add(t, autograd.Sum(t, autograd.AddScaled(t, 1, source, 2, target)), autograd.Sum(t, x)))
	})
	for got, want := range map[*dense.Tensor[T]][]float64{terms: wantTerms, dz: wantDZ, dv: wantDV} {
		gputest.Equal(c, got, gputest.Values(c, gputest.Input[T](c, gputest.Contiguous, want, got.Shape()...)))
	}
}

func TestGATTermsRefusesOtherShapes(t *testing.T) {
	gputest.Run(t, func(c *gputest.Case) {
		for _, shapes := range [][2]shape{{{3, 6}, {2, 2, 2}}, {{3, 6}, {1, 2, 3}}, {{6}, {2, 2, 3}}, {{3, 6}, {2, 6}}} {
			t := newTape(c, inference)
			source, target := autograd.GATTerms(t, autograd.Const(t, input(c, nil, shapes[0]...)), autograd.Const(t, input(c, nil, shapes[1]...)))
			if source != nil || target != nil || !errors.Is(t.Err(), handle.ErrShape) {
				c.Errorf("the shapes %v give %v", shapes, t.Err())
			}
		}
	})
}
