package dataset

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/edgewise-go/edgewise/internal/errs"
	"github.com/edgewise-go/edgewise/internal/format/fileio"
	"github.com/edgewise-go/edgewise/internal/format/matrixfile"
)

var npzLabels = []string{"y", "labels", "node_labels"}

// npzSplits are what the names of the arrays call each of Graph.splits.
var npzSplits = [3][]string{{"train"}, {"val", "valid"}, {"test"}}

func (s *npzSet) readLabels() {
	g, name, sparse := s.g, s.find(npzLabels...), s.find("labels_indptr", "labels.indptr")
	g.Labels = slices.Repeat([]int32{NoLabel}, s.nodes)
	if sparse != "" {
		name = s.prefix(sparse) + "data"
	}
	if s.options.NoLabels || name == "" {
		s.find("class_names")
		return
	}
	if s.options.Task.hasTargets() {
		s.readTargets(name, sparse)
		return
	}
	if sparse != "" {
		s.fail(errs.Argument("the labels are a sparse matrix with several labels a node, %s", needsTask(Multilabel)))
		return
	}
	switch h := s.header(name); {
	case h.Text() && h.Len() == s.nodes:
		g.LabelNames = numberClasses(g.Labels, s.Words(name), func(word string) bool { return word == "" })
	case h.Len() == s.nodes:
		s.nameClasses(name, matrixfile.Array[float64](s.Archive, name, s.nodes))
	case len(h.Shape) == 2:
		s.nameClasses(name, s.readOneHot(name, h.Shape[1]))
	default:
		s.fail(errs.Shape("%s has the shape %v, want a label for each of the %d nodes", name, h.Shape, s.nodes))
	}
	g.Classes = len(g.LabelNames)
}

// readTargets reads the array of a name, or else the sparse matrix.
func (s *npzSet) readTargets(name, sparse string) {
	g := s.g
	if sparse != "" {
		g.Targets = s.denseTargets(sparse)
	} else {
		g.Targets = s.array(name)
	}
	if s.Err != nil {
		return
	}
	task, t := s.options.Task, g.Targets
	if k := slices.IndexFunc(t.Values, func(v float32) bool { return !task.fits(v) }); k >= 0 {
		s.fail(errs.Argument("%s gives node %d the label %v, %s", name, k/t.Cols, t.Values[k], task.wanted()))
	}
	if g.LabelNames = s.names("class_names"); len(g.LabelNames) != t.Cols {
		g.LabelNames = numerals(t.Cols)
	}
	s.hasRows(name, t.Rows)
}

func (s *npzSet) denseTargets(indptr string) *Dense {
	rows, cols, entries := s.sparse(indptr)
	t, err := unknownTargets(rows, cols, s.options.MemoryLimit)
	if s.fail(err); s.Err != nil {
		return nil
	}
	clear(t.Values)
	for k, row := range entries.Row {
		t.row(int(row))[entries.Col[k]] += entries.Values[k]
	}
	return t
}

// numberClasses gives each distinct value a class, in rising order, and returns those values.
func numberClasses[V cmp.Ordered](labels []int32, values []V, missing func(V) bool) []V {
	classes := slices.DeleteFunc(slices.Clone(values), missing)
	slices.Sort(classes)
	classes = slices.Compact(classes)
	for node, v := range values {
		if class, found := slices.BinarySearch(classes, v); found {
			labels[node] = int32(class)
		}
	}
	return slices.Clone(classes)
}

// readOneHot returns the class of each node, or NaN.
func (s *npzSet) readOneHot(name string, classes int) []float64 {
	labels := slices.Repeat([]float64{math.NaN()}, s.nodes)
	values := matrixfile.Array[float32](s.Archive, name, s.nodes*classes)
	for k, v := range values {
		if node := k / classes; v == 1 && math.IsNaN(labels[node]) {
			labels[node] = float64(k % classes)
		} else if v != 0 {
			s.fail(errs.Argument("%s is not one-hot: it gives node %d several labels, %s", name, node, needsTask(taskOf(values))))
			break
		}
	}
	return labels
}

// nameClasses takes −1 for a missing label where class_names has no place for it.
// Otherwise settleClasses decides what it is.
func (s *npzSet) nameClasses(name string, values []float64) {
	if node := slices.IndexFunc(values, func(v float64) bool { return math.IsInf(v, 0) || math.Abs(v-math.Trunc(v)) > 0 }); node >= 0 {
		s.fail(errs.Argument("%s gives node %d the label %v, a quantity, %s", name, node, values[node], needsTask(Regress)))
		return
	}
	names := s.names("class_names")
	classes := numberClasses(s.g.Labels, values, func(v float64) bool { return math.IsNaN(v) || v == -1 && names != nil })
	for _, class := range classes {
		switch {
		case names == nil:
			s.g.LabelNames = append(s.g.LabelNames, strconv.FormatFloat(class+0, 'f', 0, 64)) // The sum turns −0 into 0.
		case class >= 0 && class < float64(len(names)):
			s.g.LabelNames, s.named = append(s.g.LabelNames, names[int(class)]), append(s.named, int64(class))
		default:
			s.fail(errs.Argument("%s has the label %v, and class_names has %d names", name, class, len(names)))
		}
	}
}

// readSplit takes the given one of several splits, or else the first.
func (s *npzSet) readSplit(which string) {
	g, chosen, splits := s.g, 0, 0
	if which != "" {
		var err error
		if chosen, err = strconv.Atoi(which); err != nil || chosen < 0 {
			s.fail(errs.Argument("%q follows the file's name, want the number of a split, from 0", which))
			return
		}
	}
	taken := make([]bool, s.nodes)
	for k, split := range g.splits() {
		var names []string
		for _, part := range npzSplits[k] {
			names = append(names, part+"_mask", part+"_masks", part+"_idx", part+"_index", "idx_"+part)
		}
		name := s.find(names...)
		if name != "" && s.options.Task == Link && strings.Contains(name, "mask") && !slices.Contains(s.header(name).Shape, s.nodes) {
			s.fail(errs.Shape("%s is not for the %d nodes, and a split of the edges is read only from a data folder", name, s.nodes))
		}
		if name == "" || len(g.LabelNames) == 0 {
			continue
		}
		nodes, count := s.readPart(name, chosen)
		if count > 1 && splits > 1 && count != splits {
			s.fail(errs.Shape("%s has %d splits, and an array before it has %d", name, count, splits))
		}
		*split, splits = nodes, max(splits, count)
		s.checkPart(name, nodes, taken)
	}
	switch {
	case s.Err != nil || len(g.LabelNames) == 0:
		return
	case which != "" && chosen >= splits:
		s.fail(errs.Argument("it has %d splits, numbered from 0, and none is %d", splits, chosen))
	case which == "" && splits > 1:
		s.notef("the first of its %d splits is used; name another, as in %s/%d", splits, s.path, splits-1)
	}
	if !s.known["class_names"] && g.Targets == nil {
		s.settleClasses(taken, splits > 0)
	}
	if splits == 0 {
		g.drawSplit(s.options.SplitSeed)
	}
}

// readPart returns the sorted nodes of a mask or of a list, and the number of splits that the
// array has. Those are its rows or, in the masks of PyTorch Geometric, its columns.
func (s *npzSet) readPart(name string, chosen int) (nodes []int32, splits int) {
	h := s.header(name)
	values := matrixfile.Array[int32](s.Archive, name, h.Len())
	mask := h.Kind == 'b' || strings.Contains(name, "mask")
	splits, length, start, step := 1, len(values), 0, 1
	switch {
	case len(h.Shape) != 2 || h.Shape[1] == 1:
	case mask && h.Shape[0] == s.nodes && (h.Shape[1] != s.nodes || strings.HasSuffix(name, "mask")):
		splits, length, start, step = h.Shape[1], s.nodes, chosen, h.Shape[1]
	case h.Shape[0] != 1:
		splits, length, start = h.Shape[0], h.Shape[1], chosen*h.Shape[1]
	}
	if len(h.Shape) > 2 || mask && length != s.nodes || splits == 0 {
		s.fail(errs.Shape("%s has the shape %v, and there are %d nodes", name, h.Shape, s.nodes))
	}
	if s.Err != nil || splits > 1 && chosen >= splits {
		return nil, splits
	}
	for k := range length {
		switch v := values[start+k*step]; {
		case !mask:
			nodes = append(nodes, v)
		case v == 1:
			nodes = append(nodes, int32(k))
		case v != 0:
			s.fail(errs.Argument("%s holds %d, and a mask has only 0 and 1", name, v))
			return nil, splits
		}
	}
	slices.Sort(nodes)
	return nodes, splits
}

func (s *npzSet) checkPart(name string, nodes []int32, taken []bool) {
	for _, node := range nodes {
		switch {
		case s.Err != nil:
			return
		case node < 0 || int(node) >= s.nodes:
			s.fail(errs.Argument("%s has node %d, and the %d nodes are numbered from 0", name, node, s.nodes))
		case taken[node]:
			s.fail(errs.Argument("%s has node %d, which is in a split already", name, node))
		case !isLabelled(s.g.Labels, s.g.Targets, int(node)):
			s.fail(errs.Argument("%s has node %d, which has no label", name, node))
		default:
			taken[node] = true
		}
	}
}

// settleClasses takes out the labels that stand for none, and refuses those that are
// no classes, by the rules of a data folder.
func (s *npzSet) settleClasses(taken []bool, hasSplit bool) {
	g := s.g
	nodes, inSplit := make([]int, g.Classes), make([]bool, g.Classes)
	for node, label := range g.Labels {
		if label != NoLabel {
			nodes[label], inSplit[label] = nodes[label]+1, inSplit[label] || taken[node]
		}
	}
	var all vocabulary
	var classes []string
	others, labelled, lone := slices.DeleteFunc(slices.Clone(g.LabelNames), mayBeMissing), 0, 0
	for k, name := range g.LabelNames {
		class, sure := !mayBeMissing(name), true
		if all.add(name); !class {
			class, sure = isClass(name, others, hasSplit, inSplit[k])
		}
		if !sure {
			s.fail(errs.Argument("the label %s may be a class or stand for none; "+settleLabels+", and leave nodes without a label out of the split", fileio.Quote(name)))
		}
		if class {
			if classes, labelled = append(classes, name), labelled+nodes[k]; nodes[k] == 1 {
				lone++
			}
		}
	}
	switch {
	case seemQuantity(numbers(classes), labelled, lone):
		s.fail(errs.Argument("%s; if they are classes, "+settleLabels, likeQuantity(len(classes))))
	case scattered(len(classes), labelled):
		s.fail(errs.Argument("%s; if they are classes, "+settleLabels, likeNames(len(classes), labelled)))
	}
	all.renumber(g.Labels, classes)
	g.LabelNames, g.Classes = classes, len(classes)
}

const settleLabels = "number the classes from 0 and list their names in class_names"
