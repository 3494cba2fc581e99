package linalg

import (
	"cmp"
	"embed"

	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/half"
	"github.com/edgewise-go/edgewise/handle"
	"github.com/edgewise-go/edgewise/internal/bench/measure"
	"github.com/edgewise-go/edgewise/internal/bench/python"
)

//go:embed *.py
var scripts embed.FS

// torch is one of the scripts at work. Each describes its messages.
type torch struct{ *python.Peer }

// timing is the answer of either script.
type timing struct {
	MS        float64
	Algorithm string
}

// startTorch returns the peer for as long as c lasts, or says why not and returns nil.
func startTorch(c *measure.Case, script string) *torch {
	if !c.GPU() {
		c.Notef("PyTorch's grouped product needs a GPU: bfloat16 is timed alone and not checked")
		return nil
	}
	peer, version, err := python.StartOn(c.H.Backend().String(), scripts, script)
	if err != nil {
		c.Notef("bfloat16 is timed alone and not checked: python3 has no PyTorch with a grouped product here (%v)", err)
		return nil
	}
	c.Notef("a peer is %s", version)
	c.Defer(peer.Stop)
	return &torch{peer}
}

// multiply has PyTorch compute y, and returns the time of its fastest way.
func (t *torch) multiply(h *handle.Handle, y, x, w *dense.Tensor[half.BFloat16], ends []int) (ms float64, algorithm string, err error) {
	xs, xErr := x.ToSlice(h)
	ws, wErr := w.ToSlice(h)
	if err := cmp.Or(xErr, wErr); err != nil {
		return 0, "", err
	}
	var answer timing
	request, ys := map[string]any{"width": x.Shape()[1], "ends": ends}, make([]half.BFloat16, y.Len())
	if err := t.Ask(request, [][]byte{python.Bytes(xs), python.Bytes(ws)}, &answer, python.Bytes(ys)); err != nil {
		return 0, "", err
	}
	return answer.MS, answer.Algorithm, y.SetSlice(h, ys)
}
