package dense

import "github.com/edgewise-go/edgewise/internal/num"

// Round returns v as a T, rounded as by [Convert]. Generic code needs it, since Go cannot
// convert a number to a type of package half.
func Round[T Elem](v float64) T { return num.Round[T](v) }
