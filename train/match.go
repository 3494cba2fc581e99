package train

import (
	"cmp"

	"github.com/edgewise-go/edgewise/dataset"
	"github.com/edgewise-go/edgewise/internal/errs"
)

// matchGraph returns g with the columns of training, if the model can score it.
func (d *description) matchGraph(g *dataset.Graph) (*dataset.Graph, error) {
	g, err := d.Preparation.match(g)
	if err == nil && (d.usesWeights(g) || g.Features == nil) {
		err = d.checkFormerWeight(g)
	}
	switch {
	case err != nil || g.Features != nil:
		return g, err
	case digestEdges(g).String() != d.Graph:
		nodes, _ := g.Adjacency.Dims()
		return nil, errs.Argument("the model had no features and learned an embedding for each of the %d nodes of its own graph, so it cannot score this other one of %d nodes",
			d.Sizes.Nodes, nodes)
	}
	return g, d.checkIDs(g)
}

// matchKinds returns c with its kinds of node in the columns that they had in training.
func (d *description) matchKinds(c *dataset.Collection) (*dataset.Collection, error) {
	x := cmp.Or(c.Features, new(dataset.Dense))
	attributes, want := x.Cols-len(c.NodeLabelNames), d.Sizes.Features-len(d.Kinds)
	if attributes != want || (len(c.NodeLabelNames) == 0) != (len(d.Kinds) == 0) {
		return nil, errs.Shape("the nodes have %d attributes and %d kinds, and the model was trained on %d and %d", attributes, len(c.NodeLabelNames), want, len(d.Kinds))
	}
	columns, err := numberAs(d.Kinds, c.NodeLabelNames, "kind of node")
	if err != nil || len(columns) == 0 {
		return c, err
	}
	matched, width := *c, d.Sizes.Features
	matched.Features = &dataset.Dense{Rows: x.Rows, Cols: width, Values: make([]float32, x.Rows*width)}
	for i := range x.Rows {
		from, to := x.Values[i*x.Cols:], matched.Features.Values[i*width:]
		copy(to, from[:attributes])
		for k, column := range columns {
			to[attributes+column] = from[attributes+k]
		}
	}
	return &matched, nil
}

// matchTrainingGraph returns g, which own describes, as the run of d had it.
func (d *description) matchTrainingGraph(g *dataset.Graph, own description) (*dataset.Graph, error) {
	matched, err := d.Preparation.match(g)
	if err != nil {
		return nil, err
	}
	if err := cmp.Or(d.checkFormerWeight(g), d.checkIDs(g)); err != nil {
		return nil, err
	}
	isIt := func(g *dataset.Graph) bool {
		return d.hasData(func(add featureHash) string { _, data := d.digests(g, add); return data })
	}
	switch {
	case !d.sameNames(own.Labels, d.Labels):
	case matched.Features == g.Features && own.Data == d.Data || isIt(matched):
		return matched, nil
	case d.beganInVersion1() && own.Graph == d.Graph && matched.Features != nil && !matched.Features.Mapped():
		if other, err := inOtherForm(matched); err == nil && isIt(other) {
			return other, nil
		}
	}
	return nil, errOtherData
}

// checkIDs refuses other nodes than those that have learned an embedding.
func (d *description) checkIDs(g *dataset.Graph) error {
	if d.Nodes != "" && digestNodes(g) != d.Nodes {
		return errs.Argument("the model had no features and learned an embedding for each of the %d nodes of its own graph, and the nodes of this one have other ids", d.Sizes.Nodes)
	}
	return nil
}
