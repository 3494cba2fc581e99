package memlimit

import (
	"errors"
	"runtime/debug"
	"testing"

	"github.com/edgewise-go/edgewise/internal/errs"
)

func TestDefaultFollowsTheRuntime(t *testing.T) {
	const limit = 64 << 20
	if got := Default(); got <= limit || got >= Machine() {
		t.Errorf("Default() = %d with %d bytes of memory", got, Machine())
	}
	defer debug.SetMemoryLimit(debug.SetMemoryLimit(limit))
	if got := Default(); got != limit {
		t.Errorf("Default() = %d under a runtime limit of %d", got, limit)
	}
	if err := Check(limit+1, 0, "a table"); !errors.Is(err, errs.ErrOutOfMemory) {
		t.Errorf("one byte past the default limit: %v", err)
	}
}

func TestCheckNamesSizeAndLimit(t *testing.T) {
	if err := Check(1000, 1000, "a table"); err != nil {
		t.Errorf("at the limit: %v", err)
	}
	const want = "a table of 7 rows needs 1.5 GiB, the memory limit is 1000 B: out of memory"
	if err := Check(3<<29, 1000, "a table of %d rows", 7); err == nil || err.Error() != want {
		t.Errorf("got %v, want %s", err, want)
	}
}
