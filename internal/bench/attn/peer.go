package attn

import (
	"cmp"
	"embed"
	"fmt"
	"slices"
	"strings"

	"github.com/edgewise-go/edgewise/internal/bench/measure"
	"github.com/edgewise-go/edgewise/internal/bench/python"
)

//go:embed *.py
var scripts embed.FS

// peer is a script that computes one problem. harness.py describes its messages.
type peer struct {
	*python.Peer
	version string
	failure error // what has stopped it
}

// startPeer fails if the script's libraries are missing, or find no GPU.
func startPeer(script string) (*peer, error) {
	process, err := python.Start(scripts, script)
	if err != nil {
		return nil, err
	}
	p := &peer{Peer: process}
	if err := p.Receive(&p.version); err != nil {
		return nil, err
	}
	return p, nil
}

// compile returns once the peer is ready to be timed.
func (p *peer) compile(problem *problem) {
	var arrays [][]byte
	for _, s := range series() {
		arrays = append(arrays, python.Bytes(s))
	}
	if problem.graph != nil {
		rowPtr, colIdx, _ := problem.graph.Raw()
		arrays = append(arrays, python.Bytes(rowPtr), python.Bytes(colIdx))
	}
	var ready bool
	p.failure = p.Ask(map[string]any{"problem": problem, "period": period, "tile": tileSize}, arrays, &ready)
}

// attempt is the outcome of one of a peer's algorithms.
type attempt struct {
	Algorithm, Failure string
	MS                 float64
	ExtraBytes         int64 `json:"extra_bytes"`
}

// answer is a peer's fastest attempt, with its folded results: out, and after a
// backward pass the gradients of q, k and v. Without results it is a failure.
type answer struct {
	attempt
	results [][]float32
}

// time has the peer try all its algorithms, and notes how each did under title.
func (p *peer) time(c *measure.Case, title string, problem *problem, backward bool) answer {
	var attempts []attempt
	if p.failure == nil {
		p.failure = p.Ask(backward, nil, &attempts)
	}
	var notes []string
	for _, a := range attempts {
		notes = append(notes, fmt.Sprintf("%s: %s", a.Algorithm, cmp.Or(a.Failure, fmt.Sprintf("%.4f ms", a.MS))))
	}
	var best answer
	if p.failure == nil && slices.ContainsFunc(attempts, func(a attempt) bool { return a.Failure == "" }) {
		shapes := [][]int{problem.out()}
		if backward {
			shapes = append(shapes, problem.Q, problem.K, problem.V)
		}
		var arrays [][]byte
		for _, s := range shapes {
			folded := make([]float32, foldedLen(s))
			best.results, arrays = append(best.results, folded), append(arrays, python.Bytes(folded))
		}
		p.failure = p.Receive(&best.attempt, arrays...)
	}
	outcome := strings.Join(notes, "; ")
	if p.failure != nil {
		outcome = p.failure.Error()
	}
	c.Notef("%s: %s", title, outcome)
	if p.failure != nil || best.results == nil {
		return answer{attempt: attempt{Failure: outcome}}
	}
	return best
}
