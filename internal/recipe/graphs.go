package recipe

import (
	"cmp"
	"slices"

	"github.com/edgewise-go/edgewise/dataset"
	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/handle"
	"github.com/edgewise-go/edgewise/internal/num"
	"github.com/edgewise-go/edgewise/sample"
)

// inputsOf returns a copy of c with the edges and the features that the model of s takes.
func inputsOf(s Settings, c *dataset.Collection) (_ *dataset.Collection, err error) {
	inputs := *c
	if nodes := len(c.GraphOf); c.Features == nil {
		inputs.Features = &dataset.Dense{Rows: nodes, Cols: 1, Values: slices.Repeat([]float32{1}, nodes)}
	}
	inputs.Adjacency, err = ModelNamed(s.Model).Edges.prepare(c.Adjacency)
	return &inputs, err
}

// UploadGraphs gives b the edges, the members and the features of a collection.
func (b *Batch[T]) UploadGraphs(h *handle.Handle, s Settings, c *dataset.Collection) error {
	c, err := inputsOf(s, c)
	if err != nil {
		return err
	}
	g, err := sample.UploadGraphs[T](h, c)
	if err != nil {
		return err
	}
	b.setGraphs(g)
	return cmp.Or(g.Labels.Close(), g.Targets.Close())
}

func (b *Batch[T]) setGraphs(g *sample.Graphs[T]) {
	b.Adjacency, b.Members, b.Features, b.EdgeFeatures = g.Adjacency, g.Members, g.Features, g.EdgeFeatures
}

// GraphBatches is a collection in batches, with its answers as a network learns them.
type GraphBatches[T dense.Float] struct {
	*sample.CollectionLoader[T]
	partial bool // some targets are not known
}

// NewGraphBatches takes the answers of all the graphs of c. The caller closes the result.
func NewGraphBatches[T dense.Float](h *handle.Handle, s Settings, c *dataset.Collection, task *Task, p Prior, a Answers) (b GraphBatches[T], err error) {
	if c, err = inputsOf(s, c); err != nil {
		return b, err
	}
	if c.Targets = nil; a.Targets != nil {
		a = a.learned(task, p)
		c.Targets, b.partial = &dataset.Dense{Rows: a.Len(), Cols: a.Width, Values: a.Targets}, a.partial()
	}
	b.CollectionLoader, err = sample.NewCollectionLoader[T](h, c, sample.CollectionOptions{Batch: s.Batch})
	return b, err
}

// GraphSteps trains a learner on the batches of a collection. Small ones share a recording of the step.
type GraphSteps[T dense.Float] struct {
	*sample.Recorder[*sample.Graphs[T]]

	h       *handle.Handle
	learner *Learner[T]
	batches GraphBatches[T]
}

// NewGraphSteps borrows l and the batches. The caller closes the result.
func NewGraphSteps[T dense.Float](h *handle.Handle, l *Learner[T], batches GraphBatches[T]) (s GraphSteps[T], err error) {
	s = GraphSteps[T]{h: h, learner: l, batches: batches}
	var options sample.RecorderOptions
	if h.Backend() == handle.CPU { // Up to here the calls that a replay saves cost more than the padding.
		options.Limit = max(1<<19/l.settings.Hidden, 1)
	}
	s.Recorder, err = sample.NewRecorder(h, func(h *handle.Handle, g *sample.Graphs[T]) error {
		b := Batch[T]{Truth: Truth{g.Labels, g.Targets, batches.partial}} // It only borrows.
		b.setGraphs(g)
		return l.Step(h, &b)
	}, options)
	return s, err
}

// Epoch takes a step on each batch of some graphs, in an order that the settings' seed and the
// epoch decide, and returns their mean loss. It waits for the device only at the end.
func (s GraphSteps[T]) Epoch(graphs []int32, epoch int) (mean float64, err error) {
	h, l := s.h, s.learner
	losses, err := dense.Zeros[float32](h, num.CeilDiv(len(graphs), l.settings.Batch))
	if err != nil {
		return 0, err
	}
	defer losses.Close()
	var sizes []int
	for g, err := range s.batches.Shuffled(graphs, l.settings.Seed, epoch) {
		if err != nil {
			return 0, err
		}
		if err := s.Step(g); err != nil {
			return 0, err
		}
		if err := dense.Copy(h, losses.Index(0, len(sizes)), l.Loss); err != nil {
			return 0, err
		}
		sizes = append(sizes, g.Total)
	}
	values, err := losses.ToSlice(h)
	for i, loss := range values {
		mean += float64(loss) * float64(sizes[i]) / float64(len(graphs))
	}
	return mean, err
}
