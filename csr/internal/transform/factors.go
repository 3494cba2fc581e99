package transform

import (
	"math"
	"slices"

	"github.com/edgewise-go/edgewise/internal/core"
	"github.com/edgewise-go/edgewise/internal/driver/cuda"
	"github.com/edgewise-go/edgewise/internal/num"
	"github.com/edgewise-go/edgewise/internal/sparse"
)

//cuda:shared
type factorArgs struct {
	degrees     cuda.Ptr
	check       core.IndexCheck
	count       int64
	nodes, root int32
}

// Factors replaces degrees, [heads…, nodes] of float32 or float64, by their reciprocals, or by the
// roots of those. A degree of 0 stays 0. The root of a negative one is reported, and is NaN.
func Factors(c *core.Call, degrees core.View, root bool) {
	const fault = "node {value} has a negative degree"
	switch {
	case c.GPU() != nil:
		args := factorArgs{degrees.Ptr(), c.Check(fault, 0), int64(degrees.Len()), int32(degrees.Size(-1)), sparse.Flag(root)}
		core.Launch(c, &transformKernels, "transform_factors_"+degrees.Type.String(), sparse.EachOf(degrees.Len()), args)
	case degrees.Type == num.Float64:
		factorsCPU[float64](c, degrees, root, c.CheckOnHost(fault, 0))
	default:
		factorsCPU[float32](c, degrees, root, c.CheckOnHost(fault, 0))
	}
}

func factorsCPU[F num.Native](c *core.Call, degrees core.View, root bool, check core.HostIndexCheck) {
	c.Run(func() {
		all := core.Slice[F](degrees)
		for i, degree := range slices.Backward(all) { // The last report stays.
			if root && degree < 0 {
				check.Allows(int32(i % degrees.Size(-1)))
			}
			if root {
				degree = F(math.Sqrt(float64(degree)))
			}
			if degree != 0 {
				all[i] = 1 / degree
			}
		}
	})
}
