package handle_test

import (
	"errors"
	"math"
	"math/rand/v2"
	"runtime"
	"runtime/debug"
	"testing"
	"time"

	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/gputest"
	"github.com/edgewise-go/edgewise/handle"
)

func TestThePoolsFigures(t *testing.T) {
	gputest.Run(t, func(c *gputest.Case) {
		h := open(c, 0)
		expect := func(want handle.MemoryStats) {
			if c.Helper(); h.Memory() != want {
				c.Errorf("got %+v, want %+v", h.Memory(), want)
			}
		}
		filled(c, h, 1, 0)
		c.Must(filled(c, h, 1024, 0).Close())
		expect(handle.MemoryStats{InUse: 512, Peak: 4608, Reserved: 4608, Allocations: 2})
		c.Must(filled(c, h, 1000, 0).Close())
		h.ResetPeak()
		c.Must(h.Trim())
		expect(handle.MemoryStats{InUse: 512, Peak: 512, Reserved: 512, Allocations: 2})
	})
}

func TestTheMemoryLimit(t *testing.T) {
	gputest.Run(t, func(c *gputest.Case) {
		h := open(c, 1<<20)
		x := filled(c, h, 1<<17, 1)
		_, err := dense.Zeros[float32](h, 1<<18)
		wantError(c, err, handle.ErrOutOfMemory, "dense.Zeros: 1048576 bytes are asked for, 524288 are in use, and the limit is 1048576")
		_, err = x.Broadcast(1<<30, 1<<17).ToSlice(h)
		wantError(c, err, handle.ErrOutOfMemory, "the limit is 1048576")
		wantAll(c, h, x, 1)
		c.Must(x.Close())
		wantAll(c, h, filled(c, h, 1<<18, 2), 2) // It fits only if the pool lets go of x's block.
	})
}

func TestWarmStepsAllocateNothingWithoutTheCollector(t *testing.T) {
	defer debug.SetGCPercent(debug.SetGCPercent(-1))
	gputest.Run(t, func(c *gputest.Case) {
		x, total := gputest.Input[float32](c, gputest.OddPitch, nil, 9, 5), gputest.Output[float32](c, gputest.Contiguous, nil)
		steps := 1000
		if testing.Short() {
			steps = 20
		}
		var warm handle.MemoryStats
		for step := 1; step <= steps; step++ {
			y, err := dense.Clone(c.H, x)
			c.Must(err)
			c.Must(dense.Sum(c.H, total, y.Slice(1, 0, 3)))
			if c.Must(y.Close()); step == 10 {
				warm = c.H.Memory()
			}
		}
		if got := c.H.Memory(); got != warm {
			c.Errorf("step %d has %+v, and step 10 had %+v", steps, got, warm)
		}
	})
}

// collectUntil runs the collector until the cleanups have made done true.
func collectUntil(c *gputest.Case, done func() bool) {
	c.Helper()
	for deadline := time.Now().Add(time.Minute); !done(); time.Sleep(time.Millisecond) {
		if runtime.GC(); time.Now().After(deadline) {
			c.Fatal("the memory never came back")
		}
	}
}

func TestTheCollectorFreesWhatIsNeverClosed(t *testing.T) {
	gputest.Run(t, func(c *gputest.Case) {
		h := open(c, 0)
		view := filled(c, h, 128, 1).Slice(0, 1, 100)
		func() {
			y := filled(c, h, 256, 2)
			record(c, h, func(h *handle.Handle) error { return dense.Fill(h, y, 3) })
		}()
		collectUntil(c, func() bool { return h.Memory().InUse <= 512 })
		filled(c, h, 128, math.NaN())
		wantAll(c, h, view, 1)
		collectUntil(c, func() bool { return h.Memory().InUse == 0 })
	})
}

func TestATensorKeepsItsHandleFromTheCollector(t *testing.T) {
	gputest.Run(t, func(c *gputest.Case) {
		h, err := handle.New(handle.Options{Device: c.H.Backend()})
		c.Must(err)
		x := filled(c, h, 4, 1)
		c.Must(h.Sync())
		watched := open(c, 0)
		for range 3 { // Each round of cleanups could have closed h.
			filled(c, watched, 1, 0)
			collectUntil(c, func() bool { return watched.Memory().InUse == 0 })
		}
		wantAll(c, c.H, x, 1)
	})
}

func TestASliceMayBeReusedAtOnce(t *testing.T) {
	gputest.Run(t, func(c *gputest.Case) {
		h, data := open(c, 0), make([]float32, 400_000) // Three of these wrap round the staging memory.
		stall(c, h)
		var all []tensor
		for round := range 4 {
			for i := range data {
				data[i] = float32(round)
			}
			x, err := dense.FromSlice(h, data, len(data))
			c.Must(err)
			all = append(all, x)
		}
		clear(data)
		for round, x := range all {
			wantAll(c, h, x, float32(round))
		}
	})
}

func TestALimitPastTheMachineIsNoPromise(t *testing.T) {
	gputest.RunWith(t, handle.Options{MemoryLimit: math.MaxInt64}, func(c *gputest.Case) {
		_, err := dense.Zeros[float32](c.H, 1<<25, 1<<25)
		wantError(c, err, handle.ErrOutOfMemory, "4503599627370496 bytes are asked for")
	})
}

func TestThePoolStaysNearItsPeakWhenSizesVary(t *testing.T) {
	gputest.Run(t, func(c *gputest.Case) {
		random := rand.New(rand.NewPCG(1, 2))
		for name, size := range map[string]func(step int) int{
			"growing":   func(step int) int { return (step + 1) << 13 },
			"shrinking": func(step int) int { return (100 - step) << 13 },
			"random":    func(int) int { return 1 + random.IntN(100<<13) },
		} {
			h, most := open(c, 0), int64(0)
			for step := range 100 {
				x, y := filled(c, h, size(step), 1), filled(c, h, size(step)/3, 2)
				c.Must(errors.Join(x.Close(), y.Close()))
				most = max(most, h.Memory().Reserved)
			}
			if peak := h.Memory().Peak; most > 2*peak {
				c.Errorf("with %s sizes the pool has reserved %d bytes for a peak of %d", name, most, peak)
			}
		}
	})
}

func TestThePoolSplitsAndJoinsBlocks(t *testing.T) {
	gputest.Run(t, func(c *gputest.Case) {
		h := open(c, 0)
		c.Must(filled(c, h, 4096, 0).Close())
		parts := []tensor{filled(c, h, 1024, 1), filled(c, h, 2048, 2), filled(c, h, 1024, 3)}
		for _, i := range []int{0, 2, 1} {
			wantAll(c, h, parts[i], float32(i+1))
			c.Must(parts[i].Close())
		}
		wantAll(c, h, filled(c, h, 4096, 4), 4)
		if m := h.Memory(); m.Allocations != 1 || m.Reserved != 4*4096 {
			c.Errorf("the pool has %+v, want one block", m)
		}
	})
}

func TestASmallTensorDoesNotPinALargeBlock(t *testing.T) {
	gputest.Run(t, func(c *gputest.Case) {
		h := open(c, 1<<20)
		c.Must(filled(c, h, 1<<17, 0).Close())
		kept := filled(c, h, 1<<14, 1)
		filled(c, h, 7<<15, 2)
		wantAll(c, h, kept, 1)
	})
}

// Steps of many sizes may cost a few rounds of allocation, and then none.
func TestARepeatedStepStopsAllocating(t *testing.T) {
	gputest.Run(t, func(c *gputest.Case) {
		for seed := range uint64(5) {
			h, warm := open(c, 0), int64(0)
			for step := range 12 {
				random, live := rand.New(rand.NewPCG(seed, 0)), make([]tensor, 8)
				for range 60 {
					i := random.IntN(len(live))
					c.Must(live[i].Close())
					live[i] = filled(c, h, int(math.Exp2(7+11*random.Float64())), 0)
				}
				for _, x := range live {
					c.Must(x.Close())
				}
				if step == 7 {
					warm = h.Memory().Allocations
				}
			}
			if now := h.Memory().Allocations; now != warm {
				c.Errorf("seed %d has made %d allocations after 8 steps, and %d after 12", seed, warm, now)
			}
		}
	})
}
