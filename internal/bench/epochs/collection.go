package epochs

import (
	"cmp"
	"errors"
	"os"
	"path/filepath"

	"github.com/edgewise-go/edgewise/dataset"
	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/handle"
	"github.com/edgewise-go/edgewise/internal/graph/ids"
	"github.com/edgewise-go/edgewise/internal/recipe"
	"github.com/edgewise-go/edgewise/sample"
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

// uploadGraphs gives b the whole collection.
func uploadGraphs[T dense.Float](h *handle.Handle, d *data, b *recipe.Batch[T], s recipe.Settings) (err error) {
	b.Labels, err = dense.FromSlice(h, d.labels, len(d.labels))
	return cmp.Or(err, b.UploadGraphs(h, s, d.collection))
}

// timeBatches is timeSteps for a collection, whose batches are drawn anew in each epoch. It
// reads each loss, as the peer does.
func timeBatches[T dense.Float](h *handle.Handle, d *data, l *recipe.Learner[T], s recipe.Settings) (ms float64, err error) {
	loader, err := sample.NewCollectionLoader[T](h, d.collection, sample.CollectionOptions{Batch: s.Batch})
	if err != nil {
		return 0, err
	}
	defer loader.Close()
	steps, err := recipe.NewGraphSteps(h, l, recipe.GraphBatches[T]{CollectionLoader: loader})
	if err != nil {
		return 0, err
	}
	defer steps.Close()
	epoch := 0
	return medianMS(h, func() error {
		epoch++
		for g, err := range loader.Shuffled(d.rows, s.Seed, epoch) {
			if err == nil {
				err = steps.Step(g)
			}
			if err == nil {
				_, err = l.ReadLoss(h)
			}
			if err != nil {
				return err
			}
		}
		return nil
	})
}
