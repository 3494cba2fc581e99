package dataset

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/edgewise-go/edgewise/hostcsr"
	"github.com/edgewise-go/edgewise/internal/errs"
	"github.com/edgewise-go/edgewise/internal/format/coo"
	"github.com/edgewise-go/edgewise/internal/format/edgelist"
	"github.com/edgewise-go/edgewise/internal/format/fileio"
	"github.com/edgewise-go/edgewise/internal/format/matrixfile"
	"github.com/edgewise-go/edgewise/internal/format/role"
)

// edgeFile is a table with the edges of one type.
type edgeFile struct {
	*edgelist.List
	name     string // of the type
	sheet    *sheet
	types    [2]string  // of node, at the two ends
	ends     [2]*idList // which are one if the types are
	places   [2][]int32 // of each of Names in ends
	columns  []Column
	features []*feature
}

func (d *dataFolder) readEdgeFiles() error {
	for _, name := range d.edgeTypes() {
		if err := d.readEdgeFile(name); err != nil {
			return err
		}
	}
	return nil
}

func (d *dataFolder) readEdgeFile(name string) error {
	path := d.path(d.Edges[name].File)
	given, types, err := d.columns(d.Edges[name])
	if err != nil {
		return errs.In(d.path(descriptionFile), err)
	}
	in, err := openInput(path, true, role.IsEdgeHeader(given), d.options)
	if err != nil {
		return err
	}
	defer in.close()
	// An array's ids are indices, and the user has said that those of a described end are the nodes'.
	d.fromZero = d.fromZero || in.table == nil || given.Source != ""
	switch _, extension := splitName(path); {
	case extension == ".cites" && given.Source == "": // LINQS puts the cited paper first.
		given.Source, given.Target = "2", "1"
	case in.table != nil:
	case in.isEdgeIndex():
		err = in.tabulateEdges(d.options)
	case d.typed():
		err = errs.Argument("it is a matrix, and with several types of node or edge each file of edges must be a table")
	default:
		return d.readEdgeMatrix(in)
	}
	if err != nil {
		return errs.In(path, err)
	}
	e := &edgeFile{name: name, types: types}
	d.edgeFiles = append(d.edgeFiles, e)
	if err := d.findEdgeRoles(e, in, given); err != nil {
		return err
	}
	return errs.In(path, d.readEdgeTable(e, in, given))
}

func (d *dataFolder) findEdgeRoles(e *edgeFile, in *input, given role.Given) error {
	c, options := role.New(in.table), d.options.of(e.name, true)
	c.Settle = func(fix role.Given) string {
		if source, target := c.Find(fix.Source), c.Find(fix.Target); fix.Source != "" && c.Header != nil && !d.typed() && !c.OneKind(source, target) {
			return d.settleKinds(e, fix)
		}
		return d.settleEdges(e, fix)
	}
	if e.sheet = newSheet(in.path, "", c, options); d.typed() {
		e.sheet.typeName = e.name
	}
	if err := edgelist.FindRoles(c, given); err != nil || options.Task != Link {
		return errs.In(in.path, err)
	}
	for _, column := range options.Columns {
		given.Features = append(given.Features, column.Name)
	}
	return c.AsLinks(given, in.path)
}

// listsEdges tells whether the graph gets EdgeTypes.
func (d *dataFolder) listsEdges() bool { return d.typed() || d.options.Task == Link }

func (d *dataFolder) readEdgeTable(e *edgeFile, in *input, given role.Given) (err error) {
	c := e.sheet.Columns
	e.sheet.keep(func(r role.Role) bool {
		return r == role.Feature && d.options.EdgeFeatures || (r == role.Time || r == role.Split) && d.listsEdges()
	})
	var visit func([]string) error
	if e.sheet.kept != nil {
		visit = e.sheet.add
	}
	e.List, err = edgelist.ReadColumns(c, edgelist.Options{
		Columns: given, Names: true, Times: d.listsEdges(), Undirected: in.undirected, MemoryLimit: d.options.MemoryLimit,
	}, visit)
	switch {
	case err != nil:
		return err
	case len(e.Source) == 0 && d.lacksEdges():
		return errs.Argument("it lists no edges")
	case e.Bipartite && given.Source == "":
		ends := e.endColumns()
		return fileio.Failure(fmt.Errorf("the columns %s and %s have numbers in common, and may be two kinds of id that are numbered apart. Settle it with %s",
			fileio.Quote(ends.Source), fileio.Quote(ends.Target), d.settleKinds(e, ends)))
	case d.options.Task == Link && given.Source == "" && d.hasOnlyEdges() && !c.OneKind(c.Of(role.Source), c.Of(role.Target)) && e.endsAreApart():
		// No id has two meanings, and a link is then predicted only from one kind to the other.
		d.description, e.types = d.asTwoKinds(e, e.endColumns())
		e.sheet.typeName = e.name
	}
	if k := slices.IndexFunc(e.Weight, func(w float64) bool { return notFinite(float32(w)) }); k >= 0 {
		return errs.Argument("the edge from %s to %s has the weight %v, want a finite float32", fileio.Quote(e.Names[e.Source[k]]), fileio.Quote(e.Names[e.Target[k]]), e.Weight[k])
	}
	e.listEnds()
	for k, l := range e.ends {
		if l.ids != nil && !slices.Contains(d.edgeIDs[e.types[k]], l) {
			d.edgeIDs[e.types[k]] = append(d.edgeIDs[e.types[k]], l)
		}
	}
	return e.readFeatures(d.options.EdgeFeatures)
}

// lacksEdges tells whether an empty file is an error. Training would learn nothing of its type,
// but a graph for prediction may be of a quiet month, and needs only one file with edges.
func (d *dataFolder) lacksEdges() bool {
	return !d.options.NoLabels || len(d.edgeFiles) == len(d.Edges) && !slices.ContainsFunc(d.edgeFiles, func(e *edgeFile) bool { return len(e.Source) > 0 })
}

// hasOnlyEdges tells whether the folder has one file of edges, and says nothing of the nodes.
func (d *dataFolder) hasOnlyEdges() bool {
	return !d.typed() && d.main == defaultNodeType && d.Nodes[d.main].File+d.Nodes[d.main].Features+d.features == "" && d.more == nil
}

// endsAreApart tells whether no id is both a source and a target.
func (e *edgeFile) endsAreApart() bool {
	isSource := make([]bool, len(e.Names))
	for _, name := range e.Source {
		isSource[name] = true
	}
	return !slices.ContainsFunc(e.Target, func(name int32) bool { return isSource[name] })
}

func (e *edgeFile) endColumns() role.Given {
	return role.Given{Source: e.sheet.nameOf(role.Source), Target: e.sheet.nameOf(role.Target)}
}

// asTwoKinds returns the description in which each end of e has its own type of node.
func (d *dataFolder) asTwoKinds(e *edgeFile, ends role.Given) (two description, types [2]string) {
	for k, column := range []string{ends.Source, ends.Target} {
		types[k] = strings.Join(slices.DeleteFunc(role.Words(column), func(w string) bool { return w == "id" }), "_")
	}
	if e.sheet.Header == nil || types[0] == types[1] || types[0] == "" || types[1] == "" {
		types = [2]string{"left", "right"}
	}
	return description{
		Nodes: map[string]nodeType{types[0]: d.Nodes[d.main], types[1]: {}},
		Edges: map[string]edgeType{e.name: d.Edges[e.name].with(ends, types)},
	}, types
}

func (d *dataFolder) settleEdges(e *edgeFile, fix role.Given) string {
	return description{Edges: map[string]edgeType{e.name: d.Edges[e.name].with(fix, e.types)}}.settling()
}

// settleKinds shows the description for two types of node, and that for one. Ends that are
// described are taken at their word, so the second alone would silently make user 1 item 1.
func (d *dataFolder) settleKinds(e *edgeFile, ends role.Given) string {
	two, _ := d.asTwoKinds(e, ends)
	return two.settling() + "\nor, if both columns hold one kind of id, with " + d.settleEdges(e, ends)
}

// listEnds parts the names between the types of node at the two ends.
func (e *edgeFile) listEnds() {
	for k, ends := range [][]int32{e.Source, e.Target} {
		if k == 1 && e.types[0] == e.types[1] {
			e.ends[1], e.places[1] = e.ends[0], e.places[0]
		} else {
			e.ends[k], e.places[k] = &idList{path: e.sheet.path, locate: e.sheet.At}, slices.Repeat([]int32{-1}, len(e.Names))
		}
		for _, name := range ends {
			e.places[k][name] = 0
		}
	}
	for k, l := range slices.Compact(slices.Clone(e.ends[:])) {
		for name, used := range e.places[k] {
			if used == 0 {
				e.places[k][name] = int32(len(l.ids))
				l.ids, l.lines = append(l.ids, e.Names[name]), append(l.lines, e.NameLines[name])
			}
		}
		tidyIDs(l.ids)
	}
}

// readFeatures takes the kinds from the first rows, if the values were not kept.
func (e *edgeFile) readFeatures(kept bool) (err error) {
	if kept {
		e.columns, e.features, err = e.sheet.features()
		for _, f := range e.features {
			f.Role = EdgeFeature
		}
		return err
	}
	for k, r := range e.sheet.Roles {
		column := e.sheet.column(k)
		if r == role.Feature {
			column.Role, column.Kind = EdgeFeature, cmp.Or(e.sheet.statedKind(k), kindOf(e.sheet.Sampled(k)))
		}
		e.columns = append(e.columns, column)
	}
	return nil
}

func (d *dataFolder) readEdgeMatrix(in *input) (err error) {
	if d.edgeMatrix, err = decodeEdgeMatrix(in, d.options); err != nil {
		return errs.In(in.path, err)
	}
	rows, cols := d.edgeMatrix.Dims()
	if rows != cols {
		return errs.Shape("%s is %dx%d, not square, nor a 2xE array of integers", in.path, rows, cols)
	}
	d.edgeColumns = []Column{{File: filepath.Base(in.path), Name: "matrix", Role: Edges, Kind: Matrix, Size: cols}}
	return checkFinite(in.path, d.edgeMatrix)
}

// decodeEdgeMatrix leaves out the zeros of a matrix that has every position, as a dense
// one has: attention would take them for edges.
func decodeEdgeMatrix(in *input, options Options) (*hostcsr.Matrix[float32], error) {
	file, err := matrixfile.Decode[float32](in.Source, coo.Options{MemoryLimit: options.MemoryLimit, KeepPattern: true})
	if err != nil {
		return nil, err
	}
	if m := file.Sparse; file.Dense == nil && (!m.HasValues || int64(m.Entries()) != int64(m.Rows)*int64(m.Cols)) {
		t := m.Joined()
		return hostcsr.FromCOO(m.Rows, m.Cols, t.Row, t.Col, t.Values)
	}
	array, err := file.ToDense(options.MemoryLimit)
	if err != nil {
		return nil, err
	}
	rows, cols, err := array.Dims()
	if err != nil {
		return nil, err
	}
	var edges triplets
	for k, v := range array.Values {
		edges.add(k/cols, k%cols, v)
	}
	if !slices.ContainsFunc(edges.values, func(v float32) bool { return v != 1 }) {
		edges.values = nil
	}
	return edges.matrix(rows, cols)
}
