package recipe

import (
	"slices"
	"strings"

	"github.com/edgewise-go/edgewise/internal/errs"
)

// Models are the ready-made models.
var Models = []*Model{&gcn, &sage, &gat, &gatv2, &transformer, &rgcn, &gin, &mlp, &lightgcn}

// Model is all that sets one ready-made model apart from the others.
type Model struct {
	Name string
	// Targets are what the model can make predictions for. Its published recipe is for the first.
	Targets []Target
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

// Target is what a model makes predictions for.
type Target string

// The targets, as messages name them.
const (
	Nodes  Target = "nodes"
	Graphs Target = "graphs"
	Links  Target = "links"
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

// Takes tells whether m can make predictions for a target. Any model for nodes can embed them for links.
func (m *Model) Takes(target Target) bool {
	return slices.Contains(m.Targets, target) || target == Links && m.Takes(Nodes)
}

func (m *Model) checkTarget(target Target) error {
	if !m.Takes(target) {
		return errs.Argument("%s is for %s, not %s: those take %s", m.Name, m.Targets[0], target, strings.Join(Names(func(m *Model) bool { return m.Takes(target) }), ", "))
	}
	return nil
}

// Has tells whether a setting applies to m, for any of its targets.
func (m *Model) Has(f Field) bool {
	return slices.ContainsFunc([]Target{Nodes, Graphs, Links}, func(target Target) bool { return m.Takes(target) && m.hasFor(target, f) })
}

func (m *Model) hasFor(target Target, f Field) bool {
	switch f.Name {
	case "folds":
		return target == Graphs
	case "fanout":
		return m.Sampled && target != Graphs
	case "batch":
		return m.Sampled || target != Nodes
	case "hide", "embeddings", "degrees":
		return target == Links
	case "edge-features":
		return m.Edges.Form != Unused && target != Links
	}
	return !f.Optional || slices.Contains(m.settings, f.Name)
}

// FollowsDirection tells whether messages can go one way only. A relational model adds the
// inverse of each relation, and a collection of graphs does not say whether it is directed.
func (m *Model) FollowsDirection() bool { return m.Takes(Nodes) && m.Edges.Form != AsRelations }
