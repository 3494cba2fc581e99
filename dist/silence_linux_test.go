package dist_test

import (
	"cmp"
	"os"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/edgewise-go/edgewise/dist"
	"github.com/edgewise-go/edgewise/gputest"
	"github.com/edgewise-go/edgewise/handle"
	"github.com/edgewise-go/edgewise/internal/testing/mpitest"
)

// On a GPU the replay is queued at once, and it is NCCL's kernel that waits for the other rank.
func TestASilentRankEndsTheWait(t *testing.T) {
	t.Parallel()
	gputest.Run(t, func(c *gputest.Case) {
		if !mpitest.InJob() {
			job := mpitest.Command(c, 2, c.Name())
			job.Env = append(job.Env, "EDGEWISE_RANK_TIMEOUT=3s")
			if output, err := job.CombinedOutput(); err == nil || !strings.Contains(string(output), "the wait ends with: ") || !strings.Contains(string(output), "rank 1 has not answered") {
				c.Errorf("the job ends with %v:\n%s", err, output)
			}
			return
		}
		c.Must(dist.Run(func(g *dist.Group) error {
			x := gputest.Output[float32](c, gputest.Contiguous, []float64{1}, 1)
			sum, err := c.H.Capture(func(h *handle.Handle) error { return dist.AllReduce(h, x, x, g, dist.Sum) })
			c.Must(err)
			if c.Must(cmp.Or(sum.Replay(), c.H.Sync())); g.Rank() == 1 {
				c.Must(syscall.Kill(os.Getpid(), syscall.SIGSTOP))
				time.Sleep(time.Minute) // The signal need not have arrived.
			}
			if err = cmp.Or(sum.Replay(), c.H.Sync()); err != nil {
				c.Log("the wait ends with:", err)
			}
			return err
		}))
	})
}
