// Package job is what dist.Group is defined over: the processes that a launcher has
// started, and the ways in which they come to one decision.
package job

import (
	"cmp"
	"os"
	"sync"
	"sync/atomic"

	"github.com/edgewise-go/edgewise/internal/driver/cuda"
	"github.com/edgewise-go/edgewise/internal/driver/mpi"
	"github.com/edgewise-go/edgewise/internal/driver/nccl"
	"github.com/edgewise-go/edgewise/internal/errs"
)

// Group is the processes of a job. Nil and the zero value are one process.
type Group struct {
	world *mpi.World

	mu            sync.Mutex
	communicators map[*cuda.Device]*nccl.Communicator
}

var alone = &mpi.World{Size: 1, LocalSize: 1}

// World returns the place of this process. Its methods need more than one.
func (g *Group) World() *mpi.World {
	if g == nil {
		return alone
	}
	return cmp.Or(g.world, alone)
}

// Alone tells whether there is one process.
func (g *Group) Alone() bool { return g.World().Size == 1 }

// Run joins the launcher's job for the length of body. It waits for the others only
// if body succeeds or its error is shared, as they may else be waiting for this rank.
func Run(body func(*Group) error) error {
	g, err := join()
	switch {
	case err != nil:
		return errs.In("dist.Run", err)
	case g.Alone():
		return body(g)
	}
	defer g.world.Abandon()
	if err = body(g); err != nil && !IsShared(err) {
		return err
	}
	ending := g.Meet("the end of dist.Run")
	if ending == nil {
		ending = g.world.End()
	}
	return cmp.Or(err, errs.In("dist.Run", ending))
}

var joined atomic.Bool

func join() (*Group, error) {
	size, err := launched(os.Getenv, processGroup())
	switch {
	case err != nil || size == 1:
		return new(Group), err
	case joined.Swap(true):
		return nil, errs.Argument("a process can join its job only once")
	}
	world, err := mpi.Begin()
	if err != nil {
		return nil, err
	}
	if size > 0 && world.Size != size {
		world.Abandon()
		return nil, errs.Device("the launcher started %d processes, and MPI sees %d: put the library of the launcher's own Open MPI first in LD_LIBRARY_PATH", size, world.Size)
	}
	return &Group{world: world, communicators: map[*cuda.Device]*nccl.Communicator{}}, nil
}
