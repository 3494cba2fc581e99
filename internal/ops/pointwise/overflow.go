package pointwise

import (
	"math"

	"github.com/edgewise-go/edgewise/internal/core"
	"github.com/edgewise-go/edgewise/internal/num"
)

const overflow = "a result does not fit in an int32"

// Overflow returns the check of a kernel that rounds results of type t by fitted, in overflow.cuh.
func Overflow(c *core.Call, t num.Type) core.IndexCheck {
	if t != num.Int32 {
		return core.IndexCheck{}
	}
	return c.Check(overflow, 0)
}

// HostOverflow is Overflow for CPU code. The zero value checks nothing.
type HostOverflow struct{ check *core.HostIndexCheck }

// OverflowOnHost returns the check of results of type t.
func OverflowOnHost(c *core.Call, t num.Type) HostOverflow {
	if t != num.Int32 {
		return HostOverflow{}
	}
	return HostOverflow{new(c.CheckOnHost(overflow, 0))}
}

// CheckFit reports results that are about to be rounded to int32, and do not fit.
func CheckFit[F num.Native](o HostOverflow, results []F) {
	if o.check == nil {
		return
	}
	for _, v := range results {
		if v < math.MinInt32 || v > math.MaxInt32 {
			o.check.Allows(0)
			return
		}
	}
}
