package attention_test

import (
	"bytes"
	"errors"
	"maps"
	"slices"
	"testing"

	"github.com/edgewise-go/edgewise/attention"
	"github.com/edgewise-go/edgewise/csr"
	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/gputest"
	"github.com/edgewise-go/edgewise/half"
	"github.com/edgewise-go/edgewise/handle"
	"github.com/edgewise-go/edgewise/internal/testing/sparsetest"
)

// paddedEdges are the two ends of a list of edges, of which the rest is padding.
type paddedEdges [2]*dense.Tensor[int32]

func newPaddedEdges(c *gputest.Case, capacity int) paddedEdges {
	return paddedEdges{sparsetest.Zeros[int32](c, capacity), sparsetest.Zeros[int32](c, capacity)}
}

func (e paddedEdges) set(c *gputest.Case, g sparsetest.Graph) {
	for i, ends := range [][]int32{g.Row, g.Col} {
		c.Must(e[i].SetSlice(c.H, slices.Concat(ends, slices.Repeat([]int32{-1}, e[i].Len()-len(ends)))))
	}
}

func (e paddedEdges) mask(h *handle.Handle, rows, cols int) (*attention.Mask, error) {
	p, err := csr.FromPaddedEdges(h, nil, rows, cols, e[0], e[1])
	if err != nil {
		return nil, err
	}
	defer p.Close()
	return attention.FromPattern(h, p)
}

func TestOneRecordingAttendsOverManyGraphs(t *testing.T) {
	t.Parallel()
	const rows, cols = 330, 400
	hub := make([][]int32, rows)
	for row := range hub {
		hub[row] = []int32{7, int32(8 + row)}[:1+row%2]
	}
	graphs := []testMask{
		ofGraph("long-rows", sparsetest.Scattered(cols, slices.Concat([]int{cols, 17}, sparsetest.Cycle(rows-2, 3, 0, 1, 16, 33))...)),
		ofGraph("long-column", sparsetest.Listed(cols, hub...)),
		ofGraph("empty", sparsetest.Scattered(cols, sparsetest.Cycle(rows, 0)...)),
	}
	cases := []testCase{
		{items: []int{2}, keyHeads: 1, width: 16, valueWidth: 8},
		{items: []int{2}, width: 1, valueWidth: 8, score: gatScoring, bias: true, dropout: 0.25, nodes: true, probabilities: true},
		{items: []int{2}, width: 3, valueWidth: 5, score: gatv2Scoring, bias: true, probabilities: true, layout: gputest.Transposed},
		{note: "keeps the gradients of the scores", items: []int{40}, width: 4, valueWidth: 4},
	}
	gputest.Run(t, func(c *gputest.Case) {
		for _, tc := range cases {
			c.Run(tc.String(), func(c *gputest.Case) { replayOver[float32](c, tc, graphs) })
		}
		c.Run("bfloat16", func(c *gputest.Case) { replayOver[half.BFloat16](c, cases[0], graphs) })
	})
}

// replayOver records both passes, with the making of the mask. The first graph fills the capacity.
func replayOver[T dense.Float](c *gputest.Case, tc testCase, graphs []testMask) {
	tc.mask = graphs[0]
	capacity := tc.mask.Entries()
	a, edges := prepare(c, tc, map[string]*dense.Tensor[T]{}), newPaddedEdges(c, capacity)
	forward, backward := a.forward(), a.backward()
	recording, err := c.H.Capture(func(h *handle.Handle) (err error) {
		if a.made, err = edges.mask(h, tc.mask.Rows, tc.mask.Cols); err != nil {
			return err
		}
		return errors.Join(forward(h), backward(h), a.made.Close())
	})
	sparsetest.Own(c, recording, err)
	padded := maps.Clone(a.tensors)
	for _, a.mask = range graphs {
		edges.set(c, a.mask.Graph)
		c.Must(recording.Replay())
		for _, name := range []string{"bias", "probabilities", "dBias"} {
			if t := padded[name]; t != nil {
				a.tensors[name] = t.Slice(1, 0, a.mask.Entries())
				if padding := t.Slice(1, a.mask.Entries(), capacity); name != "bias" {
					gputest.Equal(labelled(c, name+"'s padding"), padding, make([]float64, padding.Len()))
				}
			}
		}
		a.expect(a.oracle(), "out", "probabilities", "dQ", "dK", "dV", "dBias", "dWeights")
	}
}

// The calls are outside the recording, so they must not keep the plan of an earlier graph.
func TestAMaskFollowsTheReplaysOfItsPattern(t *testing.T) {
	gputest.Run(t, func(c *gputest.Case) {
		const rows, cols = 3, 90
		edges := newPaddedEdges(c, 100)
		var mask *attention.Mask
		recording, err := c.H.Capture(func(h *handle.Handle) (err error) {
			mask, err = edges.mask(h, rows, cols)
			return err
		})
		sparsetest.Own(c, recording, err)
		defer mask.Close()
		if mask.Entries() != 100 || mask.Density() != -1 {
			c.Errorf("the mask has %d entries and the density %v", mask.Entries(), mask.Density())
		}
		for _, lengths := range [][]int{{80, 0, 3}, {1, 20, 70}} {
			s := ofGraph("", sparsetest.Scattered(cols, lengths...))
			edges.set(c, s.Graph)
			c.Must(recording.Replay())
			var got, want bytes.Buffer
			c.Must(errors.Join(mask.WritePNG(c.H, &got, cols), s.make(c).WritePNG(c.H, &want, cols)))
			if !bytes.Equal(got.Bytes(), want.Bytes()) {
				c.Error("the drawing is not that of the entries")
			}
			s.onDevice = func(*gputest.Case) *attention.Mask { return mask }
			checkCase[float32](c, over(s, 8))
		}
	})
}

// On a GPU a plan is sorted once it has been used a few times, and later drops its unused slots.
func TestABetterPlanChangesNoBit(t *testing.T) {
	t.Parallel()
	lengths := slices.Concat([]int{4500, 600}, sparsetest.Cycle(1100, 3, 0, 1, 40, 17, 16))
	gputest.Run(t, func(c *gputest.Case) {
		if c.H.Backend() != handle.CUDA {
			c.Skip("the CPU has one plan")
		}
		for _, g := range []sparsetest.Graph{sparsetest.Scattered(20_000, lengths...), sparsetest.Banded(4600, 4600, lengths...).T()} {
			a := prepare(c, over(ofGraph("", g), 8), map[string]*dense.Tensor[float32]{})
			forward, backward := a.forward(), a.backward()
			var first [][]float64
			for range 6 {
				c.Must(errors.Join(forward(c.H), backward(c.H)))
				for i, name := range []string{"out", "dQ", "dK", "dV"} {
					if len(first) == i {
						first = append(first, gputest.Values(c, a.tensors[name]))
					}
					gputest.Equal(labelled(c, name), a.tensors[name], first[i])
				}
				a.expect(a.oracle(), "out", "dQ", "dK", "dV")
				for _, name := range []string{"out", "dQ", "dK", "dV"} {
					c.Must(dense.Fill(c.H, a.tensors[name], notANumber))
				}
			}
		}
	})
}
