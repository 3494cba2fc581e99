package epochs

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"

	"github.com/edgewise-go/edgewise/dataset"
	"github.com/edgewise-go/edgewise/hostcsr"
	"github.com/edgewise-go/edgewise/internal/bench/graphs"
	"github.com/edgewise-go/edgewise/internal/bench/measure"
	"github.com/edgewise-go/edgewise/internal/graph/generate"
	"github.com/edgewise-go/edgewise/internal/parallel"
	"github.com/edgewise-go/edgewise/internal/recipe"
)

const (
	gcn  = "gcn"
	gat  = "gat"
	cora = "cora"
)

// Models names the networks that can be asked for.
var Models = []string{gcn, gat}

// Graphs returns the suite's graphs. Without its data set, Cora is a generated
// graph of its size.
func Graphs() []graphs.Source {
	coraShape := generate.Shape{Nodes: 2708, Entries: 10_556, Skew: 1.5}
	return append([]graphs.Source{{Name: cora, Make: coraShape.Generate}},
		slices.DeleteFunc(graphs.Suite(), func(s graphs.Source) bool { return s.Name != "arxiv" && s.Name != "reddit" })...)
}

// data is a graph with nodes to classify.
type data struct {
	adjacency *graphs.Matrix // without values
	recipe.Sizes
	features     []float32
	sparse       *graphs.Matrix // the same features, if most are zero
	labels, rows []int32
}

// size decides a task's networks, and the ways of its peers.
type size int

const (
	small size = iota // like Cora
	large             // like arxiv
	huge              // like reddit
)

// task is a graph with the networks to train on it.
type task struct {
	graph    string
	size     size
	load     func() (*data, error)
	networks []recipe.Settings
}

// tasks returns those that o selects.
func (o Options) tasks(r *measure.Run) (tasks []task) {
	sources := []graphs.Source{graphs.File(o.File)}
	if o.File == "" {
		sources = graphs.Select(r, Graphs(), o.Only)
	}
	for _, source := range sources {
		t, models := task{graph: source.Name, size: large}, Models
		switch {
		case o.File == "" && source.Name == cora:
			t.size, t.load = small, coraLoader(r, source)
		case source.Large: // PyG's GAT would need hundreds of GiB.
			t.size, models = huge, []string{gcn}
			t.load = func() (*data, error) { return synthesize(source, recipe.Sizes{Features: 602, Classes: 41}) }
		default:
			t.load = func() (*data, error) { return synthesize(source, recipe.Sizes{Features: 128, Classes: 40}) }
		}
		for _, model := range models {
			if len(o.Parts) == 0 || slices.Contains(o.Parts, model) {
				t.networks = append(t.networks, network(model, t.size))
			}
		}
		if len(t.networks) > 0 {
			tasks = append(tasks, t)
		}
	}
	return tasks
}

// network returns a model's recipe, or past the small size, three layers of 256 features.
func network(model string, size size) recipe.Settings {
	s, _ := recipe.Defaults(model) // Each of Models has one.
	if size != small {
		s.Layers, s.Hidden, s.Dropout = 3, 256, 0.5
		if model == gat {
			s.Heads, s.Hidden = 4, 64
		}
	}
	return s
}

// synthesize draws features between −1 and 1, and labels, and trains on two nodes in three.
func synthesize(source graphs.Source, sizes recipe.Sizes) (*data, error) {
	m, err := source.Load()
	if err != nil {
		return nil, err
	}
	nodes, cols := m.Dims()
	if nodes != cols {
		return nil, fmt.Errorf("%s is %dx%d, and a graph to train on is square", source.Name, nodes, cols)
	}
	if m, err = patternOf(m); err != nil {
		return nil, err
	}
	d := &data{adjacency: m, Sizes: sizes, features: make([]float32, nodes*sizes.Features), labels: make([]int32, nodes)}
	parallel.For(nodes, 1<<10, func(lo, hi int) {
		for node := lo; node < hi; node++ {
			random := rand.New(rand.NewPCG(1, uint64(node)))
			d.labels[node] = random.Int32N(int32(sizes.Classes))
			for i := range sizes.Features {
				d.features[node*sizes.Features+i] = 2*random.Float32() - 1
			}
		}
	})
	for node := range int32(nodes) {
		if node%3 < 2 {
			d.rows = append(d.rows, node)
		}
	}
	return d, nil
}

func patternOf(m *graphs.Matrix) (*graphs.Matrix, error) {
	rowPtr, colIdx, values := m.Raw()
	if values == nil {
		return m, nil
	}
	rows, cols := m.Dims()
	return hostcsr.New[float32](rows, cols, rowPtr, colIdx, nil)
}

func coraLoader(r *measure.Run, shape graphs.Source) func() (*data, error) {
	root := os.Getenv("EDGEWISE_DATA")
	dir := filepath.Join(root, "planetoid", cora)
	if _, err := os.Stat(dir); root == "" || err != nil {
		r.Notef("cora is a generated graph of Cora's shape: there is no $EDGEWISE_DATA/planetoid/cora")
		return func() (*data, error) { return likeCora(shape) }
	}
	return func() (*data, error) {
		g, err := dataset.Load(dir, dataset.Options{})
		if err != nil {
			return nil, err
		}
		if g.Features == nil || g.Features.Sparse == nil {
			return nil, fmt.Errorf("%s does not have the sparse features of Cora", dir)
		}
		d := &data{labels: g.Labels, rows: g.Train}
		d.Classes = g.Classes
		d.adjacency, err = patternOf(g.Adjacency)
		return d, cmp.Or(err, d.setWords(g.Features.Sparse))
	}
}

// likeCora has as many words, classes and training nodes as Cora.
func likeCora(shape graphs.Source) (*data, error) {
	const words, wordsPerNode, classes, trainNodes = 1433, 18, 7, 140
	d, err := synthesize(shape, recipe.Sizes{Classes: classes})
	if err != nil {
		return nil, err
	}
	var i, j []int32
	random := rand.New(rand.NewPCG(1, 0))
	for k := range len(d.labels) * wordsPerNode {
		i, j = append(i, int32(k/wordsPerNode)), append(j, random.Int32N(words))
	}
	counts, err := hostcsr.FromCOO[float32](len(d.labels), words, i, j, nil)
	d.rows = d.rows[:trainNodes]
	return d, cmp.Or(err, d.setWords(counts))
}

// setWords takes sparse features, and normalises them as the recipes do.
func (d *data) setWords(counts *graphs.Matrix) (err error) {
	if d.sparse, err = counts.NormalizeRows(); err != nil {
		return err
	}
	nodes, words := d.sparse.Dims()
	d.Features, d.features = words, make([]float32, nodes*words)
	rowPtr, colIdx, values := d.sparse.Raw()
	for node := range nodes {
		for e := rowPtr[node]; e < rowPtr[node+1]; e++ {
			d.features[node*words+int(colIdx[e])] = values[e]
		}
	}
	return nil
}
