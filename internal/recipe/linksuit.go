package recipe

import "cmp"

// LinkTraits are the properties of a graph that decide how its links are best learned.
type LinkTraits struct {
	// Typed tells that it has several types of node, and TwoTypes that the links join two of them.
	Typed, TwoTypes bool
	// Described tells that the sources have so many features that those alone tell them apart.
	Described bool
	// Growing tells that the split is by time, and that many links bring a new node.
	Growing bool
	// StarLike tells that degrees say much of the links, many of which are a node's only one.
	StarLike bool
	// Words tells that the features are a bag of words.
	Words bool
}

// SuitedToLinks is [Suited] for links.
func SuitedToLinks(model string, data LinkTraits) (Settings, error) {
	// A node without edges has learned no vector. But degrees rank the targets alike for every
	// source, so a recommender needs vectors all the same.
	inductive := (data.Growing || data.StarLike && !data.Described) && !data.TwoTypes && model != lightgcn.Name
	best := &lightgcn
	switch {
	case inductive:
		best = &sage
	case data.Described && !data.Typed:
		best = &gcn
	}
	s, err := Defaults(cmp.Or(model, best.Name))
	if err != nil {
		return s, err
	}
	m := ModelNamed(s.Model)
	if inductive && data.Words { // Scaled by rows, they would be lost beside the degrees.
		s.Scaling = ScaleNone
	}
	switch s.Degrees, s.Embeddings = inductive, !inductive && (data.TwoTypes || !data.Described); {
	case inductive && data.Growing:
		s.Hide = HideLater
	case !inductive && (m.Edges.Normalize || m.Edges.Form == Unused):
		s.Hide = HideNone
	default: // The model could look the link up, or count it in a degree.
		s.Hide = HideRandom
	}
	return s.forLinks(inductive), m.checkTarget(Links)
}

// forLinks is [Settings.WithResidual] for links.
func (s Settings) forLinks(residual bool) Settings {
	s.Residual, s.Heads = residual, min(s.Heads, 4)
	s.Layers, s.Hidden, s.Dropout, s.Rate, s.WeightDecay, s.Epochs = 2, 64/max(s.Heads, 1), 0.2, 0.02, 0, 25
	switch {
	case residual:
		s.Dropout, s.Rate = 0.1, 0.01
	case s.Model == lightgcn.Name:
		s.Layers, s.Dropout, s.Rate = 3, 0, 0.03
	case s.Model == gcn.Name:
		s.Layers, s.Rate = 1, 0.03
	}
	return s
}
