package kernel

import (
	"math"
	"slices"

	"github.com/edgewise-go/edgewise/internal/errs"
)

// Config is what CUDA writes as <<<Grid, Block, Shared>>>. The limits that all cards share
// are checked on the CPU too.
type Config struct {
	// Grid is the number of blocks along x and, if given, y and z. With a 0 among them nothing runs.
	Grid []int
	// Block is the number of threads in a block along x and, if given, y and z.
	Block []int
	// Shared is a block's dynamic shared memory, in bytes. It may be all that the card has.
	Shared int
}

// These hold on every card that the library accepts.
const mostThreads = 1024

var mostBlocksAlong, mostThreadsAlong = [3]int{math.MaxInt32, 65535, 65535}, [3]int{1024, 1024, 64}

// launchShape is a Config that has been checked.
type launchShape struct {
	grid, block [3]uint32
	shared      int
}

func (s launchShape) empty() bool { return slices.Contains(s.grid[:], 0) }

func (s launchShape) threads() int { return int(s.block[0] * s.block[1] * s.block[2]) }

func (c Config) check() (s launchShape, err error) {
	if s.grid, err = dim3("Grid", c.Grid, 0, mostBlocksAlong); err != nil {
		return s, err
	}
	if s.block, err = dim3("Block", c.Block, 1, mostThreadsAlong); err != nil {
		return s, err
	}
	switch s.shared = c.Shared; {
	case s.threads() > mostThreads:
		return s, errs.Argument("Block is %v, which is %d threads, and the limit is %d", c.Block, s.threads(), mostThreads)
	case s.shared < 0:
		return s, errs.Argument("Shared is %d", s.shared)
	}
	return s, nil
}

func dim3(name string, sizes []int, least int, most [3]int) ([3]uint32, error) {
	dim := [3]uint32{1, 1, 1}
	if len(sizes) == 0 || len(sizes) > len(dim) {
		return dim, errs.Argument("%s is %v, and needs 1 to 3 sizes", name, sizes)
	}
	for axis, size := range sizes {
		if size < least || size > most[axis] {
			return dim, errs.Argument("%s is %v, and its %c must be from %d to %d", name, sizes, "xyz"[axis], least, most[axis])
		}
		dim[axis] = uint32(size)
	}
	return dim, nil
}
