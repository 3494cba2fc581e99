package gputest

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/internal/num"
)

// Head is one head of masked attention. Matrices are row-major.
type Head struct {
	Queries, Keys, Width, ValueWidth int
	// Row and Col are the query and the key of each entry of the mask, in any order.
	Row, Col []int32
	Q, K, V  []float64

	// The score is Scale·q·k + bias; or with Additive, LeakyReLU(q + k + bias) at
	// a width of 1; or with Additive and Weights, Weights·LeakyReLU(q + k) + bias.
	Scale, Slope float64
	Additive     bool
	Weights      []float64
	// Bias is added to each entry's score, and Keep multiplies its probability, as
	// dropout does. Either may be nil.
	Bias, Keep []float64
	// Modify, if not nil, changes the score of an entry whose bias is not −Inf, given how far
	// off that may be. It returns two values: the new score, and its derivative by the old.
	Modify func(entry int, score, slack float64) Want
	// Sink is empty, or one more score in every row, whose value is 0.
	Sink []float64

	// DOut is the gradient of the result, or nil if no gradients are wanted. Out is
	// the rounded result that they are computed from, or nil for the exact one.
	DOut, Out []float64
	// DLogSumExp is the gradient of the log-sum-exp, or nil for zeros.
	DLogSumExp []float64
}

// Attended is what [Attention] finds of a head. The gradients are of Σ DOut∘out
// + Σ DLogSumExp∘log-sum-exp.
type Attended struct {
	Out, LogSumExp, Probabilities Want
	DQ, DK, DV, DBias, DWeights   Want
	// DScores is the gradient of each entry's final score.
	DScores, DSink Want
}

// Attention returns softmax(score)·v over the entries of h, and its gradients.
// An entry whose score is −Inf takes no part, nor does the value of one whose Keep is 0.
//
// The slack follows each rounding of a computation in T through the later steps.
// It lets the probabilities and the gradients of the scores be rounded to T
// before their products.
func Attention[T dense.Float](h Head) Attended {
	entries := len(h.Row)
	a := attender{
		Head: h, stored: num.TypeOf[T](),
		absQ: absolute(h.Q), absK: absolute(h.K), absV: absolute(h.V), absWeights: absolute(h.Weights),
		inRow: make([]int, h.Queries), inCol: make([]int, h.Keys), drift: make([]float64, entries),
		activated: inexact(h.Width), slopes: inexact(entries),
		Attended: Attended{
			Out: inexact(h.Queries * h.ValueWidth), LogSumExp: inexact(h.Queries), Probabilities: inexact(entries),
			DQ: inexact(h.Queries * h.Width), DK: inexact(h.Keys * h.Width), DV: inexact(h.Keys * h.ValueWidth),
			DBias: inexact(entries), DWeights: inexact(len(h.Weights)), DScores: inexact(entries), DSink: inexact(len(h.Sink)),
		},
	}
	for e := range entries {
		a.inRow[h.Row[e]]++
		a.inCol[h.Col[e]]++
	}
	a.softmax()
	for e, p := range a.Probabilities.Values {
		if i, j := int(h.Row[e]), int(h.Col[e]); !a.masked(e) && a.keep(e) != 0 {
			a.Attended.Out.addRow(i, p*a.keep(e), a.keptError(e, a.inRow[i]), row(h.V, j, h.ValueWidth), row(a.absV, j, h.ValueWidth))
		}
	}
	if h.DOut != nil {
		a.differentiate()
	}
	return a.Attended
}

type attender struct {
	Head
	Attended
	stored                       num.Type
	absQ, absK, absV, absWeights []float64
	inRow, inCol                 []int // the numbers of entries
	scores                       []float64
	drift                        []float64 // the relative error of each probability
	activated                    Want      // room for LeakyReLU(q + k), and in Slack its absolute value
	slopes                       Want      // of Modify
}

func inexact(n int) Want { return Want{Values: make([]float64, n), Slack: make([]float64, n)} }

// addRow adds factor·x to row i, where factor is off by up to slack.
func (w Want) addRow(i int, factor, slack float64, x, absX []float64) {
	floats.AddScaled(row(w.Values, i, len(x)), factor, x)
	floats.AddScaled(row(w.Slack, i, len(x)), slack, absX)
}

func (a *attender) masked(e int) bool { return math.IsInf(a.scores[e], -1) }

func (a *attender) sinks() bool { return len(a.Sink) > 0 && !math.IsInf(a.Sink[0], -1) }

func (a *attender) keep(e int) float64 {
	if a.Keep == nil {
		return 1
	}
	return a.Keep[e]
}

func (a *attender) bias(e int) float64 {
	if a.Bias == nil {
		return 0
	}
	return a.Bias[e]
}

// leak is the derivative of LeakyReLU.
func (a *attender) leak(z float64) float64 {
	if z > 0 {
		return 1
	}
	return a.Slope
}

// activate returns LeakyReLU(q + k) of an entry, and its absolute value.
func (a *attender) activate(e int) (values, abs []float64) {
	values, abs = a.activated.Values, a.activated.Slack
	floats.AddTo(values, row(a.Q, int(a.Row[e]), a.Width), row(a.K, int(a.Col[e]), a.Width))
	for d, z := range values {
		values[d] = z * a.leak(z)
		abs[d] = math.Abs(values[d])
	}
	return values, abs
}

// score returns the score of an entry, and the magnitude of its terms.
func (a *attender) score(e int) (score, magnitude float64) {
	i, j, bias := int(a.Row[e]), int(a.Col[e]), a.bias(e)
	switch {
	case math.IsInf(bias, -1):
		return bias, 0
	case !a.Additive:
		score = a.Scale * floats.Dot(row(a.Q, i, a.Width), row(a.K, j, a.Width))
		magnitude = math.Abs(a.Scale) * floats.Dot(row(a.absQ, i, a.Width), row(a.absK, j, a.Width))
	case a.Weights == nil:
		z := a.Q[i] + a.K[j] + bias
		return z * a.leak(z), (a.absQ[i] + a.absK[j] + math.Abs(bias)) * math.Abs(a.leak(z))
	default:
		values, abs := a.activate(e)
		score, magnitude = floats.Dot(a.Weights, values), floats.Dot(a.absWeights, abs)
	}
	return score + bias, magnitude + math.Abs(bias)
}

func (a *attender) softmax() {
	a.scores = make([]float64, len(a.Row))
	p, logSumExp, unit := a.Probabilities, a.LogSumExp, sumError(a.stored, 0)
	tops, sums := slices.Repeat([]float64{math.Inf(-1)}, a.Queries), make([]float64, a.Queries)
	for e, i := range a.Row {
		score, magnitude := a.score(e)
		a.scores[e], a.drift[e] = score, sumError(a.stored, a.Width)*magnitude
		if a.Modify != nil && !math.IsInf(a.bias(e), -1) {
			m := a.Modify(e, score, a.drift[e])
			a.scores[e], a.drift[e], a.slopes.Values[e], a.slopes.Slack[e] = m.Values[0], m.Slack[0], m.Values[1], m.Slack[1]
		}
		tops[i] = max(tops[i], a.scores[e])
	}
	for i := range tops {
		if a.sinks() {
			tops[i] = max(tops[i], a.Sink[0])
			sums[i] = math.Exp(a.Sink[0] - tops[i])
			logSumExp.Slack[i] = sums[i] * unit * math.Abs(a.Sink[0])
		}
	}
	lost := make([]float64, a.Queries) // Many equal terms would all round the same way.
	for e, i := range a.Row {
		if !a.masked(e) {
			p.Values[e] = math.Exp(a.scores[e] - tops[i])
			term := p.Values[e] + lost[i]
			sum := sums[i] + term
			sums[i], lost[i] = sum, term-(sum-sums[i])
			logSumExp.Slack[i] += p.Values[e] * a.drift[e]
		}
	}
	for i, sum := range sums {
		if logSumExp.Values[i] = tops[i] + math.Log(sum); sum > 0 {
			logSumExp.Slack[i] = logSumExp.Slack[i]/sum + sumError(a.stored, a.inRow[i]) + unit*math.Abs(logSumExp.Values[i])
		}
	}
	for e, i := range a.Row {
		if !a.masked(e) { // The exponential makes an absolute error relative.
			a.drift[e] += logSumExp.Slack[i] + unit*(logSumExp.Values[i]-a.scores[e])
			p.Values[e] /= sums[i]
			p.Slack[e] = p.Values[e] * a.drift[e]
		}
	}
}

// keptError is the error of an entry's probability after dropout, as a factor in
// a sum of the given terms.
func (a *attender) keptError(e, terms int) float64 {
	return a.keep(e) * (a.Probabilities.Values[e]*(a.drift[e]+roundoff[a.stored]+sumError(a.stored, terms)) + underflow[a.stored])
}

func (a *attender) differentiate() {
	width, absDOut := a.ValueWidth, absolute(a.DOut)
	exact, given := a.Attended.Out.Values, a.Head.Out
	if given == nil {
		given = exact
	}
	means := inexact(a.Queries)
	for i := range a.Queries {
		dOut := row(a.DOut, i, width)
		means.Values[i] = floats.Dot(dOut, row(exact, i, width))
		means.Slack[i] = math.Abs(floats.Dot(dOut, row(given, i, width))-means.Values[i]) +
			sumError(a.stored, width)*floats.Dot(row(absDOut, i, width), absolute(row(given, i, width)))
		if a.DLogSumExp != nil {
			means.Values[i] -= a.DLogSumExp[i]
			means.Slack[i] += sumError(a.stored, 0) * math.Abs(a.DLogSumExp[i])
		}
		if a.sinks() {
			p := math.Exp(a.Sink[0] - a.LogSumExp.Values[i])
			a.DSink.Values[0] -= p * means.Values[i]
			a.DSink.Slack[0] += p * (means.Slack[i] + math.Abs(means.Values[i])*(a.LogSumExp.Slack[i]+sumError(a.stored, a.Queries)))
		}
	}
	for e, p := range a.Probabilities.Values {
		if a.masked(e) {
			continue
		}
		i, j := int(a.Row[e]), int(a.Col[e])
		dOut, abs := row(a.DOut, i, width), row(absDOut, i, width)
		excess, off := -means.Values[i], means.Slack[i]
		if keep := a.keep(e); keep != 0 {
			a.DV.addRow(j, p*keep, a.keptError(e, a.inCol[j]), dOut, abs)
			excess += keep * floats.Dot(dOut, row(a.V, j, width))
			off += keep * sumError(a.stored, width) * floats.Dot(abs, row(a.absV, j, width))
		}
		slack := p*off + (math.Abs(excess)+off)*(p*(a.drift[e]+2*roundoff[a.stored])+underflow[a.stored])
		a.throughScore(e, p*excess, slack+underflow[a.stored])
	}
}

// throughScore passes on the gradient of an entry's score, which is off by up to slack.
func (a *attender) throughScore(e int, gradient, slack float64) {
	i, j := int(a.Row[e]), int(a.Col[e])
	if a.DScores.Values[e], a.DScores.Slack[e] = gradient, slack; a.Modify != nil {
		slope, off := a.slopes.Values[e], a.slopes.Slack[e]
		gradient, slack = gradient*slope, slack*(math.Abs(slope)+off)+math.Abs(gradient)*off+underflow[a.stored]
	}
	if a.Additive && a.Weights == nil {
		leak := a.leak(a.Q[i] + a.K[j] + a.bias(e))
		gradient, slack = gradient*leak, slack*math.Abs(leak)
	}
	a.DBias.Values[e], a.DBias.Slack[e] = gradient, slack
	summed := func(terms int) float64 { return slack + math.Abs(gradient)*sumError(a.stored, terms) }
	if !a.Additive {
		// The scale may come before the rounding, or after.
		scaled := func(terms int) float64 { return math.Abs(a.Scale)*summed(terms) + underflow[a.stored] }
		a.DQ.addRow(i, a.Scale*gradient, scaled(a.inRow[i]), row(a.K, j, a.Width), row(a.absK, j, a.Width))
		a.DK.addRow(j, a.Scale*gradient, scaled(a.inCol[j]), row(a.Q, i, a.Width), row(a.absQ, i, a.Width))
		return
	}
	values, abs := []float64{1}, []float64{1}
	if a.Weights != nil {
		values, abs = a.activate(e)
		a.DWeights.addRow(0, gradient, summed(len(a.Row)), values, abs)
		for d, w := range a.Weights {
			values[d] = w * a.leak(a.Q[i*a.Width+d]+a.K[j*a.Width+d])
			abs[d] = math.Abs(values[d])
		}
	}
	a.DQ.addRow(i, gradient, summed(a.inRow[i]), values, abs)
	a.DK.addRow(j, gradient, summed(a.inCol[j]), values, abs)
}
