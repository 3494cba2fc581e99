package pointwise

import (
	"slices"
	"sync"

	"github.com/edgewise-go/edgewise/internal/kernel/interp"
	"github.com/edgewise-go/edgewise/internal/num"
)

// Chunks is one thread's way through a Work on the CPU.
type Chunks[F num.Native] struct {
	code    *interp.Code[F]
	outputs int
	streams []stream[F] // the outputs, and then the inputs that are not one number
	slots   [MaxOutputs + MaxInputs][]F
	scalars [MaxInputs]F
	spare   [MaxOutputs + MaxInputs][]F
}

type stream[F num.Native] struct {
	Flat[F]
	slot int
}

// idleChunks has those of float32 and of float64, so that a call allocates none.
var idleChunks [num.Float64 + 1]sync.Pool

// NewChunks returns chunks, which the caller closes.
func NewChunks[F num.Native](w *Work) *Chunks[F] {
	k, ok := idleChunks[num.TypeOf[F]()].Get().(*Chunks[F])
	if !ok {
		k = new(Chunks[F])
	}
	k.code, k.outputs = interp.Compile[F](w.Program), len(w.Outputs)
	for i, s := range w.Scalars {
		k.scalars[i], k.slots[MaxOutputs+i] = F(s), k.scalars[i:i+1]
	}
	for i, slot := range w.Slots {
		flat := Flatten[F](w.Views[i])
		if slot >= MaxOutputs && flat.view != nil && flat.view.Rank == 1 && flat.view.Stride[0] == 0 {
			k.slots[slot] = flat.Read(0, k.slots[slot])
		} else {
			k.streams = append(k.streams, stream[F]{flat, slot})
		}
	}
	return k
}

// Close gives k to the next call, without its hold on the views.
func (k *Chunks[F]) Close() {
	clear(k.streams)
	clear(k.slots[:])
	k.streams = k.streams[:0]
	idleChunks[num.TypeOf[F]()].Put(k)
}

// inPlace tells whether no view is copied, so that a chunk need not fit in the cache.
func (k *Chunks[F]) inPlace() bool {
	return !slices.ContainsFunc(k.streams, func(s stream[F]) bool { return s.direct == nil })
}

// Run returns n elements of each output, from start on. They are not yet stored.
func (k *Chunks[F]) Run(start, n int) [][]F {
	for i := range k.streams {
		switch s := &k.streams[i]; {
		case s.direct != nil:
			k.slots[s.slot] = s.direct[start:][:n]
		case i < k.outputs:
			k.slots[s.slot] = k.room(s.slot, n)
		default:
			k.slots[s.slot] = s.Read(start, k.room(s.slot, n))
		}
	}
	k.code.Run(k.slots[:k.outputs], k.slots[MaxOutputs:])
	return k.slots[:k.outputs]
}

func (k *Chunks[F]) room(slot, n int) []F {
	k.spare[slot] = slices.Grow(k.spare[slot], n)
	return k.spare[slot][:n]
}

// Store stores what [Chunks.Run] last returned for an output.
func (k *Chunks[F]) Store(output, start int) { k.streams[output].Write(start, k.slots[output]) }
