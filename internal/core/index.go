package core

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/edgewise-go/edgewise/internal/driver/cuda"
	"github.com/edgewise-go/edgewise/internal/errs"
)

// IndexCheck lets a kernel refuse an index that is out of range. A call that waits for
// anything computed from the kernel's results reports it. It goes into the kernel's arguments.
type IndexCheck struct {
	report        cuda.Ptr
	source, bound int32
}

// HostIndexCheck is IndexCheck for CPU code.
type HostIndexCheck struct {
	report *report
	check  IndexCheck
}

// report is where the kernels of a call, or of a recording, leave one bad index. On a GPU
// it is in pinned memory, so a wait that finds nothing costs no copy.
type report struct {
	ptr   cuda.Ptr
	mu    sync.Mutex // among the CPU's threads
	words []int32    // source, index, bound, and padding to one 16-byte store
}

const (
	reportWords = 4
	// mostPending checks make a stream wait, which bounds what each call has to pass on.
	mostPending = 256
)

// check is the verdict on the indices of one call or replay. It is guarded by memory.
type check struct {
	made   int64 // by the clock
	log    *indexLog
	report *report // nil once the work is known to be done
	shared bool    // the report stays its recording's
	spread bool    // a later call's result depends on it

	err  error
	told bool // to a call that waited for a result
}

// matters tells whether k may still have something to tell.
func (k *check) matters() bool { return !k.told && (k.report != nil || k.err != nil) }

// indexLog has the checks of a stream. It is guarded by the stream's lock, and what other
// streams read of it by memory too.
type indexLog struct {
	gpu     *cuda.Device
	pages   []cuda.Pinned
	free    []*report
	sources []string // calls and their faults; a report counts them from 1
	pending []*check
	faults  []*check // the first that the stream as a whole has yet to report
}

type indexLogKey struct{}

// CheckIndex returns a kernel's check that the named operand is below bound.
func (c *Call) CheckIndex(operand string, bound int) IndexCheck {
	return c.CheckHostIndex(operand, bound).check
}

// CheckHostIndex is CheckIndex for CPU code.
func (c *Call) CheckHostIndex(operand string, bound int) HostIndexCheck {
	return c.CheckOnHost(BadIndex(operand), bound)
}

// BadIndex returns the fault of an operand that holds an index out of range.
func BadIndex(operand string) string { return operand + " holds {value}, which is not in [0, {bound})" }

// Check is CheckIndex for any other fault that shows in a number, which is negative or reaches
// the bound. The words for it may have {value}, {bound}, and {most} for one less than that.
func (c *Call) Check(fault string, bound int) IndexCheck { return c.CheckOnHost(fault, bound).check }

// CheckOnHost is Check for CPU code.
func (c *Call) CheckOnHost(fault string, bound int) HostIndexCheck {
	log := Resource(c, indexLogKey{}, func() (*indexLog, error) { return &indexLog{gpu: c.GPU()}, nil })
	if log == nil {
		return HostIndexCheck{}
	}
	c.queue.log = log
	var r *report
	if c.capture != nil {
		if c.capture.report == nil {
			c.capture.report = c.newReport()
		}
		r = c.capture.report
	} else if c.check != nil && c.check.report != nil {
		r = c.check.report
	} else if r = c.newReport(); r != nil {
		c.check = log.expect(r)
	}
	if r == nil {
		return HostIndexCheck{}
	}
	memory.Lock()
	defer memory.Unlock()
	source := c.name + ": " + fault
	if !slices.Contains(log.sources, source) {
		log.sources = append(log.sources, source)
	}
	return HostIndexCheck{r, IndexCheck{
		report: r.ptr,
		source: int32(slices.Index(log.sources, source) + 1),
		bound:  int32(min(bound, math.MaxInt32)),
	}}
}

// Allows tells whether index is in range. If not, it is reported.
func (h HostIndexCheck) Allows(index int32) bool {
	if uint32(index) < uint32(h.check.bound) {
		return true
	}
	h.report.mu.Lock()
	defer h.report.mu.Unlock()
	copy(h.report.words, []int32{h.check.source, index, h.check.bound})
	return false
}

// newReport returns an empty report, or nil if c has failed.
func (c *Call) newReport() *report {
	l := c.queue.log
	if len(l.pending) >= mostPending {
		c.Fail(c.queue.drain())
	}
	if c.err == nil && len(l.free) == 0 {
		c.Fail(l.grow())
	}
	if c.err != nil {
		return nil
	}
	r := l.free[len(l.free)-1]
	l.free = l.free[:len(l.free)-1]
	return r
}

func (l *indexLog) grow() error {
	if l.gpu == nil {
		l.free = append(l.free, &report{words: make([]int32, reportWords)})
		return nil
	}
	const reportBytes = 4 * reportWords
	page, err := l.gpu.AllocPinned(2 * mostPending * reportBytes)
	if err != nil {
		return err
	}
	clear(page.Bytes)
	l.pages = append(l.pages, page)
	for at := 0; at < len(page.Bytes); at += reportBytes {
		l.free = append(l.free, &report{ptr: page.Ptr + cuda.Ptr(at), words: as[int32](page.Bytes[at:][:reportBytes])})
	}
	return nil
}

// expect returns the check of work that is about to be queued.
func (l *indexLog) expect(r *report) *check {
	memory.Lock()
	defer memory.Unlock()
	k := &check{made: tick(), log: l, report: r}
	l.pending = append(l.pending, k)
	return k
}

// read returns the error that r holds, if any.
func (l *indexLog) read(r *report) error {
	source, value, bound := r.words[0], int(r.words[1]), int(r.words[2])
	if source == 0 {
		return nil
	}
	numbers := strings.NewReplacer("{value}", strconv.Itoa(value), "{bound}", strconv.Itoa(bound), "{most}", strconv.Itoa(bound-1))
	return errs.Argument("an earlier %s", numbers.Replace(l.sources[source-1]))
}

// take is read for a report that no work is writing, which it empties.
func (l *indexLog) take(r *report) error {
	defer clear(r.words)
	return l.read(r)
}

// settle gives the pending checks their verdicts. No work may be running.
func (l *indexLog) settle() {
	if l == nil || len(l.pending) == 0 {
		return
	}
	memory.Lock()
	defer memory.Unlock()
	l.faults = slices.DeleteFunc(l.faults, func(k *check) bool { return k.told })
	for _, k := range l.pending {
		if k.err = l.take(k.report); k.err != nil && len(l.faults) < mostPending {
			l.faults = append(l.faults, k)
		}
		if !k.shared {
			l.free = append(l.free, k.report)
		}
		k.report = nil
	}
	clear(l.pending)
	l.pending = l.pending[:0]
}

// untold returns the first bad index since its last use that no read has reported. The
// results that depend on it still report it, since they may be another goroutine's.
func (l *indexLog) untold() error {
	if l == nil {
		return nil
	}
	memory.Lock()
	defer memory.Unlock()
	faults := l.faults
	l.faults = nil
	if i := slices.IndexFunc(faults, (*check).matters); i >= 0 {
		return faults[i].err
	}
	return nil
}

// checkReplay returns the check of the replay that c is about to queue, if it needs one.
func (r *recording) checkReplay(c *Call) *check {
	if r.report == nil || c.queue.config.Debug {
		return nil
	}
	memory.Lock()
	last := r.check
	pending := last != nil && last.report != nil
	spread := pending && last.spread
	memory.Unlock()
	if pending && !spread { // Nothing can tell the two replays apart.
		return last
	}
	if pending {
		c.Fail(last.moveTo(c.newReport(), c.queue.pool.stream))
	}
	if c.err != nil {
		return nil
	}
	r.check = c.queue.log.expect(r.report)
	r.check.shared = true
	return r.check
}

// moveTo gives the check of a queued replay a report of its own, if it still needs one.
func (k *check) moveTo(own *report, s cuda.Stream) error {
	if own == nil {
		return nil
	}
	memory.Lock()
	shared := k.report
	if shared != nil {
		k.report, k.shared = own, false
	}
	memory.Unlock()
	if shared == nil {
		k.log.free = append(k.log.free, own)
		return nil
	}
	return cmp.Or(s.Copy(own.ptr, shared.ptr, 4*reportWords), s.Clear(shared.ptr, 4*reportWords))
}

// dropReport gives r's report back, or has the check of its last replay do that.
func (r *recording) dropReport() {
	switch {
	case r.check != nil && r.check.report != nil:
		r.check.shared = false
	case r.report != nil:
		r.queue.log.free = append(r.queue.log.free, r.report)
	}
}

func (l *indexLog) Close() (err error) {
	l.settle() // After a fault of the device no wait has done so.
	for _, page := range l.pages {
		err = cmp.Or(err, l.gpu.FreePinned(page))
	}
	return err
}
