package core

// FailAllocation is for tests. It has the nth allocation from now fail, on s or on a side
// of it, as if other programs held the device. An allocation is a request to the pool,
// whether or not that has a free block, or the making of a [Resource].
//
// The function that it returns calls that off, and tells whether it had happened.
func (s *Stream) FailAllocation(n int) (happened func() bool) {
	a := s.queue.pool.account
	a.untilFailure.Store(int64(n))
	return func() bool { return a.untilFailure.Swap(0) <= 0 }
}

// failsNow counts an allocation.
func (a *account) failsNow() bool {
	return a.untilFailure.Load() > 0 && a.untilFailure.Add(-1) == 0
}
