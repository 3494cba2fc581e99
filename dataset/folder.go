package dataset

import (
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/edgewise-go/edgewise/internal/errs"
	"github.com/edgewise-go/edgewise/internal/fileio"
	"github.com/edgewise-go/edgewise/internal/table"
)

// Layout is a way to lay a data set out in a folder.
type Layout int

// The layouts.
const (
	DataFolder Layout = iota + 1 // one graph, for [Load]
	TU                           // many graphs, for [LoadCollection]
)

// Detect tells from the names of its files which layout the folder dir has.
func Detect(dir string) (Layout, error) {
	f, err := openFolder(dir)
	return f.layout, errs.In("dataset.Detect", err)
}

// folder is a listing of files. It keeps the first error in finding one.
type folder struct {
	dir    string
	names  []string
	layout Layout
	edges  string // the path of the file that shows the layout
	err    error
}

func openFolder(dir string) (folder, error) {
	listing, err := os.ReadDir(dir)
	if err != nil {
		return folder{}, fileio.Failure(err)
	}
	f := folder{dir: dir}
	for _, file := range listing {
		// Hidden files include the "._" twins that macOS leaves in archives.
		if !file.IsDir() && !strings.HasPrefix(file.Name(), ".") {
			f.names = append(f.names, file.Name())
		}
	}
	if f.edges, f.layout = f.find("edges.*"), DataFolder; f.edges == "" {
		f.edges, f.layout = f.find("*_a.txt"), TU
	}
	switch {
	case f.err != nil:
		return folder{}, f.err
	case f.edges == "":
		return folder{}, errs.Argument("%s has no edges.* file, as a data folder has, and no *_A.txt, as the TU layout has", dir)
	}
	return f, nil
}

// find returns the path of the file that matches a lower-case pattern, in any case
// and with or without .gz, or "" if none does.
func (f *folder) find(pattern string) string {
	var found []string
	for _, name := range f.names {
		if ok, _ := filepath.Match(pattern, plainName(name)); ok {
			found = append(found, name)
		}
	}
	if len(found) == 0 {
		return ""
	}
	if len(found) > 1 && f.err == nil {
		f.err = errs.Argument("%s has %s; keep only one", f.dir, strings.Join(found, " and "))
	}
	return filepath.Join(f.dir, found[0])
}

func plainName(name string) string { return strings.TrimSuffix(strings.ToLower(name), ".gz") }

func withFile(path string, read func(io.Reader) error) error {
	f, err := os.Open(path)
	if err != nil {
		return fileio.Failure(err)
	}
	defer f.Close()
	return read(f)
}

func readTable(path string, required, optional []string, visit func(table.Row) error) error {
	return withFile(path, func(r io.Reader) error { return errs.In(path, table.Read(r, required, optional, visit)) })
}
