package nn_test

import (
	"errors"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/edgewise-go/edgewise/attention"
	"github.com/edgewise-go/edgewise/autograd"
	"github.com/edgewise-go/edgewise/csr"
	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/gputest"
	"github.com/edgewise-go/edgewise/handle"
	"github.com/edgewise-go/edgewise/hostcsr"
	"github.com/edgewise-go/edgewise/internal/format/tensorfile"
	"github.com/edgewise-go/edgewise/nn"
)

// internal/bench/fixtures/pyg_layers.py writes these.
const pygWeights, pygResults = "testdata/pyg_weights.safetensors", "testdata/pyg_results.safetensors"

type (
	var32     = *autograd.Var[float32]
	fileState = map[string]tensorfile.Tensor
)

// pygInputs puts the inputs that the script stored on a tape for inference.
type pygInputs struct {
	c     *gputest.Case
	t     *autograd.Tape
	file  fileState
	grads map[string]*dense.Tensor[float32] // of the watched inputs, by their names in the file
}

func newPyGInputs(c *gputest.Case, path string) pygInputs {
	return pygInputs{c, newTape(c, autograd.Options{Inference: true}), must(tensorfile.Read(path)).Tensors, map[string]*dense.Tensor[float32]{}}
}

func (in pygInputs) input(name string) var32 {
	return autograd.Const(in.t, gputest.Input[float32](in.c, gputest.Contiguous, tensorfile.Values[float64](in.file[name]), in.file[name].Shape...))
}

func (in pygInputs) watch(name string) var32 {
	in.grads[name+".grad"] = gputest.Output[float32](in.c, gputest.Contiguous, nil, in.file[name].Shape...)
	return autograd.Watch(in.t, in.input(name).Value(), in.grads[name+".grad"])
}

func (in pygInputs) list(name string) []int32 { return tensorfile.Values[int32](in.file[name]) }

func (in pygInputs) matrix(g *hostcsr.Matrix[float32]) *autograd.Sparse[float32] {
	return autograd.ConstSparse(in.t, closing(in.c, must(csr.Upload(in.c.H, g))))
}

func (in pygInputs) mask(g *hostcsr.Matrix[float32]) *attention.Mask {
	return closing(in.c, must(attention.FromPattern(in.c.H, in.matrix(g).Pattern())))
}

// newPyGModel makes the layers of the script. Its function runs them on the script's inputs.
func newPyGModel(c *gputest.Case) (*nn.Model[float32], func() map[string]var32) {
	m := closing(c, nn.NewModel[float32](c.H, 1))
	network := func(name string) func(*autograd.Tape, var32) var32 {
		first, second := nn.NewLinear(m, name+".nn.0", 3, 3, nn.LinearOptions{}), nn.NewLinear(m, name+".nn.3", 3, 2, nn.LinearOptions{})
		norm := nn.NewBatchNorm(m, name+".nn.1", 3, nn.BatchNormOptions{})
		return func(t *autograd.Tape, x var32) var32 {
			return second.Forward(t, autograd.ReLU(t, norm.Forward(t, first.Forward(t, x))))
		}
	}
	gcn := nn.NewGCN(m, "gcn", 3, 3, nn.GCNOptions{})
	sage := nn.NewSAGE(m, "sage", 3, 3, nn.SAGEOptions{})
	sageMax := nn.NewSAGE(m, "sage_max", 3, 2, nn.SAGEOptions{Aggregator: nn.MaxAggregator, TargetFeatures: 5})
	gat := nn.NewGAT(m, "gat", 3, 2, nn.GATOptions{Heads: 3})
	gatPair := nn.NewGAT(m, "gat_pair", 3, 2, nn.GATOptions{Heads: 2, Average: true, TargetFeatures: 5})
	gatEdges := nn.NewGAT(m, "gat_edges", 3, 2, nn.GATOptions{Heads: 2, EdgeFeatures: 3})
	gatv2 := nn.NewGATv2(m, "gatv2", 3, 2, nn.GATOptions{Heads: 2})
	gatv2Edges := nn.NewGATv2(m, "gatv2_edges", 3, 2, nn.GATOptions{Heads: 2, EdgeFeatures: 3})
	transformer := nn.NewTransformer(m, "transformer", 3, 2, nn.TransformerOptions{Heads: 2, Average: true})
	transformerEdges := nn.NewTransformer(m, "transformer_edges", 3, 2, nn.TransformerOptions{Heads: 2, EdgeFeatures: 3})
	gin := nn.NewGIN(m, "gin", network("gin"), nn.GINOptions{Epsilon: 0.1})
	gine := nn.NewGIN(m, "gine", network("gine"), nn.GINOptions{LearnEpsilon: true})
	rgcn := nn.NewRGCN(m, "rgcn", 3, 2, 4, nn.RGCNOptions{Bases: 2})
	featureless := nn.NewRGCN(m, "rgcn_featureless", 6, 2, 4, nn.RGCNOptions{})
	c.Must(m.Err())

	return m, func() map[string]var32 {
		in := newPyGInputs(c, pygResults)
		t, input, list, matrix, mask := in.t, in.input, in.list, in.matrix, in.mask
		graph := must(hostcsr.FromCOO[float32](6, 6, list("target"), list("source"), nil))
		bipartite := must(hostcsr.FromCOO[float32](4, 6, list("target"), list("source"), nil))
		looped := must(graph.AddSelfLoops())
		relations := closing(c, must(nn.NewRelations[float32](c.H, nn.TypedEdges{
			Sources: 6, Targets: 6, Relations: 4, Source: list("source"), Target: list("target"), Relation: list("relation"),
		})))
		x, pair, edges := input("x"), nn.Extras[float32]{Targets: input("targets")}, nn.Extras[float32]{Edges: input("edges")}
		defer func() { c.Must(t.Err()) }()
		return map[string]var32{
			"gcn":               gcn.Forward(t, matrix(must(looped.NormalizeSymmetric())), x),
			"sage":              sage.Forward(t, matrix(graph), x),
			"sage_max":          sageMax.With(pair).Forward(t, matrix(bipartite), x),
			"gat":               gat.Forward(t, mask(looped), x),
			"gat_pair":          gatPair.With(pair).Forward(t, mask(bipartite), x),
			"gat_edges":         gatEdges.With(edges).Forward(t, mask(graph), x),
			"gatv2":             gatv2.Forward(t, mask(looped), x),
			"gatv2_edges":       gatv2Edges.With(edges).Forward(t, mask(graph), x),
			"transformer":       transformer.Forward(t, mask(graph), x),
			"transformer_edges": transformerEdges.With(edges).Forward(t, mask(graph), x),
			"gin":               gin.Forward(t, matrix(graph), x),
			"gine":              gine.With(edges).Forward(t, matrix(graph), x),
			"rgcn":              rgcn.Forward(t, relations, x),
			"rgcn_featureless":  featureless.ForwardFeatureless(t, relations),
		}
	}
}

// editedWeights returns the path of a changed copy of PyG's weights.
func editedWeights(c *gputest.Case, edit func(fileState)) string {
	f, path := must(tensorfile.Read(pygWeights)), filepath.Join(c.TempDir(), "edited.safetensors")
	edit(f.Tensors)
	c.Must(tensorfile.Write(path, f))
	return path
}

func rename(f fileState, from string, to ...string) {
	for _, name := range to {
		f[name] = f[from]
	}
	delete(f, from)
}

func TestPyGsWeightsGivePyGsResults(t *testing.T) {
	want := must(tensorfile.Read(pygResults)).Tensors
	gputest.Run(t, func(c *gputest.Case) {
		for release, path := range map[string]string{
			"current": pygWeights,
			"2.0":     editedWeights(c, func(f fileState) { rename(f, "gat.lin.weight", "gat.lin_src.weight", "gat.lin_dst.weight") }),
		} {
			m, run := newPyGModel(c)
			c.Must(m.LoadPyG(path))
			for name, y := range run() {
				expectNear[float32](c, release+": "+name, gputest.Values(c, y.Value()), tensorfile.Values[float64](want[name]))
			}
		}
	})
}

func TestPyGsOptionsGivePyGsResults(t *testing.T) {
	gputest.Run(t, func(c *gputest.Case) {
		m := closing(c, nn.NewModel[float32](c.H, 1))
		sageSum := nn.NewSAGE(m, "sage_sum", 3, 2, nn.SAGEOptions{Aggregator: nn.SumAggregator})
		sageMin := nn.NewSAGE(m, "sage_min", 3, 3, nn.SAGEOptions{Aggregator: nn.MinAggregator})
		sageUnit := nn.NewSAGE(m, "sage_unit", 3, 3, nn.SAGEOptions{Normalize: true})
		sageBare := nn.NewSAGE(m, "sage_bare", 3, 3, nn.SAGEOptions{Normalize: true, NoBias: true, NoSelf: true})
		gat := nn.NewGAT(m, "gat", 3, 2, nn.GATOptions{Heads: 2, EdgeFeatures: 3, Slope: 0.5})
		gatv2 := nn.NewGATv2(m, "gatv2", 3, 2, nn.GATOptions{Heads: 2, EdgeFeatures: 3})
		shared := nn.NewGATv2(m, "gatv2_shared", 3, 2, nn.GATOptions{Heads: 2})
		undirected := nn.NewGAT(m, "gat_undirected", 3, 2, nn.GATOptions{Heads: 2, EdgeFeatures: 3})
		transformer := nn.NewTransformer(m, "transformer", 3, 2, nn.TransformerOptions{Heads: 2, NoSelf: true})
		transformerEdges := nn.NewTransformer(m, "transformer_edges", 3, 2, nn.TransformerOptions{Heads: 2, EdgeFeatures: 3, NoBias: true, NoSelf: true})
		gin := nn.NewGIN(m, "gin_mean", nn.NewLinear(m, "gin_mean.nn", 3, 3, nn.LinearOptions{}).Forward, nn.GINOptions{})
		rgcn := nn.NewRGCN(m, "rgcn_sum", 3, 2, 4, nn.RGCNOptions{})
		c.Must(m.LoadPyG("testdata/pyg_options_weights.safetensors"))

		in := newPyGInputs(c, "testdata/pyg_options_results.safetensors")
		t, x, target, source := in.t, in.input("x"), in.list("target"), in.list("source")
		withEdges := func(options hostcsr.EdgeOptions) (*attention.Mask, nn.Extras[float32]) {
			g, data, err := hostcsr.FromEdges(6, 6, target, source, tensorfile.Values[float32](in.file["edges"]), 3, options)
			c.Must(err)
			return in.mask(g), nn.Extras[float32]{Edges: autograd.Const(t, closing(c, must(dense.FromSlice(c.H, data, g.Entries(), 3))))}
		}
		listed, edges := withEdges(hostcsr.EdgeOptions{})
		looped, loopedEdges := withEdges(hostcsr.EdgeOptions{MeanLoops: true})
		bothWays, order, err := hostcsr.EdgeOrder[float32](6, 6, target, source, hostcsr.EdgeOptions{MeanLoops: true, Undirected: true, Repeats: hostcsr.SumRepeats})
		c.Must(err)
		graph := must(hostcsr.FromCOO[float32](6, 6, target, source, nil))
		sums := closing(c, must(nn.NewRelations[float32](c.H, nn.TypedEdges{
			Sources: 6, Targets: 6, Relations: 4, Source: source, Target: target, Relation: in.list("relation"), Sum: true,
		})))
		for name, y := range map[string]var32{
			"sage_sum":          sageSum.Forward(t, in.matrix(graph), x),
			"sage_min":          sageMin.Forward(t, in.matrix(graph), x),
			"sage_unit":         sageUnit.Forward(t, in.matrix(graph), x),
			"sage_bare":         sageBare.Forward(t, in.matrix(graph), x),
			"gat":               gat.With(loopedEdges).Forward(t, looped, x),
			"gatv2":             gatv2.With(loopedEdges).Forward(t, looped, x),
			"gatv2_shared":      shared.Forward(t, looped, x),
			"gat_undirected":    undirected.With(nn.Extras[float32]{Edges: autograd.SpMM(t, in.matrix(order), in.input("edges"))}).Forward(t, in.mask(bothWays), x),
			"transformer":       transformer.Forward(t, listed, x),
			"transformer_edges": transformerEdges.With(edges).Forward(t, listed, x),
			"gin_mean":          gin.Forward(t, in.matrix(must(graph.NormalizeRows())), x),
			"rgcn_sum":          rgcn.Forward(t, sums, x),
		} {
			c.Must(t.Err())
			expectNear[float32](c, name, gputest.Values(c, y.Value()), tensorfile.Values[float64](in.file[name]))
		}
	})
}

// pygPass runs layers on the script's inputs, and returns their results by name.
type pygPass func(in pygInputs) map[string]var32

// comparePyG checks the results and the gradients that the script's save_gradients wrote under
// a name. The loss is the sum of the squares of all results.
func comparePyG(t *testing.T, name string, build func(m *nn.Model[float32]) pygPass) {
	path := func(part string) string { return "testdata/pyg_" + name + "_" + part + ".safetensors" }
	gputest.Run(t, func(c *gputest.Case) {
		m, gradients := closing(c, nn.NewModel[float32](c.H, 1)), closing(c, nn.NewModel[float32](c.H, 1))
		run, _ := build(m), build(gradients)
		c.Must(m.LoadPyG(path("weights")))
		c.Must(gradients.LoadPyG(path("gradients")))
		in := newPyGInputs(c, path("results"))
		in.t = newTape(c, autograd.Options{})
		t := in.t
		results, loss := run(in), autograd.Full[float32](t, 0)
		for _, name := range slices.Sorted(maps.Keys(results)) {
			c.Must(t.Err())
			y := results[name]
			expectNear[float32](c, name, gputest.Values(c, y.Value()), tensorfile.Values[float64](in.file[name]))
			loss = autograd.Add(t, loss, autograd.Sum(t, autograd.Mul(t, y, y)))
		}
		c.Must(t.Backward(loss))
		for name, grad := range in.grads {
			expectNear[float32](c, name, gputest.Values(c, grad), tensorfile.Values[float64](in.file[name]))
		}
		for i, p := range m.Params() {
			expectNear[float32](c, "the gradient of "+p.Name, gputest.Values(c, p.Grad), gputest.Values(c, gradients.Params()[i].Value))
		}
	})
}

func TestPyGsMessagesGivePyGsResultsAndGradients(t *testing.T) {
	comparePyG(t, "messages", func(m *nn.Model[float32]) pygPass {
		gine := nn.NewGIN(m, "gine", nn.NewLinear(m, "gine.nn", 3, 2, nn.LinearOptions{}).Forward, nn.GINOptions{LearnEpsilon: true})
		gated := nn.NewGatedGCN(m, "gated", 3, 4, nn.GatedGCNOptions{})
		gatedEdges := nn.NewGatedGCN(m, "gated_edges", 3, 2, nn.GatedGCNOptions{TargetFeatures: 2, EdgeFeatures: 3, NoSelf: true, NoBias: true})
		pna := nn.NewPNA(m, "pna", 3, 2, 7, nn.PNAOptions{})
		towers := nn.NewPNA(m, "pna_towers", 3, 4, 7, nn.PNAOptions{
			Aggregators: []nn.Aggregator{nn.StdAggregator, nn.SumAggregator}, Scalers: []nn.Scaler{nn.AttenuationScaler, nn.AmplificationScaler},
			Towers: 2, EdgeFeatures: 3,
		})
		return func(in pygInputs) map[string]var32 {
			graph := func(rows int) *autograd.Sparse[float32] {
				return in.matrix(must(hostcsr.FromCOO[float32](rows, 6, in.list("target"), in.list("source"), nil)))
			}
			t, square, oblong, x, targets, edges := in.t, graph(6), graph(5), in.watch("x"), in.watch("targets"), in.watch("edges")
			return map[string]var32{
				"gine":        gine.With(nn.Extras[float32]{Edges: edges}).Forward(t, square, x),
				"gated":       gated.Forward(t, square, x),
				"gated_edges": gatedEdges.With(nn.Extras[float32]{Targets: targets, Edges: edges}).Forward(t, oblong, x),
				"pna":         pna.Forward(t, square.Pattern(), x),
				"pna_towers":  towers.With(nn.Extras[float32]{Edges: edges}).Forward(t, square.Pattern(), x),
			}
		}
	})
}

func TestLoadPyGRefusesAndChangesNothing(t *testing.T) {
	gputest.Run(t, func(c *gputest.Case) {
		m, _ := newPyGModel(c)
		weights := func() map[string][]float64 {
			all := map[string][]float64{}
			for _, p := range m.Params() {
				all[p.Name] = gputest.Values(c, p.Value)
			}
			return all
		}
		before := weights()
		for _, test := range []struct {
			want string
			kind error
			edit func(f fileState)
		}{
			{`lacks "sage.lin_r.weight"`, handle.ErrArgument, func(f fileState) { delete(f, "sage.lin_r.weight") }},
			{`has "gat.res.weight"`, handle.ErrArgument, func(f fileState) { f["gat.res.weight"] = f["gat.lin.weight"] }},
			{"transformer.lin_key.weight is 3x3 in the file, want 4x3", handle.ErrShape, func(f fileState) { f["transformer.lin_key.weight"] = f["gcn.lin.weight"] }},
			{`lacks "gcn.lin.weight"`, handle.ErrArgument, func(f fileState) { rename(f, "gcn.lin.weight", "gcn.weight") }}, // as in PyG 1
			{`lacks "gat.att_src"`, handle.ErrArgument, func(f fileState) { rename(f, "gat.att_src", "gat.att_l") }},
			{"gin.eps differs", handle.ErrArgument, func(f fileState) { f["gin.eps"] = f["gine.eps"] }},
			{"needs TargetFeatures", handle.ErrArgument, func(f fileState) {
				rename(f, "gat.lin.weight", "gat.lin_src.weight")
				f["gat.lin_dst.weight"] = tensorfile.New(make([]float32, 18), 6, 3)
			}},
		} {
			if err := m.LoadPyG(editedWeights(c, test.edit)); !errors.Is(err, test.kind) || !strings.Contains(err.Error(), test.want) {
				c.Errorf("got %v, want %q and %v", err, test.want, test.kind)
			}
		}
		if m.LoadPyG("pyg_test.go") == nil || m.LoadPyG("testdata/absent") == nil {
			c.Error("what is not a file of tensors loads")
		}
		if !maps.EqualFunc(before, weights(), slices.Equal) {
			c.Error("a refused file changed the weights")
		}
	})
}

// ownConv is a user's layer, with a square weight and a part.
type ownConv struct {
	weight *nn.Param[float32]
	inner  *nn.Linear[float32]
}

func TestAUsersLayerHasItsOwnNamesInPyG(t *testing.T) {
	gputest.Run(t, func(c *gputest.Case) {
		path := filepath.Join(c.TempDir(), "own.safetensors")
		c.Must(tensorfile.Write(path, tensorfile.File{Tensors: fileState{
			"own.weight":     tensorfile.New([]float32{1, 2, 3, 4}, 2, 2),
			"own.lin.weight": tensorfile.New([]float32{5, 6, 7, 8}, 2, 2),
			"scale":          tensorfile.New([]float32{9}, 1),
		}}))
		load := func(bind func(*ownConv, *nn.StateDict)) (*ownConv, error) {
			m := closing(c, nn.NewModel[float32](c.H, 1))
			m.NewParam("scale", nil, 1)
			l := &ownConv{m.NewParam("own.weight", nil, 2, 2), nn.NewLinear(m, "own.inner", 2, 2, nn.LinearOptions{NoBias: true})}
			m.AddPyGNames("own", l, func(d *nn.StateDict) { bind(l, d) })
			return l, m.LoadPyG(path)
		}
		l, err := load(func(l *ownConv, d *nn.StateDict) {
			l.weight.BindTransposed(d, "weight")
			d.BindLayer("lin", l.inner)
		})
		c.Must(err)
		gputest.Equal(c, l.weight.Value, []float64{1, 3, 2, 4})
		gputest.Equal(c, l.inner.Weight.Value, []float64{5, 7, 6, 8})

		// The file has a tensor of the weight's own name and shape, which would load untransposed.
		_, err = load(func(l *ownConv, d *nn.StateDict) { d.BindLayer("lin", l.inner) })
		expectRefusal(c, err, handle.ErrArgument, "gives its parameter own.weight no name")
		_, err = load(func(l *ownConv, d *nn.StateDict) { d.BindLayer("lin", l.weight) })
		expectRefusal(c, err, handle.ErrArgument, "has given the model no names")
		m := closing(c, nn.NewModel[float32](c.H, 1))
		m.AddPyGNames("own", ownConv{}, func(*nn.StateDict) {})
		expectRefusal(c, m.Err(), handle.ErrArgument, "no pointer to a struct")
	})
}
