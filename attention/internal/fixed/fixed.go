// Package fixed adds float32 terms into sums that many threads share, so that the order of
// the terms does not change a bit. That is so for integers, and the sums are fixed-point.
//
// No one scale suits all terms, so a sum has a bin of 64 bits for every 8 exponents, and a
// term goes whole into one of them. Bin 0 takes no terms, which drops those below 2⁻¹¹⁹. It
// has a flag for each infinity, and NaN sets both.
package fixed

import (
	"math"
	"math/bits"
	"sync/atomic"
	"unsafe"

	"github.com/edgewise-go/edgewise/internal/core"
	"github.com/edgewise-go/edgewise/internal/driver/cuda"
	"github.com/edgewise-go/edgewise/internal/num"
	"github.com/edgewise-go/edgewise/internal/ops/pointwise"
	"github.com/edgewise-go/edgewise/internal/parallel"
)

var fixedKernels cuda.Module

//cuda:shared
const (
	binExponents = 8
	bins         = 256 / binExponents
	lowestUnit   = binExponents - 150 // the exponent of a 1 in bin 1
	hasPlusInf   = 1
	hasMinusInf  = 2
	roundThreads = 128
)

// Sums is a vector of sums, in a call's scratch.
type Sums struct {
	words    core.View // [bin][element], of int64
	elements int
	// A term has at most 31 bits, so 2³² fit a bin. Where there may be more, each loses its last bits.
	lost int
}

// SumsArgs is Sums for a kernel.
//
//cuda:shared
type SumsArgs struct {
	words          cuda.Ptr
	elements, lost uint32
}

//cuda:shared
type roundArgs struct {
	sums SumsArgs
	to   cuda.Ptr
}

// New returns zeros, of which none will get more than so many terms.
func New(c *core.Call, elements, terms int) Sums {
	s := Sums{c.Scratch(num.Float64, bins, elements), elements, max(bits.Len(uint(terms))-32, 0)}
	c.Clear(s.words)
	return s
}

// Args returns s for a kernel.
func (s Sums) Args() SumsArgs { return SumsArgs{s.words.Ptr(), uint32(s.elements), uint32(s.lost)} }

func (s Sums) onHost() []int64 {
	words := core.Slice[float64](s.words)
	return unsafe.Slice((*int64)(unsafe.Pointer(unsafe.SliceData(words))), len(words))
}

// Add adds each term to its element, on the CPU. Any goroutine may call it.
func Add[F num.Native](s Sums, elements []int32, terms []F) {
	words, element, sum := s.onHost(), int32(0), 0.0
	for i, term := range terms {
		if term != 0 && elements[i] != element {
			s.add(words[element:], float32(sum))
			element, sum = elements[i], 0
		}
		sum += float64(term)
	}
	s.add(words[element:], float32(sum))
}

func (s Sums) add(words []int64, term float32) {
	raw := math.Float32bits(term)
	switch exponent := int(raw >> 23 & 255); {
	case exponent == 255 && term > 0:
		atomic.OrInt64(&words[0], hasPlusInf)
	case exponent == 255 && term < 0:
		atomic.OrInt64(&words[0], hasMinusInf)
	case exponent == 255:
		atomic.OrInt64(&words[0], hasPlusInf|hasMinusInf)
	case exponent >= binExponents:
		whole := (int64(raw&0x7fffff|0x800000)<<(exponent%binExponents) + 1<<s.lost>>1) >> s.lost
		if term < 0 {
			whole = -whole
		}
		atomic.AddInt64(&words[exponent/binExponents*s.elements], whole)
	}
}

// Round queues the rounding of the sums into dst, which is float32, in row-major order.
func (s Sums) Round(c *core.Call, dst core.View) {
	staging := pointwise.NewStaging(c)
	defer staging.Finish()
	if dst = staging.Out(dst, num.Float32); c.GPU() != nil {
		grid := cuda.Grid{Blocks: num.CeilDiv(s.elements, roundThreads), Threads: roundThreads}
		core.Launch(c, &fixedKernels, "fixed_round", grid, roundArgs{s.Args(), dst.Ptr()})
		return
	}
	c.Run(func() {
		words, rounded := s.onHost(), core.Slice[float32](dst)
		parallel.For(s.elements, pointwise.Grain/bins, func(lo, hi int) {
			for i := lo; i < hi; i++ {
				rounded[i] = s.round(words[i:])
			}
		})
	})
}

func (s Sums) round(words []int64) float32 {
	var sum float64
	for bin := bins - 1; bin > 0; bin-- {
		sum = sum*(1<<binExponents) + float64(words[bin*s.elements])
	}
	if words[0]&hasPlusInf != 0 {
		sum += math.Inf(1)
	}
	if words[0]&hasMinusInf != 0 {
		sum += math.Inf(-1)
	}
	return float32(math.Ldexp(sum, lowestUnit+s.lost))
}
