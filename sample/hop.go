package sample

import (
	"math"
	"math/bits"
	"slices"

	"github.com/edgewise-go/edgewise/dense"
)

// hop is the rule by which the targets of a block draw. hop.cuh draws the same on a GPU.
type hop struct {
	key                uint64
	fanout             int32
	keepLoops, rescale bool
	_                  [2]byte
}

// scramble returns word n of the SplitMix64 sequence that starts at key.
func scramble(key, n uint64) uint64 {
	z := key + (n+1)*0x9e3779b97f4a7c15
	z = (z ^ z>>30) * 0xbf58476d1ce4e5b9
	z = (z ^ z>>27) * 0x94d049bb133111eb
	return z ^ z>>31
}

// below returns a number under n, from word i of a key's sequence.
func below(n int32, key uint64, i int) int32 {
	number, _ := bits.Mul64(scramble(key, uint64(i)), uint64(n))
	return int32(number)
}

// mostDrawn returns a fan-out as a count, which for All is above every degree.
func mostDrawn(fanout int) int32 { return int32(min(uint(fanout), math.MaxInt32)) }

// choice is what a node draws from in one relation: the entries from first on, but for some that it skips.
type choice struct {
	word           uint64 // starts its random sequence
	first          int64
	others, drawn  int32 // how many entries there are to draw from, and how many are taken
	skipped, loops int32 // how many; the loops that are kept are among the skipped
}

// chooser has the choices of some consecutive targets of a hop.
type chooser[T dense.Float] struct {
	*adjacency[T]
	*request
	hop
	number int // of the hop

	choices []choice
	special []int64 // for each choice in turn, the entries that it skips, rising, and then its loops
}

// choose adds the choices of a target, and returns how many entries they take.
func (c *chooser[T]) choose(r *reach, row int) (length int32) {
	node := r.nodes[row]
	for lo, last := c.offsets[node], c.offsets[node+1]; lo < last; {
		relation, end := c.relationAt(lo, last)
		hi := end
		if r.times != nil {
			hi = c.before(lo, end, r.times[row])
		}
		next, fanout := choice{word: scramble(c.key, uint64(relation)<<32|uint64(node)), first: lo}, c.fanout
		if c.keepLoops || c.hidden != nil {
			next.skipped, next.loops = c.skip(r.nodes[row:row+1], lo, hi)
		}
		if own := c.fanoutOf[int(relation)]; own != nil {
			fanout = mostDrawn(own[c.number])
		}
		next.others = max(int32(hi-lo)-next.skipped, 0)
		next.drawn = min(next.others, fanout)
		c.choices, length, lo = append(c.choices, next), length+next.drawn+next.loops, end
	}
	return length
}

// skip adds the special entries of a node, which sees those from lo to hi, and counts them.
func (c *chooser[T]) skip(node []int32, lo, hi int64) (skipped, loops int32) {
	from, _ := slices.BinarySearch(c.hidden, lo)
	to, _ := slices.BinarySearch(c.hidden, hi)
	start, hidden := len(c.special), c.hidden[from:to]
	c.special = append(c.special, hidden...)
	kept := len(c.special)
	if c.keepLoops {
		c.special = c.from(c.special, lo, hi, node)
		c.special = c.special[:kept+len(slices.DeleteFunc(c.special[kept:], func(loop int64) bool {
			_, found := slices.BinarySearch(hidden, loop)
			return found
		}))]
	}
	end := len(c.special)
	if c.special = append(c.special, c.special[kept:]...); start < kept && kept < end {
		slices.Sort(c.special[start:end])
	}
	return int32(end - start), int32(end - kept)
}

// drawer draws for one choice after another.
type drawer struct {
	choice
	skips        []int64
	places, work []int32
	ranks        []uint64
}

// entry returns the one at a place among the others.
func (d *drawer) entry(place int32) int64 {
	e := d.first + int64(place)
	lo, hi := 0, len(d.skips)
	for lo < hi { // It follows the skipped entries that have no more others before them.
		if mid := (lo + hi) / 2; d.skips[mid]-int64(mid) > e {
			hi = mid
		} else {
			lo = mid + 1
		}
	}
	return e + int64(lo)
}

// draw sets the places of the entries that the choice takes beside its loops. Key is that of the hop.
func (d *drawer) draw(method Method, key uint64, sources []int32) {
	switch d.places = d.places[:0]; {
	case d.drawn == 0:
	case d.drawn == d.others || method == Recent:
		for place := d.others - d.drawn; place < d.others; place++ {
			d.places = append(d.places, place)
		}
	case method == LABOR:
		d.lowestRanked(key, sources)
	default:
		d.shuffle()
	}
}

// shuffle takes the first places after a Fisher–Yates shuffle.
func (d *drawer) shuffle() {
	swap := func(i int32) int32 { return i + below(d.others-i, d.word, int(i)) }
	places, work := d.places, d.work[:0]
	if drawn := int(d.drawn); drawn*drawn/2 <= int(d.others)+64 { // Following each back through the swaps is then less work.
		for i := range d.drawn {
			place := swap(i)
			work = append(work, place)
			for earlier := i - 1; earlier >= 0; earlier-- {
				if work[earlier] == place {
					place = earlier
				}
			}
			places = append(places, place)
		}
	} else {
		for i := range d.others {
			work = append(work, i)
		}
		for i := range d.drawn {
			place := swap(i)
			places, work[place] = append(places, work[place]), work[i]
		}
	}
	d.places, d.work = places, work
}

// lowestRanked takes the places whose sources have the lowest random ranks, which all targets
// of the hop share. An edge that repeats has a rank for each time that it is listed.
func (d *drawer) lowestRanked(key uint64, sources []int32) {
	ranks, limit := d.ranks[:0], uint64(math.MaxUint64) // A rank has its place in its lower half.
	cut := func() {
		slices.Sort(ranks)
		ranks = ranks[:d.drawn]
		limit = ranks[d.drawn-1]
	}
	counter := uint64(math.MaxUint64)
	for place := range d.others {
		if source := uint32(sources[d.entry(place)]); source == uint32(counter) {
			counter += 1 << 32
		} else {
			counter = uint64(source)
		}
		if rank := scramble(key, counter)&^math.MaxUint32 | uint64(place); rank < limit {
			if ranks = append(ranks, rank); len(ranks) == 2*int(d.drawn) {
				cut()
			}
		}
	}
	cut()
	for _, rank := range ranks {
		d.places = append(d.places, int32(rank))
	}
	d.ranks = ranks
}
