package optim

import (
	"math"

	"github.com/edgewise-go/edgewise/internal/errs"
)

// Schedule scales the learning rate by the number of steps taken. Its three
// parts multiply, and the two decays count from the end of the warm-up. The zero
// value keeps the rate constant.
type Schedule struct {
	// Warmup raises the rate evenly over this many steps: the first has 1/Warmup
	// of it, and the last all of it.
	Warmup int

	// DecayEvery is the number of steps after which the rate is multiplied by
	// DecayBy, again and again. Set both or neither; DecayBy is in (0, 1].
	DecayEvery int
	DecayBy    float64

	// Cosine lowers the rate along half a cosine wave over this many steps, to
	// CosineFloor times itself, where it stays. CosineFloor is in [0, 1].
	Cosine      int
	CosineFloor float64
}

// Factor returns what the rate is multiplied by once the given number of steps
// have been taken.
func (s Schedule) Factor(steps int) float64 {
	factor, since := 1.0, max(steps-s.Warmup, 0)
	if s.Warmup > 0 && steps < s.Warmup {
		factor = float64(steps+1) / float64(s.Warmup)
	}
	if s.DecayEvery > 0 {
		factor *= math.Pow(s.DecayBy, float64(since/s.DecayEvery))
	}
	if s.Cosine > 0 {
		wave := math.Cos(math.Pi * float64(min(since, s.Cosine)) / float64(s.Cosine))
		factor *= s.CosineFloor + (1-s.CosineFloor)*(1+wave)/2
	}
	return factor
}

func (s Schedule) check() error {
	switch {
	case min(s.Warmup, s.DecayEvery, s.Cosine) < 0 || max(s.Warmup, s.DecayEvery, s.Cosine) > math.MaxInt32:
		return errs.Argument("Schedule is %+v, with a number of steps that is negative or past int32", s)
	case (s.DecayEvery == 0) != (s.DecayBy == 0) || !fraction(s.DecayBy):
		return errs.Argument("Schedule has DecayEvery %d and DecayBy %v; set both or neither, with DecayBy in (0, 1]", s.DecayEvery, s.DecayBy)
	case s.Cosine == 0 && s.CosineFloor != 0 || !fraction(s.CosineFloor):
		return errs.Argument("Schedule has Cosine %d and CosineFloor %v, which needs Cosine and is in [0, 1]", s.Cosine, s.CosineFloor)
	}
	return nil
}
