package autograd

import (
	"slices"
	"strings"

	"github.com/edgewise-go/edgewise/autograd/internal/loss"
	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/handle"
	"github.com/edgewise-go/edgewise/internal/core"
	"github.com/edgewise-go/edgewise/internal/errs"
	"github.com/edgewise-go/edgewise/internal/layout"
)

var errIgnoreNaN = errs.Argument("IgnoreNaN is given, and the loss takes no targets")

// scored is the operands of a loss or a metric, which takes either labels or targets.
type scored[T dense.Float] struct {
	LossOptions
	score   loss.Score
	x       *Var[T]
	labels  *dense.Tensor[int32]
	targets *dense.Tensor[T]
	made    []Variable // by prepare, in place of the caller's tensors
}

func (s *scored[T]) labelled() bool { return s.score == loss.CrossEntropy || s.score == loss.Accuracy }

func (s *scored[T]) nameOfX() string {
	if s.score == loss.SquaredError {
		return "x"
	}
	return "logits"
}

// prepare leaves the operands as the kernels take them: with one axis of rows, and with
// weights in place of padding and of ignored labels.
func (s *scored[T]) prepare(t *Tape, name string) {
	if !t.accepts(name, s.x) || s.x.n.value.Rank <= 2 && len(s.IgnoreLabels) == 0 && !s.IgnoreNaN && !s.isPadded() || !t.check(name, s.check()) {
		return
	}
	if weights := s.unpad(t, name); weights != nil {
		if s.Weights != nil {
			weights = Map(t, weightProduct, weights, Const(t, s.Weights))
		}
		s.Weights, s.made = weights.Value(), append(s.made, weights)
	}
	if t.err != nil {
		return
	}
	if shape := s.x.Shape(); len(shape) > 2 {
		rows, classes := layout.RowMajor(leading(shape, 1)...).Len(), s.x.Size(-1)
		s.x = s.x.Reshape(rows, classes)
		s.labels = reshaped(t, &s.made, s.labels, rows)
		s.targets = reshaped(t, &s.made, s.targets, rows, classes)
		s.Weights = reshaped(t, &s.made, s.Weights, rows)
	}
	if len(s.IgnoreLabels) > 0 {
		weights := Scope(t, func() *Var[float32] { return s.weightsIgnoring(t, name) })
		s.Weights, s.made = weights.Value(), append(s.made, weights)
	}
}

func (s *scored[T]) isPadded() bool {
	return isPadded(s.x) || core.ArrayOf(s.labels).IsPadded() || core.ArrayOf(s.targets).IsPadded() ||
		core.ArrayOf(s.Rows).IsPadded() || core.ArrayOf(s.Weights).IsPadded()
}

// unpad takes the counts off the checked operands. It returns how often each row counts in their
// place, and then in that of Rows, or nil if none is padded.
func (s *scored[T]) unpad(t *Tape, name string) *Var[float32] {
	if !s.isPadded() {
		return nil
	}
	rows := rowShape(s.x.Shape())
	names := letters[:len(rows)]
	all := names + strings.Repeat("C", len(s.x.Shape())-len(rows))
	operands := []Variable{s.x}
	if s.labelled() {
		all, operands = all+","+names, append(operands, Const(t, s.labels))
	} else {
		all, operands = all+","+all, append(operands, Const(t, s.targets))
	}
	if s.Weights != nil {
		operands = append(operands, Const(t, s.Weights))
	}
	padding := losesZeros.along(all+","+names+"="+names).of(t, name, operands...)
	var times *Var[float32]
	if s.Rows == nil {
		times = Full[float32](t, 1, rows...)
	} else {
		times = ScatterAdd(t, Full[float32](t, 0, layout.RowMajor(rows...).Len()), 0, s.Rows, Full[float32](t, 1)).Reshape(rows...)
	}
	s.x, s.Rows, s.labels, s.targets, s.Weights = s.x.unpadded(name), nil, unpadded(s.labels), unpadded(s.targets), unpadded(s.Weights)
	return padResult(padding, times).unpadded(name)
}

// check refuses what would pass for right once it is reshaped or broadcast.
func (s *scored[T]) check() error {
	shape := s.x.Shape()
	fits := func(name string, a core.Array, want []int) error {
		if a.Err == nil && !slices.Equal(a.Dims(), want) {
			return errs.Shape("%s is %v, %s is %s", name, a.Layout, s.nameOfX(), layout.FormatShape(shape))
		}
		return errs.In(name, a.Err)
	}
	var err error
	switch {
	case s.labelled() && s.IgnoreNaN:
		err = errIgnoreNaN
	case s.labelled():
		err = fits("labels", core.Unwrap(s.labels), leading(shape, 1))
	case len(s.IgnoreLabels) > 0:
		err = errs.Argument("IgnoreLabels is given, and the loss takes no labels")
	case len(shape) == 0:
		err = errs.Shape("%s has no axes", s.nameOfX())
	default:
		err = fits("targets", core.Unwrap(s.targets), shape)
	}
	if err == nil && s.Weights != nil {
		err = fits("Weights", core.Unwrap(s.Weights), rowShape(shape))
	}
	if err == nil && s.ClassWeights != nil {
		classes := 1
		if len(shape) > 1 {
			classes = s.x.Size(-1)
		}
		err = fits("ClassWeights", core.Unwrap(s.ClassWeights), []int{classes})
	}
	if rows := core.Unwrap(s.Rows); err == nil && s.Rows != nil && rows.Err == nil && rows.Rank != 1 {
		err = errs.Shape("rows is %v, not a vector", rows.Layout)
	}
	return err
}

// rowShape returns the axes of a loss's operand that index its rows. A vector is one column.
func rowShape(shape []int) []int {
	if len(shape) == 1 {
		return shape
	}
	return leading(shape, 1)
}

// reshaped returns x, unless it is nil, in another shape. That may be a copy, so its
// variable is added to made.
func reshaped[T dense.Elem](t *Tape, made *[]Variable, x *dense.Tensor[T], shape ...int) *dense.Tensor[T] {
	if x == nil {
		return nil
	}
	v := Const(t, x).Reshape(shape...)
	*made = append(*made, v)
	return v.Value()
}

// weightsIgnoring returns the weights of the rows, with 0 where the label is ignored.
func (s *scored[T]) weightsIgnoring(t *Tape, name string) *Var[float32] {
	weights, zero := Full[float32](t, 1), Full[float32](t, 0)
	if s.Weights != nil {
		weights = Const(t, s.Weights)
	}
	for _, label := range s.IgnoreLabels {
		label := Full[int32](t, float64(label))
		ignored := Apply(t, name, s.labels.Shape(), func(h *handle.Handle, y *dense.Tensor[int32]) error {
			return dense.Compare(h, y, s.labels, dense.Equal, label.Value())
		})
		weights = Select(t, Convert[float32](t, ignored), zero, weights)
	}
	return weights
}

func (s *scored[T]) task(c *core.Call) loss.Task {
	task := loss.Task{
		Score: s.score, Logits: s.x.in(c, s.nameOfX()), Rows: core.Optional(c, "rows", s.Rows),
		Weights: core.Optional(c, "Weights", s.Weights), ClassWeights: core.Optional(c, "ClassWeights", s.ClassWeights),
	}
	if s.labelled() {
		task.Labels = core.In(c, "labels", s.labels)
	} else {
		task.Targets = core.In(c, "targets", s.targets)
	}
	return task
}
