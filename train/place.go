package train

import (
	"errors"

	"github.com/edgewise-go/edgewise/dataset"
	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/handle"
	"github.com/edgewise-go/edgewise/internal/errs"
	"github.com/edgewise-go/edgewise/internal/recipe"
	"github.com/edgewise-go/edgewise/sample"
)

// placedGraph is a graph and its features, ready to be drawn from. It must be closed
// even if opening it fails.
type placedGraph[T dense.Float] struct {
	edges                   *sample.Graph[T]
	features, shard, source *sample.Features[T] // any may be nil, and may borrow a later one
}

// open gives p the edges and the features of g, as the model of d takes them.
func (p *placedGraph[T]) open(h *handle.Handle, d description, g *dataset.Graph, place sample.Place) error {
	var err error
	if p.edges, err = placeEdges[T](h, d, g, place); err != nil || g.Features == nil {
		return err
	}
	if p.source, err = scaledFeatures[T](d.Preparation.Scaling, g.Features); err != nil {
		return err
	}
	if p.features, err = p.source.To(h, place); err == nil && g.Features.Shard != nil {
		p.shard = p.features
		p.features, err = sample.FromShards(p.shard, groupOf(g.Features.Shard))
	}
	return err
}

func placeEdges[T dense.Float](h *handle.Handle, d description, g *dataset.Graph, place sample.Place) (*sample.Graph[T], error) {
	if d.takesNeighbors(g) {
		return recipe.NewLargeGraph[T](h, d.Settings, g.Neighbors, place)
	}
	a, err := d.adjacency(g)
	if err != nil {
		return nil, err
	}
	if d.model().Edges.Form != recipe.AsRelations {
		return recipe.NewGraph[T](h, d.Settings, a, place)
	}
	edges, err := d.relations(g, a)
	if err != nil {
		return nil, err
	}
	return sample.NewTypedGraph[T](h, edges, sample.GraphOptions{Place: place})
}

func (p *placedGraph[T]) Close() error {
	return errors.Join(p.features.Close(), p.shard.Close(), p.source.Close(), p.edges.Close())
}

// scaledFeatures scales x once if it stays sparse. Otherwise a copy may not fit, so each row
// is scaled as it is fetched.
func scaledFeatures[T dense.Float](s scaling, x *dataset.Features) (*sample.Features[T], error) {
	switch rows, cols := x.Dims(); {
	case x.Half != nil:
		return sample.FromScaled[T](x.Half.Values, rows, cols, sample.Scaling(s))
	case x.Dense != nil:
		return sample.FromScaled[T](x.Dense.Values, rows, cols, sample.Scaling(s))
	case !s.keepsSparse(x):
		read := rowReader[T](s, x)
		return sample.FromFunc(rows, cols, func(row []T, node int) error {
			read(row, node)
			return nil
		})
	}
	scaled, err := s.apply(x)
	if err != nil {
		return nil, err
	}
	return recipe.NewSparseFeatures[T](scaled.Sparse)
}

// checkPlace refuses the host unless the work goes in pieces, for the given reason.
func checkPlace(place sample.Place, inPieces bool, reason string) error {
	switch {
	case place != sample.Auto && place != sample.Device && place != sample.Host:
		return errs.Argument("Place is %d, which is none of Auto, Device and Host", int(place))
	case place == sample.Host && !inPieces:
		return errs.Argument("the data cannot stay on the host: %s", reason)
	}
	return nil
}
