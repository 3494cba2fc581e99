// Package columnwise walks views as matrices whose columns have parameters, such
// as a bias, and sums over the rows in an order that only the shape and the
// alignment decide.
package columnwise

import (
	"iter"

	"github.com/edgewise-go/edgewise/internal/core"
	"github.com/edgewise-go/edgewise/internal/cpu"
	"github.com/edgewise-go/edgewise/internal/cpu/simd"
	"github.com/edgewise-go/edgewise/internal/num"
	"github.com/edgewise-go/edgewise/internal/ops/pointwise"
	"github.com/edgewise-go/edgewise/internal/parallel"
)

// Run queues the body that suits the compute type of x, unless x is empty.
func Run[W any](c *core.Call, x core.View, float32s, float64s func(*W), work *W) {
	switch {
	case x.Len() == 0:
	case x.Type.Compute() == num.Float64:
		core.RunOn(c, float64s, work)
	default:
		core.RunOn(c, float32s, work)
	}
}

// Zero fills those of the vectors that are present with the sum of no rows.
func Zero(c *core.Call, vectors ...core.View) {
	for _, v := range vectors {
		if v.Present() {
			pointwise.Fill(c, v, 0)
		}
	}
}

// Vector returns the elements of v for reading, or nil if v is absent.
func Vector[F num.Native](v core.View) []F {
	if !v.Present() {
		return nil
	}
	if v.Type == num.TypeOf[F]() && v.Contiguous() {
		return core.Slice[F](v)
	}
	flat := pointwise.Flatten[F](v)
	return flat.Read(0, make([]F, v.Len()))
}

// SetVector stores values in v, if v is present.
func SetVector(v core.View, values []float64) {
	switch {
	case !v.Present():
	case v.Type == num.Float32 && v.Contiguous():
		num.Store(core.Slice[float32](v), 1, values)
	default:
		flat := pointwise.Flatten[float64](v)
		room := flat.Room(0, values)
		copy(room, values)
		flat.Write(0, room)
	}
}

const (
	pieceElements = 1 << 14 // are worth handing to another thread
	runElements   = 1 << 11 // stay in the first cache from one loop to the next
	maxPieces     = 256     // bounds the memory of partial sums
)

// Pieces is a matrix cut into ranges of rows, whatever the number of threads.
type Pieces struct {
	rows, width, grain int
	light              bool
}

// Cut takes the elements of v, which is not empty, in rows of the given width.
func Cut(v core.View, width int) Pieces {
	rows := v.Len() / width
	return Pieces{rows: rows, width: width, grain: max(pieceElements/width, num.CeilDiv(rows, maxPieces))}
}

// Light returns p for work of a few instructions an element, as [parallel.ForLight] takes it.
func (p Pieces) Light() Pieces {
	p.light = true
	return p
}

// For runs body for each piece, on several threads.
func (p Pieces) For(body func(Piece)) {
	each := parallel.For
	if p.light {
		each = parallel.ForLight
	}
	each(p.rows, p.grain, func(lo, hi int) { body(Piece{lo, hi, p.width}) })
}

// Sum has body add to n zeros for each piece, and returns their totals, or nil if n is 0.
func Sum[F num.Native](p Pieces, n int, body func(piece Piece, sums []F)) []float64 {
	if n == 0 {
		p.For(func(piece Piece) { body(piece, nil) })
		return nil
	}
	stride := n + 128/simd.SizeOf[F]() // Threads must not write to one cache line.
	parts, scratch := cpu.Borrow[F](num.CeilDiv(p.rows, p.grain) * stride)
	defer scratch.Release()
	p.For(func(piece Piece) {
		sums := parts[piece.lo/p.grain*stride:][:n]
		clear(sums)
		body(piece, sums)
	})
	totals := make([]float64, n)
	for at := 0; at < len(parts); at += stride {
		for j, v := range parts[at:][:n] {
			totals[j] += float64(v)
		}
	}
	return totals
}

// Piece is a range of rows.
type Piece struct{ lo, hi, width int }

// Room returns the length of the longest run.
func (p Piece) Room() int { return min(max(runElements/p.width, 1), p.hi-p.lo) * p.width }

// Runs yields the first element and the length of each run of a few whole rows.
func (p Piece) Runs() iter.Seq2[int, int] {
	return func(yield func(start, n int) bool) {
		room, end := p.Room(), p.hi*p.width
		for start := p.lo * p.width; start < end && yield(start, min(room, end-start)); {
			start += room
		}
	}
}
