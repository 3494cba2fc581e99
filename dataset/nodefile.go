package dataset

import (
	"cmp"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/edgewise-go/edgewise/internal/errs"
	"github.com/edgewise-go/edgewise/internal/format/fileio"
	"github.com/edgewise-go/edgewise/internal/format/matrixfile"
	"github.com/edgewise-go/edgewise/internal/format/role"
)

// nodeFile is a file with a row for each node: a table, or a matrix of features.
type nodeFile struct {
	idList
	holds    role.Role
	sheet    *sheet // nil for a matrix
	rows     int
	columns  []Column
	features []*feature
}

// readFiles opens all before it reads any, as the label and the split may be in either.
func (n *nodeSet) readFiles() error {
	var tables []role.NodeFile
	given := n.described.given()
	for _, column := range n.options.Columns {
		given.Features = append(given.Features, column.Name)
	}
	for _, name := range slices.Concat([]string{n.described.File}, n.more, []string{n.featuresFile}) {
		if name == "" {
			continue
		}
		f := &nodeFile{idList: idList{path: n.folder.path(name)}, holds: n.roleOf(name)}
		if f.holds == role.Feature && (pieceName.MatchString(name) || n.options.shards()) {
			if err := n.readInPieces(f); err != nil {
				return err
			}
			continue
		}
		in, err := openInput(f.path, false, role.IsNodeHeader(given), n.options)
		if err != nil {
			return err
		}
		defer in.close()
		if err := n.open(f, in); err != nil {
			return err
		}
		if n.files = append(n.files, f); f.sheet == nil {
			continue
		}
		tables = append(tables, role.NodeFile{Columns: f.sheet.Columns, Path: f.path, Holds: f.holds})
		if _, extension := splitName(name); extension == ".content" && f.sheet.Header == nil { // LINQS
			given = role.Given{ID: "1", Label: []string{strconv.Itoa(f.sheet.Width)}, Features: given.Features}.With(given)
		}
	}
	if err := role.AsNodes(tables, given, role.Labels{Unused: n.options.NoLabels, Certain: !n.folder.labelsByAnyName(n.name)}); err != nil {
		return err
	}
	for _, f := range n.files {
		if err := n.read(f); err != nil {
			return err
		}
	}
	for _, f := range n.files {
		if err := n.checkFirstLabel(f); err != nil {
			return err
		}
	}
	return nil
}

// checkFirstLabel refuses a lone column of labels that starts with 0, as the header of a pandas
// Series does, unless the other files show that it has no row too many.
func (n *nodeSet) checkFirstLabel(f *nodeFile) error {
	s := f.sheet
	if s == nil || s.Header != nil || s.Width != 1 || s.Roles[0] != role.Label || s.Sample[0][0] != "0" {
		return nil
	}
	nodes := n.rows.nodes
	for _, other := range n.files {
		if other != f {
			nodes = max(nodes, other.rows)
		}
	}
	if nodes == 0 {
		for _, l := range n.edges {
			nodes = max(nodes, l.span())
		}
	}
	if f.rows != nodes+1 {
		return nil
	}
	return errs.In(f.path, s.At(s.lines[0], errs.Argument("the other files have one node fewer, so this 0 may be a header or a label: start the file with the header label")))
}

func (n *nodeSet) roleOf(name string) role.Role {
	if name == n.featuresFile {
		return role.Feature
	}
	return cmp.Or(map[string]role.Role{labelsFile: role.Label, splitFile: role.Split, maskFile: role.Split}[holds(filepath.Base(name))], role.ID)
}

// open reads a matrix of features whole, and of anything else the header.
func (n *nodeSet) open(f *nodeFile, in *input) (err error) {
	array := in.table == nil
	switch words, _ := splitName(filepath.Base(f.path)); {
	case !array:
	case f.holds == role.Feature:
		return n.readMatrix(f, in)
	case f.holds == role.Split:
		err = in.tabulateColumn(strings.Join(words[max(0, len(words)-2):], "_"), n.options)
	default:
		err = in.tabulateLabels(n.options)
	}
	if err != nil {
		return errs.In(f.path, err)
	}
	c := role.New(in.table)
	c.Settle = func(fix role.Given) string { return n.settle(n.described.with(fix)) }
	if array && f.holds != role.Split {
		c.Roles = slices.Repeat([]role.Role{role.Label}, c.Width)
	}
	f.sheet, f.locate = newSheet(f.path, n.columnType(), c, n.options), c.At
	return nil
}

func (n *nodeSet) readMatrix(f *nodeFile, in *input) (err error) {
	if n.options.MapFeatures {
		if n.mapped = mapFeatures(f.path, n.options); n.mapped == nil && in.Format == matrixfile.NPY {
			n.notef("%s is read into memory: to be mapped it must hold a matrix of %s in C order, and not be compressed",
				f.path, map[bool]string{false: "float32", true: "float32 or float16"}[n.options.HalfFeatures])
		}
	}
	x := n.mapped
	if x != nil {
		err = x.checkFinite(f.path)
	} else {
		x, err = readFeatureMatrix(in, n.options)
	}
	if err == nil {
		f.setMatrix(x, n.columnType())
	}
	return err
}

func (n *nodeSet) readInPieces(f *nodeFile) (err error) {
	if n.mapped, err = readPieces(f.path, n.options); err != nil {
		return err
	}
	f.path, n.files = wholeName(f.path), append(n.files, f)
	f.setMatrix(n.mapped, n.columnType())
	return n.mapped.checkFinite(f.path)
}

// setMatrix puts x in the place of any columns that are features.
func (f *nodeFile) setMatrix(x *Features, typeName string) {
	matrix := Column{File: filepath.Base(f.path), Type: typeName, Name: "matrix", Role: Feature, Kind: Matrix}
	_, f.rows = x.nodes()
	_, matrix.Size = x.Dims()
	f.columns = append(slices.DeleteFunc(f.columns, func(c Column) bool { return c.Role == Feature }), matrix)
	f.features = []*feature{{Column: matrix, matrix: x, place: len(f.columns) - 1}}
}

// read takes the rows of a table, and finds its ids among those of the files before it.
func (n *nodeSet) read(f *nodeFile) error {
	s := f.sheet
	if s == nil {
		return nil
	}
	s.keep(func(r role.Role) bool { return r != role.Ignored })
	if err := s.Each(s.add); err != nil {
		return errs.In(f.path, err)
	}
	if f.rows = len(s.lines); f.rows == 0 {
		return errs.Argument("%s lists no nodes", f.path)
	}
	known, nodes := n.knownIDs()
	err := role.NodeFile{Columns: s.Columns, Holds: f.holds}.FindID(role.Values{Rows: f.rows, Cells: s.cells, Known: known, Plain: plainID})
	if err == nil {
		n.takeFurtherLabels(f)
		n.leaveUntrained(f)
		f.columns, f.features, err = s.features()
	}
	switch {
	case err != nil:
		return errs.In(f.path, err)
	case f.holds == role.Feature && f.features == nil && s.Of(role.Label) < 0:
		return errs.Argument("%s has no features", f.path)
	case s.Header == nil:
		f.joinNumbers()
	}
	id := s.Of(role.ID)
	if id < 0 {
		return f.dropNumberedHeader(nodes)
	}
	if err := s.memory.take(idBytes * f.rows); err != nil {
		return errs.In(f.path, err)
	}
	f.ids, f.lines = slices.Collect(s.cells(id)), s.lines
	return f.checkOneLineEach()
}

// takeFurtherLabels makes a label of every further column in a file such as labels.csv, unless
// the description or a name has shown which the labels are.
func (n *nodeSet) takeFurtherLabels(f *nodeFile) {
	if task := n.options.Task; !task.hasTargets() && task != Link || f.holds != role.Label || n.described.Label != nil || slices.ContainsFunc(n.labelColumns(), func(l *labelColumn) bool {
		return l.nodeFile != f || slices.Contains([]string{"label", "labels", "class", "target", "y"}, role.Lower(l.name()))
	}) {
		return
	}
	for _, k := range f.sheet.All(role.Feature) {
		if _, trained := f.sheet.trained[role.Lower(f.sheet.Name(k))]; !trained {
			f.sheet.Roles[k] = role.Label
		}
	}
}

// leaveUntrained leaves out the further columns of the nodes that a model does not know, so
// that nothing in them can stop a prediction.
func (n *nodeSet) leaveUntrained(f *nodeFile) {
	s := f.sheet
	if n.options.Columns == nil || f.holds == role.Feature || s.Header == nil {
		return
	}
	var left []string
	for k, r := range s.Roles {
		if _, trained := s.trained[role.Lower(s.Name(k))]; r == role.Feature && !trained {
			s.Roles[k], left = role.Ignored, append(left, fileio.Quote(s.Name(k)))
		}
	}
	if left != nil {
		n.notef("%s: these columns are left out, since the model was not trained on them: %s", f.path, strings.Join(left[:min(len(left), 20)], ", "))
	}
}

// knownIDs returns those of the files that have been read, and about how many nodes they are.
func (n *nodeSet) knownIDs() (known map[string]bool, nodes int) {
	known = map[string]bool{}
	add := func(ids []string) {
		for _, id := range ids {
			known[plainID(id)] = true
		}
	}
	for _, l := range n.edges {
		add(l.ids)
	}
	for _, f := range n.files {
		add(f.ids)
	}
	if len(known) > 0 {
		return known, len(known)
	}
	add(numerals(n.rows.nodes + 1)) // The rows of a matrix count from 0 or from 1.
	return known, n.rows.nodes
}

// joinNumbers makes one matrix of columns that have no names, if they are all numbers.
func (f *nodeFile) joinNumbers() {
	if f.features == nil || slices.ContainsFunc(f.features, func(c *feature) bool {
		return c.values == nil || c.Kind == Date || slices.ContainsFunc(c.values, isUnknown)
	}) {
		return
	}
	x := &Dense{f.rows, len(f.features), make([]float32, f.rows*len(f.features))}
	for j, c := range f.features {
		for i, v := range c.values {
			x.Values[i*x.Cols+j] = v
		}
	}
	f.setMatrix(&Features{Dense: x}, f.sheet.typeName)
}

// dropNumberedHeader drops a first row "0,1,2", as pandas writes it, if it is one too many.
func (f *nodeFile) dropNumberedHeader(nodes int) error {
	if len(f.features) != 1 || f.features[0].Kind != Matrix || f.rows <= nodes || !slices.Equal(f.sheet.Sample[0], numerals(f.sheet.Width)) {
		return nil
	}
	x := f.features[0].matrix.Dense
	if x.Cols < 3 || f.rows > nodes+1 {
		return errs.In(f.path, f.sheet.At(f.sheet.lines[0], errs.Argument("this may be a header or a node's features: start the file with a header such as f0,f1")))
	}
	f.rows, x.Rows, x.Values = f.rows-1, x.Rows-1, x.Values[x.Cols:]
	return nil
}

// nodeOf returns the node of a row, once the ids are matched.
func (f *nodeFile) nodeOf(row int) int32 {
	if f.ids == nil {
		return int32(row)
	}
	return f.nodes[row]
}

// rowsOf returns the row of each node, or -1.
func (f *nodeFile) rowsOf(nodes int) []int32 {
	rows := slices.Repeat([]int32{-1}, nodes)
	for row := range f.rows {
		rows[f.nodeOf(row)] = int32(row)
	}
	return rows
}
