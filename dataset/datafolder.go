package dataset

import (
	"cmp"
	"errors"
	"maps"
	"path/filepath"
	"slices"

	"github.com/edgewise-go/edgewise/hostcsr"
	"github.com/edgewise-go/edgewise/internal/errs"
	"github.com/edgewise-go/edgewise/internal/format/role"
)

// dataFolder is the files of a user's graph, on their way to a [Graph].
type dataFolder struct {
	*contents
	dir     string
	options Options

	edgeMatrix  *hostcsr.Matrix[float32] // with the source as the row
	edgeColumns []Column                 // of the matrix
	edgeFiles   []*edgeFile              // if there is no matrix
	edgeIDs     map[string][]*idList     // by their type of node
	fromZero    bool                     // as in matching

	nodeTypes []string // sorted
	nodeSets  []*nodeSet
}

func loadDataFolder(f *folder, options Options) (*Graph, error) {
	c, err := findContents(f)
	if err != nil {
		return nil, err
	}
	if len(c.Nodes) > 1 && options.shards() {
		return nil, errs.Argument("%s has several types of node, whose features cannot be sharded", f.dir)
	}
	d := &dataFolder{contents: c, dir: f.dir, options: options, edgeIDs: map[string][]*idList{}}
	g, err := d.load()
	if err != nil {
		for _, n := range d.nodeSets {
			err = errors.Join(err, n.mapped.unmap())
		}
		return nil, err
	}
	return g, nil
}

func (d *dataFolder) path(name string) string {
	if filepath.IsAbs(name) {
		return name
	}
	return filepath.Join(d.dir, name)
}

// typed tells whether there are several types of node or of edge.
func (d *dataFolder) typed() bool { return len(d.Nodes) > 1 || len(d.Edges) > 1 }

func (d *dataFolder) load() (*Graph, error) {
	if err := d.readEdgeFiles(); err != nil {
		return nil, err
	}
	if err := d.readNodeSets(); err != nil {
		return nil, err
	}
	on, err := d.chooseNodes()
	if err != nil {
		return nil, errs.In(d.dir, err)
	}
	parts := make([]*Graph, len(d.nodeSets))
	for k, n := range d.nodeSets {
		if parts[k], err = n.graph(); err != nil {
			return nil, err
		}
	}
	g, err := joinTypes(d.nodeTypes, parts, on, d.options)
	if err == nil {
		err = d.connect(g)
	}
	if err != nil {
		return nil, errs.In(d.dir, err)
	}
	d.report(g, on)
	return g, nil
}

func (d *dataFolder) readNodeSets() error {
	d.nodeTypes = slices.Sorted(maps.Keys(d.Nodes))
	for _, name := range d.nodeTypes {
		n := d.newNodeSet(name)
		if d.nodeSets = append(d.nodeSets, n); d.edgeMatrix != nil {
			rows, _ := d.edgeMatrix.Dims()
			if err := n.setRows(rows, d.path(d.Edges[d.edgeTypes()[0]].File)); err != nil {
				return err
			}
		}
		if err := n.readFiles(); err != nil {
			return err
		}
		if n.files == nil && n.edges == nil && d.edgeMatrix == nil {
			return errs.Argument("%s: the type of node %q has no file, and is an end of no edges", d.path(descriptionFile), name)
		}
	}
	return nil
}

// chooseNodes returns the type of node whose labels are read.
func (d *dataFolder) chooseNodes() (on int, err error) {
	var labelled []int
	for k, n := range d.nodeSets {
		if n.labelColumns() != nil || n.described.Label != nil {
			labelled = append(labelled, k)
		}
	}
	on, err = d.options.chooseNodes(d.nodeTypes, labelled, slices.Index(d.nodeTypes, d.main))
	for k, n := range d.nodeSets {
		n.options.NoLabels = n.options.NoLabels || k != on
	}
	return on, err
}

// labelsByAnyName tells whether a column such as class or category may be the label of a
// type. Among several types it is a feature once anything shows what is to be predicted.
func (d *dataFolder) labelsByAnyName(name string) bool {
	switch {
	case len(d.Nodes) == 1:
		return true
	case d.options.Task == Link:
		return false
	case d.options.On != "":
		return d.options.On == name
	}
	return d.nodesWhere(func(t nodeType) bool { return t.Label != nil }) == nil
}

// report tells in g how the files were read.
func (d *dataFolder) report(g *Graph, on int) {
	g.Columns, g.Notes = d.edgeColumns, d.notes
	for _, e := range d.edgeFiles {
		g.Columns = append(g.Columns, asEncoded(e.columns, e.features)...)
	}
	found := description{Nodes: map[string]nodeType{}, Edges: d.describeEdges()}
	for k, n := range d.nodeSets {
		g.Columns = append(g.Columns, n.columns(k == on && d.options.Task != Link)...)
		g.Notes, found.Nodes[n.name] = append(g.Notes, n.notes...), n.describe()
	}
	g.Description = found.String()
}

// asEncoded returns the columns of a file, with what encoding has shown about its features.
func asEncoded(columns []Column, features []*feature) []Column {
	for _, f := range features {
		columns[f.place] = f.Column
	}
	return columns
}

// describeEdges returns their description with the roles that were found.
func (d *dataFolder) describeEdges() map[string]edgeType {
	found := maps.Clone(d.Edges)
	for _, e := range d.edgeFiles {
		s := e.sheet
		found[e.name] = d.Edges[e.name].with(role.Given{
			Source: s.nameOf(role.Source), Target: s.nameOf(role.Target), Weight: s.nameOf(role.Weight), Relation: s.nameOf(role.Relation),
			Time: s.nameOf(role.Time), Split: cmp.Or(d.Edges[e.name].Split, s.splitName()),
		}, e.types)
	}
	return found
}
