package sample

import (
	"cmp"
	"fmt"
	"slices"
	"sort"

	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/dist"
	"github.com/edgewise-go/edgewise/internal/core"
	"github.com/edgewise-go/edgewise/internal/errs"
	"github.com/edgewise-go/edgewise/internal/job"
	"github.com/edgewise-go/edgewise/internal/num"
)

// FromShards joins the features that the ranks of g have, so that no machine needs to hold them all.
// The rows of rank 0 come first, then those of rank 1, and so on. All ranks call it, with dense features
// on the host, of one width and with any number of rows. The result borrows own, and the caller closes it.
//
// To fetch rows is then a collective of package dist, in which each rank asks for its own nodes, or for
// none. So all ranks call [Features.Gather] and [Infer] together, and take the same batches from a [Loader],
// which they may leave early at the same batch. A batch's rows are fetched at its turn, by the goroutine
// of the loop, so the loop's body can make other collective calls. If a rank cannot read a row, all get its error.
func FromShards[T dense.Float](own *Features[T], g *dist.Group) (*Features[T], error) {
	const name = "sample.FromShards"
	err := own.whileOpen(func() error {
		if own.read == nil || own.matrix != nil {
			return errs.Argument("a shard must be dense and on the host: from FromSlice, MapFile or FromFunc")
		}
		return nil
	})
	if err != nil {
		return nil, errs.In(name, err)
	}
	if g.Size() == 1 {
		return own.borrowed(), nil
	}
	s := &shards[T]{group: (*job.Group)(g), own: own}
	if s.starts, err = s.group.Starts(fmt.Sprintf("FromShards of %d %v", own.width, num.TypeOf[T]()), own.nodes); err != nil {
		return nil, errs.In(name, err)
	}
	return newFeatures(name, nil, &Features[T]{nodes: s.starts[g.Size()], width: own.width, bring: s.bring, group: s.group, lender: own})
}

// shards are features of which each rank has a range of rows.
type shards[T dense.Float] struct {
	group  *job.Group
	own    *Features[T]
	starts []int // the first row of each rank, and then the number of rows
}

// roundBytes is about the most that a rank sends, and receives, in one round of a fetch.
var roundBytes = 8 << 20

func (s *shards[T]) bring(c *core.Call, nodes []int32) core.Array {
	c.Immediate("fetching features from other ranks")
	array, rows := c.Alloc(num.TypeOf[T](), len(nodes), s.own.width)
	switch {
	case c.Err() != nil:
	case c.GPU() == nil:
		c.Fail(s.fetch(core.Slice[T](rows), nodes))
	default:
		values := make([]T, rows.Len())
		c.Fail(s.fetch(values, nodes))
		core.Upload(c, rows, values)
	}
	return array
}

// fetch tells each rank which of its rows this one wants, and then they all send those. A
// rank that all the others ask would need much memory to answer at once, so that goes in rounds.
func (s *shards[T]) fetch(dst []T, nodes []int32) error {
	ranks, width := s.group.World().Size, s.own.width
	// A request starts with the length of its rank's longest, from which all know the rounds.
	requests, places := make([][]int32, ranks), make([][]int32, ranks)
	for rank := range requests {
		requests[rank] = []int32{0}
	}
	longest := 0
	for place, node := range nodes {
		owner := sort.SearchInts(s.starts, int(node)+1) - 1
		requests[owner], places[owner] = append(requests[owner], node-int32(s.starts[owner])), append(places[owner], int32(place))
		longest = max(longest, len(places[owner]))
	}
	for _, request := range requests {
		request[0] = int32(longest)
	}
	asked, err := job.AllToAll(s.group, fmt.Sprintf("fetching rows of %v features of width %d, sharded at %v", num.TypeOf[T](), width, s.starts), requests)
	if err != nil {
		return err
	}
	for rank, request := range asked {
		longest, asked[rank] = max(longest, int(request[0])), request[1:]
	}

	var failure error
	most := roundBytes/ranks/max(s.own.bytes(1), 1) + 1
	sent, received := make([][]T, ranks), make([][]T, ranks)
	for done := 0; done < longest; done += most {
		part := func(list []int32) []int32 { return list[min(done, len(list)):min(done+most, len(list))] }
		for rank := range ranks {
			sent[rank], received[rank] = resized(sent[rank], len(part(asked[rank]))*width), resized(received[rank], len(part(places[rank]))*width)
			if failure == nil { // The others are waiting, so the rounds go on.
				failure = s.own.readAll(sent[rank], part(asked[rank]))
			}
		}
		if err := job.Exchange(s.group, received, sent); err != nil {
			return cmp.Or(failure, err)
		}
		for rank, rows := range received {
			for i, place := range part(places[rank]) {
				copy(dst[int(place)*width:][:width], rows[i*width:])
			}
		}
	}
	return s.group.FirstError(failure)
}

func resized[T any](buffer []T, length int) []T { return slices.Grow(buffer[:0], length)[:length] }
