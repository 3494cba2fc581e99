package blas

import (
	"github.com/edgewise-go/edgewise/half"
	"github.com/edgewise-go/edgewise/internal/core"
	"github.com/edgewise-go/edgewise/internal/num"
	"github.com/edgewise-go/edgewise/internal/parallel"
)

var narrowMatvecs = [...]func(*core.Call, *matvec){
	num.Float32:  matvecCPU[float32, float32],
	num.Float16:  matvecCPU[half.Float16, float32],
	num.BFloat16: matvecCPU[half.BFloat16, float32],
}

// The CPU cuts its sums at places that depend on the shapes alone.
const (
	lineLength  = 512     // elements that are converted at a time
	hostDepth   = 1 << 16 // terms in a piece of a sum
	hostVectors = 16      // vectors that meet a line of the matrix
	threadWork  = 1 << 16 // terms that are worth handing to another thread
)

// matvecCPU leaves the sums of each piece of the columns in scratch, and only
// then writes y, which may be x.
func matvecCPU[T num.Float, F num.Native](call *core.Call, p *matvec) {
	pieces, height := num.CeilDiv(p.cols, hostDepth), lineLength
	if p.alongRows() {
		height = 64
	}
	strips, turns := num.CeilDiv(p.rows, height), num.CeilDiv(p.as.group, hostVectors)
	work := min(p.rows, height) * min(p.cols, hostDepth) * min(p.as.group, hostVectors)
	scratch := call.Scratch(num.TypeOf[F](), pieces, p.results(), p.rows)
	call.Run(func() {
		parts := core.Slice[F](scratch)
		clear(parts)
		parallel.For(p.results()/p.as.group*pieces*strips*turns, threadWork/work, func(lo, hi int) {
			s := hostStrip[T, F]{matvec: p, aData: core.Slice[T](p.a), xData: core.Slice[T](p.x)}
			s.room = make([]F, (1+min(p.as.group, hostVectors))*lineLength)
			for task := lo; task < hi; task++ {
				skipped, strip := task%turns*hostVectors, task/turns%strips
				piece, matrix := task/turns/strips%pieces, task/turns/strips/pieces
				s.result, s.vectors = matrix*p.as.group+skipped, min(hostVectors, p.as.group-skipped)
				s.top, s.bottom = strip*height, min((strip+1)*height, p.rows)
				s.sums = parts[(piece*p.results()+s.result)*p.rows:]
				s.add(piece*hostDepth, min((piece+1)*hostDepth, p.cols))
			}
		})
		finishMatvec[T](p, parts)
	})
}

// hostStrip is some rows of one matrix, with some of the vectors that share it.
type hostStrip[T num.Float, F num.Native] struct {
	*matvec
	aData, xData    []T
	room            []F // for a line of a, and of each vector
	result, vectors int
	top, bottom     int
	sums            []F // [vectors, rows]
}

// add adds the terms of the columns from begin to end.
func (s *hostStrip[T, F]) add(begin, end int) {
	begin, end = max(begin, s.top+s.low), min(end, s.bottom+s.high)
	a := s.aData[s.as.start(s.result):]
	var all [hostVectors][]F
	xs := all[:s.vectors]
	for left := begin; left < end; left += lineLength {
		right := min(left+lineLength, end)
		for v := range xs {
			xs[v] = widened(s.room[(1+v)*lineLength:][:right-left], s.xData[s.xs.start(s.result+v)+left*s.xStep:], s.xStep)
		}
		if s.alongRows() {
			s.addRows(a, xs, left, right)
		} else {
			s.addColumns(a, xs, left, right)
		}
	}
}

func (s *hostStrip[T, F]) addRows(a []T, xs [][]F, left, right int) {
	for i := s.top; i < s.bottom; i++ {
		if lo, hi := max(left, i+s.low), min(right, i+s.high+1); lo < hi {
			line := widened(s.room[:hi-lo], a[i*s.rowStep+lo*s.colStep:], s.colStep)
			for v, x := range xs {
				s.sums[v*s.rows+i] += innerProduct(line, x[lo-left:])
			}
		}
	}
}

func (s *hostStrip[T, F]) addColumns(a []T, xs [][]F, left, right int) {
	for j := left; j < right; j++ {
		if lo, hi := max(s.top, j-s.high), min(s.bottom, j-s.low+1); lo < hi {
			line := widened(s.room[:hi-lo], a[lo*s.rowStep+j*s.colStep:], s.rowStep)
			for v, x := range xs {
				sums, factor := s.sums[v*s.rows+lo:][:len(line)], x[j-left]
				for i, term := range line {
					sums[i] += term * factor
				}
			}
		}
	}
}

// widened returns len(room) elements of data, step apart, as a slice of F. That
// is room, unless data is such a slice already.
func widened[T num.Float, F num.Native](room []F, data []T, step int) []F {
	if same, ok := any(data).([]F); ok && step == 1 {
		return same[:len(room)]
	}
	num.Load(room, data, step)
	return room
}

// innerProduct keeps four sums, to shorten the chain of additions.
func innerProduct[F num.Native](a, x []F) F {
	var s0, s1, s2, s3 F
	for ; len(a) >= 4 && len(x) >= 4; a, x = a[4:], x[4:] {
		s0, s1, s2, s3 = s0+a[0]*x[0], s1+a[1]*x[1], s2+a[2]*x[2], s3+a[3]*x[3]
	}
	for i, term := range a {
		s0 += term * x[i]
	}
	return (s0 + s1) + (s2 + s3)
}

// finishMatvec adds up parts, which is [pieces, results, rows], and blends it into y.
func finishMatvec[T num.Float, F num.Native](p *matvec, parts []F) {
	y, elements, alpha, beta := core.Slice[T](p.y), p.y.Len(), F(p.alpha), F(p.beta)
	parallel.For(elements, threadWork, func(lo, hi int) {
		var room [lineLength]F
		for lo < hi {
			row := lo % p.rows
			sums := parts[lo:][:min(hi-lo, p.rows-row, lineLength)]
			dst, old := y[p.ys.start(lo/p.rows)+row*p.yStep:], room[:len(sums)]
			if beta != 0 {
				num.Load(old, dst, p.yStep)
			}
			for i, sum := range sums {
				for at := lo + i + elements; at < len(parts); at += elements {
					sum += parts[at]
				}
				sums[i] = alpha*sum + beta*old[i]
			}
			num.Store(dst, p.yStep, sums)
			lo += len(sums)
		}
	})
}
