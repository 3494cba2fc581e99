package train

import (
	"cmp"
	"slices"

	"github.com/edgewise-go/edgewise/autograd"
	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/handle"
	"github.com/edgewise-go/edgewise/internal/core"
	"github.com/edgewise-go/edgewise/sample"
)

// eachChunk visits the logits of some nodes, of which the device holds only a chunk at a time.
func eachChunk[T dense.Float](h *handle.Handle, logits *sample.Features[T], nodes []int32, visit func(t *autograd.Tape, chunk []int32, rows *autograd.Var[T]) error) error {
	_, classes := logits.Dims()
	elements := int(min((*core.Stream)(h).Room()/256, 1<<22))
	for chunk := range slices.Chunk(nodes, max(elements/classes, 1)) {
		rows, err := logits.Gather(h, chunk)
		if err != nil {
			return err
		}
		t := autograd.NewTape(h, autograd.Options{Inference: true})
		err = visit(t, chunk, autograd.Const(t, rows))
		if err = cmp.Or(t.Err(), err, t.Close(), rows.Close()); err != nil {
			return err
		}
	}
	return nil
}
