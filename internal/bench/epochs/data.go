package epochs

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"

	"github.com/edgewise-go/edgewise/dataset"
	"github.com/edgewise-go/edgewise/hostcsr"
	"github.com/edgewise-go/edgewise/internal/bench/graphs"
	"github.com/edgewise-go/edgewise/internal/bench/measure"
	"github.com/edgewise-go/edgewise/internal/parallel"
	"github.com/edgewise-go/edgewise/internal/recipe"
)

// data is a graph with nodes to classify, or a collection with graphs to classify.
type data struct {
	adjacency *graphs.Matrix // without values
	recipe.Sizes
	features     []float32
	sparse       *graphs.Matrix // the same features, if most are zero
	labels, rows []int32
	collection   *dataset.Collection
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
		if d.adjacency, err = patternOf(g.Adjacency); err != nil {
			return nil, err
		}
		return d, d.setWords(g.Features.Sparse)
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
	if err != nil {
		return nil, err
	}
	d.rows = d.rows[:trainNodes]
	return d, d.setWords(counts)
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
