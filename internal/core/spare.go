package core

import (
	"cmp"
	"slices"
	"sync"

	"github.com/edgewise-go/edgewise/internal/driver/cuda"
)

// Spare is a GPU's memory for a cache, in pieces. It counts as reserved and not as in use, since a
// pool that is short of memory frees its pieces, from the last. So its owner locks it to use it, and
// meanwhile asks the pool for nothing.
type Spare struct {
	sync.Mutex
	account *account
	gpu     *cuda.Device
	pieces  []slab
	done    cuda.Event // passes with the last work on the pieces
}

// spares lists those that are open. It is guarded by memory.
var spares []*Spare

// NewSpare returns one without pieces, for the call's stream and its sides. It is nil if c fails.
func (c *Call) NewSpare() *Spare {
	s := &Spare{account: c.queue.pool.account, gpu: c.GPU()}
	if c.err == nil {
		s.done, c.err = s.gpu.NewEvent()
	}
	if c.err != nil {
		return nil
	}
	memory.Lock()
	defer memory.Unlock()
	spares = append(spares, s)
	return s
}

// Serves tells whether s is for the stream of c.
func (s *Spare) Serves(c *Call) bool { return s.account == c.queue.pool.account }

// Pieces returns their number.
func (s *Spare) Pieces() int { return len(s.pieces) }

// Piece returns the address of one.
func (s *Spare) Piece(i int) cuda.Ptr { return s.pieces[i].ptr }

// Grow adds a piece if there is room. It leaves a little of the limit, and an eighth of the
// card to other programs and to the driver, for which it cannot give way.
func (s *Spare) Grow(bytes int) bool {
	if free, err := s.gpu.FreeMemory(); err != nil || free-int64(bytes) < s.gpu.Memory/8 || !s.account.reserveSpare(bytes) {
		return false
	}
	ptr, err := s.gpu.Alloc(bytes)
	if err != nil {
		s.account.reserveSpare(-bytes)
		return false
	}
	s.pieces = append(s.pieces, slab{size: bytes, ptr: ptr})
	return true
}

func (a *account) reserveSpare(bytes int) bool {
	memory.Lock()
	defer memory.Unlock()
	if bytes > 0 && a.stats.Reserved+a.spare+int64(bytes) > a.limit-a.limit/256 {
		return false
	}
	a.spare += int64(bytes)
	return true
}

// FreeIdle gives back what the pools keep for reuse, so that s can grow.
func (s *Spare) FreeIdle() error { return s.account.trim() }

// InTurn has the work that queue gives to c follow all earlier work on s, on whichever stream.
func (s *Spare) InTurn(c *Call, queue func()) {
	if c.Immediate("a cache"); c.err != nil {
		return
	}
	stream := c.queue.pool.stream
	c.Fail(stream.Wait(s.done))
	queue()
	c.Fail(stream.Record(s.done))
}

// Wait waits for the work on s.
func (s *Spare) Wait() error { return s.done.Sync() }

func (s *Spare) shrinkTo(pieces int) (err error) {
	for ; len(s.pieces) > pieces; s.pieces = s.pieces[:len(s.pieces)-1] {
		last := s.pieces[len(s.pieces)-1]
		err = cmp.Or(err, s.Wait(), s.gpu.Free(last.ptr))
		s.account.reserveSpare(-last.size)
	}
	return err
}

// Close waits for the work on s, and frees it. The caller has locked it, and uses it no more.
func (s *Spare) Close() error {
	memory.Lock()
	spares = slices.DeleteFunc(spares, func(other *Spare) bool { return other == s })
	memory.Unlock()
	return cmp.Or(s.Wait(), s.shrinkTo(0), s.done.Close())
}

func sparesWhere(wanted func(*Spare) bool) []*Spare {
	memory.Lock()
	defer memory.Unlock()
	return slices.DeleteFunc(slices.Clone(spares), func(s *Spare) bool { return !wanted(s) })
}

// giveWay frees one piece of a spare that is wanted, and tells whether there was any. Errors of the
// driver are dropped: they come from a failed device, which every later call reports.
func giveWay(wanted func(*Spare) bool) bool {
	return slices.ContainsFunc(sparesWhere(wanted), func(s *Spare) bool {
		s.Lock()
		defer s.Unlock()
		pieces := len(s.pieces)
		_ = s.shrinkTo(max(pieces-1, 0))
		return pieces > 0
	})
}

func (a *account) owns(s *Spare) bool { return s.account == a }

func (a *account) freeSpares() {
	for giveWay(a.owns) {
	}
}

// takeSpare frees a piece of p's own spares, or else of another handle's if the card is what is short.
func (p *pool) takeSpare(bytes int) bool {
	return giveWay(p.owns) || p.figures().Reserved+int64(bytes) <= p.limit && giveWay(func(s *Spare) bool { return s.gpu == p.gpu })
}

// sparedByOthers returns the bytes that other handles would free on p's card.
func (p *pool) sparedByOthers() (bytes int64) {
	memory.Lock()
	defer memory.Unlock()
	for i, s := range spares {
		if s.gpu == p.gpu && !p.owns(s) && slices.IndexFunc(spares, s.account.owns) == i {
			bytes += s.account.spare
		}
	}
	return bytes
}
