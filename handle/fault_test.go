//go:build gpu

package handle_test

import (
	"cmp"
	"errors"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/handle"
	"github.com/edgewise-go/edgewise/internal/core"
	"github.com/edgewise-go/edgewise/internal/layout"
)

// inChild runs the test again in a child, and tells whether this is that child. A
// fault ruins the process's context. Runs under a sanitizer skip such a test, by the
// word Fault in its name.
func inChild(t *testing.T, environment ...string) bool {
	const mark = "EDGEWISE_TEST_CHILD"
	if os.Getenv(mark) != "" {
		return true
	}
	child := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^"+t.Name()+"$")
	child.Env = append(append(os.Environ(), mark+"=1"), environment...)
	if output, err := child.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	return false
}

func unmappedBeside(x *dense.Tensor[float32]) *dense.Tensor[float32] {
	return tensor(core.Wrap[float32](core.Unwrap(x).Borrow(layout.Layout{Offset: -1 << 40})))
}

func TestDebugNamesTheCallOfAFault(t *testing.T) {
	for name, want := range map[string]string{"call": "dense.Exp: kernel ", "replay": "Recording.Replay: dense.Exp: kernel "} {
		t.Run(name, func(t *testing.T) {
			if !inChild(t, "EDGEWISE_DEBUG=1") {
				return
			}
			h, first := handle.New(handle.Options{Device: handle.CUDA})
			x, err := dense.Zeros[float32](h)
			if err := errors.Join(first, err); err != nil {
				t.Fatal(err)
			}
			step := func(h *handle.Handle) error {
				return cmp.Or(dense.Fill(h, x, 1), dense.Exp(h, x, unmappedBeside(x)), dense.Log(h, x, x))
			}
			if name == "call" {
				err = step(h)
			} else if recording, failure := h.Capture(step); failure == nil {
				err = recording.Replay()
			}
			if !errors.Is(err, handle.ErrDevice) || !strings.HasPrefix(err.Error(), want) {
				t.Errorf("got %v, want %q first", err, want)
			}
		})
	}
}

func TestAKernelFaultFailsEveryHandle(t *testing.T) {
	if !inChild(t) {
		return
	}
	guilty, first := handle.New(handle.Options{Device: handle.CUDA})
	other, second := handle.New(handle.Options{Device: handle.CUDA})
	x, err := dense.Zeros[float32](guilty)
	if err := errors.Join(first, second, err); err != nil {
		t.Fatal(err)
	}
	wantError(t, errors.Join(dense.Copy(guilty, x, unmappedBeside(x)), guilty.Sync()), handle.ErrDevice, "handle.Sync")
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
