package core

// FailAllocation is for tests. It has the nth allocation from now fail, on s or on a side
// of it, as if other programs held the device. An allocation is a request to the pool,
// or a stream's first for a [Resource], whether or not what is kept could have met it. So a
// used handle has all the allocations of a new one.
//
// The function that it returns calls that off, and tells whether it had happened.
func (s *Stream) FailAllocation(n int) (happened func() bool) {
	a := s.queue.pool.account
	a.counted.Clear()
	a.untilFailure.Store(int64(n))
	return func() bool { return a.untilFailure.Swap(0) <= 0 }
}

// failsNow counts an allocation.
func (a *account) failsNow() bool {
	return a.untilFailure.Load() > 0 && a.untilFailure.Add(-1) == 0
}

// resourceFailsNow counts the first request for a resource.
func (p *pool) resourceFailsNow(key any) bool {
	if p.untilFailure.Load() <= 0 {
		return false
	}
	_, again := p.counted.LoadOrStore([2]any{p, key}, nil)
	return !again && p.failsNow()
}
