package optim

import "math"

// EarlyStopping follows a metric, such as the validation loss of each epoch, and
// tells when it has stopped improving. The fields are its whole state, and Best is
// always finite, so a copy, or its JSON, carries on where it left off.
type EarlyStopping struct {
	// Patience is how many values in a row may fail to improve before Stop is
	// true. With zero it never is.
	Patience int
	// MinDelta is the margin by which a value must beat Best, and more.
	MinDelta float64
	// Maximize makes greater values better, as for an accuracy.
	Maximize bool

	// Seen counts the values so far.
	Seen int
	// Best is the last value that improved, and BestAt its number, counted from 1.
	// Both are zero until there is one.
	Best   float64
	BestAt int
}

// Observe takes the next value, and tells whether it is the new best. NaN and
// the infinities never are.
func (e *EarlyStopping) Observe(value float64) (improved bool) {
	if e == nil {
		return false
	}
	e.Seen++
	gain := e.Best - value
	if e.Maximize {
		gain = -gain
	}
	if improved = finite(math.Abs(value)) && (e.BestAt == 0 || gain > math.Abs(e.MinDelta)); improved {
		e.Best, e.BestAt = value, e.Seen
	}
	return improved
}

// Stop tells whether the patience has run out.
func (e *EarlyStopping) Stop() bool {
	return e != nil && e.Patience > 0 && e.Seen-e.BestAt >= e.Patience
}
