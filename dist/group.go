package dist

import (
	"github.com/edgewise-go/edgewise/internal/errs"
	"github.com/edgewise-go/edgewise/internal/job"
)

// Group is the ranks of a job. A nil Group is one process.
type Group job.Group

func (g *Group) job() *job.Group { return (*job.Group)(g) }

// Run calls body with the ranks that mpirun or srun has started, or with a group of one
// if neither has, and returns its error. A process that is one of several can call it
// once, and the group ends when it returns. A launcher whose processes could not find each
// other, such as torchrun, is an error.
//
// If body succeeds, Run waits for the other ranks. If it fails or panics they may be
// waiting for this one, so Run leaves without them, and the program should then exit.
// That makes the launcher end the job.
func Run(body func(g *Group) error) error {
	if body == nil {
		return errs.In("dist.Run", errs.Argument("the function is nil"))
	}
	return job.Run(func(g *job.Group) error { return body((*Group)(g)) })
}

// Rank returns the number of this process, from 0.
func (g *Group) Rank() int { return g.job().World().Rank }

// Size returns the number of ranks.
func (g *Group) Size() int { return g.job().World().Size }

// LocalRank returns the number of this process among those of its machine, from 0. It
// is the GPU to take where each rank sees them all.
func (g *Group) LocalRank() int { return g.job().World().LocalRank }
