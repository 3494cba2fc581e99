package recipe

import (
	"errors"
	"testing"

	"github.com/edgewise-go/edgewise/autograd"
	"github.com/edgewise-go/edgewise/dataset"
	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/handle"
	"github.com/edgewise-go/edgewise/hostcsr"
	"github.com/edgewise-go/edgewise/nn"
)

// footprints are the peaks of a pass in KiB, as the pool counts them on the CPU: for
// inference and for a training step, each run directly and captured.
var footprints = map[string][4]int64{
	"gcn":         {48, 48, 85, 98},
	"sage":        {64, 64, 131, 146},
	"gat":         {240, 240, 642, 672},
	"gatv2":       {288, 288, 882, 918},
	"transformer": {176, 178, 518, 527},
	"rgcn":        {128, 128, 205, 250},
	"gin":         {290, 292, 517, 520},
	"lightgcn":    {12, 12, 49, 49},
	"mlp":         {48, 48, 85, 98},
}

func TestNetworksStayWithinTheirMemory(t *testing.T) {
	for _, model := range Models {
		t.Run(model.Name, func(t *testing.T) {
			must := func(err error) {
				t.Helper()
				if err != nil {
					t.Fatal(err)
				}
			}
			h, err := handle.New(handle.Options{Device: handle.CPU})
			must(err)
			defer h.Close()
			s, err := Defaults(model.Name)
			must(err)
			s.Layers = 3
			b, sizes, err := ringBatch(h, s)
			must(err)
			l, err := NewLearner[float32](h, s, sizes, 1)
			must(err)

			var got [4]int64
			for i := range got {
				pass := func(h *handle.Handle) error {
					if i >= 2 {
						return l.Step(h, b)
					}
					tape := autograd.NewTape(h, autograd.Options{Inference: true})
					defer tape.Close()
					l.Logits(tape, b)
					return tape.Err()
				}
				must(errors.Join(pass(h), h.Trim())) // This makes the plans, which stay.
				h.ResetPeak()
				before := h.Memory().Peak
				if i%2 == 0 {
					must(pass(h))
				} else {
					r, err := h.Capture(pass)
					must(errors.Join(err, r.Close()))
				}
				got[i] = (h.Memory().Peak - before + 1023) / 1024
			}
			for i, most := range footprints[model.Name] {
				if got[i] > most {
					t.Fatalf("%s takes %v KiB, want at most %v", model.Name, got, footprints[model.Name])
				}
			}
		})
	}
}

// ringBatch returns a graph of 256 nodes, each with edges from the next four. Closing h frees it.
func ringBatch(h *handle.Handle, s Settings) (*Batch[float32], Sizes, error) {
	const nodes = 256
	sizes := Sizes{Features: 32, Nodes: nodes, Relations: 1, Classes: 4}
	e := nn.TypedEdges{Sources: nodes, Targets: nodes, Relations: 1, Relation: make([]int32, 4*nodes)}
	for k := range int32(4 * nodes) {
		e.Target, e.Source = append(e.Target, k/4), append(e.Source, (k/4+k%4+1)%nodes)
	}
	a, err := hostcsr.FromCOO[float32](nodes, nodes, e.Target, e.Source, nil)
	if err != nil {
		return nil, sizes, err
	}
	x := &dataset.Dense{Rows: nodes, Cols: sizes.Features, Values: make([]float32, nodes*sizes.Features)}
	b, rows := &Batch[float32]{}, nodes
	switch model := ModelNamed(s.Model); {
	case model.Targets[0] == Graphs:
		rows, err = 1, b.UploadGraphs(h, s, &dataset.Collection{Adjacency: a, Features: x, GraphOf: make([]int32, nodes), Labels: []int32{0}})
	case model.Edges.Form == AsRelations:
		b.Relations, err = nn.NewRelations[float32](h, WithInverses(e, nil))
		err = errors.Join(err, b.UploadFeatures(h, &dataset.Features{Dense: x}))
	default:
		err = errors.Join(b.UploadEdges(h, s, a), b.UploadFeatures(h, &dataset.Features{Dense: x}))
	}
	if err == nil {
		b.Labels, err = dense.Zeros[int32](h, rows)
	}
	return b, sizes, err
}
