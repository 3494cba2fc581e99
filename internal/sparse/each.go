package sparse

import (
	"github.com/edgewise-go/edgewise/internal/driver/cuda"
	"github.com/edgewise-go/edgewise/internal/num"
)

//cuda:shared
const eachThreads = 256

// EachOf is the grid of a kernel that has a thread for each of n things.
func EachOf(n int) cuda.Grid {
	return cuda.Grid{Blocks: num.CeilDiv(n, eachThreads), Threads: eachThreads}
}

// eachAfter is [EachOf] for a kernel that starts with awaitPriorGrid.
func eachAfter(n int) cuda.Grid {
	grid := EachOf(n)
	grid.Dependent = true
	return grid
}
