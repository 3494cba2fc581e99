package recipe

import "cmp"

// Traits are the properties of some data that decide which settings suit it.
type Traits struct {
	Target Target
	// Labelled is the number of nodes or graphs to train on.
	Labelled int
	// Numeric tells that the nodes have features other than words or kinds.
	Numeric bool
	// Features tells that they have any, and EdgeFeatures that those of the edges say
	// something of the answers, which those of a collection are taken to.
	Features, EdgeFeatures bool
	// Regression tells that the answers are numbers, which the published dropout would blur.
	Regression bool
	// Width is the number of features.
	Width int
	// Homophilous tells that neighbours tend to have the same answers, and Heterophilous that they do not.
	// Neither is set if too few edges join known answers.
	Homophilous, Heterophilous bool
	// Relational tells that the edges are of several kinds, and may be followed both ways.
	Relational bool
	// Skewed is [Task.Skewed], and Split tells that a collection comes with one.
	Skewed, Split bool
}

// fewLabels is the most for which a small network with strong dropout and decay is the best.
const fewLabels = 500

// Suited returns the settings of a model for such data. Without a name it picks the model too.
func Suited(model string, data Traits) (Settings, error) {
	residual := data.residual()
	s, err := Defaults(cmp.Or(model, data.model(residual).Name))
	// The published R-GCN is for graphs without features, and has neither dropout nor decay.
	residual = residual || data.Features && s.Model == rgcn.Name
	if err != nil {
		return s, err
	}
	if err := ModelNamed(s.Model).checkTarget(data.Target); err != nil {
		return s, err
	}
	s.ClassWeights, s.EdgeFeatures = data.Skewed, data.EdgeFeatures && ModelNamed(s.Model).Edges.Form != Unused
	if data.Target == Graphs {
		if s.Batch, s.Folds = graphsInBatch, folds; data.Split {
			s.Folds = 1
		}
	}
	if s = s.WithResidual(residual); residual && data.Labelled <= max(fewLabels, 4*data.Width) && data.Target == Nodes {
		s.Layers, s.WeightDecay = 2, 5e-3
		if !data.Regression {
			s.Dropout = 0.5
		}
	}
	return s, nil
}

// residual is false where a node would learn its own label by heart through the residual
// connections, and does better by smoothing over its neighbours.
func (data Traits) residual() bool {
	if data.Labelled > fewLabels || data.Regression {
		return data.Features || data.EdgeFeatures || data.Target == Graphs
	}
	return data.EdgeFeatures && data.Target == Nodes || data.Numeric && !data.Homophilous
}

func (data Traits) model(residual bool) *Model {
	switch {
	case data.Target == Graphs:
		return &gin
	case data.Relational:
		return &rgcn
	case residual || data.Heterophilous && data.Features:
		return &sage
	}
	return &gcn
}
