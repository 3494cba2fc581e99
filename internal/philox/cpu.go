package philox

import (
	"math"

	"github.com/edgewise-go/edgewise/internal/core"
	"github.com/edgewise-go/edgewise/internal/num"
	"github.com/edgewise-go/edgewise/internal/parallel"
	"github.com/edgewise-go/edgewise/internal/pointwise"
)

func (d draw) onCPU() {
	state := core.Slice[int32](d.state)
	copy(core.Slice[int32](d.used), state)
	if d.kind == dropout && d.dst.Type.Compute() == num.Float32 {
		fill[float32](&d, state)
	} else {
		fill[float64](&d, state)
	}
	if !d.again {
		if state[2]++; state[2] == 0 {
			state[3]++
		}
	}
}

func fill[F num.Native](d *draw, state []int32) {
	dst := pointwise.Flatten[F](d.dst)
	var x pointwise.Flat[F]
	if d.kind == dropout {
		x = pointwise.Flatten[F](d.x)
	}
	parallel.For(d.dst.Len(), pointwise.Grain/4, func(lo, hi int) {
		var words [pointwise.Chunk]uint32
		var spare [pointwise.Chunk]F
		for ; lo < hi; lo += len(words) {
			n := min(len(words), hi-lo)
			for i := 0; i < n; i += 4 {
				at := uint64(lo+i) / 4
				words[i], words[i+1], words[i+2], words[i+3] = rounds(
					uint32(at), uint32(at>>32), uint32(state[2]), uint32(state[3]), uint32(state[0]), uint32(state[1]))
			}
			out := dst.Room(lo, spare[:n])
			if d.kind == dropout {
				scale := F(d.scale)
				for i, v := range x.Read(lo, spare[:n]) {
					out[i] = pointwise.Unless(uint64(words[i]) < d.threshold, scale*v)
				}
			} else {
				for i := range out {
					// The conversion forbids a fused multiply-add, as draw.cu does.
					out[i] = F(d.shift + float64(d.scale*d.kind.variate(words[:], i)))
				}
			}
			dst.Write(lo, out)
		}
	})
}

// variate returns the standard number for word i. Normal ones come in pairs, by
// the Box–Muller transform.
func (k kind) variate(words []uint32, i int) float64 {
	if k == uniform {
		return float64(words[i]) * 0x1p-32
	}
	radius, angle := math.Sqrt(-2*math.Log((float64(words[i&^1])+1)*0x1p-32)), math.Pi*0x1p-31*float64(words[i|1])
	if i%2 == 0 {
		return radius * math.Cos(angle)
	}
	return radius * math.Sin(angle)
}
