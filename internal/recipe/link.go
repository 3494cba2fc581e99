package recipe

import (
	"cmp"
	"slices"

	"github.com/edgewise-go/edgewise/autograd"
	"github.com/edgewise-go/edgewise/dataset"
	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/half"
	"github.com/edgewise-go/edgewise/handle"
	"github.com/edgewise-go/edgewise/metrics"
	"github.com/edgewise-go/edgewise/nn"
	"github.com/edgewise-go/edgewise/sample"
)

// link tells which pairs of nodes an edge joins. The logits of its network are embeddings.
var link = Task{
	Name: dataset.Link, Baseline: "popularity", Outputs: sigmoid,
	metrics: table[scorer]{
		{"auc", scorer{links: withoutK(metrics.AUC[float32])}},
		{"ap", scorer{links: withoutK(metrics.AveragePrecision[float32])}},
		{"mrr", scorer{bySource: true, links: withoutK(metrics.MRR[float32])}},
		{"recall@K", scorer{bySource: true, links: metrics.RecallAt[float32]}},
		{"ndcg@K", scorer{bySource: true, links: metrics.NDCGAt[float32]}},
	},
	loss: losses{linkLoss[float32], linkLoss[half.BFloat16]},
}

func withoutK(score func([]float32, []int32) (float64, error)) func([]float32, []int32, int) (float64, error) {
	return func(scores []float32, labels []int32, _ int) (float64, error) { return score(scores, labels) }
}

// LinkMetric returns the default for edges between two types of node, or within one.
func LinkMetric(twoTypes bool) string {
	if twoTypes {
		return "recall@20"
	}
	return "auc"
}

// Ranks tells that m is a mean over the sources, each of which ranks all the targets. Any
// other metric of links takes edges and other pairs together.
func (m Metric) Ranks() bool { return m.bySource }

// ScoreLinks takes the logits of some pairs, and for each a 1 if it is an edge.
func (m Metric) ScoreLinks(logits []float32, labels []int32) float64 {
	return orNaN(m.links(logits, labels, m.k))
}

// The values of the setting Hide.
const (
	HideNone   = "none"
	HideRandom = "random"
	HideLater  = "later"
)

// EmbeddingWidth is that of the logits of a network for links.
func (s Settings) EmbeddingWidth() int { return s.Hidden * cmp.Or(s.Heads, 1) }

// decoder gives two embeddings a and b the logit a·form·b + offset.
type decoder[T dense.Float] struct {
	form, offset *nn.Param[T] // without a form it is the identity
	ordered      bool         // if not, the form is made symmetric
}

// newDecoder learns a form for a residual network, and where the order of a pair matters.
func newDecoder[T dense.Float](m *nn.Model[T], s Settings, ordered bool) decoder[T] {
	d := decoder[T]{offset: m.NewParam("decoder.offset", nil, 1), ordered: ordered}
	if width := s.EmbeddingWidth(); s.Residual || ordered {
		identity := func(h *handle.Handle, value *dense.Tensor[T], _ *dense.Random) error {
			return dense.Fill(h, value.Diagonal(), 1)
		}
		d.form = m.NewParam("decoder.form", identity, width, width)
	}
	return d
}

// sides returns x·form and x. They are float32, in which fewer logits tie.
func (d decoder[T]) sides(t *autograd.Tape, x *autograd.Var[T]) (sources, targets *autograd.Var[float32]) {
	targets = autograd.Convert[float32](t, x)
	if d.form == nil {
		return targets, targets
	}
	form := autograd.Convert[float32](t, d.form.Var(t))
	if !d.ordered {
		form = autograd.AddScaled(t, 0.5, form, 0.5, form.T())
	}
	return autograd.MatMul(t, targets, form), targets
}

// Towers returns two rows for each row of embeddings. The logit of a link is the dot product
// of its source's row of the first with its target's row of the second.
func (n *Network[T]) Towers(t *autograd.Tape, embeddings *autograd.Var[T]) (sources, targets *autograd.Var[float32]) {
	sources, targets = n.decoder.sides(t, embeddings)
	rows := embeddings.Size(0)
	offset := autograd.Convert[float32](t, n.decoder.offset.Var(t)).Broadcast(rows, 1)
	return autograd.Concat(t, 1, sources, offset), autograd.Concat(t, 1, targets, autograd.Full[float32](t, 1, rows, 1))
}

// Negatives returns how many pairs that are no edge a step takes for each that is. A ranking
// takes several, since most are far down after a few epochs, and teach nothing.
func Negatives(ranked bool) int {
	if ranked {
		return 4
	}
	return 1
}

// Pairs are what a step on links learns from. They can be refilled between replays.
type Pairs struct {
	// Ends has a row of sources and a row of targets, which number the rows of the logits. It lists
	// some edges, and then as many other pairs for each of the [Negatives].
	Ends *dense.Tensor[int32]
	// Ranked tells that an edge need only score above its own negatives, which have the same source.
	Ranked bool
}

func linkLoss[T dense.Float](t *autograd.Tape, l *Learner[T], b *Batch[T]) *autograd.Var[T] {
	sources, targets := l.decoder.sides(t, l.Logits(t, b))
	logits := nn.PairScores(t, b.Pairs.Ends.Index(0, 0), b.Pairs.Ends.Index(0, 1), sources, targets)
	logits = autograd.Add(t, logits, autograd.Convert[float32](t, l.decoder.offset.Var(t)))
	n, negatives := b.counted(), Negatives(b.Pairs.Ranked)
	edges, others := logits.Slice(0, 0, n), logits.Slice(0, n, logits.Size(0))
	switch {
	case !b.Pairs.Ranked: // Against a logit of 0, BPR is the binary cross-entropy.
		zeros := autograd.Full[float32](t, 0, n)
		edges, others = autograd.Concat(t, 0, edges, zeros), autograd.Concat(t, 0, zeros, others)
	case ModelNamed(l.settings.Model).Edges.Normalize:
		// Smoothing puts an edge above chance from the start. Any other model would do best
		// against the highest negative by giving all pairs one score, and would stay there.
		others = autograd.Max(t, others.Reshape(negatives, n), 0)
	default:
		edges = autograd.Concat(t, 0, slices.Repeat([]*autograd.Var[float32]{edges}, negatives)...)
	}
	return autograd.Convert[T](t, autograd.BPR(t, edges, others, autograd.LossOptions{}))
}

// StepOnPairs is [SampledSteps.Step] for pairs of the batch's seeds, which are a share of so many edges.
func (l *Learner[T]) StepOnPairs(h *handle.Handle, batch *sample.Batch[T], pairs Pairs, total int) error {
	b := Batch[T]{Pairs: pairs}
	defer b.Close()
	if err := b.borrow(h, l.settings, batch, Truth{}); err != nil {
		return err
	}
	b.Total = total
	return l.Step(h, &b)
}
