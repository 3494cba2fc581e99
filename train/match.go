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
		return nil, errs.Argument("the model had no features and learned an embedding for each of the %d nodes of its own graph, so it cannot score this other one of %d nodes",
			d.Sizes.Nodes, g.Nodes())
	}
	return g, d.checkIDs(g)
}

// matchKinds returns c with its kinds of node and of edge in the columns that they had in training.
func (d *description) matchKinds(c *dataset.Collection) (_ *dataset.Collection, err error) {
	matched := *c
	matched.Features, err = placeKinds(c.Features, c.NodeLabelNames, d.Kinds, d.Sizes.Features, "node")
	if err == nil && d.Sizes.EdgeFeatures > 0 {
		matched.EdgeFeatures, err = placeKinds(c.EdgeFeatures, c.EdgeLabelNames, d.EdgeKinds, d.Sizes.EdgeFeatures, "edge")
	}
	return &matched, err
}

// placeKinds returns the features of nodes or edges, whose last columns are some kinds, with
// the kinds and the width of training.
func placeKinds(given *dataset.Dense, kinds, trained []string, width int, unit string) (*dataset.Dense, error) {
	x := cmp.Or(given, new(dataset.Dense))
	attributes, want := x.Cols-len(kinds), width-len(trained)
	if attributes != want || (len(kinds) == 0) != (len(trained) == 0) {
		return nil, errs.Shape("the %ss have %d attributes and %d kinds, and the model was trained on %d and %d", unit, attributes, len(kinds), want, len(trained))
	}
	columns, err := numberAs(trained, kinds, "kind of "+unit)
	if err != nil || len(columns) == 0 {
		return given, err
	}
	placed := &dataset.Dense{Rows: x.Rows, Cols: width, Values: make([]float32, x.Rows*width)}
	for i := range x.Rows {
		from, to := x.Values[i*x.Cols:], placed.Values[i*width:]
		copy(to, from[:attributes])
		for k, column := range columns {
			to[attributes+column] = from[attributes+k]
		}
	}
	return placed, nil
}

// matchTrainingGraph returns g as the run of d had it. Own describes g, and has joined its features.
func (d *description) matchTrainingGraph(g, joined *dataset.Graph, own description) (*dataset.Graph, error) {
	if shardOf(g) != nil { // Its columns have no names, and so no other order.
		if own.Data != d.Data || own.Sizes != d.Sizes {
			return nil, errOtherData
		}
		return g, d.Preparation.checkEdges(g)
	}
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
	case !d.sameNames(own.Labels, d.Labels) || own.Sizes.Task != d.Sizes.Task:
	case matched.Features == joined.Features && own.Data == d.Data || isIt(matched):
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
		return errs.Argument("the model learned an embedding for each of the %d nodes of its own graph, and the nodes of this one have other ids: "+
			"train on this graph, or give the model its own and the new nodes through Predictor.Add", d.Sizes.Nodes)
	}
	return nil
}
