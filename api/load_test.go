// Package api_test holds the module to its promises: the record of its API, what each
// package links, and a manual whose names exist and whose code compiles.
package api_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
)

const (
	module = "github.com/edgewise-go/edgewise/"
	root   = ".."
)

// goCommand runs go in the module's root, and returns what it prints.
func goCommand(env []string, args ...string) ([]byte, error) {
	var stderr bytes.Buffer
	command := exec.Command("go", args...)
	command.Dir, command.Env, command.Stderr = root, append(os.Environ(), env...), &stderr
	output, err := command.Output()
	if err != nil {
		return nil, fmt.Errorf("go %s: %w\n%s", strings.Join(args, " "), err, &stderr)
	}
	return output, nil
}

type importer map[string]*types.Package

func (loaded importer) Import(path string) (*types.Package, error) {
	if p := loaded[path]; p != nil {
		return p, nil
	}
	return nil, fmt.Errorf("%s is not loaded", path)
}

// load checks the declarations of the module's packages and of all that they import.
// It reads source, so that cuhandle is among them without a CUDA toolkit.
var load = sync.OnceValues(func() (importer, error) {
	listing, err := goCommand([]string{"CGO_ENABLED=1", "GOOS=linux", "GOARCH=amd64"},
		"list", "-deps", "-tags=cu", "-json=ImportPath,Dir,GoFiles,CgoFiles", "./...")
	if err != nil {
		return nil, err
	}
	set, loaded := token.NewFileSet(), importer{"unsafe": types.Unsafe}
	// Errors are passed over: cgo's names are unknown here, and the compiler reports all others.
	config := types.Config{Importer: loaded, IgnoreFuncBodies: true, FakeImportC: true, Error: func(error) {}}
	for packages := json.NewDecoder(bytes.NewReader(listing)); packages.More(); {
		var p struct {
			ImportPath, Dir   string
			GoFiles, CgoFiles []string
		}
		if err := packages.Decode(&p); err != nil {
			return nil, err
		}
		var files []*ast.File
		for _, name := range append(p.GoFiles, p.CgoFiles...) {
			file, err := parser.ParseFile(set, filepath.Join(p.Dir, name), nil, parser.SkipObjectResolution)
			if err != nil {
				return nil, err
			}
			files = append(files, file)
		}
		if len(files) == 0 || loaded[p.ImportPath] != nil {
			continue
		}
		loaded[p.ImportPath], _ = config.Check(p.ImportPath, set, files, nil)
	}
	return loaded, nil
})

// ours returns the module's packages, by their paths within it.
func ours() map[string]*types.Package {
	packages := map[string]*types.Package{}
	for path, p := range must(load()) {
		if path, ok := strings.CutPrefix(path, module); ok {
			packages[path] = p
		}
	}
	return packages
}

// public returns the packages that users can import.
func public() map[string]*types.Package {
	packages := map[string]*types.Package{}
	for path, p := range ours() {
		if p.Name() != "main" && !strings.Contains(path+"/", "internal/") {
			packages[path] = p
		}
	}
	return packages
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}
