// Package datadir finds the real data sets, which are not in the repository,
// for tests.
package datadir

import (
	"os"
	"path/filepath"
	"testing"
)

// Path returns the path of a file or folder under $EDGEWISE_DATA. It skips the
// test if the variable is not set, and fails it if the path does not exist.
func Path(t testing.TB, elem ...string) string {
	t.Helper()
	name := filepath.Join(elem...)
	root := os.Getenv("EDGEWISE_DATA")
	if root == "" {
		t.Skipf("EDGEWISE_DATA is not set: point it at a folder that holds %s", name)
	}
	path := filepath.Join(root, name)
	if _, err := os.Stat(path); err != nil {
		t.Fatalf("EDGEWISE_DATA lacks %s: %v", name, err)
	}
	return path
}
