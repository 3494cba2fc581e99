package nn

import (
	"math"

	"github.com/edgewise-go/edgewise/autograd"
	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/internal/errs"
)

// usable fails t if the named layer is nil, and tells whether the pass can go on.
func usable[Layer any](t *autograd.Tape, name string, l *Layer) bool {
	if l == nil {
		t.Fail(errs.In(name, errs.Argument("the layer is nil: see the error of its model")))
	}
	return t.Err() == nil
}

// built returns l, or nil if m has failed.
func built[T dense.Float, Layer any](m *Model[T], l *Layer) *Layer {
	if m.Err() != nil {
		return nil
	}
	return l
}

// size is a number that a constructor was given, and the least that it may be.
type size struct {
	name         string
	value, least int
}

// checkSizes tells whether m is free of errors, after giving it one for a size that
// is too small.
func checkSizes[T dense.Float](m *Model[T], call string, sizes ...size) bool {
	for _, s := range sizes {
		if s.value < s.least {
			m.Fail(errs.In(call, errs.Shape("%s is %d, and must be at least %d", s.name, s.value, s.least)))
		}
	}
	return m.Err() == nil
}

// changed returns a changed copy of the layer l, or nil if l is.
func changed[L any](l *L, change func(*L)) *L {
	if l == nil {
		return nil
	}
	copied := *l
	change(&copied)
	return &copied
}

// optional is [Param.Var] for a parameter that a layer may lack.
func optional[T dense.Float](t *autograd.Tape, p *Param[T]) *autograd.Var[T] {
	if p == nil {
		return nil
	}
	return p.Var(t)
}

// checkRate gives m an error if the named rate is no probability.
func checkRate[T dense.Float](m *Model[T], call, name string, rate float64) {
	if valid := rate >= 0 && rate <= 1; !valid {
		m.Fail(errs.In(call, errs.Argument("%s is %v, which is not from 0 to 1", name, rate)))
	}
}

// checkFinite gives m an error if the named number is NaN or infinite.
func checkFinite[T dense.Float](m *Model[T], call, name string, v float64) {
	if math.IsNaN(v) || math.IsInf(v, 0) {
		m.Fail(errs.In(call, errs.Argument("%s is %v", name, v)))
	}
}

// is tells whether the element type T is U.
func is[U, T dense.Float]() bool {
	_, same := any((*T)(nil)).(*U)
	return same
}
