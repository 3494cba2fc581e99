package tiling

// Axis is one of a [Grid]. A place has Window places, Dilation apart, around it or with Causal up to
// it. At a border the window is shifted inwards, unless it is Clipped or Causal. The numbers are positive.
type Axis struct {
	Size, Window, Dilation int
	Clipped, Causal        bool
}

// around returns the first place of a window, and one more than the last.
func (a Axis) around(place int) (lo, hi int) {
	offset, first := place%a.Dilation, place/a.Dilation-a.Window/2
	places := (a.Size - offset + a.Dilation - 1) / a.Dilation
	if a.Causal {
		first = place/a.Dilation - a.Window + 1
	} else if !a.Clipped {
		first = max(min(first, places-a.Window), 0)
	}
	return offset + max(first, 0)*a.Dilation, offset + (min(first+a.Window, places)-1)*a.Dilation + 1
}

// Grid is the entries whose column is in the window of their row plus Shift on every axis, where both
// count the places of a grid in row-major order. A line is the places that differ only on the last axis.
type Grid struct {
	outer        []Axis
	last         Axis
	lines, shift int
	runs         []span // scratch for spans
}

// NewGrid returns the set of one or more axes.
func NewGrid(axes []Axis, shift int) *Grid {
	g := &Grid{outer: axes[:len(axes)-1], last: axes[len(axes)-1], lines: 1, shift: shift}
	for _, a := range g.outer {
		g.lines *= a.Size
	}
	return g
}

// eachLine cuts Side places, from first on, into lines. It gives f where each would start among them, and its own that are there.
func (g *Grid) eachLine(first int, f func(line, start, lo, hi int)) {
	size := g.last.Size
	for line := first / size; line < g.lines && line*size < first+Side; line++ {
		start := line*size - first
		f(line, start, max(-start, 0), min(Side-start, size))
	}
}

func (g *Grid) spans(dst []span, band int, within span) []span {
	from := len(dst)
	g.eachLine(band*Side+g.shift, func(line, _, lo, hi int) {
		g.findRuns(lo, hi)
		dst = g.addLines(dst, g.outer, line, g.lines, 0, within)
	})
	return merge(dst, from, within)
}

// findRuns covers the windows of some places of the last axis with g.runs, in which no gap can hold a tile.
func (g *Grid) findRuns(from, to int) {
	a, runs := g.last, g.runs[:0]
	for place := from; place < to; place++ {
		lo, hi := a.around(place)
		if a.Dilation <= Side {
			runs = append(runs, span{lo: lo, hi: hi})
			continue
		}
		for ; lo < hi; lo += a.Dilation {
			runs = append(runs, span{lo: lo, hi: lo + 1})
		}
	}
	g.runs = merge(runs, 0, span{hi: a.Size})
}

// addLines appends g.runs in each line that is in the window of a given one. The axes span so many lines from first on.
func (g *Grid) addLines(dst []span, axes []Axis, line, lines, first int, within span) []span {
	switch left := first * g.last.Size; {
	case left >= within.hi*Side || left+lines*g.last.Size <= within.lo*Side:
	case len(axes) == 0:
		for _, run := range g.runs {
			dst = within.addColumns(dst, left+run.lo, left+run.hi, 0, 0)
		}
	default:
		lines /= axes[0].Size
		for place, end := axes[0].around(line / lines); place < end; place += axes[0].Dilation {
			dst = g.addLines(dst, axes[1:], line%lines, lines, first+place*lines, within)
		}
	}
	return dst
}

// sees tells whether another line is in the window of a line.
func (g *Grid) sees(line, other int) bool {
	for i := len(g.outer) - 1; i >= 0; i-- {
		a := g.outer[i]
		lo, hi := a.around(line % a.Size)
		if place := other % a.Size; place < lo || place >= hi || (place-lo)%a.Dilation != 0 {
			return false
		}
		line, other = line/a.Size, other/a.Size
	}
	return true
}

func (g *Grid) keep(s *Shape, band, col int) {
	var has Shape
	step, comb := g.last.Dilation, uint32(0)
	for bit := 0; bit < Side; bit += step {
		comb |= 1 << bit
	}
	g.eachLine(band*Side+g.shift, func(line, top, from, to int) {
		g.eachLine(col*Side, func(other, left, _, _ int) {
			if !g.sees(line, other) {
				return
			}
			for place := from; place < to; place++ {
				lo, hi := g.last.around(place)
				first := left + lo
				if first < 0 {
					first = (first%step + step) % step
				}
				has[top+place] |= comb << first & ones(0, left+hi)
			}
		})
	})
	for i := range s {
		s[i] &= has[i]
	}
}

func (*Grid) cost() cost { return manySpans }
