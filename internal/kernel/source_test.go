package kernel_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/edgewise-go/edgewise/internal/kernel"
)

const root = "../.."

func sources(t *testing.T) []kernel.Source {
	t.Helper()
	list, err := kernel.Sources(root)
	if err != nil || len(list) == 0 {
		t.Fatalf("found %d sources: %v", len(list), err)
	}
	return list
}

func TestImagesAreFreshAndSmall(t *testing.T) {
	const limit = 12 << 20
	var total int64
	for _, source := range sources(t) {
		if fresh, err := source.Fresh(root); !fresh {
			t.Errorf("the image of %s is older than its source: run go generate ./internal/kernel (%v)", source, err)
		}
		for _, name := range []string{source.Fatbin(), source.PTX()} {
			if info, err := os.Stat(filepath.Join(root, name)); err == nil {
				total += info.Size()
			}
		}
	}
	if total > limit {
		t.Errorf("the images take %d bytes, and the limit is %d", total, limit)
	}
}

func TestAChangedHeaderMakesAnImageStale(t *testing.T) {
	root, source := t.TempDir(), kernel.Source("a.cu")
	write := func(name string, text []byte) {
		if err := os.WriteFile(filepath.Join(root, name), text, 0o644); err != nil {
			t.Fatal(err)
		}
	}
	write("a.cu", []byte(`#include "b.cuh"`))
	write("b.cuh", []byte(`#include "c.cuh"`))
	write("c.cuh", []byte("int one;"))
	text, err := source.GoText(root)
	if err != nil {
		t.Fatal(err)
	}
	write(source.GoFile(), text)
	write(source.Fatbin(), nil)
	write(source.PTX(), nil)
	if fresh, err := source.Fresh(root); !fresh {
		t.Fatalf("stale at once: %v", err)
	}
	write("c.cuh", []byte("int two;"))
	if fresh, _ := source.Fresh(root); fresh {
		t.Error("still fresh after a header of its header changed")
	}
}
