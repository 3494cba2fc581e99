package sample

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/dist"
	"github.com/edgewise-go/edgewise/internal/core"
	"github.com/edgewise-go/edgewise/internal/errs"
	"github.com/edgewise-go/edgewise/internal/job"
	"github.com/edgewise-go/edgewise/internal/num"
	"github.com/edgewise-go/edgewise/internal/ops/collective"
	"github.com/edgewise-go/edgewise/internal/ops/indexing"
	"github.com/edgewise-go/edgewise/sample/internal/pinned"
)

// FromShards joins the features that the ranks of g have, so that no machine needs to hold them all.
// The rows of rank 0 come first, then those of rank 1, and so on. All ranks call it, with dense features
// on the host or the device, of one width and with any number of rows. The result borrows own, and the caller closes it.
//
// To fetch rows is then an all-to-all, which NCCL carries between GPUs, and in which each rank asks for its own nodes, or for
// none. So all ranks call [Features.Gather] and [Infer] together, and take the same batches from a [Loader],
// which they may leave early at the same batch. A batch's rows are fetched at its turn, by the goroutine
// of the loop, so the loop's body can make other collective calls. If a rank cannot read a row, all get its error.
func FromShards[T dense.Float](own *Features[T], g *dist.Group) (*Features[T], error) {
	const name = "sample.FromShards"
	err := own.whileOpen(func() error {
		if own.read == nil && own.tensor == nil || own.matrix != nil {
			return errs.Argument("a shard must be dense, of one type of node, and not sharded itself")
		}
		return nil
	})
	if err != nil {
		return nil, errs.In(name, err)
	}
	if g.Size() == 1 {
		return own.borrowed(), nil
	}
	s := &shards[T]{Shards: collective.Shards{Group: (*job.Group)(g)}, own: own}
	if s.Starts, err = s.Group.Starts(fmt.Sprintf("FromShards of %d %v", own.width, num.TypeOf[T]()), own.nodes); err != nil {
		return nil, errs.In(name, err)
	}
	return newFeatures(name, nil, &Features[T]{nodes: s.Rows(), width: own.width, bring: s.bring, group: s.Group, shards: s, lender: own})
}

// shards are features of which each rank has a range of rows.
type shards[T dense.Float] struct {
	collective.Shards
	own *Features[T]
}

// roundBytes is about the most that a rank sends, and receives, in one round of a fetch.
var roundBytes = 32 << 20

func (s *shards[T]) bring(c *core.Call, nodes []int32) core.Array {
	c.Immediate("fetching features from other ranks")
	if c.Err() != nil {
		return core.Array{}
	}
	t, width := num.TypeOf[T](), s.own.width
	most := roundBytes/len(s.Starts)/max(s.own.bytes(1), 1) + 1
	rounds, err := s.Route(fmt.Sprintf("%v features of width %d", t, width), nodes, most)
	if err != nil {
		c.Fail(err)
		return core.Array{}
	}
	// The first round is the largest.
	array, rows := c.Alloc(t, len(nodes), width)
	sent, received := c.Scratch(t, len(rounds[0].Asked), width), c.Scratch(t, rounds[0].Receives(), width)
	var staged []T
	for _, round := range rounds {
		var failure error
		if c.Err() == nil {
			sent = sent.With(sent.Narrow(0, 0, len(round.Asked)))
			failure = s.read(c, sent, round.Asked, &staged)
		}
		if c.Fail(s.Group.FirstError(cmp.Or(failure, c.Err()))); c.Err() != nil { // Or the others would wait for this rank.
			break
		}
		round.Deliver(c, rows, sent, received)
	}
	return array
}

// read sets dst to some of this rank's rows. On their way from the host to a GPU they are in staged.
func (s *shards[T]) read(c *core.Call, dst core.View, rows []int32, staged *[]T) error {
	switch {
	case s.own.tensor != nil:
		indexing.Unique(core.Constant(c, rows)).Gather(c, dst, core.In(c, "the features", s.own.tensor), 0)
		return nil
	case c.GPU() == nil:
		return s.own.readAll(core.Slice[T](dst), rows)
	}
	if gatherer := s.pin(c, pinned.Options{}); gatherer != nil {
		index := c.Scratch(num.Int32, len(rows))
		core.Upload(c, index, rows)
		gatherer.Gather(c, dst, index, nil)
		return gatherer.Close()
	}
	*staged = slices.Grow((*staged)[:0], dst.Len())[:dst.Len()]
	err := s.own.readAll(*staged, rows)
	core.Upload(c, dst, *staged)
	return err
}

// pin is [pinned.Table.Pin] for this rank's rows. With the zero options it shares what a loader has pinned.
func (s *shards[T]) pin(c *core.Call, o pinned.Options) *pinned.Gatherer {
	if s.own.subset != nil {
		return nil
	}
	use, first := o.Use, s.Starts[s.Group.World().Rank]
	if o.Shard = true; use != nil {
		o.Use = func(row int) int64 { return use(first + row) }
	}
	return s.own.table.Pin(c, o)
}
