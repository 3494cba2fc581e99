package main

import (
	"bytes"
	"fmt"
	"image/color"
	"os"
	"slices"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
	"gonum.org/v1/plot/vg/vgimg"

	"github.com/edgewise-go/edgewise/internal/bench/result"
)

const chartFile = "speedup.png"

// shades go from light to dark as the width grows.
var shades = []color.RGBA{
	{0x9e, 0xca, 0xe1, 0xff}, {0x6b, 0xae, 0xd6, 0xff}, {0x31, 0x82, 0xbd, 0xff}, {0x08, 0x51, 0x9c, 0xff}, {0x06, 0x25, 0x55, 0xff},
}

// drawChart draws a panel for each device and target of a sparse product against a
// library, but for the vectors. Without any it draws nothing.
func drawChart(path string, lines []result.Line) error {
	const panelWidth, panelHeight, pad = 11 * vg.Inch, 2.3 * vg.Inch, vg.Inch / 8
	var panels [][]*plot.Plot
	for _, s := range result.Summarize(lines, result.Targets) {
		if (s.Target.Op == result.SpMM || s.Target.Op == result.SDDMM) && s.Target.Peer != result.CuSPARSESpMV {
			p, err := panel(s)
			if err != nil {
				return err
			}
			panels = append(panels, []*plot.Plot{p})
		}
	}
	if len(panels) == 0 {
		return nil
	}
	image := vgimg.NewWith(vgimg.UseWH(panelWidth, panelHeight*vg.Length(len(panels))), vgimg.UseDPI(120))
	tiles := draw.Tiles{Rows: len(panels), Cols: 1, PadTop: pad, PadBottom: pad, PadLeft: pad, PadRight: pad, PadY: 2 * pad}
	for i, canvases := range plot.Align(panels, tiles, draw.New(image)) {
		panels[i][0].Draw(canvases[0])
	}
	return savePNG(path, image)
}

func savePNG(path string, image *vgimg.Canvas) error {
	var png bytes.Buffer
	if _, err := (vgimg.PngCanvas{Canvas: image}).WriteTo(&png); err != nil {
		return err
	}
	return os.WriteFile(path, png.Bytes(), 0o644)
}

// panel draws the speed-ups of s as bars: a group for each graph, and in it a bar
// for each width.
func panel(s result.Summary) (*plot.Plot, error) {
	const barWidth = vg.Length(7)
	graphs := result.Distinct(s.Lines, graphOf)
	widths := slices.Sorted(slices.Values(result.Distinct(s.Lines, func(l result.Line) int { return l.Width })))

	p := plot.New()
	p.Title.Text = fmt.Sprintf("%s on %s: geometric mean %.2f×", s.Target.Name, s.DeviceName, s.Mean)
	p.Y.Label.Text = "speed-up"
	p.NominalX(graphs...)
	p.X.Tick.Label.Font.Size = 7
	p.Legend.Top, p.Legend.TextStyle.Font.Size = true, 9
	grid := plotter.NewGrid()
	grid.Vertical.Color, grid.Horizontal.Color = nil, color.Gray{0xe0}
	p.Add(grid)

	for i, width := range widths {
		speedups := make(plotter.Values, len(graphs))
		for _, l := range s.Lines {
			if l.Width == width {
				speedups[slices.Index(graphs, l.Graph)] = l.Speedup()
			}
		}
		bars, err := plotter.NewBarChart(speedups, barWidth)
		if err != nil {
			return nil, err
		}
		bars.Color, bars.LineStyle.Width = shades[i*len(shades)/len(widths)], 0
		bars.Offset = barWidth * vg.Length(2*i+1-len(widths)) / 2
		p.Add(bars)
		p.Legend.Add(fmt.Sprint("width ", width), bars)
	}

	parity, err := plotter.NewLine(plotter.XYs{{X: -0.5, Y: 1}, {X: float64(len(graphs)) - 0.5, Y: 1}})
	if err != nil {
		return nil, err
	}
	parity.Color, parity.Dashes = color.RGBA{0xc0, 0x39, 0x2b, 0xff}, []vg.Length{4, 2}
	p.Add(parity)
	p.Legend.Add("the peer", parity)
	p.X.Max += float64(len(graphs)) / 9 // room for the legend
	ticks := ticksPast(p.Y.Max)
	p.Y.Tick.Marker, p.Y.Max = ticks, ticks[len(ticks)-1].Value
	return p, nil
}

// ticksPast returns a few round speed-ups, from 0 to at least top.
func ticksPast(top float64) (ticks plot.ConstantTicks) {
	step := 0.5
	for i := 0; top > 6*step; i++ {
		step *= [...]float64{2, 2, 2.5}[i%3]
	}
	for v := 0.0; v < top+step; v += step {
		ticks = append(ticks, plot.Tick{Value: v, Label: fmt.Sprintf("%g×", v)})
	}
	return ticks
}
