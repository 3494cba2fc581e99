package pytorch

import (
	"cmp"
	"embed"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/internal/bench/measure"
	"github.com/edgewise-go/edgewise/internal/bench/python"
	"github.com/edgewise-go/edgewise/internal/bench/result"
)

//go:embed harness.py
var harness embed.FS

// peer is a script that computes problems. harness.py describes its messages.
type peer struct {
	*python.Peer
	version string
	failure error // what has stopped it
}

// startPeer fails if the script's libraries are missing, or do not find the device.
func startPeer(scripts fs.FS, script, device string) (*peer, error) {
	process, version, err := python.StartOn(device, scripts, script, harness)
	if err != nil {
		return nil, err
	}
	p := &peer{Peer: process, version: version}
	p.failure = p.Send(map[string]int{"period": period, "shift": shift}, python.Bytes(series()))
	return p, nil
}

// compile returns once the peer is ready to be timed on the problem, by its id.
func (p *peer) compile(id int, problem *Problem) {
	request := struct {
		ID int `json:"id"`
		*Problem
	}{id, problem}
	if p.failure == nil {
		p.failure = p.Ask(request, problem.Arrays, new(bool))
	}
}

// attempt is the outcome of one of a peer's algorithms.
type attempt struct {
	Algorithm, Failure string
	MS                 float64
	ExtraBytes         int64 `json:"extra_bytes"`
}

// Answer is a peer's fastest attempt, with its folded results: the result, and after a
// backward pass the gradients of the inputs. Without results it is a failure, or there is no peer.
type Answer struct {
	attempt
	results [][]float32
}

// time has the peer try all its algorithms, and notes how each did under title.
func (p *peer) time(c *measure.Case, title string, id int, problem *Problem, backward bool) Answer {
	var attempts []attempt
	if p.failure == nil {
		p.failure = p.Ask(map[string]any{"id": id, "backward": backward}, nil, &attempts)
	}
	var notes []string
	for _, a := range attempts {
		notes = append(notes, fmt.Sprintf("%s: %s", a.Algorithm, cmp.Or(a.Failure, fmt.Sprintf("%.4f ms", a.MS))))
	}
	var best Answer
	if p.failure == nil && slices.ContainsFunc(attempts, func(a attempt) bool { return a.Failure == "" }) {
		shapes := [][]int{problem.Out}
		if backward {
			shapes = append(shapes, problem.Inputs...)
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
		return Answer{attempt: attempt{Failure: outcome}}
	}
	return best
}

// Check fails c unless our result and gradients are the peer's, if that has any. It
// returns line with the peer's figures.
func Check[T dense.Float](c *measure.Case, line result.Line, peer Answer, ours ...*dense.Tensor[T]) result.Line {
	for i, folded := range peer.results {
		name := "the result"
		if i > 0 {
			name = fmt.Sprint("the gradient of input ", i)
		}
		if err := compareFolded(c, ours[i], folded); err != nil {
			c.Check(fmt.Errorf("%s in %s against %s: %w", name, line.DType, line.Peer, err))
		}
	}
	if peer.results == nil {
		line.Peer = result.NoPeer
	}
	line.PeerMS, line.Algorithm, line.PeerExtraBytes, line.PeerFailure = peer.MS, peer.Algorithm, peer.ExtraBytes, peer.Failure
	return line
}
