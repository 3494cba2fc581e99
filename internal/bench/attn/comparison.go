package attn

import (
	"cmp"
	"sync"

	"github.com/edgewise-go/edgewise/half"
	"github.com/edgewise-go/edgewise/internal/bench/measure"
	"github.com/edgewise-go/edgewise/internal/bench/result"
	"github.com/edgewise-go/edgewise/internal/num"
)

// gatSlope is PyG's default.
const gatSlope = 0.2

// comparison is one problem, for us and a peer.
type comparison struct {
	line        result.Line // without the figures
	script      string
	makeProblem func() (*problem, error)

	// What prepare makes, or why it could not.
	problem      *problem
	peer         *peer
	err, missing error
}

// prepare does all that needs no quiet machine. It can run beside that of others.
func (k *comparison) prepare(alone bool) {
	var starting sync.WaitGroup
	if !alone {
		starting.Go(func() { k.peer, k.missing = startPeer(k.script) })
	}
	k.problem, k.err = k.makeProblem()
	starting.Wait()
	if k.peer != nil && k.err == nil {
		k.peer.compile(k.problem)
	}
}

func (k *comparison) close() error {
	if k.problem = nil; k.peer == nil {
		return nil
	}
	return k.peer.Stop()
}

// run times the peer while we hold none of the GPU's memory, and then us.
func (k *comparison) run(c *measure.Case) {
	if !c.Check(cmp.Or(k.err, c.H.Trim())) {
		return
	}
	var forward, both answer
	if k.missing != nil {
		c.Notef("python3 cannot run %s here, so its cases are timed alone and not checked (%v)", k.line.Peer, k.missing)
	} else if k.peer != nil {
		c.Notef("a peer is %s", k.peer.version)
		title := k.line.Peer + " on " + k.line.Case
		if forward = k.peer.time(c, title+", forward", k.problem, false); k.problem.Backward {
			both = k.peer.time(c, title+", with backward", k.problem, true)
		}
	}
	if k.problem.DType == num.Float32.String() {
		timeOurs[float32](c, k.line, k.problem, forward, both)
	} else {
		timeOurs[half.BFloat16](c, k.line, k.problem, forward, both)
	}
}
