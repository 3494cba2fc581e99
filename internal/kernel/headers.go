package kernel

import (
	"bytes"
	"io/fs"
	"os"
	"strings"

	"github.com/edgewise-go/edgewise/internal/kernel/shared"
)

// StaleHeaders returns the text that each generated header should have and has not,
// by its path from root. It is nil for one whose Go file no longer shares anything.
func StaleHeaders(root string, module *shared.Module) (map[string][]byte, error) {
	headers, err := module.Headers()
	if err != nil {
		return nil, err
	}
	present, err := find(root, shared.Suffix)
	for _, name := range present {
		if text, _ := readText(root, name); bytes.Equal(text, headers[name]) {
			delete(headers, name)
		} else if headers[name] == nil {
			headers[name] = nil
		}
	}
	return headers, err
}

// find lists the module's files whose names end in suffix.
func find(root, suffix string) ([]string, error) {
	var list []string
	err := fs.WalkDir(os.DirFS(root), ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && (name == "build" || name == ".git"):
			return fs.SkipDir
		case strings.HasSuffix(name, suffix):
			list = append(list, name)
		}
		return nil
	})
	return list, err
}
