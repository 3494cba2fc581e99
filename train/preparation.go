package train

import (
	"cmp"
	"encoding/json"
	"math"
	"slices"

	"github.com/edgewise-go/edgewise/dataset"
	"github.com/edgewise-go/edgewise/internal/errs"
	"github.com/edgewise-go/edgewise/internal/format/rawjson"
	"github.com/edgewise-go/edgewise/internal/recipe"
)

// Preparation is what is done to a graph before a model sees it. It is fitted to the
// training graph and kept in the checkpoint, so that every other graph is treated alike.
// [Inspect] gives that of a run, and [FitPreparation] one for a model of your own, which
// package encoding/json can store. It never changes, and goroutines may share it.
type Preparation struct{ fitted preparation }

// preparation is part of the checkpoint format.
type preparation struct {
	// The encoding is empty if the features are joined from those of NodeTypes and EdgeTypes.
	encoding
	NodeTypes []part      `json:"node_types,omitempty"`
	EdgeTypes []part      `json:"edge_types,omitempty"`
	Links     *linkInputs `json:"links,omitempty"`
	// Task and On are how the labels were read, unless they are classes of the only type.
	Task dataset.Task   `json:"task,omitempty"`
	On   rawjson.String `json:"on,omitempty"`
	// Directed and Weighted are nil where a checkpoint of version 1 does not tell.
	Directed *bool `json:"directed,omitempty"`
	Weighted *bool `json:"weighted,omitempty"`
	// WeightUnit divides the weights of the edges.
	WeightUnit float64 `json:"weight_unit"`
}

// encoding is how one matrix of features is prepared.
type encoding struct {
	// Columns are in the order in which the model takes them.
	Columns []column `json:"columns"`
	Scaling scaling  `json:"scaling"`
}

func fitEncoding(x *dataset.Features, scaling string) (e encoding, err error) {
	e.Columns = columnsOf(x)
	fitFills(e.Columns, x)
	e.Scaling, err = fitScaling(scaling, x, e.Columns)
	return e, err
}

// validate lays out the columns of an encoding that was read, and tells whether it is sound.
func (e encoding) validate() bool {
	features := layOut(e.Columns)
	return features >= 0 && e.Scaling.fits(features)
}

// encodings returns all that p has.
func (p preparation) encodings() []encoding {
	all := []encoding{p.encoding}
	for _, t := range slices.Concat(p.NodeTypes, p.EdgeTypes) {
		all = append(all, t.encoding)
	}
	return all
}

// FitPreparation fits a preparation to all the nodes of g, which needs no labels.
// The scaling is one that the Scaling of [Settings] takes.
func FitPreparation(g *dataset.Graph, scaling string) (*Preparation, error) {
	const call = "train.FitPreparation"
	if err := recipe.CheckChoice("scaling", scaling); err != nil {
		return nil, errs.In(call, err)
	}
	if _, err := checkGraph(g); err != nil {
		return nil, errs.In(call, err)
	}
	p, err := fitPreparation(g, scaling, false)
	if err != nil {
		return nil, errs.In(call, err)
	}
	return &Preparation{p}, nil
}

func fitPreparation(g *dataset.Graph, scaling string, withEdges bool) (p preparation, err error) {
	p = preparation{Directed: new(isDirected(g)), Weighted: new(isWeighted(g.Adjacency)), WeightUnit: meanWeight(g.Adjacency)}
	if g.Task != dataset.Classify {
		p.Task = g.Task
	}
	if g.On >= 0 && g.On < len(g.NodeTypes) {
		p.On = rawjson.String(g.NodeTypes[g.On].Name)
	}
	if g.NodeTypes != nil || withEdges {
		err = p.fitParts(g, scaling, withEdges)
	} else {
		p.encoding, err = fitEncoding(g.Features, scaling)
	}
	return p, err
}

// LoadOptions returns the options with which to load a graph for prediction.
func (p *Preparation) LoadOptions() dataset.Options {
	options := dataset.Options{
		Task: p.fitted.Task, On: string(p.fitted.On), Directed: p.fitted.directed(), EdgeFeatures: p.fitted.EdgeTypes != nil,
		NoLabels: true, Columns: []dataset.Column{},
	}
	for _, c := range p.Columns() {
		if c.Kind != dataset.Matrix {
			options.Columns = append(options.Columns, c.Column)
		}
	}
	return options
}

// Check returns the error that [Preparation.Apply] would, or else sentences for the user on
// the columns that are left out, and the cells that count as missing.
//
// Columns are matched by name, in any order, whatever their case and padding. One that g
// lacks, or has as another kind, is an error. Columns without names go by position, if their
// counts agree. A category that training never saw counts as missing, unless it is another
// spelling of a known one, which is an error. So is a column with no known value, and a graph
// that differs from training in having directions or weights.
func (p *Preparation) Check(g *dataset.Graph) (notes []string, err error) {
	a, err := p.fitted.check(g)
	if notes = a.notes; err == nil && p.fitted.NodeTypes != nil {
		_, notes, err = p.fitted.join(g)
	}
	return notes, errs.In("Preparation.Check", err)
}

// Apply returns g as a model takes it: with the columns of training in their order, filled and
// scaled, and the weights divided by [Preparation.WeightUnit]. Those of [Preparation.Check] are
// added to its Notes. It does not change g, and shares with it all that stays the same.
// The features of several types of node become one matrix, with a range of columns for each type.
//
// Sparse features stay sparse, unless most columns are centred. Mapped features that need
// scaling are copied into memory here, which [ClassifyNodes] and [PredictNodes] avoid in batches.
func (p *Preparation) Apply(g *dataset.Graph) (*dataset.Graph, error) {
	prepared, err := p.fitted.apply(g)
	if err != nil {
		return nil, errs.In("Preparation.Apply", err)
	}
	return prepared, nil
}

// WeightUnit returns the number that divides the weights of the edges. It is their mean
// absolute value in training, so a model learns the same from weights of any scale.
func (p *Preparation) WeightUnit() float64 { return p.fitted.WeightUnit }

// PreparedColumn is a feature, and what a [Preparation] does to it.
type PreparedColumn struct {
	dataset.Column
	// Fill takes the place of a missing number, boolean or date, before scaling. It is NaN
	// for other kinds, and where a checkpoint of version 1 has none.
	Fill float64
	// ByRows tells that each node's features are divided by the sum of their absolute values.
	ByRows bool
	// Mean is taken from each column of the encoding, which is then divided by its
	// Deviation. Either is nil if it would change nothing.
	Mean, Deviation []float64
}

// Columns returns the features in the order in which the model takes them.
func (p *Preparation) Columns() (columns []PreparedColumn) {
	for _, e := range p.fitted.encodings() {
		columns = append(columns, e.prepared()...)
	}
	return columns
}

func (e encoding) prepared() (columns []PreparedColumn) {
	s := e.Scaling
	for _, c := range e.Columns {
		part := func(all []float64, neutral float64) []float64 {
			if all == nil || !slices.ContainsFunc(all[c.at:][:c.Width()], func(v float64) bool { return v != neutral }) {
				return nil
			}
			return slices.Clone(all[c.at:][:c.Width()])
		}
		c.Categories = slices.Clone(c.Categories)
		columns = append(columns, PreparedColumn{c.Column, *cmp.Or(c.fill, new(math.NaN())), s.Rows, part(s.Mean, 0), part(s.Deviation, 1)})
	}
	return columns
}

// MarshalJSON implements [json.Marshaler], in the form that a checkpoint has.
func (p *Preparation) MarshalJSON() ([]byte, error) { return json.Marshal(p.fitted) }

// UnmarshalJSON implements [json.Unmarshaler].
func (p *Preparation) UnmarshalJSON(text []byte) error {
	var read preparation
	if err := json.Unmarshal(text, &read); err != nil {
		return errs.Argument("the preparation is malformed: %v", err)
	}
	if !read.validate() {
		return errs.Argument("the preparation's columns, scaling or unit have the wrong size")
	}
	p.fitted = read
	return nil
}

// validate is [encoding.validate] for all of p.
func (p preparation) validate() bool {
	return p.WeightUnit > 0 && p.Links.fits(len(p.NodeTypes)) && !slices.ContainsFunc(p.encodings(), func(e encoding) bool { return !e.validate() })
}

func (p preparation) directed() bool { return p.Directed != nil && *p.Directed }

// check returns how g's features become those of training.
func (p preparation) check(g *dataset.Graph) (arrangement, error) {
	if p.WeightUnit == 0 {
		return arrangement{}, errs.Argument("the preparation was never fitted")
	}
	if _, err := checkGraph(g); err != nil {
		return arrangement{}, err
	}
	switch err := p.checkEdges(g); {
	case err != nil || p.NodeTypes != nil:
		return arrangement{}, err
	case g.NodeTypes != nil:
		return arrangement{}, errs.Argument("the model was trained on one type of node, and this graph has %d", len(g.NodeTypes))
	}
	return p.arrangementOf(g.Features)
}

// match returns g with the columns of training. Only those that are joined are scaled yet,
// since features that are drawn in batches are scaled as they are fetched.
func (p preparation) match(g *dataset.Graph) (*dataset.Graph, error) {
	a, err := p.check(g)
	if err != nil {
		return nil, err
	}
	matched := *g
	if p.NodeTypes != nil {
		matched.Features, a.notes, err = p.join(g)
	} else {
		matched.Features, err = a.apply(g.Features)
	}
	matched.Notes = slices.Concat(g.Notes, a.notes)
	return &matched, err
}

func (p preparation) apply(g *dataset.Graph) (*dataset.Graph, error) {
	g, err := p.match(g)
	if err != nil {
		return nil, err
	}
	if g.Adjacency, err = p.weigh(g.Adjacency); err != nil {
		return nil, err
	}
	g.Features, err = p.Scaling.apply(g.Features)
	return g, err
}
