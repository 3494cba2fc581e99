package collective

import (
	"fmt"
	"sort"

	"github.com/edgewise-go/edgewise/internal/core"
	"github.com/edgewise-go/edgewise/internal/job"
	"github.com/edgewise-go/edgewise/internal/ops/indexing"
)

// Shards divides the rows of a table among several ranks, in runs that follow each other.
type Shards struct {
	Group *job.Group
	// Starts has the first row of each rank, and then the number of rows.
	Starts []int
}

// EvenShards gives rank r of R the rows from r·rows/R on.
func EvenShards(g *job.Group, rows int) *Shards {
	ranks := g.World().Size
	s := &Shards{g, make([]int, ranks+1)}
	for rank := range s.Starts {
		s.Starts[rank] = rank * rows / ranks
	}
	return s
}

// Rows returns the number of all rows.
func (s *Shards) Rows() int { return s.Starts[len(s.Starts)-1] }

// Own returns the range of this rank.
func (s *Shards) Own() (lo, hi int) {
	rank := s.Group.World().Rank
	return s.Starts[rank], s.Starts[rank+1]
}

// Round is one all-to-all by which the ranks get rows from their owners.
type Round struct {
	// Asked has the rows that this rank sends, counted from its first.
	Asked []int32

	group           *job.Group
	step            string
	places          []int32 // of the rows that it receives, among those that it wants
	sends, receives []int
}

// Route tells each rank which of its rows this one wants, and returns the rounds that bring them.
// There is at least one, and in each a rank sends another at most so many rows. So one that all
// the others ask needs no more memory than they do. The table is what messages call it.
func (s *Shards) Route(table string, wanted []int32, most int) ([]Round, error) {
	ranks := s.Group.World().Size
	// A request starts with the length of its rank's longest, from which all know the rounds.
	requests, places := make([][]int32, ranks), make([][]int32, ranks)
	for rank := range requests {
		requests[rank] = []int32{0}
	}
	longest := 1
	for place, row := range wanted {
		owner := sort.SearchInts(s.Starts, int(row)+1) - 1
		requests[owner], places[owner] = append(requests[owner], row-int32(s.Starts[owner])), append(places[owner], int32(place))
		longest = max(longest, len(places[owner]))
	}
	for _, request := range requests {
		request[0] = int32(longest)
	}
	step := fmt.Sprintf("fetching rows of %s, sharded at %v", table, s.Starts)
	asked, err := job.AllToAll(s.Group, step, requests)
	if err != nil {
		return nil, err
	}
	for rank, request := range asked {
		longest, asked[rank] = max(longest, int(request[0])), request[1:]
	}
	var rounds []Round
	for done := 0; done < longest; done += most {
		r := Round{group: s.Group, step: step}
		r.Asked, r.sends = window(asked, done, most)
		r.places, r.receives = window(places, done, most)
		rounds = append(rounds, r)
	}
	return rounds, nil
}

// window joins up to so many elements of each list, from the given one on, and counts them.
func window(lists [][]int32, from, most int) (joined []int32, counts []int) {
	for _, list := range lists {
		list = list[min(from, len(list)):]
		list = list[:min(most, len(list))]
		joined, counts = append(joined, list...), append(counts, len(list))
	}
	return joined, counts
}

// Receives returns how many rows this rank gets.
func (r Round) Receives() int { return len(r.places) }

// Deliver sends the rows that were asked for, and puts those that arrive in their places in dst, which
// has a row for each that is wanted. Room is a contiguous matrix with at least [Round.Receives] rows.
func (r Round) Deliver(c *core.Call, dst, asked, room core.View) {
	if c.Err() != nil {
		return
	}
	room = room.With(room.Narrow(0, 0, len(r.places)))
	Meet(c, r.group, r.step).AllToAll(c, room, r.receives, asked, r.sends)
	r.index(c).Scatter(c, dst, room, 0)
}

// Return is the gradient of Deliver: it sends the rows of dy to the ranks that they came from.
func (r Round) Return(c *core.Call, asked, dy core.View) {
	room := c.Scratch(dy.Type, len(r.places), dy.Size(1))
	r.index(c).Gather(c, room, dy, 0)
	Meet(c, r.group, "the gradient of "+r.step).AllToAll(c, asked, r.sends, room, r.receives)
}

func (r Round) index(c *core.Call) indexing.Distinct {
	return indexing.Unique(core.Constant(c, r.places))
}
