package kernel_test

import (
	"sync"
	"testing"

	"github.com/edgewise-go/edgewise/internal/kernel"
	"github.com/edgewise-go/edgewise/internal/kernel/shared"
)

var load = sync.OnceValues(func() (*shared.Module, error) { return shared.Load(root) })

func module(t *testing.T) *shared.Module {
	t.Helper()
	m, err := load()
	if err != nil {
		t.Fatal(err)
	}
	return m
}

func TestGeneratedHeadersAreFresh(t *testing.T) {
	stale, err := kernel.StaleHeaders(root, module(t))
	if err != nil {
		t.Fatal(err)
	}
	for name := range stale {
		t.Errorf("%s differs from its Go file: run go generate ./internal/kernel", name)
	}
}
