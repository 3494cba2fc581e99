// Package pytorch times a call of ours beside a PyTorch script on the same operands,
// and checks our results against the script's. The script's side is the module harness.
package pytorch

import (
	"cmp"
	"io/fs"
	"runtime"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/edgewise-go/edgewise/internal/bench/measure"
	"github.com/edgewise-go/edgewise/internal/bench/result"
)

// Problem is what both sides compute: one result, and the gradient of every input.
type Problem struct {
	DType string `json:"dtype"`
	// The shapes. [Operand] has the values of the inputs, and of the result's gradient.
	Inputs [][]int `json:"inputs"`
	Out    []int   `json:"out"`
	// Forward asks for the time of the forward pass alone, and Backward for that of both.
	Forward  bool `json:"forward"`
	Backward bool `json:"backward"`
	// Details reach the script as request["problem"], and it reads Arrays with peer.read.
	Details any      `json:"problem"`
	Arrays  [][]byte `json:"-"`
	// Ours times our side, and emits line with the figures. [OnTape] makes one.
	Ours func(c *measure.Case, line result.Line, forward, both Answer) `json:"-"`
}

// Comparison is one problem, and the script that is our peer on it.
type Comparison struct {
	Line   result.Line // without the figures
	Script string
	// Anywhere tells that the script can run it on the CPU too. There the others are timed alone.
	Anywhere bool
	// Make runs beside that of other comparisons.
	Make func() (*Problem, error)
}

// Options say where the scripts are, and how to run them.
type Options struct {
	Scripts fs.FS
	// Alone leaves out the peers, and with them the checks.
	Alone bool
	// Share lets a process take several problems of its script. That suits many
	// small ones, which compile in less time than PyTorch takes to start.
	Share bool
}

// Run times the comparisons.
//
// Compiling a peer takes far longer than timing it, and so does making a graph.
// So a batch of cases is prepared at once, in many processes. Then they are timed one
// by one, while the others idle.
func Run(r *measure.Run, comparisons []Comparison, o Options) {
	peered := func(g *group) bool { return !o.Alone && (r.GPU() || g.comparisons[0].Anywhere) }
	// An idle peer holds about half a GiB of the GPU, so a batch holds at most a sixth.
	const memoryPerPeer = 3 << 30
	cores := runtime.GOMAXPROCS(0)
	processes, perProcess := max(1, min(2*cores, int(r.H.Info().MemoryLimit/memoryPerPeer))), 1
	if o.Share {
		perProcess += (len(comparisons) - 1) / min(processes, cores)
	}
	for batch := range slices.Chunk(assign(comparisons, perProcess), processes) {
		r.Do("a batch of cases", func(c *measure.Case) {
			if slices.ContainsFunc(batch, peered) {
				r.Notef("compiling the peers, which can take minutes")
			}
			var preparing sync.WaitGroup
			for _, g := range batch {
				preparing.Go(func() { g.prepare(o.Scripts, r.H.Backend().String(), peered(g)) })
			}
			preparing.Wait()
			for _, g := range batch {
				for i, k := range g.comparisons {
					r.Do(k.Line.Op+" "+k.Line.Case, func(c *measure.Case) { g.run(c, i) })
				}
			}
			var closing errgroup.Group
			for _, g := range batch {
				closing.Go(g.close)
			}
			c.Check(closing.Wait())
		})
	}
}

// group is the comparisons that one process takes.
type group struct {
	comparisons []Comparison

	// What prepare makes, or why it could not.
	problems []*Problem
	errs     []error
	peer     *peer
	missing  error
}

// assign cuts the comparisons into groups of at most size that have one script.
func assign(comparisons []Comparison, size int) (groups []*group) {
	for i, k := range comparisons {
		if i == 0 || k.Script != comparisons[i-1].Script || len(groups[len(groups)-1].comparisons) == size {
			groups = append(groups, &group{})
		}
		last := groups[len(groups)-1]
		last.comparisons = append(last.comparisons, k)
	}
	return groups
}

// prepare does all that needs no quiet machine.
func (g *group) prepare(scripts fs.FS, device string, peered bool) {
	var starting sync.WaitGroup
	if peered {
		starting.Go(func() { g.peer, g.missing = startPeer(scripts, g.comparisons[0].Script, device) })
	}
	for _, k := range g.comparisons {
		problem, err := k.Make()
		g.problems, g.errs = append(g.problems, problem), append(g.errs, err)
	}
	starting.Wait()
	for i, problem := range g.problems {
		if g.peer != nil && g.errs[i] == nil {
			g.peer.compile(i, problem)
		}
	}
}

func (g *group) close() error {
	if g.problems = nil; g.peer == nil {
		return nil
	}
	return g.peer.Stop()
}

// run times the peer on comparison i while we hold none of the GPU's memory, and then us.
func (g *group) run(c *measure.Case, i int) {
	if !c.Check(cmp.Or(g.errs[i], c.H.Trim())) {
		return
	}
	line, problem := g.comparisons[i].Line, g.problems[i]
	line.DType = problem.DType
	var forward, both Answer
	if g.missing != nil {
		c.Notef("python3 cannot run %s here, so its cases are timed alone and not checked (%v)", line.Peer, g.missing)
	} else if g.peer != nil {
		c.Notef("a peer is %s", g.peer.version)
		title := line.Peer + " on " + line.Op + " " + line.Case + " in " + line.DType
		if problem.Forward {
			forward = g.peer.time(c, title+", forward", i, problem, false)
		}
		if problem.Backward {
			both = g.peer.time(c, title+", with backward", i, problem, true)
		}
	}
	problem.Ours(c, line, forward, both)
}
