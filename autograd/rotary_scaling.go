package autograd

import (
	"cmp"
	"math"
	"slices"

	"github.com/edgewise-go/edgewise/internal/errs"
)

// RotaryScaling slows down the pairs of [Rotary], which lets a model read longer texts than
// it was first trained on. Its constructors take the numbers of rope_scaling, or
// rope_parameters, in the config.json of a published model. A number that is out of range
// is an error of [RotaryOptions.Check].
type RotaryScaling struct {
	slow func(frequencies []float64, base float64) error
	gain float64
	err  error
}

// LinearScaling divides every frequency by factor.
func LinearScaling(factor float64) *RotaryScaling {
	return blending(factor, func(int, []float64, float64) float64 { return 1 })
}

// Llama3Scaling divides by factor the frequencies of the pairs that make fewer than low
// turns within the original context, and keeps those that make more than high. Between those
// it blends the two, linearly in the turns. Llama 3.1 has 8, 1, 4 and 8192.
func Llama3Scaling(factor, low, high float64, context int) *RotaryScaling {
	return blending(factor, func(pair int, frequencies []float64, _ float64) float64 {
		return (high - float64(context)*frequencies[pair]/(2*math.Pi)) / (high - low)
	}).between(low, high, context)
}

// YaRNOptions configure [YaRNScaling]. The zero value is the common case.
type YaRNOptions struct {
	// Slow and Fast are beta_slow and beta_fast. Zero stands for 1 and for 32.
	Slow, Fast float64
	// Gain, the attention_factor, multiplies the result. Zero stands for 1 + ln(factor)/10.
	Gain float64
	// NoTruncate does not round the ends of the blend outward to whole pairs, as in gpt-oss.
	NoTruncate bool
}

// YaRNScaling divides by factor the frequencies of the pairs that make fewer than Slow turns
// within the original context, and keeps those that make more than Fast. Between those it
// blends the two, linearly in the number of the pair.
func YaRNScaling(factor float64, context int, options YaRNOptions) *RotaryScaling {
	slow, fast := cmp.Or(options.Slow, 1), cmp.Or(options.Fast, 32)
	return blending(factor, func(pair int, frequencies []float64, base float64) float64 {
		pairs := float64(len(frequencies))
		pairWith := func(turns float64) float64 {
			return pairs * math.Log(float64(context)/(2*math.Pi*turns)) / math.Log(base)
		}
		first, last := pairWith(fast), pairWith(slow)
		if !options.NoTruncate {
			first, last = math.Floor(first), math.Ceil(last)
		}
		// Published models were trained with these bounds, though the last is past the pairs.
		first, last = max(first, 0), min(last, 2*pairs-1)
		return (float64(pair) - first) / cmp.Or(last-first, 0.001)
	}).between(slow, fast, context).times(cmp.Or(options.Gain, 1+math.Log(max(factor, 1))/10))
}

// PairScaling divides the frequency of pair i by factors[i], and multiplies the result of
// [Rotary] by gain. That gives any frequencies, such as LongRoPE's. An infinite factor stops its pair.
func PairScaling(factors []float64, gain float64) *RotaryScaling {
	factors = slices.Clone(factors)
	s := &RotaryScaling{slow: func(frequencies []float64, _ float64) error {
		if len(factors) != len(frequencies) {
			return errs.Shape("Scaling has %d factors, for %d pairs", len(factors), len(frequencies))
		}
		for i, factor := range factors {
			frequencies[i] /= factor
		}
		return nil
	}}
	for _, factor := range factors {
		s.need(factor > 0, "a factor of Scaling is %v, which is not positive", factor)
	}
	return s.times(gain)
}

// blending moves each frequency a share of the way, clamped to 0 and 1, to its quotient by factor.
func blending(factor float64, share func(pair int, frequencies []float64, base float64) float64) *RotaryScaling {
	s := &RotaryScaling{gain: 1, slow: func(frequencies []float64, base float64) error {
		for pair, f := range frequencies {
			slowed := min(max(share(pair, frequencies, base), 0), 1)
			if frequencies[pair] = (1-slowed)*f + slowed*f/factor; math.IsNaN(slowed) {
				return errs.Argument("Scaling cannot tell the pairs apart at a Base of %v", base)
			}
		}
		return nil
	}}
	return s.need(positive(factor), "the factor of Scaling is %v, which is not positive and finite", factor)
}

func (s *RotaryScaling) between(fewest, most float64, context int) *RotaryScaling {
	return s.need(context > 0, "the context of Scaling is %d, which is not positive", context).
		need(positive(fewest) && positive(most-fewest), "Scaling blends from %v to %v turns, which must be positive, finite and in that order", fewest, most)
}

func (s *RotaryScaling) times(gain float64) *RotaryScaling {
	s.gain = gain
	return s.need(positive(gain), "the gain of Scaling is %v, which is not positive and finite", gain)
}

func (s *RotaryScaling) need(valid bool, format string, args ...any) *RotaryScaling {
	if !valid && s.err == nil {
		s.err = errs.Argument(format, args...)
	}
	return s
}

func (s *RotaryScaling) check() error {
	switch {
	case s == nil:
		return nil
	case s.slow == nil:
		return errs.Argument("Scaling was made by none of its constructors")
	}
	return s.err
}

func positive(v float64) bool { return v > 0 && v <= math.MaxFloat64 }
