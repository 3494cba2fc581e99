package job

import (
	"slices"
	"unsafe"

	"github.com/edgewise-go/edgewise/internal/num"
)

// Plain is the types whose values are only their bytes.
type Plain interface{ num.Elem | int64 }

// AllToAll sends parts[r] to rank r, and returns what each rank has sent to this one. It
// starts with [Group.Meet].
func AllToAll[T Plain](g *Group, step string, parts [][]T) ([][]T, error) {
	if g.Alone() {
		return [][]T{append([]T{}, parts[0]...)}, nil
	}
	if err := g.Meet(step); err != nil {
		return nil, err
	}
	sending, coming := make([]int64, len(parts)), make([]int64, len(parts))
	for rank, part := range parts {
		sending[rank] = int64(len(part))
	}
	if err := g.world.AllToAll(bytesOf(coming), bytesOf(sending)); err != nil {
		return nil, err
	}
	received := make([][]T, len(parts))
	for rank, length := range coming {
		received[rank] = make([]T, length)
	}
	if err := Exchange(g, received, parts); err != nil {
		return nil, err
	}
	return received, nil
}

// AllGather returns the values of each rank, of which they can have different numbers.
func AllGather[T Plain](g *Group, step string, own ...T) ([][]T, error) {
	return AllToAll(g, step, slices.Repeat([][]T{own}, g.World().Size))
}

// Starts returns the sum of the counts of the ranks before each, and then that of all.
func (g *Group) Starts(step string, count int) ([]int, error) {
	counts, err := AllGather(g, step, int64(count))
	starts := []int{0}
	for rank, count := range counts {
		starts = append(starts, starts[rank]+int(count[0]))
	}
	return starts, err
}

// Exchange is [AllToAll] for several ranks that have met, and know how much they will get.
func Exchange[T Plain](g *Group, dst, parts [][]T) error {
	to, from := make([][]byte, len(dst)), make([][]byte, len(parts))
	for rank := range dst {
		to[rank], from[rank] = bytesOf(dst[rank]), bytesOf(parts[rank])
	}
	return g.world.Exchange(to, from)
}

func bytesOf[T Plain](values []T) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(values))), len(values)*int(unsafe.Sizeof(*new(T))))
}
