// Tutorial is the program of docs/tutorial.md. It defines a model, trains it, saves
// it, and answers an HTTP request from the saved weights.
package main

import (
	"cmp"
	"encoding/json"
	"fmt"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strconv"

	"github.com/edgewise-go/edgewise/activation"
	"github.com/edgewise-go/edgewise/attention"
	"github.com/edgewise-go/edgewise/autograd"
	"github.com/edgewise-go/edgewise/csr"
	"github.com/edgewise-go/edgewise/dataset"
	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/handle"
	"github.com/edgewise-go/edgewise/nn"
	"github.com/edgewise-go/edgewise/optim"
)

type graph struct {
	*dataset.Graph
	a, x *csr.Matrix[float32] // the edges and the features
	mask *attention.Mask      // the edges with self-loops
}

func upload(h *handle.Handle, g *dataset.Graph) graph {
	looped := must(csr.Upload(h, must(g.Adjacency.AddSelfLoops())))
	mask := must(attention.FromPattern(h, looped.Pattern()))
	return graph{g, must(csr.Upload(h, g.Adjacency)), must(csr.Upload(h, g.Features.Sparse)), mask}
}

type model struct {
	*nn.Model[float32]
	sage *nn.SAGE[float32]
	gat  *nn.GAT[float32]
	head *nn.Linear[float32]
}

func newModel(h *handle.Handle, g graph) (model, error) {
	_, features := g.x.Dims()
	finish := nn.Finish{Activation: activation.ELU(), Dropout: 0.5}
	m := nn.NewModel[float32](h, 1) // 1 is the seed.
	return model{
		Model: m,
		sage:  nn.NewSAGE(m, "sage", features, 32, nn.SAGEOptions{Finish: finish}),
		gat:   nn.NewGAT(m, "gat", 32, 8, nn.GATOptions{Heads: 4, Finish: finish}),
		head:  nn.NewLinear(m, "head", 32, g.Classes, nn.LinearOptions{}),
	}, m.Err()
}

func (m model) logits(t *autograd.Tape, g graph) *autograd.Var[float32] {
	x := m.sage.ForwardSparse(t, autograd.ConstSparse(t, g.a), autograd.ConstSparse(t, g.x))
	x = autograd.Add(t, x, m.gat.Forward(t, g.mask, x))
	return m.head.Forward(t, x)
}

func train(h *handle.Handle, m model, g graph) (accuracy float64) {
	labels := must(dense.FromSlice(h, g.Labels, g.Nodes()))
	split := func(nodes []int32) autograd.LossOptions {
		return autograd.LossOptions{Rows: must(dense.FromSlice(h, nodes, len(nodes)))}
	}
	training, test := split(g.Train), split(g.Test)
	groups := []optim.Group[float32]{{Params: m.Params(), WeightDecay: 5e-4}}
	adam := must(optim.NewAdam(h, groups, optim.AdamOptions{Rate: 0.01}))

	step := must(h.Capture(func(c *handle.Handle) error {
		t := autograd.NewTape(c, autograd.Options{})
		defer t.Close()
		loss := autograd.CrossEntropy(t, m.logits(t, g), labels, training)
		return cmp.Or(t.Backward(loss), adam.Step(c))
	}))
	for range 40 {
		check(step.Replay())
	}

	t := autograd.NewTape(h, autograd.Options{Inference: true})
	defer t.Close()
	return must(autograd.Accuracy(t, m.logits(t, g), labels, test).Value().At(h))
}

func serve(h *handle.Handle, m model, g graph) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		node, err := strconv.Atoi(r.FormValue("node"))
		if err != nil || node < 0 || node >= g.Nodes() {
			http.Error(w, "no such node", http.StatusBadRequest)
			return
		}
		t := autograd.NewTape(h, autograd.Options{Inference: true})
		defer t.Close()
		chances, err := autograd.Softmax(t, m.logits(t, g).Index(0, node), 0).Value().ToSlice(h)
		if err = cmp.Or(t.Err(), err); err != nil {
			http.Error(w, err.Error(), http.StatusInternalServerError)
			return
		}
		_ = json.NewEncoder(w).Encode(chances) // It fails only if the client has left.
	}
}

func main() {
	dir := must(os.MkdirTemp("", "tutorial"))
	defer os.RemoveAll(dir)
	path := filepath.Join(dir, "model.safetensors")

	h := must(handle.New(handle.Options{}))
	defer h.Close() // It closes all that is made on it.
	g := upload(h, must(dataset.Generate(1)))

	m := must(newModel(h, g))
	fmt.Println("test accuracy above 0.7:", train(h, m, g) > 0.7)
	check(m.Save(path))

	served := must(newModel(h, g))
	check(served.Load(path))
	handler := serve(h, served, g)

	node, reply := g.Train[0], httptest.NewRecorder()
	handler(reply, httptest.NewRequest(http.MethodGet, fmt.Sprintf("/?node=%d", node), nil))
	var chances []float64
	check(json.Unmarshal(reply.Body.Bytes(), &chances))
	fmt.Println("the served model knows a node's class:", chances[g.Labels[node]] > 0.5)
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func must[T any](v T, err error) T {
	check(err)
	return v
}
