package nn

import (
	"slices"

	"github.com/edgewise-go/edgewise/internal/errs"
)

// NewState32 is [Model.NewState] for what stays in float32 whatever the model's type.
// Running statistics need that: bfloat16 rounds their small moves away, and float16
// overflows.
func (m *Model[T]) NewState32(name string, init Init[float32], shape ...int) *Param[float32] {
	if m.Err() != nil {
		return nil
	}
	p := &Param[float32]{Name: name}
	if m.err = errs.In("Model.NewState32: "+name, add(m, &m.state32, p, init, shape)); m.err != nil {
		return nil
	}
	return p
}

// State32 returns what [Model.NewState32] made, in that order. With [Model.Params] it
// is all that [Model.Save] writes, so a copy of a model needs both.
func (m *Model[T]) State32() []*Param[float32] {
	if m == nil {
		return nil
	}
	return slices.Clone(m.state32)
}
