package recipe

import "cmp"

// Traits are the properties of some data that decide which settings suit it.
type Traits struct {
	Target Target
	// Labelled is the number of nodes or graphs to train on.
	Labelled int
	// Measures tells that the nodes have features other than words or kinds.
	Measures bool
	// Features tells that they have any, and EdgeFeatures that those of the edges say
	// something of the answers.
	Features, EdgeFeatures bool
	// Relational tells that the edges are of several kinds, and may be followed both ways.
	Relational bool
	// Skewed is [Task.Skewed], and Split tells that a collection comes with one.
	Skewed, Split bool
}

// fewLabels is the most for which a small network with strong dropout and decay is the best.
const fewLabels = 500

// Suited returns the settings of a model for such data. Without a name it picks the model too.
func Suited(model string, data Traits) (Settings, error) {
	// A node without features would learn its label by heart through a residual connection.
	residual := data.Measures || data.EdgeFeatures || data.Labelled > fewLabels && (data.Features || data.Target == Graphs)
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
	if s = s.WithResidual(residual); residual && data.Labelled <= fewLabels && data.Target == Nodes {
		s.Layers, s.Dropout, s.WeightDecay = 2, 0.5, 5e-3
	}
	return s, nil
}

func (data Traits) model(residual bool) *Model {
	switch {
	case data.Target == Graphs:
		return &gin
	case data.Relational:
		return &rgcn
	case residual:
		return &sage
	}
	return &gcn
}
