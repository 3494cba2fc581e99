package recipe

import (
	"cmp"
	"math"
	"math/bits"
	"slices"

	"github.com/edgewise-go/edgewise/autograd"
	"github.com/edgewise-go/edgewise/csr"
	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/handle"
	"github.com/edgewise-go/edgewise/hostcsr"
	"github.com/edgewise-go/edgewise/internal/core"
	"github.com/edgewise-go/edgewise/internal/memlimit"
	"github.com/edgewise-go/edgewise/internal/num"
	"github.com/edgewise-go/edgewise/nn"
	"github.com/edgewise-go/edgewise/sample"
)

// Input is the features of a graph's nodes, in one of two forms, or in neither if there are none.
type Input[T dense.Float] struct {
	Width  int
	Dense  func(row []T, node int32)
	Sparse func(nodes []int32) (*hostcsr.Matrix[float32], error)
	// Filled is the mean number of entries in a sparse row.
	Filled int
	// Learned is the number of nodes that have learned a vector in their place. That of any later one is zeros.
	Learned int
	// Place is that of the features, while the chunks of a layer are drawn from them.
	Place sample.Place
}

// Output is what a network gives for a node or a graph.
type Output int

const (
	// Logits are the results of the whole network.
	Logits Output = iota
	// Embeddings are the input of the head, or else that of the last of several layers. Those
	// of a network for links are its logits.
	Embeddings
	// Towers are the two rows of [Network.Towers], side by side.
	Towers
)

// stages returns the layers that lead to an output.
func (n *Network[T]) stages(output Output) []layer[T] {
	layers, last := slices.Clone(n.layers), len(n.layers)-1
	if n.settings.Target() == Links {
		output = Logits
	}
	switch {
	case output == Embeddings && n.head == nil:
		return layers[:max(last, 1)]
	case output == Logits && n.head != nil:
		layers[last] = layers[last].then(n.head)
		layers[last].width = n.classes
	}
	return layers
}

// Reach returns how many hops a node's output depends on, and its width.
func (n *Network[T]) Reach(output Output) (hops, width int) {
	layers := n.stages(output)
	if width = layers[len(layers)-1].width; output == Towers {
		width = 2 * (width + 1)
	}
	return len(layers), width
}

// InferAround visits the outputs of the nodes whose neighbourhood it is given, in their order and
// some rows at a time. Each layer computes only the rows that the next one reads, in chunks
// that fit the device, so the neighbourhood can be the whole graph.
func (n *Network[T]) InferAround(h *handle.Handle, hood *Neighborhood, x Input[T], output Output, visit func(rows []float32) error) error {
	layers := n.stages(output)
	for i, l := range layers {
		s := stage[T]{n, h, hood, l, x, i == 0, len(layers) - 1 - i}
		if s.hop == 0 {
			return s.run(func(t *autograd.Tape, y *autograd.Var[T]) error {
				rows, err := n.finish(t, y, output).Value().ToSlice(h)
				if err = cmp.Or(t.Err(), err); err != nil {
					return err
				}
				return visit(rows)
			})
		}
		rows := hood.within[s.hop]
		if err := memlimit.Check(int64(rows)*int64(l.width)*int64(num.TypeOf[T]().Size()), 0, "a result of %dx%d on the host", rows, l.width); err != nil {
			return err
		}
		var values []T
		err := s.run(func(_ *autograd.Tape, y *autograd.Var[T]) error {
			part, err := y.Value().ToSlice(h)
			if values == nil {
				values = slices.Grow(part, rows*l.width-len(part))
			} else {
				values = append(values, part...)
			}
			return err
		})
		if err != nil {
			return err
		}
		read := func(row []T, node int32) { copy(row, values[int(hood.nodes.number(node))*l.width:]) }
		x = Input[T]{Width: l.width, Dense: read, Place: ResultPlace(x.Place)}
	}
	return nil
}

func (n *Network[T]) finish(t *autograd.Tape, y *autograd.Var[T], output Output) *autograd.Var[float32] {
	if output != Towers {
		return autograd.Convert[float32](t, y)
	}
	sources, targets := n.Towers(t, y)
	return autograd.Concat(t, 1, sources, targets)
}

// ResultPlace is where the layers' results go. Only the data is forced onto the device.
func ResultPlace(data sample.Place) sample.Place {
	if data == sample.Host {
		return sample.Host
	}
	return sample.Auto
}

// stage is one layer's work on a neighbourhood.
type stage[T dense.Float] struct {
	network *Network[T]
	h       *handle.Handle
	hood    *Neighborhood
	layer   layer[T]
	x       Input[T]
	first   bool
	hop     int // within which its targets are
}

// run gives keep the result of each chunk.
func (s stage[T]) run(keep func(t *autograd.Tape, y *autograd.Var[T]) error) error {
	chunks, nodes := s.chunks(), s.hood.Nodes()[:s.hood.within[s.hop+1]]
	var features *sample.Features[T]
	if s.x.Dense != nil {
		onHost, err := sample.FromFunc(len(nodes), s.x.Width, func(row []T, at int) error {
			s.x.Dense(row, nodes[at])
			return nil
		})
		if features = onHost; err == nil && len(chunks) > 1 && s.h.Backend() == handle.CUDA {
			features, err = onHost.To(s.h, s.x.Place) // Many chunks read a row, and it is then uploaded once.
			chunks = s.chunks()                       // They must fit beside that copy.
		}
		if err != nil {
			return err
		}
		defer features.Close()
	}
	for _, targets := range chunks {
		if err := s.runChunk(s.hood.graph.block(targets), features, keep); err != nil {
			return err
		}
	}
	return nil
}

// chunks divides the targets so that each part takes about half of the memory that is free. That
// counts as a power of two, so that what else is held seldom changes the rounding.
func (s stage[T]) chunks() (chunks [][]int32) {
	stream := (*core.Stream)(s.h)
	free := min(stream.Room(), stream.Config().MemoryLimit/4*3)
	budget, sources := 1<<bits.Len64(uint64(max(free, 0))/4), s.hood.within[s.hop+1]
	size, in, out := num.TypeOf[T]().Size(), cmp.Or(s.x.Width, embeddingWidth), s.layer.width
	entryBytes, rowBytes := 64, (in+4*max(out, s.network.layers[0].width))*size
	switch {
	case s.hood.graph.form.Form == AsRelations: // It makes sparse features dense, and may have a message for each edge.
		entryBytes += (in + out) * size
	case s.x.Sparse != nil: // A layer may list a source's entries for each of its edges.
		entryBytes, rowBytes = entryBytes+termBytes*s.x.Filled, rowBytes-in*size
	}
	mostRows, mostTargets := math.MaxInt, math.MaxInt
	if s.hop == 0 { // However many classes there are, their logits take no more than the layer's input.
		mostRows = max(1<<22, sources*cmp.Or(s.x.Filled, in)) / out
	}
	if s.first && s.layer.forwardFeatureless != nil {
		mostTargets = s.x.Learned
	}
	targets := s.hood.Nodes()[:s.hood.within[s.hop]]
	start, entries := 0, 0
	for i, node := range targets {
		own := len(s.hood.graph.Sources(node)) + 1
		entries += own
		if rows := min(entries, sources); i > start && (entries*entryBytes+rows*rowBytes > budget || rows > mostRows || i-start == mostTargets || entries > math.MaxInt32) {
			chunks, start, entries = append(chunks, targets[start:i]), i, own
		}
	}
	if start < len(targets) {
		chunks = append(chunks, targets[start:])
	}
	return chunks
}

func (s stage[T]) runChunk(edges block, features *sample.Features[T], keep func(*autograd.Tape, *autograd.Var[T]) error) error {
	var b Batch[T]
	defer b.Close()
	t := autograd.NewTape(s.h, autograd.Options{Inference: true})
	defer t.Close()
	if err := s.upload(&b, edges, features); err != nil {
		return err
	}
	var y *autograd.Var[T]
	switch {
	case b.Features != nil:
		y = s.layer.forward(t, &b, 0, autograd.Const(t, b.Features))
	case b.SparseFeatures != nil:
		y = s.layer.forwardSparse(t, &b, autograd.ConstSparse(t, b.SparseFeatures))
	case s.layer.forwardFeatureless != nil:
		y = s.layer.forwardFeatureless(t, &b)
	default:
		y = s.layer.forward(t, &b, 0, b.learned(t, s.network.embedding))
	}
	if err := t.Err(); err != nil {
		return err
	}
	return keep(t, y)
}

// upload gives b the edges of a block, and the input of its sources.
func (s stage[T]) upload(b *Batch[T], edges block, features *sample.Features[T]) (err error) {
	featureless := s.first && s.layer.forwardFeatureless != nil
	switch {
	case features != nil:
		at := make([]int32, len(edges.sources))
		for j, node := range edges.sources {
			at[j] = s.hood.nodes.number(node)
		}
		b.Features, err = features.Gather(s.h, at)
	case s.x.Sparse != nil:
		var x *hostcsr.Matrix[float32]
		if x, err = s.x.Sparse(edges.sources); err == nil {
			b.SparseFeatures, err = upload[T](s.h, x)
		}
	case featureless:
		b.picks, err = picks[T](s.h, edges.sources[:edges.targets()], s.x.Learned)
	default:
		b.picks, err = picks[T](s.h, edges.sources, s.x.Learned)
	}
	if err != nil {
		return err
	}
	if g := &s.hood.graph; g.form.Form == AsRelations {
		e := edges.typed(2 * g.relations)
		if featureless {
			e = fromLearned(e, edges.sources, s.x.Learned)
		}
		b.Relations, err = nn.NewRelations[T](s.h, e)
		return err
	}
	a, err := hostcsr.New(edges.targets(), len(edges.sources), edges.starts, edges.columns, edges.weights)
	if err == nil {
		err = b.uploadEdges(s.h, Edges{Form: s.hood.graph.form.Form}, a)
	}
	if err != nil {
		return err
	}
	return b.planMaximum(s.h, s.network.settings)
}

// picks returns a matrix that takes the rows of some nodes from so many, and zeros for a later node.
func picks[T dense.Float](h *handle.Handle, nodes []int32, learned int) (*csr.Matrix[T], error) {
	starts, columns := make([]int32, 1, len(nodes)+1), make([]int32, 0, len(nodes))
	for _, node := range nodes {
		if int(node) < learned {
			columns = append(columns, node)
		}
		starts = append(starts, int32(len(columns)))
	}
	m, err := hostcsr.New[T](len(nodes), learned, starts, columns, nil)
	if err != nil {
		return nil, err
	}
	return csr.Upload(h, m)
}

// learned returns what b picks of a parameter that has a row for each node.
func (b *Batch[T]) learned(t *autograd.Tape, p *nn.Param[T]) *autograd.Var[T] {
	return autograd.SpMM(t, autograd.ConstSparse(t, b.picks), p.Var(t))
}

func (b block) typed(relations int) nn.TypedEdges {
	e := nn.TypedEdges{Sources: len(b.sources), Targets: b.targets(), Relations: relations, Source: b.columns, Relation: b.relations}
	for i := range int32(b.targets()) {
		for range b.starts[i+1] - b.starts[i] {
			e.Target = append(e.Target, i)
		}
	}
	for _, w := range b.weights {
		e.Weight = append(e.Weight, float64(w))
	}
	return e
}

// fromLearned numbers the sources of e as the graph does, for a layer with a vector for each of its
// first nodes. A later node sends zeros, and still counts in the mean.
func fromLearned(e nn.TypedEdges, sources []int32, learned int) nn.TypedEdges {
	if e.Sources = learned; e.Weight == nil {
		e.Weight = slices.Repeat([]float64{1}, len(e.Source))
	}
	for k, j := range e.Source {
		if e.Source[k] = sources[j]; int(sources[j]) >= learned {
			e.Source[k], e.Weight[k] = 0, 0
		}
	}
	return e
}
