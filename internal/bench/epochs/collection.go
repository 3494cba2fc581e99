package epochs

import (
	"cmp"
	"errors"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"

	"github.com/edgewise-go/edgewise/dataset"
	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/handle"
	"github.com/edgewise-go/edgewise/internal/graph/ids"
	"github.com/edgewise-go/edgewise/internal/recipe"
)

func mutagDir() string { return filepath.Join(os.Getenv("EDGEWISE_DATA"), "tu", "MUTAG") }

// loadMUTAG leaves out the features of the edges, as the recipe does.
func loadMUTAG() (*data, error) {
	c, err := dataset.LoadCollection(mutagDir(), dataset.Options{})
	if err != nil {
		return nil, err
	}
	if c.EdgeFeatures = nil; c.Features == nil {
		return nil, errors.New("the nodes of MUTAG have no kinds")
	}
	d := &data{adjacency: c.Adjacency, features: c.Features.Values, labels: c.Labels, rows: ids.Range(0, c.Graphs()), collection: c}
	d.Features, d.Classes = c.Features.Cols, c.Classes
	return d, nil
}

// uploadGraphs gives b some graphs of the collection.
func (d *data) uploadGraphs(h *handle.Handle, b *recipe.Batch[float32], s recipe.Settings, graphs []int32) error {
	part, err := d.collection.Batch(graphs)
	if err != nil {
		return err
	}
	b.Labels, err = dense.FromSlice(h, part.Labels, len(graphs))
	return cmp.Or(err, b.UploadGraphs(h, s, part))
}

// timeBatches is timeSteps for a collection, whose batches are drawn anew in each epoch.
func (d *data) timeBatches(h *handle.Handle, l *recipe.Learner[float32], s recipe.Settings) (ms float64, err error) {
	step := func(graphs []int32) error {
		var b recipe.Batch[float32]
		defer b.Close()
		if err := d.uploadGraphs(h, &b, s, graphs); err != nil {
			return err
		}
		if err := l.Step(h, &b); err != nil {
			return err
		}
		_, err := l.ReadLoss(h)
		return err
	}
	order, random := slices.Clone(d.rows), rand.New(rand.NewPCG(s.Seed, 0))
	return medianMS(h, func() error {
		random.Shuffle(len(order), func(i, j int) { order[i], order[j] = order[j], order[i] })
		for graphs := range slices.Chunk(order, s.Batch) {
			if err := step(graphs); err != nil {
				return err
			}
		}
		return nil
	})
}
