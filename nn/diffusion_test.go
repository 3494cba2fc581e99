package nn_test

import (
	"math"
	"path/filepath"
	"slices"
	"testing"

	"github.com/edgewise-go/edgewise/autograd"
	"github.com/edgewise-go/edgewise/csr"
	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/gputest"
	"github.com/edgewise-go/edgewise/half"
	"github.com/edgewise-go/edgewise/handle"
	"github.com/edgewise-go/edgewise/hostcsr"
	"github.com/edgewise-go/edgewise/internal/format/tensorfile"
	"github.com/edgewise-go/edgewise/nn"
)

// spread returns the weighted sum of what r receives.
func spread(r receiver) []float64 {
	y := make([]float64, len(r.x))
	for _, a := range r.arrivals {
		y = blend(1, y, a.weight, a.x)
	}
	return y
}

func blend(alpha float64, x []float64, beta float64, y []float64) []float64 {
	z := scaled(alpha, x)
	for i := range z {
		z[i] += beta * y[i]
	}
	return z
}

// polynomial returns Σ coefficients[k]·aᵏ·x for the scene's graph.
func (s *scene[T]) polynomial(coefficients ...float64) []float64 {
	power := tableOf(s.c, s.x.Value)
	sum := make([]float64, sceneNodes*s.in)
	for _, coefficient := range coefficients {
		sum = blend(1, sum, coefficient, slices.Concat(power...))
		receivers := s.receivers(power)
		power = nil
		for _, r := range receivers {
			power = append(power, spread(r))
		}
	}
	return sum
}

func TestLightGCNAndAPPNP(t *testing.T) {
	inEachType(t, []form{{rows: sceneNodes, in: 3, weight: true}}, tryDiffusion[float64], tryDiffusion[float32], tryDiffusion[half.BFloat16], 3)
}

func tryDiffusion[T dense.Float](s *scene[T], variant int) {
	var l interface {
		Forward(*autograd.Tape, *autograd.Sparse[T], *autograd.Var[T]) *autograd.Var[T]
		ForwardBlocks(*autograd.Tape, []*autograd.Sparse[T], *autograd.Var[T]) *autograd.Var[T]
	}
	var coefficients []float64
	switch variant {
	case 0:
		l, coefficients = nn.NewLightGCN(s.m, "layer", 0, nn.LightGCNOptions{}), []float64{1}
	case 1:
		l, coefficients = nn.NewLightGCN(s.m, "layer", 2, nn.LightGCNOptions{}), []float64{1.0 / 3, 1.0 / 3, 1.0 / 3}
	case 2:
		l, coefficients = nn.NewAPPNP(s.m, 2, 0.25, nn.APPNPOptions{}), []float64{0.25, 0.75 * 0.25, 0.75 * 0.75}
	}
	checkLayer(s.c, s.m, func(t *autograd.Tape) *autograd.Var[T] {
		return l.Forward(t, autograd.ConstSparse(t, s.graph), s.x.Var(t))
	}, func() []float64 { return s.polynomial(coefficients...) })
	if variant == 0 {
		return
	}

	// The first four nodes receive from the first five, so these blocks leave out no edge of theirs.
	block := func(rows, cols int) *csr.Matrix[T] {
		return closing(s.c, must(csr.Upload(s.c.H, must(hostcsr.FromCOO(rows, cols, sceneTargets, sceneSources, gputest.Round[T](sceneWeights))))))
	}
	outer, inner := block(5, 6), block(4, 5)
	checkLayer(s.c, s.m, func(t *autograd.Tape) *autograd.Var[T] {
		return l.ForwardBlocks(t, []*autograd.Sparse[T]{autograd.ConstSparse(t, outer), autograd.ConstSparse(t, inner)}, s.x.Var(t))
	}, func() []float64 { return s.polynomial(coefficients...)[:4*s.in] })
}

func TestEdgeDropoutIsOnlyForTraining(t *testing.T) {
	gputest.Run(t, func(c *gputest.Case) {
		s := newScene[float64](c, form{rows: sceneNodes, in: 1})
		for _, forward := range []func(*autograd.Tape, *autograd.Sparse[float64], *autograd.Var[float64]) *autograd.Var[float64]{
			nn.NewAPPNP(s.m, 1, 0.5, nn.APPNPOptions{EdgeDropout: 1}).Forward,
			nn.NewLightGCN(s.m, "", 1, nn.LightGCNOptions{EdgeDropout: 1}).Forward,
		} {
			for inference, want := range map[bool][]float64{false: {1, 1, 1, 1, 1, 1}, true: {4, 1, 2, 4, 1, 1}} {
				t := newTape(c, autograd.Options{Inference: inference})
				gputest.Equal(c, forward(t, autograd.ConstSparse(t, s.graph), autograd.Full[float64](t, 2, sceneNodes, 1)).Value(), want)
			}
		}
	})
}

func TestGCNII(t *testing.T) {
	forms := []form{{rows: sceneNodes, in: 3}, {rows: 4, in: 3, weight: true}}
	inEachType(t, forms, tryGCNII[float64], tryGCNII[float32], tryGCNII[half.BFloat16], 2)
}

func tryGCNII[T dense.Float](s *scene[T], variant int) {
	const alpha, beta = 0.25, 0.375
	l, x0 := nn.NewGCNII(s.m, "layer", s.in, alpha, beta, nn.GCNIIOptions{SeparateWeights: variant == 1}), s.m.NewParam("x0", nil, 7, s.in)
	checkLayer(s.c, s.m, func(t *autograd.Tape) *autograd.Var[T] {
		return l.Forward(t, autograd.ConstSparse(t, s.graph), s.x.Var(t), x0.Var(t))
	}, func() (want []float64) {
		mapped := func(x []float64, w *nn.Param[T]) []float64 {
			return blend(1-beta, x, beta, affine(s.c, w.Value, nil)(x))
		}
		for i, r := range s.receivers(tableOf(s.c, s.x.Value)) {
			initial := mapped(tableOf(s.c, x0.Value)[i], []*nn.Param[T]{l.Weight, l.Initial}[variant])
			want = append(want, blend(1-alpha, mapped(spread(r), l.Weight), alpha, initial)...)
		}
		return want
	})
}

func TestDiffusionsGivePyGsResultsAndGradients(t *testing.T) {
	comparePyG(t, "diffusion", func(m *nn.Model[float32]) pygPass {
		embedding, light := nn.NewEmbedding(m, "light.embedding", 6, 3, nn.EmbeddingOptions{}), nn.NewLightGCN(m, "light", 3, nn.LightGCNOptions{})
		appnp := nn.NewAPPNP(m, 4, 0.2, nn.APPNPOptions{})
		shared := nn.NewGCNII(m, "gcnii", 3, 0.1, math.Log1p(0.5/2), nn.GCNIIOptions{})
		separate := nn.NewGCNII(m, "gcnii_separate", 3, 0.3, 1, nn.GCNIIOptions{SeparateWeights: true})
		return func(in pygInputs) map[string]var32 {
			t, x, x0 := in.t, in.watch("x"), in.watch("x0")
			graph := must(hostcsr.FromCOO[float32](6, 6, in.list("target"), in.list("source"), nil))
			looped := in.matrix(must(must(graph.AddSelfLoops()).NormalizeSymmetric()))
			return map[string]var32{
				"light":          light.Forward(t, in.matrix(must(graph.NormalizeSymmetric())), embedding.Weight.Var(t)),
				"appnp":          appnp.Forward(t, looped, x),
				"gcnii":          shared.Forward(t, looped, x, x0),
				"gcnii_separate": separate.Forward(t, looped, x, x0),
			}
		}
	})
}

func TestLightGCNLoadsAsAWholeModel(t *testing.T) {
	gputest.Run(t, func(c *gputest.Case) {
		path := filepath.Join(c.TempDir(), "light.safetensors")
		c.Must(tensorfile.Write(path, tensorfile.File{Tensors: fileState{
			"alpha": tensorfile.New([]float32{0.5, 0.5}, 2), "embedding.weight": tensorfile.New([]float32{7}, 1, 1),
		}}))
		load := func(steps int) error {
			m := newModel(c, 1)
			nn.NewEmbedding(m, "embedding", 1, 1, nn.EmbeddingOptions{})
			nn.NewLightGCN(m, "", steps, nn.LightGCNOptions{})
			return m.LoadPyG(path)
		}
		c.Must(load(1))
		expectRefusal(c, load(2), handle.ErrArgument, "alpha differs")
	})
}

func TestDiffusionsRefuseBadInputs(t *testing.T) {
	gputest.Run(t, func(c *gputest.Case) {
		s, r := newScene[float64](c, form{rows: 4, in: 3}), &refuser{c: c}
		a := func() *autograd.Sparse[float64] { return autograd.ConstSparse(r.t, s.graph) }
		list := func(blocks ...*autograd.Sparse[float64]) []*autograd.Sparse[float64] { return blocks }
		appnp, light := nn.NewAPPNP(s.m, 2, 0.1, nn.APPNPOptions{}), nn.NewLightGCN(s.m, "light", 1, nn.LightGCNOptions{})
		gcnii := nn.NewGCNII(s.m, "gcnii", 3, 0.1, 0.5, nn.GCNIIOptions{})
		r.refused(handle.ErrShape, "nn.LightGCN: the graph is 4x6", func() var64 { return light.Forward(r.t, a(), r.input(6, 3)) })
		r.refused(handle.ErrShape, "1 blocks for 2 steps", func() var64 { return appnp.ForwardBlocks(r.t, list(a()), r.input(6, 3)) })
		r.refused(handle.ErrShape, "step 2 is 4x6", func() var64 { return appnp.ForwardBlocks(r.t, list(a(), a()), r.input(6, 3)) })
		r.refused(handle.ErrShape, "step 1 is 6x4", func() var64 { return light.ForwardBlocks(r.t, list(a().T()), r.input(4, 3)) })
		r.refused(handle.ErrShape, "x is [6]", func() var64 { return light.ForwardBlocks(r.t, list(a()), r.input(6)) })
		r.refused(handle.ErrArgument, "the graph is nil", func() var64 { return light.ForwardBlocks(r.t, list(nil), r.input(6, 3)) })
		r.refused(handle.ErrShape, "x0 is [1 3]", func() var64 { return gcnii.Forward(r.t, a(), r.input(6, 3), r.input(1, 3)) })
		r.refused(handle.ErrShape, "nn.GCNII: x is [6 1]", func() var64 { return gcnii.Forward(r.t, a(), r.input(6, 1), r.input(4, 3)) })
	})
}
