package linalg

import (
	"cmp"
	"fmt"
	"math"
	"unsafe"

	"github.com/edgewise-go/edgewise/blas"
	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/internal/bench/measure"
	"github.com/edgewise-go/edgewise/internal/bench/result"
)

// The values of cuBLAS's enumerations.
const (
	asStored, asTransposed = 0, 1
	fillLower, fillUpper   = 0, 1
	storedDiagonal         = 0
)

// gemvAlpha and gemvBeta are variables of the package, so their addresses last.
var gemvAlpha, gemvBeta float32 = 1, 0

// vectorLine starts the line of a float32 case that must move so many elements.
func vectorLine(c *measure.Case, op, name string, n, elements int) result.Line {
	return result.Line{Op: op, Case: name, DType: "f32", Peer: result.CuBLAS, Width: n, FloorMS: result.MS(c.Clock.Floor(4 * elements))}
}

// trmvForm is one triangle of a column-major matrix, transposed or not.
type trmvForm struct {
	name            string
	fill, operation uintptr
	triangle        blas.Triangle // of the view that we multiply by
}

var trmvForms = []trmvForm{
	{"lower", fillLower, asStored, blas.Lower},
	{"upper", fillUpper, asStored, blas.Upper},
	{"lower-T", fillLower, asTransposed, blas.Upper},
	{"upper-T", fillUpper, asTransposed, blas.Lower},
}

func timeTrmvs(r *measure.Run) {
	for _, n := range []int{1024, 4096, 16384} {
		for _, form := range trmvForms {
			name := fmt.Sprintf("%d/%s", n, form.name)
			r.Do("trmv "+name, func(c *measure.Case) { timeTrmv(c, name, n, form) })
		}
	}
}

// nearIdentity returns a matrix by which vectors can be multiplied again and again, and stay finite.
func nearIdentity(c *measure.Case, n int) *dense.Tensor[float32] {
	a := measure.Random[float32](c, n, n)
	c.Check(cmp.Or(dense.Scale(c.H, a, 1/float64(n), a), dense.Fill(c.H, a.Diagonal(), 1)))
	return a
}

func timeTrmv(c *measure.Case, name string, n int, form trmvForm) {
	stored, start := nearIdentity(c, n), measure.Random[float32](c, n)
	a := stored.T()
	if form.operation == asTransposed {
		a = stored
	}
	x, want := measure.Random[float32](c, n), measure.Random[float32](c, n)
	ours := func() error { return blas.Trmv(c.H, x, a, form.triangle, blas.NonUnit) }
	peer := cublasPeer(c, "cublasStrmv_v2", form.fill, form.operation, storedDiagonal, uintptr(n),
		address(c, stored), uintptr(n), address(c, want), 1)
	timeAndCheck(c, vectorLine(c, result.Trmv, name, n, n*(n+1)/2+2*n), ours, peer, func(peer func() error) error {
		// Near the identity, a wrong triangle would hardly show.
		return cmp.Or(dense.Copy(c.H, stored, measure.Random[float32](c, n, n)), dense.Copy(c.H, x, start), dense.Copy(c.H, want, start),
			ours(), peer(), measure.Compare(c.H, x, want))
	})
}

func timeTriangles(r *measure.Run) {
	const vectors = 4096
	for _, n := range []int{256, 1024, 4096} {
		for triangle, form := range []string{blas.Lower: "lower", blas.Upper: "upper"} {
			name := fmt.Sprintf("%dx%d/%s", n, vectors, form)
			r.Do("triangle "+name, func(c *measure.Case) { timeTriangle(c, name, n, vectors, blas.Triangle(triangle)) })
		}
	}
}

// timeTriangle times many vectors by one triangle. The peer has a matrix with zeros in the other.
func timeTriangle(c *measure.Case, name string, n, vectors int, triangle blas.Triangle) {
	a, start := nearIdentity(c, n), measure.Random[float32](c, vectors, n)
	x, want, filled := measure.Random[float32](c, vectors, n), measure.Zeros[float32](c, vectors, n), measure.Zeros[float32](c, n, n)
	fill := func() {
		from, to := a, filled
		if triangle == blas.Upper {
			from, to = a.T(), filled.T()
		}
		for i := range n {
			c.Check(dense.Copy(c.H, to.Index(0, i).Slice(0, 0, i+1), from.Index(0, i).Slice(0, 0, i+1)))
		}
	}
	fill()
	ours := func() error { return blas.Trmv(c.H, x, a, triangle, blas.NonUnit) }
	peer := gemmPeer(c, want, start, filled.T())
	timeAndCheck(c, vectorLine(c, result.Triangle, name, n, n*(n+1)/2+2*vectors*n), ours, peer, func(peer func() error) error {
		c.Check(dense.Copy(c.H, a, measure.Random[float32](c, n, n)))
		fill()
		return cmp.Or(dense.Copy(c.H, x, start), ours(), peer(), measure.Compare(c.H, x, want))
	})
}

func timeGemvs(r *measure.Run) {
	for _, size := range []struct{ n, batch int }{{8, 1 << 20}, {32, 1 << 16}, {128, 4096}, {512, 256}} {
		for operation, order := range []string{asStored: "columns", asTransposed: "rows"} {
			name := fmt.Sprintf("%dx%d/%s", size.n, size.batch, order)
			r.Do("gemv "+name, func(c *measure.Case) { timeGemv(c, name, size.n, size.batch, uintptr(operation)) })
		}
	}
}

func timeGemv(c *measure.Case, name string, n, batch int, operation uintptr) {
	stored, x := measure.Random[float32](c, batch, n, n), measure.Random[float32](c, batch, n)
	a := stored.T()
	if operation == asTransposed {
		a = stored
	}
	y, want, size := measure.Zeros[float32](c, batch, n), measure.Zeros[float32](c, batch, n), uintptr(n)
	ours := func() error { return blas.Gemv(c.H, y, 1, a, x, 0) }
	peer := cublasPeer(c, "cublasSgemvStridedBatched", operation, size, size,
		uintptr(unsafe.Pointer(&gemvAlpha)), address(c, stored), size, size*size, address(c, x), 1, size,
		uintptr(unsafe.Pointer(&gemvBeta)), address(c, want), 1, size, uintptr(batch))
	timeAndCheck(c, vectorLine(c, result.Gemv, name, n, batch*n*(n+2)), ours, peer, func(peer func() error) error {
		return cmp.Or(dense.Fill(c.H, y, math.NaN()), dense.Fill(c.H, want, 7), ours(), peer(), measure.Compare(c.H, y, want))
	})
}
