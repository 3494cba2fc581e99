package train

import (
	"errors"
	"slices"

	"github.com/edgewise-go/edgewise/csr"
	"github.com/edgewise-go/edgewise/dataset"
	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/handle"
	"github.com/edgewise-go/edgewise/hostcsr"
	"github.com/edgewise-go/edgewise/internal/errs"
)

// graph is a data set on the device.
type graph struct {
	propagation      *csr.Matrix[float32]
	features         features
	labels           *dense.Tensor[int32]
	train, val, test *dense.Tensor[int32]
}

// features are in one of two forms.
type features struct {
	sparse *csr.Matrix[float32]
	dense  *dense.Tensor[float32]
}

func checkGraph(g *dataset.Graph) error {
	if g == nil || g.Adjacency == nil || g.Features == nil {
		return errs.Argument("the graph, its Adjacency or its Features is nil")
	}
	nodes, _ := g.Adjacency.Dims()
	if rows, _ := g.Features.Dims(); rows != nodes || len(g.Labels) != nodes {
		return errs.Shape("the graph has %d nodes, %d rows of features and %d labels", nodes, rows, len(g.Labels))
	}
	if len(g.Train) == 0 {
		return errs.Argument("the graph has no nodes to train on")
	}
	for _, node := range slices.Concat(g.Train, g.Val, g.Test) {
		if node < 0 || int(node) >= nodes {
			return errs.Argument("a split has node %d, and the graph has %d nodes", node, nodes)
		}
		if label := g.Labels[node]; label < 0 || int(label) >= g.Classes {
			return errs.Argument("node %d is in a split with label %d, and there are %d classes", node, label, g.Classes)
		}
	}
	return nil
}

// upload fills d, which must be closed even if that fails.
func (d *graph) upload(h *handle.Handle, g *dataset.Graph, r recipe) error {
	propagation, err := r.propagation(g.Adjacency)
	if err != nil {
		return err
	}
	if d.propagation, err = csr.Upload(h, propagation); err != nil {
		return err
	}
	vector := func(list []int32) (v *dense.Tensor[int32]) {
		if err == nil {
			v, err = dense.FromSlice(h, list, len(list))
		}
		return v
	}
	d.labels, d.train, d.val, d.test = vector(g.Labels), vector(g.Train), vector(g.Val), vector(g.Test)
	if err != nil {
		return err
	}
	if g.Features.Dense != nil {
		return d.features.uploadDense(h, g.Features.Dense)
	}
	return d.features.upload(h, g.Features.Sparse)
}

func (x *features) uploadDense(h *handle.Handle, m *dataset.Dense) (err error) {
	values := m.Values
	if len(values) == m.Rows*m.Cols && m.Cols > 0 && !slices.ContainsFunc(values, func(v float32) bool { return v < 0 }) {
		values = slices.Clone(values)
		for row := range slices.Chunk(values, m.Cols) {
			sum := 0.0
			for _, v := range row {
				sum += float64(v)
			}
			for j := 0; j < len(row) && sum > 0; j++ {
				row[j] = float32(float64(row[j]) / sum)
			}
		}
	}
	x.dense, err = dense.FromSlice(h, values, m.Rows, m.Cols)
	return err
}

func (x *features) upload(h *handle.Handle, m *hostcsr.Matrix[float32]) (err error) {
	// With both signs a row's sum can be near zero, and says nothing of its size.
	if _, _, values := m.Raw(); !slices.ContainsFunc(values, func(v float32) bool { return v < 0 }) {
		if m, err = m.NormalizeRows(); err != nil {
			return err
		}
	}
	// From a quarter full, a sparse matrix and its transpose take the more memory.
	rows, cols := m.Dims()
	if m.Entries() < rows*cols/4 {
		x.sparse, err = csr.Upload(h, m)
		return err
	}
	sparse, err := csr.Upload(h, m)
	if err != nil {
		return err
	}
	defer sparse.Close()
	if x.dense, err = dense.Zeros[float32](h, rows, cols); err != nil {
		return err
	}
	return csr.ToDense(h, x.dense, sparse)
}

func (d *graph) close() error {
	return errors.Join(d.propagation.Close(), d.features.sparse.Close(), d.features.dense.Close(),
		d.labels.Close(), d.train.Close(), d.val.Close(), d.test.Close())
}
