package spmm_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/edgewise-go/edgewise/csr"
	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/gputest"
	"github.com/edgewise-go/edgewise/handle"
	"github.com/edgewise-go/edgewise/internal/testing/sparsetest"
	"github.com/edgewise-go/edgewise/spmm"
)

func TestOnlyASymmetricMatrixStandsForItsTranspose(t *testing.T) {
	mirrored := sparsetest.Listed(4, []int32{0, 1, 3}, []int32{0}, nil, []int32{0})
	cycle := sparsetest.Listed(4, []int32{1}, []int32{2}, []int32{3}, []int32{0})
	gputest.Run(t, func(c *gputest.Case) {
		for _, tc := range []struct {
			name         string
			graph        sparsetest.Graph
			values, want list
			symmetric    bool
		}{
			{"symmetric", mirrored, list{1, 2, 3, 2, 3}, list{3021, 2, 0, 3}, true},
			{"symmetric, without values", mirrored, nil, list{1011, 1, 0, 1}, true},
			{"only the pattern is", mirrored, list{1, 2, 3, 2, 4}, list{4021, 2, 0, 3}, false},
			{"a cycle", cycle, list{1, 1, 1, 1}, list{1000, 1, 10, 100}, false},
			{"a cycle, without values", cycle, nil, list{1000, 1, 10, 100}, false},
			{"not square", sparsetest.Listed(2, []int32{1}, []int32{0, 1}, nil, []int32{0}), list{1, 2, 3, 4}, list{4020, 31}, false},
		} {
			c.Run(tc.name, func(c *gputest.Case) {
				a := sparsetest.Matrix[float64](c, tc.graph, tc.values)
				x := gputest.Input[float64](c, gputest.Contiguous, list{1, 10, 100, 1000}, 4)
				y := gputest.Output[float64](c, gputest.Contiguous, nil, len(tc.want))
				c.Must(spmm.Mul(c.H, gputest.Output[float64](c, gputest.Contiguous, nil, 4), a, y)) // It makes the plan.
				kept, _ := sparsetest.Footprint(c, func() error {
					c.Must(a.Freeze(c.H))
					return spmm.Mul(c.H, y, a.T(), x)
				})
				gputest.Equal(c, y, tc.want)
				if (kept == 0) != tc.symmetric {
					c.Errorf("%d more bytes are in use", kept)
				}
			})
		}
	})
}

func TestFreezingChangesNoProduct(t *testing.T) {
	gputest.Run(t, func(c *gputest.Case) {
		const heads, width = 2, 5
		for _, g := range []sparsetest.Graph{sparsetest.Thin(), sparsetest.Thin().T()} {
			p := sparsetest.Pattern(c, g)
			values := gputest.Input[float32](c, gputest.Contiguous, sparsetest.Coarse(c, heads*g.Entries()), heads, g.Entries())
			plain, frozen := sparsetest.On(c, p, values), sparsetest.On(c, p, values)
			c.Must(frozen.Freeze(c.H))
			for _, pair := range [][2]*csr.Matrix[float32]{{plain, frozen}, {plain.T(), frozen.T()}} {
				rows, cols := pair[0].Dims()
				x := gputest.Input[float32](c, gputest.Contiguous, sparsetest.Coarse(c, cols*width), cols, width)
				want := gputest.Output[float32](c, gputest.Contiguous, nil, heads, rows, width)
				got := gputest.Output[float32](c, gputest.Contiguous, nil, heads, rows, width)
				c.Must(spmm.Mul(c.H, want, pair[0], x))
				c.Call(func(h *handle.Handle) error { return spmm.Mul(h, got, pair[1], x) })
				gputest.Equal(c, got, gputest.Values(c, want))
			}
		}
	})
}

func TestAFrozenMatrixIsNotWritten(t *testing.T) {
	gputest.Run(t, func(c *gputest.Case) {
		a := sparsetest.Matrix[float32](c, upper, list{1, 2, 3})
		sparsetest.Refuse(c, handle.ErrArgument, sparsetest.Refusals{
			"Matrix.Freeze: the matrix is a view": func() error { return a.T().Freeze(c.H) },
		})
		c.Must(a.Freeze(c.H))
		sparsetest.Refuse(c, handle.ErrArgument, sparsetest.Refusals{
			"csr.Softmax: p is frozen": func() error { return csr.Softmax(c.H, a, a) },
		})
	})
}

func TestFrozenValuesAreNotWrittenThroughAnyView(t *testing.T) {
	gputest.Run(t, func(c *gputest.Case) {
		all := gputest.Output[float32](c, gputest.Contiguous, list{1, 2, 3, 4}, 4)
		p, values := sparsetest.Pattern(c, upper), all.Slice(0, 0, 3)
		a, twin := sparsetest.On(c, p, values), sparsetest.On(c, p, values)
		double := func(h *handle.Handle) error { return dense.Scale(h, values, 2, values) }
		recording, err := c.H.Capture(double)
		c.Must(err)
		defer recording.Close()
		c.Must(errors.Join(a.Freeze(c.H), a.T().Close()))
		for want, write := range map[string]func() error{
			"dense.Scale: dst is a frozen part of a sparse matrix":            func() error { return double(c.H) },
			"Tensor.SetSlice: the tensor is a frozen part of a sparse matrix": func() error { return a.Values().SetSlice(c.H, []float32{0, 0, 0}) },
			"dense.Fill: dst is a frozen part of a sparse matrix":             func() error { return dense.Fill(c.H, all.Slice(0, 2, 4), 0) },
			"csr.Softmax: p is a frozen part of a sparse matrix":              func() error { return csr.Softmax(c.H, twin, twin) },
			"Recording.Replay: dst is a frozen part of a sparse matrix":       recording.Replay,
		} {
			if err := write(); !errors.Is(err, handle.ErrArgument) || !strings.Contains(err.Error(), want) {
				c.Errorf("got %v, want %q", err, want)
			}
		}
		c.Must(errors.Join(all.Set(c.H, 5, 3), a.Close(), recording.Replay()))
		gputest.Equal(c, all, list{2, 4, 6, 5})
	})
}
