//go:build gpu

package handle_test

import (
	"errors"
	"os"
	"os/exec"
	"testing"

	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/handle"
	"github.com/edgewise-go/edgewise/internal/core"
)

// A fault ruins the process's context, so this runs in a child. Runs under a
// sanitizer skip it, by the word Fault in its name.
func TestAKernelFaultFailsEveryHandle(t *testing.T) {
	const inChild = "EDGEWISE_TEST_CHILD"
	if os.Getenv(inChild) == "" {
		child := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^"+t.Name()+"$")
		child.Env = append(os.Environ(), inChild+"=1")
		if output, err := child.CombinedOutput(); err != nil {
			t.Fatalf("%v\n%s", err, output)
		}
		return
	}
	guilty, first := handle.New(handle.Options{Device: handle.CUDA})
	other, second := handle.New(handle.Options{Device: handle.CUDA})
	x, err := dense.Zeros[float32](guilty)
	if err := errors.Join(first, second, err); err != nil {
		t.Fatal(err)
	}
	unmapped := tensor(core.Wrap[float32](core.Unwrap(x).Borrow(core.Layout{Offset: -1 << 40})))
	wantError(t, errors.Join(dense.Copy(guilty, x, unmapped), guilty.Sync()), handle.ErrDevice, "handle.Sync")
	for _, h := range []*handle.Handle{guilty, other} {
		_, err := x.ToSlice(h)
		wantError(t, err, handle.ErrDevice, "Tensor.ToSlice")
		wantError(t, errors.Join(dense.Fill(h, x, 1), h.Sync()), handle.ErrDevice, "handle.Sync")
	}
	for _, h := range []*handle.Handle{guilty, other} {
		wantError(t, h.Close(), handle.ErrDevice, "handle.Close")
		if err := errors.Join(h.Close(), x.Close()); err != nil {
			t.Errorf("closing again: %v", err)
		}
	}
}
