package train

import (
	"math"
	"slices"

	"github.com/edgewise-go/edgewise/dataset"
	"github.com/edgewise-go/edgewise/hostcsr"
	"github.com/edgewise-go/edgewise/internal/errs"
	"github.com/edgewise-go/edgewise/internal/format/rawjson"
	"github.com/edgewise-go/edgewise/internal/graph/ids"
	"github.com/edgewise-go/edgewise/internal/memlimit"
	"github.com/edgewise-go/edgewise/internal/recipe"
)

// A model takes one matrix of features. Where there are several types of node, or features
// of edges, that is their parts side by side, and a node has zeros in the parts of the other
// types. A linear layer on it is then a linear layer for each type. From the left it has:
//
//   - for each type of node its scaled features, and a 1 for the type if there are several;
//   - for each type of edge, first as they come in and then as they go out, the mean of their
//     scaled features and log(1 + their number);
//   - for links, the [linkInputs].

// part is how the features of one type of node or edge are prepared.
type part struct {
	Name rawjson.String `json:"name"`
	encoding
}

// nodeTypesOf counts the nodes of a graph without types as one, with no name.
func nodeTypesOf(g *dataset.Graph) []dataset.NodeType {
	if g.NodeTypes == nil {
		return []dataset.NodeType{{Nodes: g.Nodes(), Features: g.Features}}
	}
	return g.NodeTypes
}

// featuredEdges returns the types of edge that have features. The entries of a graph
// without types count as one, with no name.
func featuredEdges(g *dataset.Graph) []dataset.EdgeType {
	if g.EdgeTypes != nil || g.EdgeFeatures == nil {
		return slices.DeleteFunc(slices.Clone(g.EdgeTypes), func(e dataset.EdgeType) bool { return e.Features == nil })
	}
	source, target := endsOf(g.Adjacency)
	return []dataset.EdgeType{{TypedEdges: hostcsr.TypedEdges{Source: source, Target: target}, Features: g.EdgeFeatures}}
}

// fitParts is for a graph whose features must be joined.
func (p *preparation) fitParts(g *dataset.Graph, scaling string, withEdges bool) error {
	for _, t := range nodeTypesOf(g) {
		e, err := fitEncoding(t.Features, scaling)
		if p.NodeTypes = append(p.NodeTypes, part{rawjson.String(t.Name), e}); err != nil {
			return err
		}
	}
	if !withEdges {
		return nil
	}
	for _, t := range featuredEdges(g) {
		e, err := fitEncoding(t.Features, scalingOfEdges(scaling))
		if p.EdgeTypes = append(p.EdgeTypes, part{rawjson.String(t.Name), e}); err != nil {
			return err
		}
	}
	return nil
}

// scalingOfEdges returns that for the features of edges, given that of the nodes.
func scalingOfEdges(ofNodes string) string {
	if ofNodes == recipe.ScaleNone {
		return ofNodes
	}
	return recipe.ScaleAuto
}

// width returns the number of features that a model takes.
func (p preparation) width() int {
	width := widthOf(p.Columns) + p.Links.width()
	for _, t := range p.NodeTypes {
		width += widthOf(t.Columns)
	}
	for _, t := range p.EdgeTypes {
		width += edgeWidth(t)
	}
	if width > 0 && len(p.NodeTypes) > 1 {
		width += len(p.NodeTypes)
	}
	return width
}

// nodePart returns how the features of a type of node are prepared, and their first column.
func (p preparation) nodePart(name string) (_ encoding, column int) {
	for _, t := range p.NodeTypes {
		if string(t.Name) == name {
			return t.encoding, column
		}
		column += p.nodeWidth(t)
	}
	return p.encoding, column
}

// edgePart is nodePart for a type of edge, if the model takes its features.
func (p preparation) edgePart(name string) (_ encoding, column int, ok bool) {
	for _, t := range p.NodeTypes {
		column += p.nodeWidth(t)
	}
	for _, t := range p.EdgeTypes {
		if string(t.Name) == name {
			return t.encoding, column, true
		}
		column += edgeWidth(t)
	}
	return encoding{}, 0, false
}

func (p preparation) nodeWidth(t part) int { return widthOf(t.Columns) + min(len(p.NodeTypes)-1, 1) }

func edgeWidth(t part) int { return 2 * (widthOf(t.Columns) + 1) }

// join returns the features of g that a model takes, or nil if there are none.
func (p preparation) join(g *dataset.Graph) (_ *dataset.Features, notes []string, err error) {
	types := nodeTypesOf(g)
	var names []string
	for _, t := range types {
		names = append(names, t.Name)
	}
	if _, err := numberAs(namesOf(p.NodeTypes), names, "type of node"); err != nil || p.width() == 0 {
		return nil, nil, err
	}
	nodes, _ := g.Adjacency.Dims()
	var x entries
	column := 0
	for _, trained := range p.NodeTypes {
		if k := slices.Index(names, string(trained.Name)); k >= 0 && types[k].Nodes > 0 {
			t := types[k]
			scaled, more, err := trained.prepare(t.Features, "nodes")
			if err == nil {
				err = x.addRows(scaled, t.First, column)
			}
			if notes = append(notes, more...); err != nil {
				return nil, nil, err
			}
			for node := t.First; len(p.NodeTypes) > 1 && node < t.First+t.Nodes; node++ {
				x.add(node, column+widthOf(trained.Columns), 1)
			}
		}
		column += p.nodeWidth(trained)
	}
	edges := featuredEdges(g)
	for _, trained := range p.EdgeTypes {
		var e dataset.EdgeType
		if k := slices.IndexFunc(edges, func(e dataset.EdgeType) bool { return e.Name == string(trained.Name) }); k >= 0 {
			e = edges[k]
		}
		scaled, more, err := trained.prepare(e.Features, "edges")
		if notes = append(notes, more...); err != nil {
			return nil, nil, err
		}
		for _, ends := range [][]int32{e.Target, e.Source} {
			if err := x.addMeans(scaled, ends, nodes, column); err != nil {
				return nil, nil, err
			}
			column += widthOf(trained.Columns) + 1
		}
	}
	if err := p.Links.addTo(&x, g, namesOf(p.NodeTypes), column); err != nil {
		return nil, nil, err
	}
	joined, err := x.features(nodes, column+p.Links.width())
	return joined, notes, err
}

func namesOf(parts []part) (names []string) {
	for _, p := range parts {
		names = append(names, string(p.Name))
	}
	return names
}

// prepare returns x, the features of such nodes or edges, with the columns and the scaling of training.
func (p part) prepare(x *dataset.Features, of string) (_ *dataset.Features, notes []string, err error) {
	a, err := p.arrangementOf(x)
	if err == nil {
		x, err = a.apply(x)
	}
	if err == nil {
		x, err = p.Scaling.apply(x)
	}
	if err != nil && p.Name != "" {
		of += " of the type " + shown(string(p.Name))
	}
	return x, a.notes, errs.In("the "+of, err)
}

// entries are those of a matrix that is being put together.
type entries struct {
	rows, columns []int32
	values        []float32
}

func (x *entries) add(i, j int, v float64) {
	x.rows, x.columns, x.values = append(x.rows, int32(i)), append(x.columns, int32(j)), append(x.values, float32(v))
}

// reserve refuses more entries than there is memory to sort.
func (x *entries) reserve(more int) error {
	const entryBytes = 40
	return memlimit.Check(entryBytes*int64(len(x.values)+more), 0, "joining %d features", len(x.values)+more)
}

// addRows puts part, which may be nil, at a row and a column.
func (x *entries) addRows(part *dataset.Features, row, column int) error {
	if part == nil {
		return nil
	}
	if err := x.reserve(storedCount(part)); err != nil {
		return err
	}
	rows, _ := part.Dims()
	for i := range rows {
		eachNonzero(part, i, i+1, func(j int, v float64) { x.add(row+i, column+j, v) })
	}
	return nil
}

// addMeans puts at a column each node's mean of the edges that end at it, and after that their number.
func (x *entries) addMeans(edges *dataset.Features, ends []int32, nodes, column int) error {
	_, width := edges.Dims()
	incident, err := hostcsr.FromCOO[float32](nodes, len(ends), ends, ids.Range(0, len(ends)), nil)
	if err == nil {
		err = x.reserve(min(storedCount(edges)+len(ends), nodes*(width+1)))
	}
	if err != nil {
		return err
	}
	starts, lines, _ := incident.Raw()
	sums := make([]float64, width)
	var filled []int
	for node := range nodes {
		own := lines[starts[node]:starts[node+1]]
		for _, line := range own {
			eachNonzero(edges, int(line), int(line)+1, func(j int, v float64) {
				if sums[j] == 0 {
					filled = append(filled, j)
				}
				sums[j] += v
			})
		}
		for _, j := range filled {
			if sums[j] != 0 {
				x.add(node, column+j, sums[j]/float64(len(own)))
			}
			sums[j] = 0
		}
		if filled = filled[:0]; len(own) > 0 {
			x.add(node, column+width, math.Log1p(float64(len(own))))
		}
	}
	return nil
}

// features are dense if a quarter of them are filled.
func (x *entries) features(rows, columns int) (*dataset.Features, error) {
	if 4*len(x.values) < rows*columns {
		m, err := hostcsr.FromCOO(rows, columns, x.rows, x.columns, append([]float32{}, x.values...))
		return &dataset.Features{Sparse: m}, err
	}
	values := make([]float32, rows*columns)
	for k, v := range x.values {
		values[int(x.rows[k])*columns+int(x.columns[k])] = v
	}
	return &dataset.Features{Dense: &dataset.Dense{Rows: rows, Cols: columns, Values: values}}, nil
}
