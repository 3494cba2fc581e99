package kernel_test

import (
	"bytes"
	"errors"
	"fmt"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"sync"
	"testing"

	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/gputest"
	"github.com/edgewise-go/edgewise/handle"
	"github.com/edgewise-go/edgewise/internal/driver/cuda"
	"github.com/edgewise-go/edgewise/kernel"
)

// open returns another handle on the case's device.
func open(c *gputest.Case) *handle.Handle {
	h := must(handle.New(handle.Options{Device: c.H.Backend()}))
	c.Cleanup(func() { c.Must(h.Close()) })
	return h
}

// assemble returns the tests' kernels as a cubin or a fatbin.
func assemble(c *gputest.Case, kind, arch string) []byte {
	if _, err := exec.LookPath("nvcc"); err != nil {
		c.Skip("nvcc is not on the PATH")
	}
	file := filepath.Join(c.TempDir(), "kernels."+kind)
	if output, err := exec.Command("nvcc", "-"+kind, "-arch="+arch, "-o", file, "testdata/kernels.ptx").CombinedOutput(); err != nil {
		c.Fatalf("%v\n%s", err, output)
	}
	return must(os.ReadFile(file))
}

// useImage launches one kernel of an image, which it then overwrites.
func useImage(c *gputest.Case, image []byte) error {
	own := bytes.Clone(image)
	m, y := kernel.NewModule(own), out(c, 0)
	clear(own)
	defer func() { c.Must(m.Close()) }()
	err := m.Kernel("axpb", axpbOnCPU).Launch(c.H, oneBlock(1), kernel.Out(y), float32(2), kernel.In(in(c, 3)), nil, int32(1))
	if err == nil {
		gputest.Equal(c, y, []float64{6})
	}
	return err
}

func TestCubinsAndFatbins(t *testing.T) {
	gputest.Run(t, func(c *gputest.Case) {
		arch := "sm_75"
		if c.H.Backend() == handle.CUDA {
			arch = "native"
		}
		for _, kind := range []string{"cubin", "fatbin"} {
			image := assemble(c, kind, arch)
			c.Must(useImage(c, image))
			for _, length := range []int{4, 100, len(image) - 1} {
				wantError(c, useImage(c, image[:length]), handle.ErrArgument, fmt.Sprintf("the %s is cut short, at %d bytes", kind, length))
			}
		}
	})
}

func TestACubinForAnotherCard(t *testing.T) {
	gputest.RunWith(t, onGPU, func(c *gputest.Case) {
		if os.Getenv("EDGEWISE_EMULATE") != "" {
			c.Skip("the card is not the one that it stands for")
		}
		arch := "sm_80"
		if must(cuda.Open(0)).Major == 8 {
			arch = "sm_75"
		}
		wantError(c, useImage(c, assemble(c, "cubin", arch)), handle.ErrDevice, "the module has no code for")
	})
}

func TestBadImages(t *testing.T) {
	gputest.Run(t, func(c *gputest.Case) {
		for _, image := range [][]byte{nil, []byte("__global__ void axpb() {}")} {
			wantError(c, useImage(c, image), handle.ErrArgument, "the module is not PTX, a cubin or a fatbin")
		}
		for _, m := range []*kernel.Module{nil, {}} {
			wantError(c, m.Kernel("nothing", func() {}).Launch(c.H, oneBlock(1)), handle.ErrArgument, "was not made by NewModule")
			c.Must(m.Close())
		}
		if c.H.Backend() == handle.CUDA {
			wantError(c, useImage(c, bytes.Replace(ptx, []byte("ret;"), []byte("misspelt;"), 1)), handle.ErrArgument, "'misspelt'")
			wantError(c, useImage(c, bytes.Replace(ptx, []byte(".version 8.4"), []byte(".version 99.0"), 1)), handle.ErrDevice, "Unsupported .version 99.0")
			c.Must(useImage(c, ptx))
		}
	})
}

func TestManyGoroutinesLoadAModuleOnce(t *testing.T) {
	gputest.RunWith(t, onGPU, func(c *gputest.Case) {
		m, counts := kernel.NewModule(ptx), make([]int32, 16)
		defer m.Close()
		var all sync.WaitGroup
		start := make(chan struct{})
		for i := range counts {
			h := open(c)
			y := must(dense.Zeros[int32](h, 1))
			all.Go(func() {
				<-start
				must(0, m.Kernel("count", nil).Launch(h, oneBlock(1), kernel.Out(y)))
				counts[i] = must(y.At(h, 0))
			})
		}
		close(start)
		all.Wait()
		if slices.Sort(counts); len(slices.Compact(slices.Clone(counts))) < len(counts) {
			c.Errorf("the launches saw several counters: %v", counts)
		}
	})
}

func TestQueuedWorkOutlivesItsTensorsAndItsModule(t *testing.T) {
	gputest.RunWith(t, onGPU, func(c *gputest.Case) {
		const cycles = int64(1e8)
		m, owner, y := kernel.NewModule(ptx), open(c), out(c, 0)
		x := must(dense.FromSlice(owner, []float32{3}, 1))
		c.Must(errors.Join(owner.Sync(), m.Kernel("late", nil).Launch(c.H, oneBlock(1), kernel.Out(y), kernel.In(x), cycles), x.Close()))
		must(dense.FromSlice(owner, []float32{float32(math.NaN())}, 1)) // This gets the memory of x.
		c.Must(m.Close())
		gputest.Equal(c, y, []float64{3})
	})
}

func TestARecordingOutlivesItsTensorsAndItsModule(t *testing.T) {
	for _, debug := range []bool{false, true} {
		gputest.RunWith(t, handle.Options{Debug: debug}, func(c *gputest.Case) {
			m, y, x := kernel.NewModule(ptx), out(c, 0), must(dense.FromSlice(c.H, []float32{3}, 1))
			add := func(h *handle.Handle, x tensor) error {
				return m.Kernel("axpb", axpbOnCPU).Launch(h, oneBlock(1), kernel.InOut(y), float32(2), kernel.In(x), kernel.In(y), int32(1))
			}
			recording := must(c.H.Capture(func(h *handle.Handle) error { return errors.Join(add(h, x), x.Close(), m.Close()) }))
			other := must(dense.FromSlice(c.H, []float32{100}, 1))
			defer other.Close()
			wantError(c, add(c.H, other), handle.ErrClosed, "the module is closed")
			gputest.Equal(c, y, []float64{0})
			c.Must(errors.Join(recording.Replay(), recording.Replay(), recording.Close()))
			gputest.Equal(c, y, []float64{12})
		})
	}
}

// Loading and unloading must not spoil the capture of another goroutine.
func TestGoroutinesLoadCaptureAndUnload(t *testing.T) {
	gputest.Run(t, func(c *gputest.Case) {
		const rounds = 10
		var all sync.WaitGroup
		for range 4 {
			h := open(c)
			y := must(dense.Zeros[float32](h, 1))
			all.Go(func() {
				for range rounds {
					m := kernel.NewModule(ptx)
					k := m.Kernel("increment", func(y []float32, _ int64) { y[0]++ })
					recording, err := h.Capture(func(h *handle.Handle) error { return k.Launch(h, oneBlock(1), kernel.InOut(y), int64(1)) })
					if err := errors.Join(err, recording.Replay(), recording.Close(), m.Close()); err != nil {
						c.Error(err)
					}
				}
				if got, err := y.At(h, 0); got != rounds {
					c.Errorf("got %v and %v, want %d", got, err, rounds)
				}
			})
		}
		all.Wait()
	})
}
