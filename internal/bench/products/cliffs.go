package products

import (
	"github.com/edgewise-go/edgewise/internal/bench/graphs"
	"github.com/edgewise-go/edgewise/internal/bench/measure"
	"github.com/edgewise-go/edgewise/internal/bench/result"
	"github.com/edgewise-go/edgewise/internal/graph/generate"
)

// timeOddWidth compares a width that suits no vector load with the next round one.
func (s Suite) timeOddWidth(c *measure.Case, g graph) {
	const odd, round = 41, 64
	line := s.product(c, g, odd, referenceOnly).against(c, s.product(c, g, round, referenceOnly), caseName("ours", round))
	line.Op += result.WidthCliff
	c.Emit(line)
}

// extremeSizes are those of a true star, with one hub, and of the arxiv shape.
var extremeSizes = []struct {
	name          string
	rows, entries int
}{{"1M", 1_000_000, 1_999_998}, {"arxiv", 169_343, 2_315_598}}

// timeShapes compares extreme graphs with regular ones of the same size.
func (s Suite) timeShapes(r *measure.Run) {
	for _, size := range extremeSizes {
		r.Do("shapes of size "+size.name, func(c *measure.Case) {
			var shapes []graph
			for _, shape := range []graphs.Source{
				{Name: "regular", Make: func() (*graphs.Matrix, error) { return generate.Regular(size.rows, size.entries, 1) }},
				{Name: "star", Make: func() (*graphs.Matrix, error) { return generate.Star(size.rows, size.entries) }},
				{Name: "mostly-empty", Make: func() (*graphs.Matrix, error) { return generate.MostlyEmpty(size.rows, size.entries, 1) }},
			} {
				shape.Name += "-" + size.name
				g, err := load(shape)
				if !c.Check(err) {
					return
				}
				shapes = append(shapes, upload(c, g))
			}
			for _, g := range shapes[1:] {
				s.timeShape(r, g, shapes[0], 32)
				s.timeShape(r, g, shapes[0], 128)
			}
		})
	}
}

func (s Suite) timeShape(r *measure.Run, extreme, regular graph, width int) {
	r.Do(caseName(extreme.name, width), func(c *measure.Case) {
		line := s.product(c, extreme, width, referenceOnly).against(c, s.product(c, regular, width, referenceOnly), "ours, regular")
		line.Op += result.ShapeCliff
		c.Emit(line)
	})
}
