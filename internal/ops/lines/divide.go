package lines

import (
	"math/bits"

	"github.com/edgewise-go/edgewise/internal/core"
	"github.com/edgewise-go/edgewise/internal/num"
)

// The figures were measured on an H200.
const (
	smallBlock = 128 // threads, for teams within a warp
	usualBlock = 256
	fewBlocks  = 128     // leave part of a large card idle
	heldRounds = 4       // fit in the registers and shared memory of an SM that is full
	mostRounds = 1 << 14 // keep the places within a piece in 32 bits
)

// division is how the threads of walk.cuh share the work.
type division struct {
	// Of a thread's access: its bytes, and the lines that it reaches. A round has depth accesses.
	bytes, spans, depth int
	// items is the lines in units of spans, and accesses is how many an item takes.
	items, accesses int
	// A team has so many lanes for each of across adjacent items.
	across, lanes  int
	rounds, pieces int
	clustered      bool // the pieces of an item are a cluster
}

func (d division) team() int { return d.across * d.lanes }

func (d division) threads() int {
	if d.team() <= warp {
		return smallBlock
	}
	return d.team()
}

// groups returns the blocks for a piece.
func (d division) groups() int { return num.CeilDiv(d.items, d.threads()/d.lanes) }

func powerOfTwo(atLeast int) int { return 1 << bits.Len(uint(atLeast-1)) }

// divide shares out w, whose threads follow the memory of first.
func (w *Work) divide(access Access, first core.View, clusters bool) division {
	const lineBytes = 128 // of a cache
	pack := packBytes / first.Type.Size()
	d := division{bytes: first.Type.Size(), spans: 1, depth: narrowDepth, items: w.count(), accesses: first.Size(-1), across: 1, pieces: 1}
	switch access {
	case Along:
		d.bytes, d.depth, d.accesses = packBytes, wideDepth/len(w.Inputs), d.accesses/pack
	case Across:
		d.bytes, d.depth, d.spans, d.items = packBytes, wideDepth/len(w.Inputs), pack, d.items/pack
		d.across = powerOfTwo(min(first.Size(-2)/pack, lineBytes/packBytes))
	default:
		d.across = powerOfTwo(min(interleaved(first), warp))
	}
	lanes := w.lanesFor(d)
	if access == Along && ragged(first) {
		lanes = max(lanes, edgeLanes(first))
	}
	d.spread(lanes, 1)

	if !w.Folds || !w.Maps {
		if d.team() > usualBlock {
			d.cut()
		}
		return d
	}

	// A cluster holds more than a block, and spreads a few lines over more SMs.
	const clusterSize, clusterRounds = 8, 6 // The size is the most that every card with clusters has.
	long, few := d.rounds > heldRounds, d.groups() < fewBlocks
	if cluster := d; clusters && d.team() > 2*usualBlock && (long || few) {
		cluster.spread(lanes, min(num.CeilDiv(lanes*d.across, usualBlock), clusterSize))
		if cluster.clustered = true; cluster.rounds <= clusterRounds {
			return cluster
		}
	}
	// Other pieces cost a second launch.
	if long && few || d.rounds > mostRounds {
		d.cut()
	}
	return d
}

// lanesFor returns the lanes that an item should have. A few rounds for each lane share the
// cost of merging the lanes, where there is work for enough threads.
func (w *Work) lanesFor(d division) int {
	const enoughThreads = 1 << 18
	lanes := num.CeilDiv(d.accesses, d.depth) // for one round
	rounds := min(heldRounds, num.CeilDiv(lanes*d.items, enoughThreads))
	if d.across > 1 {
		return num.CeilDiv(lanes, rounds)
	}
	fewest := 8 // Fewer lanes would move too little of a line at a time.
	if w.Maps {
		fewest = 16
	}
	if rounds = min(rounds, num.CeilDiv(lanes, fewest)); rounds == 1 || !w.Maps || lanes > mostThreads {
		return num.CeilDiv(lanes, rounds)
	}
	// A small stash leaves more to L1. Within a warp, a third round is better than idle lanes.
	if third := powerOfTwo(num.CeilDiv(lanes, 3)); third <= warp {
		return max(third, fewest)
	}
	return num.CeilDiv(lanes, 2)
}

// spread gives an item about so many lanes, in so many blocks.
func (d *division) spread(lanes, pieces int) {
	lanes = num.CeilDiv(lanes, pieces)
	if d.lanes = powerOfTwo(lanes); d.team() > warp {
		d.lanes = min(num.CeilDiv(lanes*d.across, warp)*warp, mostThreads) / d.across
	}
	d.pieces, d.rounds = pieces, num.CeilDiv(d.accesses, pieces*d.lanes*d.depth)
}

// cut splits the items into enough pieces to fill a large card once, and no more than the
// last block merges quickly.
func (d *division) cut() {
	const cardThreads, fewestLanes, fewestRounds, mergedByLane = 1 << 17, 16, 2, 64
	d.lanes = max(usualBlock/d.across, fewestLanes)
	all := num.CeilDiv(d.accesses, d.lanes*d.depth)
	pieces := min(num.CeilDiv(cardThreads, d.team()*d.groups()), mergedByLane*d.lanes/d.spans)
	d.rounds = min(max(num.CeilDiv(all, pieces), fewestRounds), all, mostRounds)
	d.pieces = num.CeilDiv(all, d.rounds)
}
