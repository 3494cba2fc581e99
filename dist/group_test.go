package dist_test

import (
	"errors"
	"fmt"
	"runtime"
	"strings"
	"testing"

	"github.com/edgewise-go/edgewise/dist"
	"github.com/edgewise-go/edgewise/gputest"
	"github.com/edgewise-go/edgewise/handle"
	"github.com/edgewise-go/edgewise/internal/testing/mpitest"
)

func TestOtherLaunchers(t *testing.T) {
	for _, test := range []struct{ variable, value, want string }{
		{"OMPI_COMM_WORLD_SIZE", "1", ""},
		{"SLURM_STEP_NUM_TASKS", "1", ""},
		{"SLURM_STEP_NUM_TASKS", "4", "--mpi=pmix"},
		{"PMI_SIZE", "4", "Open MPI 4 or 5"},
		{"WORLD_SIZE", "4", "torchrun"},
	} {
		t.Run(test.variable, func(t *testing.T) {
			t.Setenv("RANK", "0")
			t.Setenv(test.variable, test.value)
			ranks := 0
			err := dist.Run(func(g *dist.Group) error { ranks = g.Size(); return nil })
			if test.want == "" && (err != nil || ranks != 1) || test.want != "" && (ranks != 0 || !strings.Contains(fmt.Sprint(err), test.want)) {
				t.Errorf("with %s it has %d ranks, and gives %v", test.value, ranks, err)
			}
		})
	}
}

// The other rank is in a replay, where on a GPU nothing but the launcher can reach it.
func TestAFailedRankEndsTheJob(t *testing.T) {
	gputest.Run(t, func(c *gputest.Case) {
		for _, test := range []struct {
			name, want string
			fail       func() error
		}{
			{"error", "the disk is full", func() error { return errors.New("the disk is full") }},
			{"panic", "panic: runtime error: invalid memory address", func() error { return *(*error)(nil) }},
		} {
			c.Run(test.name, func(c *gputest.Case) {
				if !mpitest.InJob() {
					if output, err := mpitest.Command(c, 2, c.Name()).CombinedOutput(); err == nil || !strings.Contains(string(output), test.want) {
						c.Errorf("the job ends with %v:\n%s", err, output)
					}
					return
				}
				c.Must(dist.Run(func(g *dist.Group) error {
					x := gputest.Output[float32](c, gputest.Contiguous, []float64{1}, 1)
					sum, err := c.H.Capture(func(h *handle.Handle) error { return dist.AllReduce(h, x, x, g, dist.Sum) })
					if c.Must(err); g.Rank() == 1 {
						return test.fail()
					}
					return errors.Join(sum.Replay(), c.H.Sync())
				}))
			})
		}
	})
}

func TestTheLifeOfAGroup(t *testing.T) {
	gputest.RunWith(t, handle.Options{Device: handle.CPU}, func(c *gputest.Case) {
		x := gputest.Output[int32](c, gputest.Contiguous, []float64{1}, 1)
		var kept *dist.Group
		mpitest.Run(c, 2, func(g *dist.Group) {
			kept = g
			for range 10 { // A goroutine that ends locked takes its thread with it.
				done := make(chan error)
				go func() {
					runtime.LockOSThread()
					done <- dist.AllReduce(c.H, x, x, g, dist.Sum)
				}()
				c.Must(<-done)
			}
			gputest.Equal(c, x, []float64{1024})
		})
		if kept == nil {
			return
		}
		if err := dist.Broadcast(c.H, x, kept, 0); !errors.Is(err, handle.ErrClosed) {
			c.Errorf("after Run a collective gives %v", err)
		}
		if err := dist.Run(func(*dist.Group) error { return nil }); !errors.Is(err, handle.ErrArgument) {
			c.Errorf("a second Run gives %v", err)
		}
	})
}

func TestARankThatLeavesEarlyIsAnError(t *testing.T) {
	gputest.RunWith(t, handle.Options{Device: handle.CPU}, func(c *gputest.Case) {
		if !mpitest.InJob() {
			output, err := mpitest.Command(c, 2, c.Name()).CombinedOutput()
			if err == nil || !strings.Contains(string(output), "rank 1 at the end of dist.Run") {
				c.Errorf("the job ends with %v:\n%s", err, output)
			}
			return
		}
		c.Must(dist.Run(func(g *dist.Group) error {
			if g.Rank() == 1 {
				return nil
			}
			return dist.Broadcast(c.H, gputest.Output[int32](c, gputest.Contiguous, []float64{1}, 1), g, 0)
		}))
	})
}
