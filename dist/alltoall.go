package dist

import (
	"fmt"

	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/internal/errs"
	"github.com/edgewise-go/edgewise/internal/job"
	"github.com/edgewise-go/edgewise/internal/num"
)

// AllToAll sends parts[r] to rank r, and returns what each rank has sent to this one, in new
// slices. The parts can have any lengths, and the receivers need not know them.
//
// It is for data on the host, which MPI carries whatever devices the ranks have. It returns
// when the data have arrived, and is no part of any recording.
func AllToAll[T dense.Elem](parts [][]T, g *Group) ([][]T, error) {
	const name = "dist.AllToAll"
	if len(parts) != g.Size() {
		return nil, errs.In(name, errs.Shape("there are %d parts, and the group has %d ranks", len(parts), g.Size()))
	}
	received, err := job.AllToAll(g.job(), fmt.Sprint("AllToAll of ", num.TypeOf[T]()), parts)
	return received, errs.In(name, err)
}
