package handle

import "github.com/edgewise-go/edgewise/internal/core"

// MemoryStats are the figures of a handle's pool. Sizes are in bytes, and each
// request counts as rounded up, to 512 bytes or by at most an eighth.
type MemoryStats struct {
	// InUse is what tensors, matrices, their plans and recordings hold.
	InUse int64
	// Peak is the most that was in use, scratch included.
	Peak int64
	// Reserved is InUse and what the pool keeps for reuse. The pool splits and joins
	// what it keeps, and gives idle memory back before it grows far past Peak.
	// It includes the caches of package sample, which give way when memory is short.
	Reserved int64
	// Allocations counts the times that the pool took memory from the device.
	Allocations int64
}

// Memory returns the figures of h's pool.
func (h *Handle) Memory() MemoryStats { return MemoryStats(h.stream().Memory()) }

// ResetPeak lowers the peak to what is in use now.
func (h *Handle) ResetPeak() { h.stream().ResetPeak() }

// Trim waits for the queued work, and gives what the pool keeps for reuse back
// to the device, for other handles and programs. The pool does so by itself
// before it reports that it is out of memory.
func (h *Handle) Trim() error {
	return core.Do(h.stream(), "handle.Trim", func(c *core.Call) error {
		c.Trim()
		return nil
	})
}
