package dataset

import (
	"errors"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/edgewise-go/edgewise/hostcsr"
	"github.com/edgewise-go/edgewise/internal/edgelist"
	"github.com/edgewise-go/edgewise/internal/errs"
	"github.com/edgewise-go/edgewise/internal/memlimit"
)

// dataFolder is the files of a user's graph, before their nodes are matched.
type dataFolder struct {
	matching
	options Options

	edgeMatrix *hostcsr.Matrix[float32] // with the source as the row
	edgeList   *edgelist.List           // if there is no matrix
	nodeTable  nodeTable
	x          *Features
}

func loadDataFolder(f *folder, options Options) (*Graph, error) {
	d := &dataFolder{options: options}
	d.edges, d.features, d.nodes = &idList{path: f.need("edges.*")}, &idList{path: f.find("features.*")}, &d.nodeTable.idList
	if d.nodes.path = f.find("nodes.*"); d.nodes.path == "" {
		d.nodes.path = f.find("labels.*")
	} else if unread := f.find("labels.*"); unread != "" {
		d.notef("%s is not read: the labels come from %s", unread, d.nodes.path)
	}
	if f.err != nil {
		return nil, f.err
	}
	err := d.readEdges()
	if err == nil && d.nodes.path != "" {
		err = d.nodeTable.read(options)
	}
	if err == nil && d.features.path != "" {
		err = d.readFeatures()
	}
	var g *Graph
	if err == nil {
		g, err = d.graph()
	}
	if err != nil {
		return nil, errors.Join(err, d.x.unmap())
	}
	return g, nil
}

func (d *dataFolder) setRows(rows int, path string) error {
	d.rows = nodeCount{rows, path}
	return errs.In(path, memlimit.Check(int64(rows)*rowBytes, d.options.MemoryLimit, "a graph of %d nodes", rows))
}

// rowBytes is about the memory that a row takes to be named and labelled.
const rowBytes = 32

func (d *dataFolder) readFeatures() error {
	path := d.features.path
	if d.options.MapFeatures {
		if d.x = mapFeatures(path); d.x == nil && strings.Contains(strings.ToLower(filepath.Base(path)), ".npy") {
			d.notef("%s is read into memory: to be mapped it must hold a matrix of float32 in C order, and not be compressed", path)
		}
	}
	text, err := isTable(path)
	switch {
	case err != nil:
	case d.x.Mapped():
		err = d.x.Dense.checkFinite(path)
	case text:
		d.x, err = readFeatureTable(&d.matching, d.options)
	default:
		d.x, err = readFeatureMatrix(path, d.options)
	}
	if err != nil || d.features.ids != nil {
		return err
	}
	rows, cols := d.x.Dims()
	if d.edgeMatrix == nil {
		return d.setRows(rows, path)
	}
	if rows != d.rows.nodes {
		return errs.Shape("%s is %dx%d, want a row for each of the %d nodes of %s", path, rows, cols, d.rows.nodes, d.edges.path)
	}
	return nil
}

func (d *dataFolder) graph() (*Graph, error) {
	names, err := d.match()
	if err != nil {
		return nil, err
	}
	g := &Graph{Features: d.x, Labels: slices.Repeat([]int32{NoLabel}, len(names)), Notes: slices.Concat(d.nodeTable.notes, d.notes)}
	for node, name := range names {
		if name != strconv.Itoa(node) {
			g.NodeNames = names
			break
		}
	}
	if d.features.ids != nil && !slices.IsSorted(d.features.nodes) {
		rows := make([]int32, len(names))
		for row, node := range d.features.nodes {
			rows[node] = int32(row)
		}
		g.Features.Dense = g.Features.Dense.selectRows(rows)
	}
	d.nodeTable.apply(g, d.options.SplitSeed)
	switch {
	case d.edgeList != nil:
		err = d.connectList(g)
	case d.options.Directed:
		g.Adjacency, err = d.edgeMatrix.Transpose()
	default:
		g.Adjacency, err = d.edgeMatrix.Symmetrize()
	}
	return g, errs.In(d.edges.path, err)
}
