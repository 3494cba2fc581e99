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
}

// SuitedToLinks is [Suited] for links.
func SuitedToLinks(model string, data LinkTraits) (Settings, error) {
	// Degrees rank the targets alike for every source, so a recommender needs embeddings even as it grows.
	inductive, best := data.Growing && !data.TwoTypes && model != lightgcn.Name, &lightgcn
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
	switch s.Embeddings = !inductive && (data.TwoTypes || !data.Described); {
	case inductive:
		s.Hide = HideLater
	case m.Edges.Normalize || m.Edges.Form == Unused:
		s.Hide = HideNone
	default: // A model that tells a node from its neighbours would learn to look the link up.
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
