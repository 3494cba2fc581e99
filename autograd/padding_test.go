package autograd_test

import (
	"math"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/edgewise-go/edgewise/activation"
	"github.com/edgewise-go/edgewise/attention"
	"github.com/edgewise-go/edgewise/autograd"
	"github.com/edgewise-go/edgewise/dense"
	formulas "github.com/edgewise-go/edgewise/formula"
	"github.com/edgewise-go/edgewise/gputest"
	"github.com/edgewise-go/edgewise/half"
	"github.com/edgewise-go/edgewise/handle"
	"github.com/edgewise-go/edgewise/internal/core"
	"github.com/edgewise-go/edgewise/internal/num"
	"github.com/edgewise-go/edgewise/nn"
	"github.com/edgewise-go/edgewise/optim"
	"github.com/edgewise-go/edgewise/sddmm"
	"github.com/edgewise-go/edgewise/spgemm"
	"github.com/edgewise-go/edgewise/spmm"
)

// The capacity equals the width, so that no axis can be told by its length.
const capacity, columns = 6, 6

// rowsOf is a batch of some rows, plain or padded, with a weight and a bias.
type rowsOf struct {
	t        tape
	x, w, b  variable
	targets  tensor
	labels   *dense.Tensor[int32] // below 3
	previous *autograd.Sparse[float64]
}

type (
	lossOptions = autograd.LossOptions
	finish      = autograd.ActivateOptions[float64]
)

func (r rowsOf) z() variable { return autograd.MatMul(r.t, r.x, r.w) }

var (
	logRatio   = formulas.MustParse(`func(x, b) { return log(x*x) * b / x }`)
	overSource = formulas.MustParse(`func(source, target) { return target / source }`)
)

var onPaddedRows = map[string]func(r rowsOf) variable{
	"Linear":              func(r rowsOf) variable { return autograd.Linear(r.t, r.x, r.w, activation.ReLU(), finish{Bias: r.b}) },
	"Sigmoid":             func(r rowsOf) variable { return autograd.Sigmoid(r.t, r.z()) },
	"Add":                 func(r rowsOf) variable { return autograd.Add(r.t, r.z(), r.b) },
	"Log":                 func(r rowsOf) variable { return autograd.Log(r.t, autograd.Abs(r.t, r.z())) },
	"Div":                 func(r rowsOf) variable { return autograd.Div(r.t, r.b, r.z()) },
	"Map":                 func(r rowsOf) variable { return autograd.Map(r.t, logRatio, r.z(), r.b) },
	"MapSum":              func(r rowsOf) variable { return autograd.MapSum(r.t, shape{1, columns}, logRatio, r.z(), r.b) },
	"Mean":                func(r rowsOf) variable { return autograd.Mean(r.t, autograd.Exp(r.t, r.z()), 0) },
	"Mean of all, merged": func(r rowsOf) variable { return autograd.Mean(r.t, r.z().Reshape(-1, 2)) },
	"Mean of a transpose": func(r rowsOf) variable { return autograd.Mean(r.t, r.z().T().Slice(0, 1, 4), 1) },
	"Mean of each row":    func(r rowsOf) variable { return autograd.Mean(r.t, r.z(), 1) },
	"Mean of a value": func(r rowsOf) variable {
		return autograd.Mul(r.t, r.b, autograd.Mean(r.t, autograd.Const(r.t, r.targets.T())))
	},
	"centred": func(r rowsOf) variable { return autograd.Sub(r.t, r.z(), autograd.Mean(r.t, r.z(), 0)) },
	"Max": func(r rowsOf) variable {
		return autograd.Max(r.t, autograd.Scale(r.t, -1, autograd.Abs(r.t, r.z())), 0)
	},
	"Softmax":             func(r rowsOf) variable { return autograd.Softmax(r.t, r.z(), 0) },
	"LogSoftmax":          func(r rowsOf) variable { return autograd.LogSoftmax(r.t, r.z(), 0) },
	"Softmax of each row": func(r rowsOf) variable { return autograd.Softmax(r.t, r.z(), 1) },
	"CumSum":              func(r rowsOf) variable { return autograd.CumSum(r.t, r.z(), 0) },
	"all pairs": func(r rowsOf) variable {
		return autograd.MatMul(r.t, autograd.Softmax(r.t, autograd.MatMul(r.t, r.z(), r.x.T()), -1), r.x)
	},
	"covariance": func(r rowsOf) variable {
		return autograd.MatMul(r.t, autograd.Cos(r.t, r.z()).T(), autograd.Exp(r.t, r.x))
	},
	"unit rows": func(r rowsOf) variable { return autograd.Div(r.t, r.z(), autograd.Norm(r.t, r.z()).Reshape(-1, 1)) },
	"Concat": func(r rowsOf) variable {
		return autograd.Concat(r.t, 1, r.z(), autograd.Full[float64](r.t, 2, r.x.Size(0), 1))
	},
	"LayerNorm": func(r rowsOf) variable {
		return autograd.LayerNorm(r.t, r.z(), autograd.NormOptions[float64]{Weight: r.b, Bias: r.b})
	},
	"BatchNorm, merged": func(r rowsOf) variable {
		return autograd.BatchNorm(r.t, r.z().Reshape(-1, 2), autograd.BatchNormOptions[float64]{})
	},
	"TopKAlong": func(r rowsOf) variable {
		values, _ := autograd.TopKAlong(r.t, r.z(), 1, 2)
		return values
	},
	"Gather":               func(r rowsOf) variable { return autograd.Gather(r.t, r.w, 0, r.labels) },
	"ScatterAdd":           func(r rowsOf) variable { return autograd.ScatterAdd(r.t, r.w, 0, r.labels, r.z()) },
	"ScatterAdd of a bias": func(r rowsOf) variable { return autograd.ScatterAdd(r.t, r.w, 0, r.labels, r.b) },
	"SpMM":                 func(r rowsOf) variable { return autograd.SpMM(r.t, r.previous, autograd.Exp(r.t, r.z())) },
	"Message": func(r rowsOf) variable {
		return autograd.Message(r.t, spmm.Mean, r.previous.Pattern(), overSource, autograd.OnSources(r.x), autograd.OnTargets(r.z()))
	},
	"Attention": func(r rowsOf) variable {
		mask, err := attention.FromPattern(r.t.Handle(), r.previous.Pattern())
		r.t.Fail(err)
		defer mask.Close()
		y := autograd.Attention(r.t, mask, r.x.Detach(), r.x.Detach(), r.x.Detach(), autograd.AttentionOptions[float64]{})
		return autograd.Add(r.t, y, r.b)
	},
	"an operation of the user's": func(r rowsOf) variable {
		return autograd.Padded(r.t, autograd.Exp(r.t, r.z().Unpadded()), r.x.Count())
	},
	"CrossEntropy": func(r rowsOf) variable { return autograd.CrossEntropy(r.t, r.z(), r.labels, lossOptions{}) },
	"CrossEntropy with weights": func(r rowsOf) variable {
		weights := autograd.FromSlice(r.t, []float32{1, 2, 3, 4, 5, 6}, columns).Value()
		return autograd.CrossEntropy(r.t, r.z(), r.labels, lossOptions{Weights: weights.Slice(0, 0, r.x.Size(0)), ClassWeights: weights, IgnoreLabels: []int32{1}})
	},
	"CrossEntropy of some rows": func(r rowsOf) variable {
		return autograd.CrossEntropy(r.t, r.w, autograd.Indices(r.t, []int32{5, 4, 3, 2, 1, 0}), lossOptions{Rows: r.labels})
	},
	"Accuracy": func(r rowsOf) variable {
		return autograd.Mul(r.t, r.b, autograd.Accuracy(r.t, r.z(), r.labels, lossOptions{}))
	},
	"BinaryCrossEntropy": func(r rowsOf) variable { return autograd.BinaryCrossEntropy(r.t, r.z(), r.targets, lossOptions{}) },
	"MeanSquaredError":   func(r rowsOf) variable { return autograd.MeanSquaredError(r.t, r.z(), r.targets, lossOptions{}) },
	"Huber":              func(r rowsOf) variable { return autograd.Huber(r.t, r.z(), r.targets, 1, lossOptions{IgnoreNaN: true}) },
	"BPR":                func(r rowsOf) variable { return autograd.BPR(r.t, r.z(), r.x, lossOptions{}) },
}

// chain returns the square matrix in which each of the first nodes has an entry for itself and for the one before.
func chain(c *gputest.Case, size, nodes int) func(tape) *autograd.Sparse[float64] {
	var i, j []int
	for node := range nodes {
		i, j = append(i, node, node), append(j, node, max(node-1, 0))
	}
	p := pattern(c, size, size, i, j)
	return func(t tape) *autograd.Sparse[float64] { return autograd.NewSparse[float64](t, p, nil) }
}

// passOver returns the loss and the gradients of a pass over some rows. With a capacity above
// those, the padding holds NaN.
func passOver(c *gputest.Case, f func(rowsOf) variable, rows, size int) []float64 {
	draw := func(n, salt int) []float64 {
		values := make([]float64, n)
		for i := range values {
			values[i] = 0.55 + 0.4*math.Sin(float64(i*i+salt))
		}
		return values
	}
	padded := func(values []float64, columns int, with float64) []float64 {
		return append(values[:rows*columns], slices.Repeat([]float64{with}, (size-rows)*columns)...)
	}
	x, targets := input(c, padded(draw(rows*columns, 1), columns, math.NaN()), size, columns), input(c, padded(draw(rows*columns, 2), columns, math.NaN()), size, columns)
	labels := indices(c, padded([]float64{2, 1, 0, 2, 1, 1}, 1, -7)...)
	weights := draw(columns*columns, 3)
	floats.AddConst(-0.5, weights)
	w, b, previous := input(c, weights, columns, columns), input(c, draw(columns, 4), columns), chain(c, size, rows)
	var count *dense.Tensor[int32]
	if size == capacity {
		count = indices(c, float64(rows))
	}
	loss, dx := gputest.Output[float64](c, gputest.Contiguous, nil), gputest.Output[float64](c, gputest.OddPitch, nil, size, columns)
	dw, db := gputest.Output[float64](c, gputest.Contiguous, nil, columns, columns), gputest.Output[float64](c, gputest.Contiguous, nil, columns)
	c.CallAndReplay(func(h *handle.Handle) error {
		t := autograd.NewTape(h, autograd.Options{})
		defer t.Close()
		y := f(rowsOf{
			t, autograd.Padded(t, autograd.Watch(t, x, dx), count), autograd.Watch(t, w, dw), autograd.Watch(t, b, db),
			kept(autograd.Padded(t, autograd.Const(t, targets), count)), kept(autograd.Padded(t, autograd.Const(t, labels), count)), previous(t),
		})
		mean := autograd.Mean(t, autograd.Cos(t, autograd.Add(t, y, autograd.Full[float64](t, 1))))
		if err := t.Backward(mean); err != nil {
			return err
		}
		return dense.Copy(h, loss, mean.Value())
	})
	return slices.Concat(gputest.Values(c, loss), gputest.Values(c, dw), gputest.Values(c, db), gputest.Values(c, dx), make([]float64, (capacity-size)*columns))
}

func kept[T dense.Elem](x *autograd.Var[T]) *dense.Tensor[T] {
	x.Keep()
	return x.Value()
}

func TestPaddingChangesNoResult(t *testing.T) {
	gputest.Run(t, func(c *gputest.Case) {
		for name, f := range onPaddedRows {
			c.Run(name, func(c *gputest.Case) {
				for _, rows := range []int{4, 1} {
					if got, want := passOver(c, f, rows, capacity), passOver(c, f, rows, rows); !floats.EqualApprox(got, want, 1e-9) {
						c.Errorf("%d rows give the loss and the gradients %v when padded, and else %v", rows, got, want)
					}
				}
				if none := passOver(c, f, 0, capacity); floats.HasNaN(none) {
					c.Errorf("no rows give the loss and the gradients %v", none)
				}
			})
		}
	})
}

func TestWhatMixesPaddingInIsRefused(t *testing.T) {
	gputest.Run(t, func(c *gputest.Case) {
		values, count, other := input(c, nil, capacity, columns), indices(c, 4), indices(c, 4)
		causal, err := attention.NewMask(c.H, capacity, capacity, attention.Causal())
		c.Must(err)
		defer causal.Close()
		for want, f := range map[string]func(t tape, x variable){
			"Var.Slice: the view, of 3x6, cuts":    func(_ tape, x variable) { x.Slice(0, 0, 3) },
			"Var.Index: the view, of 6, cuts":      func(_ tape, x variable) { x.Index(0, 0) },
			"Var.Reshape: the view, of 36, cuts":   func(_ tape, x variable) { x.T().Reshape(-1) },
			"Var.Reshape: the view, of 2x18, cuts": func(_ tape, x variable) { x.Reshape(2, -1) },
			"Var.Diagonal: the view":               func(_ tape, x variable) { x.Diagonal() },
			"Const: the view, of 5x6, cuts":        func(t tape, x variable) { autograd.Const(t, x.Value().Slice(0, 1, capacity)) },
			"Concat: axis 0 of an operand":         func(t tape, x variable) { autograd.Concat(t, 0, x, x) },
			"LayerNorm: axis 1 of an operand":      func(t tape, x variable) { autograd.LayerNorm(t, x.T(), autograd.NormOptions[float64]{}) },
			"TopK: axis 0 of an operand":           func(t tape, x variable) { autograd.TopK(t, x, 1) },
			"MatMul: it sums over an axis":         func(t tape, x variable) { autograd.MatMul(t, autograd.Const(t, values), x) },
			"Add: an axis is padded by one count":  func(t tape, x variable) { autograd.Add(t, x, autograd.Padded(t, autograd.Const(t, values), other)) },
			"mine: input 1 is padded":              func(t tape, x variable) { autograd.Apply[float64](t, "mine", x.Shape(), nil, x) },
			"Attention: the keys are padded":       func(t tape, x variable) { autograd.Attention(t, causal, x, x, x, autograd.AttentionOptions[float64]{}) },
			"Padded: x is 1x6":                     func(t tape, _ variable) { autograd.Padded(t, autograd.Const(t, values.Slice(0, 0, 1)), count) },
		} {
			t := newTape(c, inference)
			if f(t, autograd.Padded(t, autograd.Const(t, values), count)); t.Err() == nil || !strings.Contains(t.Err().Error(), want) {
				c.Errorf("the error is %v, want %q", t.Err(), want)
			}
		}
		t := newTape(c, inference)
		_, err = autograd.Mean(t, autograd.Padded(t, autograd.Const(t, values), indices(c, capacity+1))).Value().At(c.H)
		if want := "count of padded rows is 7, and the capacity is 6"; err == nil || !strings.Contains(err.Error(), want) {
			c.Errorf("the error is %v, want %q", err, want)
		}
	})
}

// The targets of a sampled block are the first of its sources.
func TestFirstPaddedRows(t *testing.T) {
	gputest.Run(t, func(c *gputest.Case) {
		targets := &core.Count{Array: core.Unwrap(indices(c, 2)), Capacity: 3, First: &core.Count{Capacity: 1}}
		sources := &core.Count{Array: core.Unwrap(indices(c, 4)), Capacity: 5, First: targets}
		x := (tensor)(core.Wrap[float64](core.Unwrap(input(c, []float64{1, 3, 10, 20, 0}, 5)).Padded(sources)))
		dx := gputest.Output[float64](c, gputest.Contiguous, nil, 5)
		t := newTape(c, autograd.Options{})
		mean := autograd.Mean(t, autograd.Watch(t, x, dx).Slice(0, 0, 3))
		if seed := autograd.Const(t, x).Slice(0, 0, 1); seed == nil || seed.Count() != nil {
			c.Errorf("the first row, which is always a true one, is refused or padded: %v", t.Err())
		}
		c.Must(t.Backward(mean))
		if got := slices.Concat(gputest.Values(c, mean.Value()), gputest.Values(c, dx)); !floats.EqualApprox(got, []float64{2, 0.5, 0.5, 0, 0, 0}, 1e-12) {
			c.Errorf("the mean and its gradient are %v", got)
		}
	})
}

// Package dense knows nothing of padding, and may leave anything there.
func TestPaddedRowsThatHaveBeenWritten(t *testing.T) {
	gputest.Run(t, func(c *gputest.Case) {
		rows := gputest.Output[float64](c, gputest.Contiguous, []float64{1, math.E, 0}, 3, 1)
		x := (tensor)(core.Wrap[float64](core.Unwrap(rows).Padded(&core.Count{Array: core.Unwrap(indices(c, 2)), Capacity: 3})))
		c.Must(dense.Log(c.H, x.T(), x.T()))
		t := newTape(c, autograd.Options{})
		w, dw := watch(c, t, []float64{3}, 1, 1)
		c.Must(t.Backward(autograd.Mean(t, autograd.MatMul(t, autograd.Const(t, x), w))))
		gputest.Expect(c, dw, gputest.Want{Values: []float64{0.5}})
	})
}

// Adam moves each row that has a gradient, even of 0.
func TestPaddedIDsGiveRowZeroNoGradient(t *testing.T) {
	gputest.Run(t, func(c *gputest.Case) {
		m, t := nn.NewModel[float64](c.H, 1), newTape(c, autograd.Options{})
		defer m.Close()
		table := nn.NewEmbedding(m, "table", 3, 1, nn.EmbeddingOptions{Sparse: true})
		sgd, err := optim.NewSGD(c.H, []optim.Group[float64]{{Params: m.Params(), WeightDecay: 1}}, optim.SGDOptions{Rate: 0.5})
		c.Must(err)
		defer sgd.Close()
		want, ids := gputest.Values(c, m.Params()[0].Value), kept(autograd.Padded(t, autograd.Const(t, indices(c, 2, 9)), indices(c, 1)))
		c.Must(t.Backward(autograd.Mean(t, table.Forward(t, ids))))
		c.Must(sgd.Step(c.H))
		want[2] -= (1 + want[2]) / 2
		if got := gputest.Values(c, m.Params()[0].Value); !floats.EqualApprox(got, want, 1e-12) {
			c.Errorf("the table is %v, want %v", got, want)
		}
	})
}

// testPaddedBatchNorm holds a padded batch norm with its ReLU against the two on the true rows.
func testPaddedBatchNorm[T dense.Float](c *gputest.Case) {
	pass := func(rows, size, width int, options autograd.BatchNormOptions[T]) (results []float64) {
		draw := func(n, salt int) []float64 {
			return tabulate(n, func(k int) float64 { return float64((k*k+salt*k)%23)/8 - 1.3 })
		}
		x, dy := gputest.Input[T](c, gputest.Contiguous, draw(size*width, 1), size, width), gputest.Input[T](c, gputest.Contiguous, draw(size*width, 2), size, width)
		t, grads := newTape(c, autograd.Options{}), []*dense.Tensor[T]{}
		watch := func(x *dense.Tensor[T]) *autograd.Var[T] {
			grads = append(grads, gputest.Output[T](c, gputest.Contiguous, nil, x.Shape()...))
			return autograd.Watch(t, x, grads[len(grads)-1])
		}
		options.Weight, options.Bias = watch(gputest.Input[T](c, gputest.Contiguous, draw(width, 3), width)), watch(gputest.Input[T](c, gputest.Contiguous, draw(width, 4), width))
		running := gputest.Output[T](c, gputest.Contiguous, slices.Repeat([]float64{0.5}, 2*width), 2, width)
		running32 := gputest.Output[float32](c, gputest.Contiguous, slices.Repeat([]float64{0.5}, 2*width), 2, width)
		if num.TypeOf[T]().Size() == 2 {
			options.Mean32, options.Variance32 = running32.Index(0, 0), running32.Index(0, 1)
		} else {
			options.Mean, options.Variance = running.Index(0, 0), running.Index(0, 1)
		}
		var y *autograd.Var[T]
		if options.ReLU = size > rows; options.ReLU {
			y = autograd.BatchNorm(t, autograd.Padded(t, watch(x), indices(c, float64(rows))), options)
		} else {
			y = autograd.ReLU(t, autograd.BatchNorm(t, watch(x), options))
		}
		c.Must(autograd.BackwardFrom(t, y, dy))
		for _, matrix := range []*dense.Tensor[T]{y.Value(), grads[2]} {
			values := gputest.Values(c, matrix)
			if results = append(results, values[:rows*width]...); floats.Norm(values[rows*width:], 1) != 0 {
				c.Errorf("%d of %d rows leave something in the padding", rows, size)
			}
		}
		return slices.Concat(results, gputest.Values(c, grads[0]), gputest.Values(c, grads[1]), gputest.Values(c, running), gputest.Values(c, running32))
	}
	tolerance := map[num.Type]float64{num.Float64: 1e-10, num.Float32: 2e-4, num.Float16: 2e-3, num.BFloat16: 2e-2}[num.TypeOf[T]()]
	for _, test := range []struct{ rows, size int }{{0, 2}, {1, 9}, {700, 1100}, {0, 2100}, {1, 2100}, {700, 2100}} {
		for i, width := range []int{3, 16, 8} {
			options := autograd.BatchNormOptions[T]{Frozen: i == 2}
			if !floats.EqualApprox(pass(test.rows, test.size, width, options), pass(test.rows, test.rows, width, options), tolerance) {
				c.Errorf("padding changes the batch norm of %+v and the width %d", test, width)
			}
		}
	}
}

func TestPaddedBatchNorm(t *testing.T) {
	gputest.RunFloats(t, testPaddedBatchNorm[float32], testPaddedBatchNorm[float64], testPaddedBatchNorm[half.Float16], testPaddedBatchNorm[half.BFloat16])
}

// The ids in the padding are all 0, and must not decide what is dropped from rows that are no nodes.
func TestPaddedNodesDropNoRowsAlike(t *testing.T) {
	gputest.Run(t, func(c *gputest.Case) {
		const width = 64
		r, err := dense.NewRandom(c.H, 1)
		c.Must(err)
		defer r.Close()
		ids := newTape(c, inference)
		t := newTape(c, autograd.Options{Nodes: kept(autograd.Padded(ids, autograd.Const(ids, indices(c, 5, 6, 7, 8)), indices(c, 1)))})
		for name, x := range map[string]variable{
			"edges":      autograd.Padded(t, autograd.Full[float64](t, 1, 4, width), indices(c, 3)),
			"plain rows": autograd.Full[float64](t, 1, 3, width),
		} {
			if y := gputest.Values(c, autograd.Dropout(t, x, r, 0.5).Value()); slices.Equal(y[width:2*width], y[2*width:3*width]) {
				c.Errorf("%s: two rows are dropped alike", name)
			}
		}
	})
}

// The number of each result's elements is added to their sum, which tells both a lost count and padding that is not cleared.
func TestPaddingBesideTheRows(t *testing.T) {
	gputest.Run(t, func(c *gputest.Case) {
		t := newTape(c, inference)
		count, p := indices(c, 1), pattern(c, 2, 2, []int{0, 1}, []int{1, 0})
		full := func(v float64, shape ...int) variable { return autograd.Full[float64](t, v, shape...) }
		padded := func(shape ...int) variable { return autograd.Padded(t, full(2, shape...), count) }
		heads, ones := autograd.NewSparse(t, p, padded(3, 2)), autograd.NewSparse[float64](t, p, nil)
		index := autograd.Padded(t, autograd.Full[int32](t, 1, 3, 2), count).Value()
		mask, err := attention.FromPattern(c.H, p)
		c.Must(err)
		defer mask.Close()
		x, nodes := full(1, 2, 1), autograd.Padded(t, autograd.Const(t, indices(c, 0, 1)), indices(c, 2)).Value()
		counted, _ := autograd.Subgraph(t, ones, nodes, 0)
		for _, test := range []struct {
			name string
			y    variable
			want float64
		}{
			{"RowSoftmax", autograd.RowSoftmax(t, heads).Values(), 4},
			{"RowSoftmax, two axes of heads", autograd.RowSoftmax(t, autograd.NewSparse(t, p, padded(3, 3, 2))).Values(), 12},
			{"ScaleRows", autograd.ScaleRows(t, ones, padded(3, 2)).Values(), 6},
			{"SpGEMM", autograd.SpGEMM(t, heads, ones, spgemm.Options{}).Values(), 6},
			{"Edgewise", autograd.Edgewise(t, sddmm.Subtract, p, padded(3, 2, 1), full(1, 2, 1)), 4},
			{"Attention", autograd.Attention(t, mask, x, x, x, autograd.AttentionOptions[float64]{Bias: padded(3, 2)}), 4},
			{"Message", autograd.Message(t, spmm.Sum, counted.Pattern(), formulas.MustParse(`func(x) { return x + 1 }`), autograd.OnSources(padded(3, 2, 1))), 8},
			{"ScatterAdd by a matrix", autograd.ScatterAdd(t, full(0, 2, 2), 0, index, full(1)), 6},
		} {
			c.Must(t.Err())
			sum := autograd.Add(t, autograd.Sum(t, test.y), autograd.Sum(t, autograd.Compare(t, test.y, dense.Equal, test.y)))
			if got := gputest.Values(c, sum.Value())[0]; math.Abs(got-test.want) > 1e-9 {
				c.Errorf("%s: the sum is %v, want %v", test.name, got, test.want)
			}
		}
	})
}

func TestPaddedMapSumHoldsTermsPastHalfPrecision(t *testing.T) {
	gputest.Run(t, func(c *gputest.Case) {
		t := newTape(c, inference)
		x := autograd.Padded(t, autograd.Convert[half.Float16](t, autograd.FromSlice(t, []float64{64, -64, 2, 9}, 4)), indices(c, 3))
		y := autograd.Convert[float64](t, autograd.MapSum(t, nil, formulas.MustParse(`func(x) { return x*x*x }`), x))
		c.Must(t.Err())
		gputest.Equal(c, y.Value(), []float64{8})
	})
}

// Neither the pairs of a relation and a node nor the graphs of a batch are nodes, even if they are as many.
func TestRowsThatAreNoNodesTakeNoCount(t *testing.T) {
	gputest.Run(t, func(c *gputest.Case) {
		r, err := nn.NewRelations[float64](c.H, nn.TypedEdges{
			Sources: 3, Targets: 3, Relations: 2, Source: []int32{0, 1, 0}, Target: []int32{1, 0, 1}, Relation: []int32{0, 0, 1},
		})
		c.Must(err)
		defer r.Close()
		m := nn.NewModel[float64](c.H, 1)
		defer m.Close()
		layer, t := nn.NewRGCN(m, "rgcn", 1, 1, 2, nn.RGCNOptions{}), newTape(c, inference)
		plain := autograd.FromSlice(t, []float64{1, 2, 0}, 3, 1)
		x := autograd.Padded(t, plain, indices(c, 2))
		got, want := layer.Forward(t, r, x), layer.Forward(t, r, plain)
		pooled := nn.SumPool(t, autograd.NewSparse[float64](t, pattern(c, 3, 3, []int{0, 2}, []int{0, 1}), nil), x)
		c.Must(t.Err())
		gputest.Equal(c, got.Value(), gputest.Values(c, want.Value()))
		gputest.Equal(c, pooled.Value(), []float64{1, 0, 2})
	})
}
