package dataset

import (
	"cmp"
	"errors"
	"maps"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/edgewise-go/edgewise/hostcsr"
	"github.com/edgewise-go/edgewise/internal/errs"
	"github.com/edgewise-go/edgewise/internal/format/fileio"
	"github.com/edgewise-go/edgewise/internal/format/role"
	"github.com/edgewise-go/edgewise/internal/memlimit"
)

// dataFolder is the files of a user's graph, on their way to a [Graph].
type dataFolder struct {
	*contents
	matching // of the main type of node
	dir      string
	options  Options

	edgeMatrix  *hostcsr.Matrix[float32] // with the source as the row
	edgeColumns []Column                 // of the matrix
	edgeFiles   []*edgeFile              // if there is no matrix
	edgeIDs     map[string][]*idList     // by their type of node
	nodeFiles   []*nodeFile              // the features' own file is last
	mapped      *Features
}

func loadDataFolder(f *folder, options Options) (*Graph, error) {
	c, err := findContents(f)
	if err != nil {
		return nil, err
	}
	d := &dataFolder{contents: c, dir: f.dir, options: options, edgeIDs: map[string][]*idList{}}
	g, err := d.load()
	if err != nil {
		return nil, errors.Join(err, d.mapped.unmap())
	}
	if d.mapped.Mapped() && g.Features != d.mapped {
		g.Notes = append(g.Notes, d.path(d.contents.features)+" is read into memory, to be joined with further features or nodes")
		err = d.mapped.unmap()
	}
	return g, err
}

func (d *dataFolder) path(name string) string {
	if filepath.IsAbs(name) {
		return name
	}
	return filepath.Join(d.dir, name)
}

func (d *dataFolder) load() (*Graph, error) {
	if err := d.readEdgeFiles(); err != nil {
		return nil, err
	}
	if err := d.readNodeFiles(); err != nil {
		return nil, err
	}
	names, err := d.matchNodes()
	if err != nil {
		return nil, err
	}
	g := &Graph{Labels: slices.Repeat([]int32{NoLabel}, len(names))}
	for node, name := range names {
		if name != strconv.Itoa(node) {
			g.NodeNames = names
			break
		}
	}
	labels, err := d.label(g)
	if err != nil {
		return nil, err
	}
	if g.Features, err = d.nodeFeatures(g, labels); err != nil {
		return nil, err
	}
	if err := d.connect(g); err != nil {
		return nil, errs.In(d.dir, err)
	}
	g.Columns, g.Description, g.Notes = d.allColumns(), d.describe().String(), slices.Concat(d.contents.notes, d.matching.notes)
	return g, nil
}

// setRows takes note of a file that has a row for each node, and no ids.
func (d *dataFolder) setRows(rows int, path string) error {
	if d.rows.file != "" && rows != d.rows.nodes {
		return errs.Shape("%s has %d rows, want one for each of the %d nodes of %s", path, rows, d.rows.nodes, d.rows.file)
	}
	d.rows = nodeCount{rows, path}
	return errs.In(path, memlimit.Check(int64(rows)*rowBytes, d.options.MemoryLimit, "a graph of %d nodes", rows))
}

// rowBytes is about the memory that a row takes to be named and labelled.
const rowBytes = 32

// matchNodes returns the names of the main type's nodes, and after them those of the other types.
func (d *dataFolder) matchNodes() ([]string, error) {
	main := d.Nodes[d.main]
	d.edges, d.matching.features = d.edgeIDs[d.main], &idList{}
	for _, f := range d.nodeFiles {
		switch {
		case f.ids == nil:
			if err := d.setRows(f.rows, f.path); err != nil {
				return nil, err
			}
			paired := main.Features != "" && main.File != "" && (f.holds == role.Feature || f == d.nodeFiles[0])
			d.followLines, d.rowsOfNodes = d.followLines || paired, true
		case f.holds == role.Feature:
			d.matching.features = &f.idList
		default:
			d.listed = append(d.listed, &f.idList)
		}
	}
	main.Features = d.contents.features
	d.settleOrder = description{Nodes: map[string]nodeType{d.main: main}}.settling()
	if len(d.edgeFiles) > 0 {
		d.settleBase = description{Edges: d.describe().Edges}.settling()
	}
	names, err := d.match()
	if err != nil {
		return nil, err
	}
	return d.addOtherTypes(names)
}

// addOtherTypes numbers the nodes that only the edges know after those of names.
func (d *dataFolder) addOtherTypes(names []string) ([]string, error) {
	for _, kind := range slices.Sorted(maps.Keys(d.edgeIDs)) {
		if kind == d.main {
			continue
		}
		other := matching{edges: d.edgeIDs[kind], features: &idList{}}
		ids, err := other.match()
		if err != nil {
			return nil, err
		}
		for _, l := range other.edges {
			for k := range l.nodes {
				l.nodes[k] += int32(len(names))
			}
		}
		for _, id := range ids {
			names = append(names, kind+":"+id)
		}
	}
	return names, nil
}

// nodeFeatures joins those of all the files, starting with the features' own.
func (d *dataFolder) nodeFeatures(g *Graph, labels *labelColumn) (*Features, error) {
	files := slices.Clone(d.nodeFiles)
	if last := len(files) - 1; d.contents.features != "" {
		files = append([]*nodeFile{files[last]}, files[:last]...)
	}
	var features []*feature
	first := map[string]*nodeFile{}
	for _, file := range files {
		rows := file.rowsOf(g.Nodes())
		for _, f := range file.features {
			name := role.Lower(f.Name)
			if other := first[name]; other != nil && f.Kind != Matrix {
				d.notef("the column %s is read from %s, and not from %s", fileio.Quote(f.Name), other.path, file.path)
				f.Role = Ignored
				continue
			}
			f.rows, first[name], features = rows, file, append(features, f)
			if err := labels.checkNoCopy(g, file, f); err != nil {
				return nil, err
			}
		}
	}
	x, err := encodeFeatures(g.Nodes(), features, d.options.MemoryLimit)
	return x, errs.In(d.dir, err)
}

func (d *dataFolder) allColumns() []Column {
	all := d.edgeColumns
	add := func(columns []Column, features []*feature) {
		for _, f := range features {
			columns[f.place] = f.Column
		}
		all = append(all, columns...)
	}
	for _, e := range d.edgeFiles {
		add(e.columns, e.features)
	}
	for _, f := range d.nodeFiles {
		add(f.columns, f.features)
	}
	return all
}

// describe returns the description with the roles that were found.
func (d *dataFolder) describe() description {
	name := func(s *sheet, r role.Role) string {
		if k := s.Of(r); k >= 0 {
			return s.Name(k)
		}
		return ""
	}
	found := description{Nodes: maps.Clone(d.Nodes), Edges: maps.Clone(d.Edges)}
	for _, e := range d.edgeFiles {
		s := e.sheet
		found.Edges[e.name] = d.Edges[e.name].with(role.Given{
			Source: name(s, role.Source), Target: name(s, role.Target), Weight: name(s, role.Weight), Relation: name(s, role.Relation),
		}, e.types)
	}
	main := d.Nodes[d.main]
	for i, f := range d.nodeFiles {
		// A column's number means one of the first file.
		if s := f.sheet; s != nil && (i == 0 || s.Header != nil) {
			given := role.Given{Label: name(s, role.Label)}
			if i == 0 {
				given.ID = name(s, role.ID)
			}
			if k := s.Of(role.Split); k >= 0 && s.Mask(k) == role.NoSplit {
				given.Split = s.Name(k)
			}
			main = main.with(given)
		}
	}
	if d.followed {
		main.Features = cmp.Or(main.Features, d.contents.features)
	}
	found.Nodes[d.main] = main
	return found
}

func (g *Graph) nodeName(node int) string {
	if g.NodeNames == nil {
		return strconv.Itoa(node)
	}
	return g.NodeNames[node]
}
