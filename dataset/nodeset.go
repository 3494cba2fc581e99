package dataset

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/edgewise-go/edgewise/internal/errs"
	"github.com/edgewise-go/edgewise/internal/format/fileio"
	"github.com/edgewise-go/edgewise/internal/format/role"
	"github.com/edgewise-go/edgewise/internal/format/table"
	"github.com/edgewise-go/edgewise/internal/memlimit"
)

// nodeSet is the files of a data folder about one type of node.
type nodeSet struct {
	matching
	name      string
	described nodeType
	folder    *dataFolder
	options   Options // with the Columns of this type alone

	more         []string    // the files of labels and splits beside described.File
	featuresFile string      // which described may leave out
	files        []*nodeFile // the features' own file is last
	mapped       *Features
}

func (d *dataFolder) newNodeSet(name string) *nodeSet {
	n := &nodeSet{name: name, described: d.Nodes[name], featuresFile: d.Nodes[name].Features, folder: d, options: d.options.of(name, false)}
	if name == d.main {
		n.more, n.featuresFile = d.more, cmp.Or(n.featuresFile, d.features)
	}
	n.edges, n.features, n.fromZero = d.edgeIDs[name], &idList{}, d.fromZero
	if d.options.On != "" && d.options.On != name {
		n.options.NoLabels = true
	}
	return n
}

// settle tells the user how to describe the type.
func (n *nodeSet) settle(t nodeType) string {
	return description{Nodes: map[string]nodeType{n.name: t}}.settling()
}

// setRows takes note of a file that has a row for each node, and no ids.
func (n *nodeSet) setRows(rows int, path string) error {
	if n.rows.file != "" && rows != n.rows.nodes {
		return errs.Shape("%s has %d rows, want one for each of the %d nodes of %s", path, rows, n.rows.nodes, n.rows.file)
	}
	n.rows = nodeCount{rows, path}
	return errs.In(path, memlimit.Check(int64(rows)*rowBytes, n.options.MemoryLimit, "a graph of %d nodes", rows))
}

// rowBytes is about the memory that a row takes to be named and labelled.
const rowBytes = 32

// graph returns the nodes of this type alone, without edges, once their files are read.
func (n *nodeSet) graph() (*Graph, error) {
	names, err := n.matchNodes()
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
	if err := n.label(g); err != nil {
		return nil, err
	}
	if g.Features, err = n.joinFeatures(g); err != nil {
		return nil, err
	}
	if n.mapped.Mapped() && g.Features != n.mapped {
		n.notef("%s is read into memory, to be joined with further features", n.folder.path(n.featuresFile))
		err = n.mapped.unmap()
	}
	return g, err
}

// matchNodes returns the id of each node.
func (n *nodeSet) matchNodes() ([]string, error) {
	for _, f := range n.files {
		switch {
		case f.ids == nil:
			if err := n.setRows(f.rows, f.path); err != nil {
				return nil, err
			}
			paired := n.described.Features != "" && n.described.File != "" && (f.holds == role.Feature || f == n.files[0])
			n.followLines, n.rowsOfNodes = n.followLines || paired, true
		case f.holds == role.Feature:
			n.features = &f.idList
		default:
			n.listed = append(n.listed, &f.idList)
		}
	}
	ordered := n.described
	ordered.Features = n.featuresFile
	n.settleOrder, n.settleBase = n.settle(ordered), description{Edges: n.folder.describeEdges()}.settling()
	return n.match()
}

// joinFeatures joins those of all the files, starting with the features' own.
func (n *nodeSet) joinFeatures(g *Graph) (*Features, error) {
	files := slices.Clone(n.files)
	if last := len(files) - 1; n.featuresFile != "" {
		files = append([]*nodeFile{files[last]}, files[:last]...)
	}
	var features []*feature
	first := map[string]*nodeFile{}
	for _, file := range files {
		rows := file.rowsOf(g.Nodes())
		for _, f := range file.features {
			name := role.Lower(f.Name)
			if other := first[name]; other != nil && f.Kind != Matrix {
				n.notef("the column %s is read from %s, and not from %s", fileio.Quote(f.Name), other.path, file.path)
				f.Role = Ignored
				continue
			}
			f.rows, first[name], features = rows, file, append(features, f)
		}
	}
	if n.options.shards() && len(features) > 0 && (n.featuresFile == "" || len(features) > 1) {
		return nil, errs.Argument("%s: to be sharded, all the features must be in one matrix, such as features.npy. List any other columns of the nodes under ignore in %s",
			n.folder.dir, descriptionFile)
	}
	if err := n.checkNoCopy(g); err != nil {
		return nil, err
	}
	x, err := encodeFeatures(g.Nodes(), features, n.options.MemoryLimit)
	return x, errs.In(n.folder.dir, err)
}

// columnType returns the Type of the columns.
func (n *nodeSet) columnType() string {
	if len(n.folder.Nodes) == 1 {
		return ""
	}
	return n.name
}

// columns shows labels and splits as ignored unless they are those to predict.
func (n *nodeSet) columns(predicted bool) (all []Column) {
	for _, f := range n.files {
		all = append(all, asEncoded(f.columns, f.features)...)
	}
	for k, c := range all {
		if !predicted && (c.Role == Label || c.Role == Split) {
			all[k].Role = Ignored
		}
	}
	return all
}

// describe returns the description with the roles that were found.
func (n *nodeSet) describe() nodeType {
	t := n.described
	for i, f := range n.files {
		// A column's number means one of the first file.
		if s := f.sheet; s != nil && (i == 0 || s.Header != nil) {
			given := role.Given{Split: s.splitName()}
			if i == 0 {
				given.ID = s.nameOf(role.ID)
			}
			t = t.with(given)
		}
	}
	if n.followed {
		t.Features = n.featuresFile
	}
	var labels []string
	for _, l := range n.labelColumns() {
		if l.nodeFile != n.files[0] && table.IsNumber(l.name()) {
			return t // The name of their file shows these labels again.
		}
		labels = append(labels, l.name())
	}
	return t.with(role.Given{Label: labels})
}

// noteNoLabel shows how to name the label, if a table has a column that could be it.
func (n *nodeSet) noteNoLabel() {
	for _, f := range n.files {
		if name := f.likeliestLabel(n.options.Task); name != "" && f.holds != role.Feature {
			// Beside a lone file, a description counts only if it names that file.
			n.notef("no column is the label. To predict one, name it in %s, as in nodes: {%s: {file: %q, label: %q}}",
				descriptionFile, n.name, n.described.File, name)
			return
		}
	}
}
