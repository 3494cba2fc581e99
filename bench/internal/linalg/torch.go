package linalg

import (
	"bufio"
	"cmp"
	_ "embed"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
	"unsafe"

	"github.com/edgewise-go/edgewise/bench/internal/measure"
	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/half"
	"github.com/edgewise-go/edgewise/handle"
)

//go:embed grouped_peer.py
var torchScript string

// torch is grouped_peer.py at work. The script describes what passes its pipes.
type torch struct {
	command *exec.Cmd
	in      io.WriteCloser
	out     *bufio.Reader
	log     strings.Builder
}

// startTorch returns the peer for as long as c lasts, or says why not and returns nil.
func startTorch(c *measure.Case) *torch {
	if !c.GPU() {
		c.Notef("PyTorch's grouped product needs a GPU: bfloat16 is timed alone and not checked")
		return nil
	}
	t := &torch{command: exec.Command("python3", "-c", torchScript)}
	version, err := t.start()
	if err != nil {
		c.Notef("bfloat16 is timed alone and not checked: python3 has no PyTorch with a grouped product here (%v)", err)
		return nil
	}
	c.Notef("a peer is PyTorch %s", version)
	c.Defer(func() error { return t.stop(nil) })
	return t
}

func (t *torch) start() (version string, err error) {
	// Without this, Python would import from the current directory.
	t.command.Env = append(os.Environ(), "PYTHONSAFEPATH=1")
	t.command.Stderr = &t.log
	in, inErr := t.command.StdinPipe()
	out, outErr := t.command.StdoutPipe()
	if err := cmp.Or(inErr, outErr, t.command.Start()); err != nil {
		return "", err
	}
	t.in, t.out = in, bufio.NewReader(out)
	if err := t.receive(&version); err != nil {
		return "", t.stop(err)
	}
	return version, nil
}

// stop ends the script. If that has failed, the error is the last thing it said.
func (t *torch) stop(cause error) error {
	if t.command.ProcessState != nil {
		return cause
	}
	_ = t.in.Close() // Wait reports how the script took it.
	_, _ = io.Copy(io.Discard, t.out)
	if err := t.command.Wait(); err != nil {
		log := strings.TrimSpace(t.log.String())
		return fmt.Errorf("%w: %s", err, log[strings.LastIndexByte(log, '\n')+1:])
	}
	return cause
}

func (t *torch) receive(value any) error {
	line, err := t.out.ReadBytes('\n')
	return cmp.Or(err, json.Unmarshal(line, value))
}

// multiply has PyTorch compute y, and returns the time of its fastest way.
func (t *torch) multiply(h *handle.Handle, y, x, w *dense.Tensor[half.BFloat16], ends []int) (ms float64, algorithm string, err error) {
	xs, xErr := x.ToSlice(h)
	ws, wErr := w.ToSlice(h)
	if err := cmp.Or(xErr, wErr); err != nil {
		return 0, "", err
	}
	var answer struct {
		MS        float64
		Algorithm string
	}
	ys := make([]half.BFloat16, y.Len())
	requestErr := json.NewEncoder(t.in).Encode(map[string]any{"width": x.Shape()[1], "ends": ends})
	_, xErr = t.in.Write(bytesOf(xs))
	_, wErr = t.in.Write(bytesOf(ws))
	if err = cmp.Or(requestErr, xErr, wErr, t.receive(&answer)); err == nil {
		_, err = io.ReadFull(t.out, bytesOf(ys))
	}
	if err != nil {
		return 0, "", t.stop(err)
	}
	return answer.MS, answer.Algorithm, y.SetSlice(h, ys)
}

func bytesOf(values []half.BFloat16) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(values))), 2*len(values))
}
