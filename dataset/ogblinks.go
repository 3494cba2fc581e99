package dataset

import (
	"cmp"
	"maps"
	"math"
	"os"
	"path/filepath"
	"slices"

	"github.com/edgewise-go/edgewise/dataset/internal/pickle"
	"github.com/edgewise-go/edgewise/internal/errs"
)

// ogbLinkFiles hold the edges of each part of a split.
var ogbLinkFiles = [3]string{"train.pt", "valid.pt", "test.pt"}

// hasOGBLinks tells whether f is an OGB set whose split is of edges.
func (f *folder) hasOGBLinks() bool {
	if f.layout != OGB || f.set == "" || f.find("node-label.csv") != "" || f.find("node-label.npz") != "" {
		return false
	}
	_, err := os.Stat(filepath.Join(f.ogbSplit(), ogbLinkFiles[0]))
	return err == nil
}

// readOGBLinks takes all the edges from the split, since edge.csv has only those for training.
func (g *Graph) readOGBLinks(dir string, known nodeCount, options Options) error {
	t := EdgeType{Name: defaultEdgeType}
	negatives := [3]**Negatives{new(*Negatives), &t.ValNegatives, &t.TestNegatives}
	for k, split := range t.splits() {
		path, first := filepath.Join(dir, ogbLinkFiles[k]), len(t.Source)
		part := ogbLinks{known: known}
		var err error
		if part.arrays, err = unpickleFile(path, options, pickle.DecodeTorch); err == nil {
			*negatives[k], err = part.addTo(&t)
		}
		if err != nil {
			return errs.In(path, err)
		}
		*split = count(first, len(t.Source))
	}
	g.EdgeTypes = []EdgeType{t}
	var all allEdges
	all.add(t.TypedEdges)
	all.holdOut(g.EdgeTypes)
	return errs.In(dir, all.connect(g, options))
}

// ogbLinks is the arrays of one part of a split. It keeps its first error.
type ogbLinks struct {
	arrays map[string]pickle.Array
	known  nodeCount
	err    error
}

// addTo appends the edges to t, and returns any negatives.
func (p *ogbLinks) addTo(t *EdgeType) (negatives *Negatives, err error) {
	var source, target []int32
	switch {
	case p.has("edge"):
		if source, target = p.pairs("edge"); p.has("edge_neg") {
			negatives = &Negatives{}
			negatives.Source, negatives.Target = p.pairs("edge_neg")
		}
	case p.has("source_node"):
		source = p.nodes("source_node", p.arrays["source_node"].Values)
		if target = p.nodes("target_node", p.rows("target_node", len(source), 1)); p.has("target_node_neg") {
			negatives = &Negatives{PerEdge: p.arrays["target_node_neg"].Cols}
			negatives.Target = p.nodes("target_node_neg", p.rows("target_node_neg", len(source), negatives.PerEdge))
			for k := range negatives.Target {
				negatives.Source = append(negatives.Source, source[k/negatives.PerEdge])
			}
		}
	default:
		return nil, errs.Argument("it holds %.40q, and only sets of links with edge, or with source_node and target_node, can be loaded", slices.Sorted(maps.Keys(p.arrays)))
	}
	// The first part shows what the others must have.
	first := t.Source == nil
	if t.Weight != nil || first && p.has("weight") {
		t.Weight = append(t.Weight, p.rows("weight", len(source), 1)...)
	}
	if t.Time != nil || first && p.has("year") {
		t.Time = append(t.Time, p.rows("year", len(source), 1)...)
	}
	if len(source) == 0 && first {
		p.err = cmp.Or(p.err, errs.Argument("it lists no edges"))
	}
	t.Source, t.Target = append(t.Source, source...), append(t.Target, target...)
	return negatives, p.err
}

func (p *ogbLinks) has(name string) bool { return p.arrays[name].Cols > 0 }

// rows returns the values of an array, or nil unless they are finite and it has the shape.
func (p *ogbLinks) rows(name string, rows, cols int) []float64 {
	switch a := p.arrays[name]; {
	case a.Cols != cols || len(a.Values) != rows*cols:
		p.err = cmp.Or(p.err, errs.Shape("it has no array %s of %dx%d", name, rows, cols))
	case slices.ContainsFunc(a.Values, func(v float64) bool { return notFinite(float32(v)) }):
		p.err = cmp.Or(p.err, errs.Argument("%s has a value that is not finite", name))
	default:
		return a.Values
	}
	return nil
}

func (p *ogbLinks) nodes(name string, values []float64) []int32 {
	nodes := make([]int32, len(values))
	for k, v := range values {
		if v < 0 || v >= float64(p.known.nodes) || v != math.Trunc(v) {
			p.err = cmp.Or(p.err, errs.Shape("%s has the node %v, and %s has %d, counted from 0", name, v, p.known.file, p.known.nodes))
			break
		}
		nodes[k] = int32(v)
	}
	return nodes
}

func (p *ogbLinks) pairs(name string) (source, target []int32) {
	a := p.arrays[name]
	for pair := range slices.Chunk(p.nodes(name, p.rows(name, len(a.Values)/a.Cols, 2)), 2) {
		source, target = append(source, pair[0]), append(target, pair[1])
	}
	return source, target
}
