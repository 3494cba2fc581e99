package linalg

import (
	"fmt"

	"github.com/edgewise-go/edgewise/internal/bench/measure"
	"github.com/edgewise-go/edgewise/internal/bench/result"
)

// timeAndCheck emits line with our time and that of the peer's fastest algorithm, if
// verify finds that its result is ours. Without algorithms we are timed alone.
func timeAndCheck(c *measure.Case, line result.Line, ours func() error, algorithms []measure.Work, verify func(peer func() error) error) {
	us := []measure.Work{{Run: ours}}
	if len(algorithms) == 0 {
		line.Peer, line.MS = result.NoPeer, result.MS(c.Fastest(us)[0].Time)
		c.Emit(line)
		return
	}
	timings := c.Fastest(us, algorithms)
	if !c.OK() {
		return
	}
	if err := verify(timings[1].Run); err != nil {
		c.Check(fmt.Errorf("against %s: %w", line.Peer, err))
	}
	line.MS, line.PeerMS, line.Algorithm = result.MS(timings[0].Time), result.MS(timings[1].Time), timings[1].Name
	c.Emit(line)
}
