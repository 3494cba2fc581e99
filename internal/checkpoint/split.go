package checkpoint

import (
	"cmp"
	"errors"
	"maps"
	"os"
	"slices"

	"github.com/edsrzf/mmap-go"

	"github.com/edgewise-go/edgewise/internal/core"
	"github.com/edgewise-go/edgewise/internal/errs"
	"github.com/edgewise-go/edgewise/internal/format/fileio"
	"github.com/edgewise-go/edgewise/internal/format/tensorfile"
	"github.com/edgewise-go/edgewise/internal/job"
	"github.com/edgewise-go/edgewise/internal/layout"
	"github.com/edgewise-go/edgewise/internal/num"
	"github.com/edgewise-go/edgewise/internal/ops/collective"
)

// Split is how the ranks of a job hold some [Arrays]: each has its rows of those that are sharded,
// and a copy of the others. A file has them whole, and only rank 0 touches it. All ranks call the
// methods together. The zero value is one process.
type Split struct {
	Group  *job.Group
	shards map[string]*collective.Shards
}

// Add notes that the named array is sharded, unless shards is nil.
func (sp *Split) Add(name string, shards *collective.Shards) {
	if shards == nil {
		return
	}
	if sp.shards == nil {
		sp.shards = map[string]*collective.Shards{}
	}
	sp.Group, sp.shards[name] = shards.Group, shards
}

// Has tells whether the named array is sharded.
func (sp Split) Has(name string) bool { return sp.shards[name] != nil }

// Save has rank 0 call write with the whole of each array. Those that are sharded pass through
// nameless files in dir, so that no machine needs the memory for them.
func (sp Split) Save(s *core.Stream, a Arrays, dir string, write func(map[string]tensorfile.Tensor) error) error {
	leads := sp.Group.World().Rank == 0
	if a = maps.Clone(a); !leads {
		maps.DeleteFunc(a, func(name string, _ core.Array) bool { return sp.shards[name] == nil })
	}
	tensors, failure := a.Gather(s)
	if len(sp.shards) > 0 {
		if err := sp.Group.Agree("saving its shards", failure); err != nil {
			return err
		}
	}
	for _, name := range sortedKeys(sp.shards) {
		own := tensors[name]
		if !leads {
			if err := send(sp.Group, own.Bytes(), 0); err != nil {
				return err
			}
			continue
		}
		var whole spool
		defer whole.close()
		if err := whole.collect(dir, own, sp.shards[name]); err != nil {
			return err
		}
		tensors[name], failure = tensorfile.FromBytes(own.Type, whole.content, sp.shape(name, own.Shape)), cmp.Or(failure, whole.failure)
	}
	_, err := sp.Group.Lead("saving", func() ([]byte, error) {
		if failure != nil {
			return nil, failure
		}
		return nil, write(tensors)
	}, errs.ErrDiverged)
	return err
}

// shape returns that of the whole of an array, given that of this rank's.
func (sp Split) shape(name string, own []int) []int {
	if shards := sp.shards[name]; shards != nil {
		return slices.Concat([]int{shards.Rows()}, own[1:])
	}
	return own
}

// Restore is [Arrays.Restore] of the tensors that rank 0 has.
func (sp Split) Restore(s *core.Stream, a Arrays, tensors map[string]tensorfile.Tensor) error {
	if sp.Group.Alone() {
		return a.Restore(s, tensors)
	}
	names := sortedKeys(a)
	types, err := sp.Group.Lead(restoring, func() (types []byte, err error) {
		err = checkNames(a, tensors)
		for i := 0; i < len(names) && err == nil; i++ {
			name := names[i]
			t, want := tensors[name], layout.RowMajor(sp.shape(name, a[name].Dims())...)
			if types, err = append(types, byte(t.Type)), checkFit(name, want, a[name].Type, t.Shape, t.Type); err == nil {
				err = t.CheckRange(name, a[name].Type)
			}
		}
		return types, errs.In(restoring, err)
	})
	own := map[string]tensorfile.Tensor{}
	for i := 0; i < len(names) && err == nil; i++ {
		own[names[i]], err = sp.share(names[i], tensors[names[i]].Bytes(), num.Type(types[i]), a[names[i]].Layout)
	}
	if err != nil {
		return err
	}
	return sp.Group.Agree(restoring, a.Restore(s, own))
}

// share returns this rank's part of a tensor whose bytes rank 0 has.
func (sp Split) share(name string, whole []byte, t num.Type, l layout.Layout) (own tensorfile.Tensor, err error) {
	world, shards := sp.Group.World(), sp.shards[name]
	if world.Rank > 0 {
		own = tensorfile.Zeros(t, l.Dims())
	} else {
		own = tensorfile.FromBytes(t, whole[:l.Len()*t.Size()], l.Dims())
	}
	switch {
	case shards == nil:
		err = world.Broadcast(own.Bytes(), 0)
	case world.Rank > 0:
		err = receive(sp.Group, own.Bytes(), 0)
	default:
		row := l.Size(1) * t.Size()
		for rank := 1; rank < world.Size && err == nil; rank++ {
			err = send(sp.Group, whole[shards.Starts[rank]*row:shards.Starts[rank+1]*row], rank)
		}
	}
	return own, err
}

// messageBytes is the most that one rank sends another at once.
const messageBytes = 16 << 20

func send(g *job.Group, data []byte, to int) error {
	return inMessages(g, data, to, func(parts, none [][]byte) error { return g.World().Exchange(none, parts) })
}

func receive(g *job.Group, data []byte, from int) error {
	return inMessages(g, data, from, g.World().Exchange)
}

func inMessages(g *job.Group, data []byte, peer int, exchange func(parts, none [][]byte) error) error {
	parts, none := make([][]byte, g.World().Size), make([][]byte, g.World().Size)
	for parts[peer] = range slices.Chunk(data, messageBytes) {
		if err := exchange(parts, none); err != nil {
			return err
		}
	}
	return nil
}

// spool is a sharded matrix that rank 0 has put together on its disk.
type spool struct {
	content mmap.MMap
	failure error // of the disk; the other ranks are still sending, so it must not end the work
}

func (s *spool) collect(dir string, own tensorfile.Tensor, shards *collective.Shards) error {
	file, failure := os.CreateTemp(dir, ".shards")
	if failure == nil {
		defer file.Close()
		failure = os.Remove(file.Name())
	}
	write := func(data []byte) {
		if failure == nil {
			_, failure = file.Write(data)
		}
	}
	write(own.Bytes())
	row := own.Shape[1] * own.Type.Size()
	room := make([]byte, min(messageBytes, shards.Rows()*row))
	for rank := 1; rank < shards.Group.World().Size; rank++ {
		for left := (shards.Starts[rank+1] - shards.Starts[rank]) * row; left > 0; left -= len(room) {
			part := room[:min(left, len(room))]
			if err := receive(shards.Group, part, rank); err != nil {
				return errors.Join(err, failure)
			}
			write(part)
		}
	}
	if failure == nil && len(room) > 0 {
		s.content, failure = mmap.Map(file, mmap.RDONLY, 0)
	}
	s.failure = fileio.Failure(failure)
	return nil
}

func (s *spool) close() {
	if s.content != nil {
		_ = s.content.Unmap() // It was only read.
	}
}

// Read returns on rank 0 what the file at path holds, until done is called. Where there are several
// ranks it is mapped, as it may be larger than one machine's memory.
func (sp Split) Read(path string) (f tensorfile.File, done func(), err error) {
	if sp.Group.Alone() {
		f, err = tensorfile.Read(path)
		return f, func() {}, err
	}
	return Map(path)
}

// Map returns what the file at path holds, in place, until done is called.
func Map(path string) (f tensorfile.File, done func(), err error) {
	m, err := tensorfile.Map(path)
	if err != nil {
		return f, func() {}, err
	}
	return m.File, func() { _ = m.Close() }, nil // It was only read.
}
