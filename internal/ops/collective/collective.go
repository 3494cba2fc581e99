// Package collective carries tensors between the ranks of a job: by MPI between CPUs, and by
// NCCL between GPUs. Its functions trust their arguments.
package collective

import (
	"fmt"

	"github.com/edgewise-go/edgewise/internal/core"
	"github.com/edgewise-go/edgewise/internal/driver/cuda"
	"github.com/edgewise-go/edgewise/internal/job"
)

// Op is a way to join the elements of the ranks.
type Op int

// These are the values of dist.Op too.
const (
	Sum Op = iota
	Max
	Min
)

// Transport queues collectives on contiguous views of one type.
type Transport interface {
	AllReduce(c *core.Call, dst, x core.View, op Op)
	Broadcast(c *core.Call, x core.View, root int)
	AllGather(c *core.Call, dst, x core.View)
	// AllToAll sends the rows of the matrix x to the ranks in turn, and fills those of dst from
	// the ranks in turn. Each pair of ranks agrees on its counts.
	AllToAll(c *core.Call, dst core.View, receives []int, x core.View, sends []int)
}

// Meet queues the check that all of several ranks are at one step, and returns what carries it.
func Meet(c *core.Call, g *job.Group, step string) Transport {
	link, device := Transport(overMPI{g.World()}), "cpu"
	if gpu := c.GPU(); gpu != nil {
		communicator, err := g.Connect(gpu)
		c.Fail(err)
		link, device = overNCCL{communicator}, "cuda"
	}
	step = fmt.Sprintf("%s on %s", step, device)
	c.Queue(func(cuda.Stream) error { return g.Meet(step) })
	return link
}

// parts cuts a matrix into runs of so many rows.
func parts[P any](x core.View, counts []int, part func(core.View) P) []P {
	list, at := make([]P, len(counts)), 0
	for i, n := range counts {
		list[i], at = part(x.With(x.Narrow(0, at, at+n))), at+n
	}
	return list
}
