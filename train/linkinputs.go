package train

import (
	"cmp"
	"math"
	"slices"

	"github.com/edgewise-go/edgewise/dataset"
	"github.com/edgewise-go/edgewise/internal/format/rawjson"
	"github.com/edgewise-go/edgewise/internal/recipe"
)

// linkInputs is what a model of links takes of each node beside its features, in further columns
// of the joined matrix. It is part of the checkpoint format. From the left the columns are:
//
//   - one for each embedded node, with a 1 for that node. So the first linear layer holds a
//     vector for each, and a new node needs none;
//   - for each type of edge, first as they go out and then as they come in, the log of 1 + a
//     node's degree, and the same with each half-life, by which older edges count for less.
type linkInputs struct {
	// From and To are the types of node that the predicted edges join.
	From rawjson.String `json:"from"`
	To   rawjson.String `json:"to"`
	// Embedded has the number of embedded nodes of each type, which are its first. It is nil if there are none.
	Embedded []int `json:"embedded,omitempty"`
	// Activity names the types of edge whose degrees are inputs.
	Activity rawjson.Strings `json:"activity,omitempty"`
	// HalfLife is the longest, and each of the others is a quarter of the one before.
	HalfLife float64 `json:"half_life,omitempty"`
}

// degrees is the number of columns for one end of one type of edge.
const degrees = 5

// fitLinks fits a preparation to g, which has the training edges of a split.
func fitLinks(g *dataset.Graph, split *linkSplit, s recipe.Settings) (p preparation, err error) {
	if p, err = fitPreparation(g, s.Scaling, false); err != nil {
		return p, err
	}
	l := &linkInputs{From: rawjson.String(split.from.Name), To: rawjson.String(split.to.Name)}
	p.Links, p.On = l, rawjson.String(split.edges.Name)
	types := nodeTypesOf(g)
	for k, t := range types {
		if s.Embeddings || t.Features == nil && !s.Degrees {
			l.Embedded = append(l.Embedded, make([]int, len(types)-len(l.Embedded))...)
			l.Embedded[k] = t.Nodes
		}
	}
	if s.Degrees {
		l.Activity, l.HalfLife = g.Relations.Names, split.halfLife()
	}
	if p.NodeTypes == nil && l.width() > 0 {
		p.NodeTypes, p.encoding = []part{{encoding: p.encoding}}, encoding{}
	}
	return p, nil
}

// halfLife is half of the time that the later half of the training links took, or 1 without times.
func (s *linkSplit) halfLife() float64 {
	if s.since == nil {
		return 1
	}
	last := s.since[len(s.since)-1]
	return cmp.Or(last-s.since[len(s.since)/2], last-s.since[0], 2) / 2
}

// width is 0 for nil.
func (l *linkInputs) width() (columns int) {
	if l == nil {
		return 0
	}
	for _, nodes := range l.Embedded {
		columns += nodes
	}
	return columns + l.activityWidth()
}

func (l *linkInputs) activityWidth() int { return 2 * degrees * len(l.Activity) }

// fits tells whether l, which may be nil or come from a file, is for so many joined types of node.
func (l *linkInputs) fits(types int) bool {
	return l == nil || (l.Embedded == nil || len(l.Embedded) == types) && (l.Activity == nil || l.HalfLife > 0 && types > 0) &&
		!slices.ContainsFunc(l.Embedded, func(nodes int) bool { return nodes < 0 || nodes > math.MaxInt32 })
}

// addTo puts the inputs of g's nodes, which are of the trained types, at a column.
func (l *linkInputs) addTo(x *entries, g *dataset.Graph, trained []string, column int) error {
	nodes, _ := g.Adjacency.Dims()
	if l == nil {
		return nil
	}
	if err := x.reserve(nodes * (1 + l.activityWidth())); err != nil {
		return err
	}
	for k, embedded := range l.Embedded {
		for _, t := range nodeTypesOf(g) {
			for i := 0; t.Name == trained[k] && i < min(embedded, t.Nodes); i++ {
				x.add(t.First+i, column+i, 1)
			}
		}
		column += embedded
	}
	a := l.activityOf(g)
	for node := range nodes {
		a.row(node, func(j int, v float64) { x.add(node, column+j, v) })
	}
	return nil
}

// activity is the degrees of the nodes, by each half-life.
type activity struct {
	*linkInputs
	// symmetric names the types of edge that count alike for both ends.
	symmetric []string
	counts    []float64 // a row for each node up to the last that has an edge
}

// activityOf counts the edges of g, as of the latest.
func (l *linkInputs) activityOf(g *dataset.Graph) *activity {
	a, now := &activity{linkInputs: l}, math.Inf(-1)
	for _, e := range g.EdgeTypes {
		if len(e.Time) > 0 {
			now = max(now, slices.Max(e.Time))
		}
		if e.From == e.To && !g.Directed {
			a.symmetric = append(a.symmetric, e.Name)
		}
	}
	for _, e := range g.EdgeTypes {
		for line := 0; l.Activity != nil && line < len(e.Source); line++ {
			age := 0.0
			if e.Time != nil {
				age = now - e.Time[line]
			}
			a.add(e.Name, int(e.Source[line]), int(e.Target[line]), age)
		}
	}
	return a
}

// add counts an edge of a type, which can bring new nodes.
func (a *activity) add(edgeType string, source, target int, age float64) {
	k, width := slices.Index(a.Activity, edgeType), a.activityWidth()
	if k < 0 {
		return
	}
	a.counts = append(a.counts, make([]float64, max((max(source, target)+1)*width-len(a.counts), 0))...)
	out, in := a.counts[source*width+2*k*degrees:], a.counts[target*width+2*k*degrees:]
	if !slices.Contains(a.symmetric, edgeType) {
		in = in[degrees:]
	}
	out[0]++
	in[0]++
	for j, weight := 1, math.Exp2(-age/a.HalfLife); j < degrees; j++ {
		out[j] += weight
		in[j] += weight
		weight *= weight
		weight *= weight
	}
}

// row visits the inputs of a node that are not 0.
func (a *activity) row(node int, visit func(column int, v float64)) {
	const least = 1e-9 // Subnormal numbers would slow a CPU down.
	width := a.activityWidth()
	for j := 0; j < width && node*width < len(a.counts); j++ {
		if count := a.counts[node*width+j]; count > least {
			visit(j, math.Log1p(count))
		}
	}
}
