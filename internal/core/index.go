package core

import (
	"math"
	"slices"
	"sync"

	"github.com/edgewise-go/edgewise/internal/cuda"
	"github.com/edgewise-go/edgewise/internal/errs"
)

// IndexCheck lets a kernel refuse an index that is out of range. The next wait
// reports it. It goes into the kernel's arguments.
type IndexCheck struct {
	report        cuda.Ptr
	source, bound int32
}

// HostIndexCheck is IndexCheck for CPU code.
type HostIndexCheck struct {
	log   *indexLog
	check IndexCheck
}

// indexLog holds one bad index until it is reported. On a GPU it is in pinned
// memory, so a wait that finds nothing costs no copy.
type indexLog struct {
	gpu     *cuda.Device
	pinned  cuda.Pinned
	sources []string // calls and their operands; a report counts them from 1

	mu     sync.Mutex
	report []int32 // source, index, bound, and padding to one 16-byte store
}

type indexLogKey struct{}

// CheckIndex returns a kernel's check that the named operand is below bound.
func (c *Call) CheckIndex(operand string, bound int) IndexCheck {
	return c.CheckHostIndex(operand, bound).check
}

// CheckHostIndex is CheckIndex for CPU code.
func (c *Call) CheckHostIndex(operand string, bound int) HostIndexCheck {
	log := Resource(c, indexLogKey{}, func() (*indexLog, error) { return newIndexLog(c.GPU()) })
	if log == nil {
		return HostIndexCheck{}
	}
	source := c.name + ": " + operand
	if !slices.Contains(log.sources, source) {
		log.sources = append(log.sources, source)
	}
	return HostIndexCheck{log, IndexCheck{
		report: log.pinned.Ptr,
		source: int32(slices.Index(log.sources, source) + 1),
		bound:  int32(min(bound, math.MaxInt32)),
	}}
}

// Allows tells whether index is in range. If not, the next wait reports it.
func (h HostIndexCheck) Allows(index int32) bool {
	if uint32(index) < uint32(h.check.bound) {
		return true
	}
	h.log.mu.Lock()
	defer h.log.mu.Unlock()
	copy(h.log.report, []int32{h.check.source, index, h.check.bound})
	return false
}

func newIndexLog(gpu *cuda.Device) (*indexLog, error) {
	log := &indexLog{gpu: gpu, report: make([]int32, 4)}
	if gpu != nil {
		var err error
		if log.pinned, err = gpu.AllocPinned(len(log.report) * 4); err != nil {
			return nil, err
		}
		log.report = as[int32](log.pinned.Bytes)
		clear(log.report)
	}
	return log, nil
}

// take returns and forgets the bad index, if any. No work may be running.
func (l *indexLog) take() error {
	source, index, bound := l.report[0], l.report[1], l.report[2]
	if source == 0 {
		return nil
	}
	clear(l.report)
	return errs.Argument("an earlier %s holds %d, which is not in [0, %d)", l.sources[source-1], index, bound)
}

func (l *indexLog) Close() error { return l.gpu.FreePinned(l.pinned) }
