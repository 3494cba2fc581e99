package sample

import (
	"cmp"

	"github.com/edgewise-go/edgewise/csr"
	"github.com/edgewise-go/edgewise/dataset"
	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/handle"
	"github.com/edgewise-go/edgewise/hostcsr"
	"github.com/edgewise-go/edgewise/internal/errs"
	"github.com/edgewise-go/edgewise/internal/graph/ids"
	"github.com/edgewise-go/edgewise/internal/num"
)

// Graphs is several small graphs on a device, as one graph with no edges between them.
type Graphs[T dense.Float] struct {
	// Adjacency is block-diagonal. It has values if the collection's has.
	Adjacency *csr.Matrix[T]
	// Members is graphs×nodes, with an entry for each node of each graph, as the pools of package nn take it.
	Members *csr.Matrix[T]
	// Features has a row for each node, and EdgeFeatures one for each entry of Adjacency.
	// Each is nil if the collection has none.
	Features, EdgeFeatures *dense.Tensor[T]
	// Targets has a row for each graph, or is nil if the collection has none. Labels then takes its place.
	Targets *dense.Tensor[float32]
	Labels  *dense.Tensor[int32]
	// IDs has the number of each graph in the collection.
	IDs []int32
	// Total is the number of graphs in this batch of all ranks together.
	Total int
}

// UploadGraphs copies all the graphs of c to the device, and rounds their features to T. It
// cannot be captured. The caller closes the result.
func UploadGraphs[T dense.Float](h *handle.Handle, c *dataset.Collection) (*Graphs[T], error) {
	g := &Graphs[T]{IDs: ids.Range(0, c.Graphs()), Total: c.Graphs()}
	_, err := c.Batch(nil) // It checks the sizes.
	if err == nil {
		err = g.upload(h, c)
	}
	if err != nil {
		return nil, errs.In("sample.UploadGraphs", cmp.Or(err, g.Close()))
	}
	return g, nil
}

// upload gives g its tensors and matrices. It must be closed even after an error.
func (g *Graphs[T]) upload(h *handle.Handle, c *dataset.Collection) error {
	nodes, starts := len(c.GraphOf), make([]int32, c.Graphs()+1)
	for node, graph := range c.GraphOf {
		if graph < 0 || int(graph) >= c.Graphs() || node > 0 && graph < c.GraphOf[node-1] {
			return errs.Argument("GraphOf[%d] is %d, and must rise through the %d graphs, counted from 0", node, graph, c.Graphs())
		}
		starts[graph+1]++
	}
	for graph := range c.Graphs() {
		starts[graph+1] += starts[graph]
	}
	members, err := hostcsr.New[T](c.Graphs(), nodes, starts, ids.Range(0, nodes), nil)
	if err != nil {
		return err
	}
	if g.Members, err = csr.Upload(h, members); err != nil {
		return err
	}
	adjacency, same := any(c.Adjacency).(*hostcsr.Matrix[T])
	if rowPtr, colIdx, values := c.Adjacency.Raw(); !same {
		if adjacency, err = hostcsr.New(nodes, nodes, rowPtr, colIdx, num.Rounded[T](values)); err != nil {
			return err
		}
	}
	if g.Adjacency, err = csr.Upload(h, adjacency); err != nil {
		return err
	}
	if g.Features, err = uploadRows[T](h, c.Features); err != nil {
		return err
	}
	if g.EdgeFeatures, err = uploadRows[T](h, c.EdgeFeatures); err != nil {
		return err
	}
	if c.Targets != nil {
		g.Targets, err = uploadRows[float32](h, c.Targets)
	} else {
		g.Labels, err = dense.FromSlice(h, c.Labels, len(c.Labels))
	}
	return err
}

// uploadRows returns nil for a nil x.
func uploadRows[T dense.Float](h *handle.Handle, x *dataset.Dense) (*dense.Tensor[T], error) {
	if x == nil {
		return nil, nil
	}
	return dense.FromSlice(h, num.Rounded[T](x.Values), x.Rows, x.Cols)
}

func (g *Graphs[T]) matrices() []*csr.Matrix[T] { return []*csr.Matrix[T]{g.Adjacency, g.Members} }

// Close frees g. It is safe twice, and on nil.
func (g *Graphs[T]) Close() error {
	if g == nil {
		return nil
	}
	return cmp.Or(g.Adjacency.Close(), g.Members.Close(), g.Features.Close(), g.EdgeFeatures.Close(), g.Targets.Close(), g.Labels.Close())
}
