package kernel_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/edgewise-go/edgewise/internal/kernel"
)

func TestImagesAreFreshAndSmall(t *testing.T) {
	const root, limit = "../..", 8 << 20
	sources, err := kernel.Sources(root)
	if err != nil || len(sources) == 0 {
		t.Fatalf("found %d sources: %v", len(sources), err)
	}
	var total int64
	for _, source := range sources {
		if fresh, err := source.Fresh(root); !fresh {
			t.Errorf("%s is older than its source: run go generate ./internal/kernel (%v)", source.Image(), err)
		} else if info, err := os.Stat(filepath.Join(root, source.Image())); err == nil {
			total += info.Size()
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
	write(source.Image(), nil)
	if fresh, err := source.Fresh(root); !fresh {
		t.Fatalf("stale at once: %v", err)
	}
	write("c.cuh", []byte("int two;"))
	if fresh, _ := source.Fresh(root); fresh {
		t.Error("still fresh after a header of its header changed")
	}
}
