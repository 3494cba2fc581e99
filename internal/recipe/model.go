package recipe

import "slices"

// Models are the ready-made models. The first is the command's default.
var Models = []*Model{&gcn, &sage, &gat, &gatv2, &transformer, &rgcn, &gin}

// Model is all that sets one ready-made model apart from the others.
type Model struct {
	Name string
	// Classifies is what the model gives a class to.
	Classifies Target
	// Sampled tells that it can train on sampled neighbours, and infer layer by layer.
	Sampled bool
	Edges   Edges

	// settings names the optional settings that only its network reads.
	settings []string
	// defaults, unless nil, changes the settings that all models start from.
	defaults func(*Settings)
	// noDecayInLast leaves a last layer that follows others without weight decay.
	noDecayInLast bool
	network       builders
}

// Target is what a model classifies.
type Target string

// The targets, as messages name them.
const (
	Nodes  Target = "nodes"
	Graphs Target = "graphs"
)

// ModelNamed returns nil for an unknown name, which [Settings.Check] refuses.
func ModelNamed(name string) *Model {
	if i := slices.IndexFunc(Models, func(m *Model) bool { return m.Name == name }); i >= 0 {
		return Models[i]
	}
	return nil
}

// Names returns those of the models that pass a test.
func Names(test func(*Model) bool) (names []string) {
	for _, m := range Models {
		if test(m) {
			names = append(names, m.Name)
		}
	}
	return names
}

// Any is the test that every model passes.
func Any(*Model) bool { return true }

// Has tells whether a setting applies to m.
func (m *Model) Has(f Field) bool {
	switch f.Name {
	case "patience":
		return m.Classifies == Nodes
	case "folds":
		return m.Classifies == Graphs
	case "fanout":
		return m.Sampled
	case "batch":
		return m.Sampled || m.Classifies == Graphs
	}
	return !f.Optional || slices.Contains(m.settings, f.Name)
}

// FollowsDirection tells whether messages can go one way only. A relational model adds the
// inverse of each relation, and a collection of graphs does not say whether it is directed.
func (m *Model) FollowsDirection() bool { return m.Classifies == Nodes && m.Edges.Form != AsRelations }
