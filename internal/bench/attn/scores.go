package attn

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"time"

	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/formula"
	"github.com/edgewise-go/edgewise/half"
	"github.com/edgewise-go/edgewise/internal/bench/measure"
	"github.com/edgewise-go/edgewise/internal/bench/pytorch"
	"github.com/edgewise-go/edgewise/internal/bench/result"
)

const softCap, alibi, relative = "soft-cap", "alibi", "relative-bias"

// scoreFormulas has the twins of those in sequence_peer.py.
var scoreFormulas = map[string]string{
	softCap:  `func(score) { return 50*tanh(score/50) }`,
	alibi:    `func(score, slope) { return score - slope[head]*(query-key) }`,
	relative: `func(score, bias) { return score + bias[head][query-key+128] }`,
}

func (s size) scored(widths []int) (all []pytorch.Comparison) {
	// The peer also reads the table for the pairs of its blocks that are no entries.
	const margins = 3 * 128
	for _, score := range []string{softCap, alibi, relative} {
		for _, width := range widths {
			for i, m := range s.sequenceMasks() {
				if m.DType, m.Score, m.first = "bf16", score, i == 0; score == relative {
					m.table = []int{s.heads, slices.Max(append([]int{m.Window}, m.Documents...)) + margins}
				}
				all = append(all, s.masked(result.ScoreAttention, score+"/"+m.name, width, m.problem))
			}
		}
	}
	return all
}

// timeScored times both passes with a formula, beside the peer and beside our own without one.
func timeScored(c *measure.Case, line result.Line, p *problem, peer pytorch.Answer) {
	s := newOperands[half.BFloat16](c, p)
	if s.keepLogSumExp(c); !c.OK() {
		return
	}
	plain := s.timeAndCheck(c, line, s.bothPasses, pytorch.Answer{})
	switch heads := p.Q[1]; p.Score {
	case alibi:
		slopes := make([]float32, heads)
		for i := range slopes {
			slopes[i] = float32(math.Exp2(-8 * float64(i+1) / float64(heads)))
		}
		s.options.Tables = []*dense.Tensor[float32]{measure.Zeros[float32](c, heads)}
		c.Check(s.options.Tables[0].SetSlice(c.H, slopes))
	case relative:
		s.options.Tables, s.dTables = []*dense.Tensor[float32]{measure.Zeros[float32](c, p.table...)}, []*dense.Tensor[float32]{pytorch.Blank[float32](c, p.table)}
		c.Check(dense.Convert(c.H, s.options.Tables[0], pytorch.Operand[half.BFloat16](c, 3, p.table)))
	}
	s.options.Modify = formula.MustParse(scoreFormulas[p.Score])
	scored := s.timeAndCheck(c, line, s.bothPasses, peer)
	if c.Emit(scored); p.table == nil {
		line.Op, line.MS, line.Peer, line.PeerMS = result.ScoreCost, scored.MS, "our plain call", plain.MS
		c.Emit(line)
	}
	if p.first && c.GPU() {
		line.Op, line.MS, line.Peer, line.PeerMS = result.ScoreFirstUse, result.MS(s.firstUse(c)), "one second", result.MS(time.Second)
		c.Emit(line)
	}
}

// firstUse times the formula with a random factor on the score, which no cache of the driver's has met.
func (s *operands[T]) firstUse(c *measure.Case) time.Duration {
	params, body, _ := strings.Cut(s.options.Modify.String(), "{")
	s.options.Modify = formula.MustParse(params + "{" + strings.Replace(body, "score", fmt.Sprintf("(score*%v)", 1+rand.Float32()), 1))
	c.Check(c.H.Sync())
	start := time.Now()
	c.Check(s.bothPasses(c.H))
	c.Check(c.H.Sync())
	return time.Since(start)
}
