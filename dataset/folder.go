package dataset

import (
	"cmp"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/edgewise-go/edgewise/internal/errs"
	"github.com/edgewise-go/edgewise/internal/format/fileio"
	"github.com/edgewise-go/edgewise/internal/format/matrixfile"
	"github.com/edgewise-go/edgewise/internal/format/table"
)

// Layout is a way to lay a data set out in a folder.
type Layout int

// The layouts.
const (
	DataFolder Layout = iota + 1 // one graph, for [Load]
	TU                           // many graphs, for [LoadCollection]
	Planetoid                    // one graph, for [Load]
	OGB                          // one graph, for [Load]
	NPZ                          // one graph in one file of NumPy's, for [Load]
	OGBGraphs                    // many graphs, for [LoadCollection]
)

// IsCollection tells whether the layout is for [LoadCollection], and not for [Load].
func (l Layout) IsCollection() bool { return l == TU || l == OGBGraphs }

// signs are the names of the files that show a layout, with the name of the set.
var signs = []struct {
	layout Layout
	file   *regexp.Regexp
}{
	{DataFolder, regexp.MustCompile(`(?i)^(?:edges\.|graph\.ya?ml$)()`)},
	{Planetoid, regexp.MustCompile(`(?i)^ind\.(.+)\.(?:graph|allx)(?:\.gz)?$`)},
	{TU, regexp.MustCompile(`(?i)^(.+)_a\.txt(?:\.gz)?$`)},
	{OGB, regexp.MustCompile(`(?i)^(?:num-node-(?:list|dict)\.csv(?:\.gz)?|data\.npz)()$`)},
}

// Detect tells from the names of its files which layout the folder dir has, or that it is a .npz.
// A lone .graphml file counts as a data folder. Only for OGB is a file read, which counts the graphs.
func Detect(dir string) (Layout, error) {
	f, err := openFolder(dir)
	if err != nil {
		return 0, errs.In("dataset.Detect", err)
	}
	return f.layout, nil
}

// folder is a listing of files. It keeps the first error in finding one.
type folder struct {
	dir    string
	names  []string
	layout Layout
	sets   []string // the data sets in it, or for OGB the splits
	set    string   // the one to read
	lone   string   // the file that was given in place of a folder
	err    error
}

// openFolder lists path, or the folder above it if its last element names a set.
func openFolder(path string) (*folder, error) {
	if f := findNPZ(path); f != nil {
		return f, nil
	}
	if info, err := os.Stat(path); err == nil && !info.IsDir() {
		return openLone(path)
	}
	f, err := findLayout(path)
	switch {
	case err != nil:
		above, aboveErr := findLayout(filepath.Dir(filepath.Clean(path)))
		if aboveErr != nil || len(above.sets) == 0 {
			return nil, err
		}
		return above, above.choose(filepath.Base(path))
	case f.layout == 0:
		return nil, errs.Argument("%s has no edges.* file or graph.yaml, as a data folder has, nor the ind.*.graph of Planetoid, "+
			"the num-node-list.csv.gz of OGB or the *_A.txt of the TU layout, and is no lone .npz", path)
	case len(f.sets) > 1:
		return nil, errs.Argument("%s holds %s; name one, as in %s", path, strings.Join(f.sets, " and "), filepath.Join(path, f.sets[0]))
	case len(f.sets) == 1:
		f.set = f.sets[0]
	}
	return f, nil
}

// openLone takes a file with both nodes and edges for a folder that has only it and any graph.yaml.
func openLone(path string) (*folder, error) {
	name := filepath.Base(path)
	if _, extension := splitName(name); byExtension[extension] != graphFile {
		err := withFile(path, func(r io.Reader) error { _, err := matrixfile.Open(r); return err })
		return nil, errs.In(path, cmp.Or(err, errs.Argument("only a .graphml or .npz file is a whole data set; give the folder with edges.* and nodes.*")))
	}
	f, err := list(filepath.Dir(path))
	f.names = slices.DeleteFunc(f.names, func(other string) bool { return other != name && other != descriptionFile })
	f.layout, f.lone = DataFolder, name
	return f, err
}

// choose takes the name of a set, also as the names of Planetoid's files start.
func (f *folder) choose(name string) error {
	for _, set := range f.sets {
		if strings.EqualFold(name, set) || strings.EqualFold(strings.TrimSuffix(name, "."), "ind."+set) {
			f.set = set
			return nil
		}
	}
	return errs.Argument("%s holds %s, and no set named %s", f.dir, strings.Join(f.sets, " and "), name)
}

// findLayout lists dir or, if that shows no layout, its folder raw.
func findLayout(dir string) (*folder, error) {
	f, err := list(dir)
	if err != nil || f.recognize() {
		return f, err
	}
	if raw, err := list(filepath.Join(dir, "raw")); err == nil && raw.recognize() {
		return raw, nil
	}
	return f, nil
}

func list(dir string) (*folder, error) {
	listing, err := os.ReadDir(dir)
	f := &folder{dir: dir}
	for _, file := range listing {
		// Hidden files include the "._" twins that macOS leaves in archives.
		if !file.IsDir() && !strings.HasPrefix(file.Name(), ".") {
			f.names = append(f.names, file.Name())
		}
	}
	return f, fileio.Failure(err)
}

func (f *folder) recognize() bool {
	for _, sign := range signs {
		for _, name := range f.names {
			if match := sign.file.FindStringSubmatch(name); match != nil {
				if f.layout = sign.layout; match[1] != "" && !slices.Contains(f.sets, match[1]) {
					f.sets = append(f.sets, match[1])
				}
			}
		}
		if f.layout == OGB {
			if f.sets = f.ogbSplits(); f.hasOGBGraphs() {
				f.layout = OGBGraphs
			}
		}
		if f.layout != 0 {
			return true
		}
	}
	if slices.ContainsFunc(f.names, func(name string) bool { return holds(name) == edgesFile || holds(name) == graphFile }) {
		f.layout = DataFolder
	}
	return f.layout != 0
}

// find returns the path of the file with a name, in any case and with or without .gz,
// or "" if there is none.
func (f *folder) find(name string) string {
	var found []string
	for _, file := range f.names {
		if strings.TrimSuffix(strings.ToLower(file), ".gz") == strings.ToLower(name) {
			found = append(found, file)
		}
	}
	if len(found) == 0 {
		return ""
	}
	if len(found) > 1 {
		f.err = cmp.Or(f.err, errs.Argument("%s has %s; keep only one", f.dir, strings.Join(found, " and ")))
	}
	return filepath.Join(f.dir, found[0])
}

// need is find for a file that must be there.
func (f *folder) need(name string) string {
	path := f.find(name)
	if path == "" {
		f.err = cmp.Or(f.err, errs.Argument("%s has no %s", f.dir, name))
	}
	return path
}

func withFile(path string, read func(io.Reader) error) error {
	f, err := os.Open(path)
	if err != nil {
		return fileio.Failure(err)
	}
	defer f.Close()
	return read(f)
}

// withTable puts the path in front of any error.
func withTable(path string, isHeader func([]string) bool, read func(*table.Table) error) error {
	return withFile(path, func(r io.Reader) error {
		content, err := fileio.Decompress(r)
		if err != nil {
			return errs.In(path, err)
		}
		t, err := table.Open(content, isHeader)
		if err == nil {
			err = read(t)
		}
		return errs.In(path, err)
	})
}
