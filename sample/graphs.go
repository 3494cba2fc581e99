package sample

import (
	"cmp"
	"math"
	"math/bits"
	"slices"

	"github.com/edgewise-go/edgewise/csr"
	"github.com/edgewise-go/edgewise/dataset"
	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/handle"
	"github.com/edgewise-go/edgewise/internal/core"
	"github.com/edgewise-go/edgewise/internal/errs"
	"github.com/edgewise-go/edgewise/internal/graph/ids"
	"github.com/edgewise-go/edgewise/internal/num"
	"github.com/edgewise-go/edgewise/internal/sparse"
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
	// Share is the part of those that this rank has, by which it weighs its gradients. The step of a [Recorder]
	// can rely on it, but not on IDs and Total, which a padded batch lacks.
	Share float64

	largest extent // of the loader's batches, unless graphs repeat
	onCPU   bool
}

// extent is the size of some graphs together.
type extent struct{ graphs, nodes, entries int }

// pad gives all the batches of a loader the room of the largest, as long as that costs little.
func (g *Graphs[T]) pad(p *padder) *Graphs[T] {
	if g == nil {
		p.err = errs.Argument("the batch is nil")
		return nil
	}
	// Up to here a step takes the time of its launches, whatever the size.
	const freeNodes, freeEntries = 2048, 8192
	capacity := func(length, largest, free int) int {
		if own := capacityFor(length); length > largest || largest > max(own, free) {
			return own
		}
		return max(largest, 2)
	}
	rows, cols := g.Members.Dims()
	room := capacity(cols, g.largest.nodes, freeNodes)
	if g.onCPU { // It pays for every row.
		unit := max(1<<bits.Len(uint(cols))/16, 64)
		room = min(room, (cols/unit+1)*unit)
	}
	// The members have an entry for each node. With one count for both, their values are rows of nodes.
	graphs := p.padded(rows, capacity(rows, g.largest.graphs, freeNodes))
	members, nodes := padMatrix(p, g.Members, graphs, axis{length: cols, capacity: room}, room)
	sparse.Unwrap(members).Pattern.SetCounts(graphs.count, nodes.count)
	p.size, p.unfit = p.size+cols, p.unfit || nodes.length != cols
	p.depend(int(math.Float64bits(g.Share)))
	padded := &Graphs[T]{Share: g.Share, Members: members, Features: padTensor(p, g.Features, nodes), Targets: padTensor(p, g.Targets, graphs), Labels: padTensor(p, g.Labels, graphs)}
	var entries axis
	padded.Adjacency, entries = padMatrix(p, g.Adjacency, nodes, nodes, capacity(g.Adjacency.Entries(), g.largest.entries, freeEntries))
	padded.EdgeFeatures = padTensor(p, g.EdgeFeatures, entries)
	return padded
}

// largestBatch returns the most nodes, and the most entries, that so many different graphs of c have.
func largestBatch(c *dataset.Collection, graphs int) extent {
	rowPtr, _, _ := c.Adjacency.Raw()
	nodes, entries := make([]int, c.Graphs()), make([]int, c.Graphs())
	for node, graph := range c.GraphOf {
		if graph >= 0 && int(graph) < c.Graphs() { // Its batch refuses any other.
			nodes[graph]++
			entries[graph] += int(rowPtr[node+1] - rowPtr[node])
		}
	}
	slices.Sort(nodes)
	slices.Sort(entries)
	largest := extent{graphs: min(graphs, c.Graphs())}
	for i := c.Graphs() - largest.graphs; i < c.Graphs(); i++ {
		largest.nodes, largest.entries = largest.nodes+nodes[i], largest.entries+entries[i]
	}
	return largest
}

// UploadGraphs copies all the graphs of c to the device, and rounds their features to T. It
// cannot be captured. The caller closes the result.
func UploadGraphs[T dense.Float](h *handle.Handle, c *dataset.Collection) (*Graphs[T], error) {
	g := &Graphs[T]{IDs: ids.Range(0, c.Graphs()), Total: c.Graphs(), Share: 1}
	_, err := c.Batch(nil) // It checks the sizes.
	if err == nil {
		err = g.upload((*core.Stream)(h), c)
	}
	if err != nil {
		return nil, errs.In("sample.UploadGraphs", cmp.Or(err, g.Close()))
	}
	return g, nil
}

// upload gives g its tensors and matrices. It must be closed even after an error.
func (g *Graphs[T]) upload(s *core.Stream, c *dataset.Collection) error {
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
	return core.Do(s, "uploading the graphs", func(call *core.Call) error {
		call.Immediate("an upload of graphs")
		p := &packet{c: call, joins: call.GPU() != nil && isSmall(c)}
		rowPtr, colIdx, values := c.Adjacency.Raw()
		adjacency := sparse.Parts{Pattern: p.pattern(nodes, rowPtr, colIdx)}
		if values != nil {
			adjacency.Values = send(p, num.Rounded[T](values), len(values))
		}
		g.Adjacency = (*csr.Matrix[T])(sparse.Wrap[T](adjacency))
		g.Members = (*csr.Matrix[T])(sparse.Wrap[T](sparse.Parts{Pattern: p.pattern(nodes, starts, ids.Range(0, nodes))}))
		g.Features, g.EdgeFeatures = sendRows[T](p, c.Features), sendRows[T](p, c.EdgeFeatures)
		if g.Targets = sendRows[float32](p, c.Targets); c.Targets == nil {
			g.Labels = tensor[int32](send(p, c.Labels, len(c.Labels)))
		}
		p.flush()
		return nil
	})
}

// isSmall tells whether the upload of c takes about as long as its few calls do.
func isSmall(c *dataset.Collection) bool {
	const mostNumbers = 1 << 16
	numbers := 2 * (c.Graphs() + len(c.GraphOf) + c.Adjacency.Entries())
	for _, x := range []*dataset.Dense{c.Features, c.EdgeFeatures, c.Targets} {
		if x != nil {
			numbers += len(x.Values)
		}
	}
	return numbers <= mostNumbers
}

// sendRows returns nil for a nil x.
func sendRows[T dense.Float](p *packet, x *dataset.Dense) *dense.Tensor[T] {
	if x == nil {
		return nil
	}
	return tensor[T](send(p, num.Rounded[T](x.Values), x.Rows, x.Cols))
}

func (g *Graphs[T]) matrices() []*csr.Matrix[T] { return []*csr.Matrix[T]{g.Adjacency, g.Members} }

// Close frees g. It is safe twice, and on nil.
func (g *Graphs[T]) Close() error {
	if g == nil {
		return nil
	}
	return cmp.Or(g.Adjacency.Close(), g.Members.Close(), g.Features.Close(), g.EdgeFeatures.Close(), g.Targets.Close(), g.Labels.Close())
}
