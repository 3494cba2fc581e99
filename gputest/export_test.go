package gputest

import "testing"

// Under returns a case on c's handle that reports to t.
func (c *Case) Under(t testing.TB) *Case { return newCase(t, c.H, c.seed, nil) }
