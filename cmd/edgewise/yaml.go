package main

import (
	"fmt"
	"io"
	"path/filepath"

	"github.com/edgewise-go/edgewise/cmd/edgewise/internal/cli"
	"github.com/edgewise-go/edgewise/dataset"
	"github.com/edgewise-go/edgewise/internal/format/fileio"
)

// showDescription prints a folder's graph.yaml, or writes it there.
func showDescription(c *cli.Call, dir string, options dataset.Options, write bool, force cli.Force) error {
	path := filepath.Join(dir, "graph.yaml")
	if err := force.Check(path); err != nil && write {
		return err
	}
	g, err := dataset.Load(dir, options)
	if err != nil {
		return err
	}
	defer g.Close()
	describe := func(w io.Writer) error {
		_, err := io.WriteString(w, g.Description)
		return err
	}
	switch {
	case g.Description == "":
		return fmt.Errorf("%s has a layout of its own, which graph.yaml does not describe", dir)
	case write:
		return fileio.WriteFile(path, describe)
	}
	return describe(c.Stdout)
}
