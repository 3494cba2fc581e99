package epochs

import (
	"os"
	"slices"

	"github.com/edgewise-go/edgewise/internal/bench/graphs"
	"github.com/edgewise-go/edgewise/internal/bench/measure"
	"github.com/edgewise-go/edgewise/internal/graph/generate"
	"github.com/edgewise-go/edgewise/internal/recipe"
)

const (
	gcn   = "gcn"
	gat   = "gat"
	gin   = "gin"
	cora  = "cora"
	mutag = "mutag"
)

// inHalf ends the name of a network in bfloat16.
const inHalf = "-" + recipe.BFloat16

// Models names the networks that can be asked for.
var Models = []string{gcn, gat, gin, gcn + inHalf, gat + inHalf}

// Graphs returns the suite's graphs. Without its data set, Cora is a generated
// graph of its size. MUTAG is a collection, which its task loads.
func Graphs() []graphs.Source {
	return append([]graphs.Source{{Name: mutag}, coraSource()},
		slices.DeleteFunc(graphs.Suite(), func(s graphs.Source) bool { return s.Name != "arxiv" && s.Name != "reddit" })...)
}

func coraSource() graphs.Source {
	return graphs.Source{Name: cora, Make: generate.Shape{Nodes: 2708, Entries: 10_556, Skew: 1.5}.Generate}
}

// size decides a task's networks, and the variants of its peers.
type size int

const (
	small size = iota // like Cora
	large             // like arxiv
	huge              // like reddit
)

// task is a graph with the networks to train on it.
type task struct {
	graph    string
	size     size
	load     func() (*data, error)
	networks []recipe.Settings
}

// tasks returns those that o selects.
func (o Options) tasks(r *measure.Run) (tasks []task) {
	sources := []graphs.Source{graphs.File(o.File)}
	if o.File == "" {
		sources = graphs.Select(r, Graphs(), o.Only)
	}
	for _, source := range sources {
		t, models := task{graph: source.Name, size: large}, []string{gcn, gat}
		switch {
		case o.File == "" && source.Name == mutag:
			t.size, t.load, models = small, loadMUTAG, []string{gin}
			if _, err := os.Stat(mutagDir()); err != nil {
				r.Notef("mutag is left out: there is no $EDGEWISE_DATA/tu/MUTAG")
				continue
			}
		case o.File == "" && source.Name == cora:
			t.size, t.load = small, coraLoader(r, source)
		case source.Large: // PyG's GAT would need hundreds of GiB.
			t.size, models = huge, []string{gcn}
			t.load = func() (*data, error) { return synthesize(source, recipe.Sizes{Features: 602, Classes: 41}) }
		default:
			t.load = func() (*data, error) { return synthesize(source, recipe.Sizes{Features: 128, Classes: 40}) }
		}
		for _, model := range models {
			if len(o.Parts) == 0 || slices.Contains(o.Parts, model) {
				t.networks = append(t.networks, network(model, t.size))
			}
			if t.size != small && (len(o.Parts) == 0 && r.GPU() || slices.Contains(o.Parts, model+inHalf)) {
				s := network(model, t.size)
				s.DType = recipe.BFloat16
				t.networks = append(t.networks, s)
			}
		}
		if len(t.networks) > 0 {
			tasks = append(tasks, t)
		}
	}
	return tasks
}

// network returns a model's recipe, or past the small size, three layers of 256 features.
func network(model string, size size) recipe.Settings {
	s, _ := recipe.Defaults(model) // Each of Models has one.
	if size != small {
		s.Layers, s.Hidden, s.Dropout = 3, 256, 0.5
		if model == gat {
			s.Heads, s.Hidden = 4, 64
		}
	}
	return s
}
