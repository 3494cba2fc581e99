// Package epochs holds the suites train and sample: the wall time of an epoch on a
// whole graph, and on sampled batches.
package epochs

import (
	"cmp"
	"fmt"
	"math"
	"sync"

	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/half"
	"github.com/edgewise-go/edgewise/internal/bench/measure"
	"github.com/edgewise-go/edgewise/internal/bench/result"
	"github.com/edgewise-go/edgewise/internal/recipe"
)

// Options narrow the suite. The zero value runs all of it.
type Options struct {
	File        string // a graph to take instead of the suite's
	Only, Parts []string
	Alone       bool // without the peers
}

// comparison is one network on one graph, for us and for each variant of the peer.
type comparison struct {
	graph    string
	settings recipe.Settings
	load     func() (*data, error)
	peers    []*peer
}

// Run runs the cases that o selects. Starting and compiling the peers takes far
// longer than timing them, so all do that at once while the graphs are made. Then
// they are timed one by one, while the others idle.
func Run(r *measure.Run, o Options) {
	var comparisons []comparison
	var preparing sync.WaitGroup
	for _, t := range o.tasks(r) {
		load := sync.OnceValues(t.load)
		preparing.Go(func() { _, _ = load() }) // The case reports the error when it runs.
		for _, s := range t.networks {
			k := comparison{graph: t.graph, settings: s, load: load}
			if !o.Alone {
				r.Notef("compiling the peers, which can take minutes")
				for _, w := range variantsFor(s, t.size, r.GPU()) {
					p := &peer{variant: w}
					k.peers = append(k.peers, p)
					preparing.Go(func() { k.prepare(p, r.H.Backend().String()) })
				}
			}
			comparisons = append(comparisons, k)
		}
	}
	preparing.Wait()
	for _, k := range comparisons {
		r.Do(k.op()+" "+k.name(), k.run)
		for _, p := range k.peers {
			p.stop()
		}
	}
}

func (k comparison) name() string { return k.graph + "/" + k.settings.Model }

func (k comparison) half() bool { return k.settings.DType == recipe.BFloat16 }

func (k comparison) op() string {
	if k.half() {
		return result.HalfEpoch
	}
	return result.Epoch
}

func (k comparison) prepare(p *peer, device string) {
	p.start(k.settings.Model, device)
	if d, err := k.load(); err == nil && p.missing == nil {
		p.compile(k.settings, d)
	}
}

// run times us, and then the peers while we hold none of the GPU's memory. It
// emits a line for the fastest eager variant, and one for the fastest compiled variant.
func (k comparison) run(c *measure.Case) {
	d, err := k.load()
	if !c.Check(err) {
		return
	}
	time, within := timeOurs[float32], tolerances{loss: 1e-4, logits: 1e-3}
	if k.half() {
		time, within = timeOurs[half.BFloat16], tolerances{loss: 0.02, logits: 0.1}
	}
	ours, weights, err := time(c.H, k.settings, d)
	if !c.Check(cmp.Or(err, c.H.Trim())) {
		return
	}
	alone := result.Line{Op: k.op(), Case: k.name(), Graph: k.graph, DType: k.settings.DType, MS: ours.MS, Peer: result.NoPeer}
	if c.GPU() {
		alone.PeakBytes = ours.PeakBytes
	}
	var lines []result.Line
	checked := false
	for _, p := range k.peers {
		if p.missing != nil {
			c.Notef("python3 cannot run PyG here, so the epochs are timed alone and not checked (%v)", p.missing)
			continue
		}
		c.Notef("the peer is %s", p.version)
		theirs, line := p.time(weights, len(ours.logits)), alone
		line.Peer, line.Algorithm = p.peer(), p.name
		if p.failure != nil {
			line.PeerFailure = p.failure.Error()
		} else {
			line.PeerMS, line.PeerPeakBytes = theirs.MS, theirs.PeakBytes
			if !p.Compiled {
				checked = c.Check(within.compare(c, ours, theirs))
			}
		}
		c.Notef("%s on %s, %s: %s", line.Peer, line.Case, p.name, cmp.Or(line.PeerFailure, fmt.Sprintf("%.3f ms", line.PeerMS)))
		lines = append(lines, line)
	}
	if !checked {
		if len(lines) > 0 && c.OK() {
			c.Notef("%s is timed alone: no eager peer ran to check it", k.name())
		}
		c.Emit(alone)
		return
	}
	for _, name := range result.Distinct(lines, func(l result.Line) string { return l.Peer }) {
		c.Emit(fastest(result.Filter(lines, func(l result.Line) bool { return l.Peer == name })))
	}
}

// fastest returns a failure only if all are.
func fastest(lines []result.Line) result.Line {
	best := lines[0]
	for _, l := range lines {
		if l.PeerMS > 0 && (best.PeerMS == 0 || l.PeerMS < best.PeerMS) {
			best = l
		}
	}
	return best
}

// tolerances are relative.
type tolerances struct{ loss, logits float64 }

// compare checks that both sides computed the same network.
func (t tolerances) compare(c *measure.Case, ours, theirs outcome) error {
	if agree := math.Abs(ours.Loss-theirs.Loss) <= t.loss*max(theirs.Loss, 1); !agree {
		return fmt.Errorf("our loss is %v, and PyG's %v: %w", ours.Loss, theirs.Loss, measure.ErrMismatch)
	}
	got, gotErr := dense.FromSlice(c.H, ours.logits, len(ours.logits))
	want, wantErr := dense.FromSlice(c.H, theirs.logits, len(theirs.logits))
	c.Defer(got.Close)
	c.Defer(want.Close)
	if err := cmp.Or(gotErr, wantErr, measure.CompareWithin(c.H, got, want, t.logits)); err != nil {
		return fmt.Errorf("the logits against PyG's: %w", err)
	}
	return nil
}
