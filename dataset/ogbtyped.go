package dataset

import (
	"cmp"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/edgewise-go/edgewise/internal/errs"
	"github.com/edgewise-go/edgewise/internal/format/fileio"
	"github.com/edgewise-go/edgewise/internal/format/table"
)

// loadTypedOGB reads a set that has a folder for each type of node and of edge.
func loadTypedOGB(f *folder, options Options) (*Graph, error) {
	countsPath, triplesPath := f.need("num-node-dict.csv"), f.need("triplet-type-list.csv")
	if f.err != nil {
		return nil, f.err
	}
	if f.hasOGBLinks() {
		return nil, errs.Argument("%s is an OGB set of links between several types of node, whose split is not read: write its edges as tables, and describe them in %s", f.dir, descriptionFile)
	}
	counts, err := readOGBTypes(countsPath)
	if err != nil {
		return nil, err
	}
	g, err := readTypedOGBNodes(f, counts, options)
	if err != nil {
		return nil, err
	}
	if err := g.readTypedOGBEdges(triplesPath, counts, options); err != nil {
		return nil, err
	}
	var all allEdges
	for _, t := range g.EdgeTypes {
		if all.add(t.TypedEdges); len(g.EdgeTypes) > 1 {
			all.name(t.Name)
		}
	}
	return g, errs.In(f.dir, all.connect(g, options))
}

// readOGBTypes reads the number of nodes of each type.
func readOGBTypes(path string) (map[string]nodeCount, error) {
	counts := map[string]nodeCount{}
	err := withTable(path, func([]string) bool { return true }, func(t *table.Table) error {
		if len(t.Sample) != 1 || t.Header == nil {
			return errs.Argument("want a line with the types of node, and one with their counts")
		}
		return t.Each(func(cells []string) error {
			for k, cell := range cells {
				n, err := parseCount(cell)
				if counts[t.Header[k]] = (nodeCount{n, path}); err != nil {
					return err
				}
			}
			return nil
		})
	})
	return counts, err
}

func readTypedOGBNodes(f *folder, counts map[string]nodeCount, options Options) (*Graph, error) {
	names := slices.Sorted(maps.Keys(counts))
	find := func(part, name string) string {
		inner, _ := list(filepath.Join(f.dir, part, name)) // A type need not have the folder.
		path := inner.find(part + ".csv")
		f.err = cmp.Or(f.err, inner.err)
		return path
	}
	files, parts := make([]ogbNodes, len(names)), make([]*Graph, len(names))
	var labelled []int
	for k, name := range names {
		if files[k].features, files[k].labels = find("node-feat", name), find("node-label", name); files[k].labels != "" {
			labelled = append(labelled, k)
		}
		if split := f.ogbSplit(); split != "" {
			files[k].split = filepath.Join(split, name)
		}
	}
	on, err := options.chooseNodes(names, labelled, 0)
	if err := cmp.Or(f.err, errs.In(f.dir, err)); err != nil {
		return nil, err
	}
	for k, name := range names {
		if k != on {
			files[k].labels = ""
		}
		if parts[k], err = files[k].read(counts[name], options); err != nil {
			return nil, err
		}
	}
	g, err := joinTypes(names, parts, on, options)
	return g, errs.In(f.dir, err)
}

// readTypedOGBEdges names a type of edge by its relation, or by the whole triple if several have that.
func (g *Graph) readTypedOGBEdges(triplesPath string, counts map[string]nodeCount, options Options) error {
	names := slices.Sorted(maps.Keys(counts))
	var triples [][]string
	uses := map[string]int{}
	err := readLines(triplesPath, 3, func(_ *table.Table, cells []string) error {
		for _, end := range []string{cells[0], cells[2]} {
			if !slices.Contains(names, end) {
				return errs.Argument("the type of node %s is none of %q", fileio.Quote(end), names)
			}
		}
		triples, uses[cells[1]] = append(triples, slices.Clone(cells)), uses[cells[1]]+1
		return nil
	})
	if err != nil {
		return err
	}
	for _, triple := range triples {
		from, relation, to, whole := triple[0], triple[1], triple[2], strings.Join(triple, "___")
		f, err := list(filepath.Join(filepath.Dir(triplesPath), "relations", whole))
		if err != nil {
			return err
		}
		t, err := readOGBEdges(f, counts[from], counts[to], options)
		if err != nil {
			return err
		}
		if t.Name, t.From, t.To = relation, slices.Index(names, from), slices.Index(names, to); uses[relation] > 1 {
			t.Name = whole
		}
		t.Source, t.Target = shifted(t.Source, g.first(t.From)), shifted(t.Target, g.first(t.To))
		g.EdgeTypes = append(g.EdgeTypes, t)
	}
	slices.SortFunc(g.EdgeTypes, func(a, b EdgeType) int { return strings.Compare(a.Name, b.Name) })
	return nil
}
