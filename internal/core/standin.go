package core

import "slices"

// StandIn is what the calls of a capture change in place of some state on the host, which
// only a replay may change.
type StandIn interface {
	// Check is called before each replay, and can refuse it.
	Check() error
	// Apply gives the state what the recorded calls did. The replay has been queued.
	Apply(replay *Call)
	// Close is called when the recording is closed.
	Close()
}

type standIn struct {
	key any
	StandIn
}

// StandInFor returns what the call's capture keeps under key, and makes it at first use. It
// returns nil if the call's work runs at once.
func (c *Call) StandInFor(key any, create func() StandIn) StandIn {
	r := c.capture
	if r == nil {
		return nil
	}
	i := slices.IndexFunc(r.standIns, func(s standIn) bool { return s.key == key })
	if i < 0 {
		i, r.standIns = len(r.standIns), append(r.standIns, standIn{key, create()})
	}
	return r.standIns[i].StandIn
}
