package main

import (
	"cmp"
	"fmt"
	"image/color"
	"math"
	"slices"
	"strings"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
	"gonum.org/v1/plot/vg/vgimg"

	"github.com/edgewise-go/edgewise/internal/bench/result"
)

const headlineFile = "headline.png"

// headlines are the rows of the README's chart, which shows every case of each.
var headlines = []result.Target{
	{Name: "SpMM, float32 · cuSPARSE", Op: result.SpMM, DType: "f32", Peer: result.CuSPARSESpMM},
	{Name: "SpMM, bfloat16 · cuSPARSE", Op: result.SpMM, DType: "bf16", Peer: result.CuSPARSESpMM},
	{Name: "SDDMM · cuSPARSE", Op: result.SDDMM, Peer: result.CuSPARSESDDMM},
	{Name: "Fuller SpMM, float32 · cuSPARSE or dense", Op: result.SpMM + result.Fuller, DType: "f32"},
	{Name: "Fuller SpMM, bfloat16 · cuSPARSE or dense", Op: result.SpMM + result.Fuller, DType: "bf16"},
	{Name: "Gemm, float32 · cuBLAS", Op: result.Gemm, DType: "f32", Peer: result.CuBLAS},
	{Name: "Grouped gemm · cuBLAS or PyTorch", Op: result.Grouped},
	{Name: "Attention on graphs, float32 · compiled PyG", Op: result.GraphAttention, DType: "f32", Peer: result.PyG},
	{Name: "Causal and full attention · cuDNN", Op: result.ModelAttention, Peer: result.CuDNN},
	{Name: "Attention on windows · cuDNN", Op: result.WindowAttention, Peer: result.CuDNN},
	{Name: "Windows and documents · FlexAttention", Op: result.SequenceAttention, Peer: result.Flex},
	{Name: "Paged decoding · cuDNN", Op: result.PagedDecode, Peer: result.CuDNN},
	{Name: "Training epoch · compiled PyG", Op: result.Epoch, Peer: result.PyG},
}

var (
	winColor  = color.NRGBA{0x31, 0x82, 0xbd, 0x80}
	lossColor = color.NRGBA{0xc0, 0x39, 0x2b, 0xc0}
)

// drawHeadline draws nothing unless one device has lines for every row.
func drawHeadline(path string, lines []result.Line) error {
	for _, ofDevice := range groups(lines, func(l result.Line) string { return l.DeviceName }) {
		if rows := result.Summarize(ofDevice, headlines); len(rows) == len(headlines) {
			p, err := headline(rows)
			if err != nil {
				return err
			}
			const margin = vg.Inch / 8
			image := vgimg.NewWith(vgimg.UseWH(9*vg.Inch, 4.6*vg.Inch), vgimg.UseDPI(130))
			p.Draw(draw.Crop(draw.New(image), margin, -2*margin, margin, -margin))
			return savePNG(path, image)
		}
	}
	return nil
}

func headline(rows []result.Summary) (*plot.Plot, error) {
	var cases, means plotter.XYs
	var names []string
	for _, s := range slices.Backward(rows) {
		y := float64(len(names))
		for i, l := range s.Lines { // Spread a little, so that they hide each other less.
			cases = append(cases, plotter.XY{X: l.Speedup(), Y: y + 0.07*float64(i%5-2)})
		}
		means, names = append(means, plotter.XY{X: s.Mean, Y: y}), append(names, fmt.Sprintf("%s:  %#.3g×", s.Target.Name, s.Mean))
	}
	parity, parityErr := plotter.NewLine(plotter.XYs{{X: 1, Y: -0.5}, {X: 1, Y: float64(len(rows)) - 0.5}})
	dots, dotsErr := plotter.NewScatter(cases)
	marks, marksErr := plotter.NewScatter(means)
	if err := cmp.Or(parityErr, dotsErr, marksErr); err != nil {
		return nil, err
	}
	parity.Color, parity.Dashes = lossColor, []vg.Length{4, 2}
	dots.GlyphStyle = draw.GlyphStyle{Color: winColor, Radius: 2.5, Shape: draw.CircleGlyph{}}
	dots.GlyphStyleFunc = func(i int) draw.GlyphStyle {
		style := dots.GlyphStyle
		if cases[i].X < 1 {
			style.Color = lossColor
		}
		return style
	}
	marks.GlyphStyle = draw.GlyphStyle{Color: color.Black, Radius: 5.5, Shape: draw.RingGlyph{}}
	grid := plotter.NewGrid()
	grid.Vertical.Color, grid.Horizontal.Color = color.Gray{0xe0}, color.Gray{0xf0}

	p := plot.New()
	p.Title.Text = "Speed-up on " + rows[0].DeviceName + ". A dot is a case, in red where we lose; a ring is the geometric mean."
	p.Title.Padding = 8
	p.Add(grid, parity, dots, marks)
	p.NominalY(names...)
	p.X.Scale, p.X.Min, p.X.Max = plot.LogScale{}, math.Exp2(math.Floor(math.Log2(p.X.Min))), math.Exp2(math.Ceil(math.Log2(p.X.Max)))
	var ticks plot.ConstantTicks
	for v := p.X.Min; v <= p.X.Max; v *= 2 {
		ticks = append(ticks, plot.Tick{Value: v, Label: fmt.Sprintf("%g×", v)})
	}
	p.X.Tick.Marker = ticks
	return p, nil
}

// lossesTable lists the cases in which a peer is faster.
func lossesTable(lines []result.Line) string {
	var rows [][]string
	for _, group := range groups(lines, func(l result.Line) string { return l.Op + l.DType + l.Peer }) {
		lost := result.Filter(group, func(l result.Line) bool { return l.PeerMS > 0 && l.Speedup() < 1 })
		slices.SortFunc(lost, func(a, b result.Line) int { return cmp.Compare(a.Speedup(), b.Speedup()) })
		var cases []string
		for _, l := range lost {
			cases = append(cases, fmt.Sprintf("%s %.3f", l.Case, l.Speedup()))
		}
		if l := group[0]; len(lost) > 0 {
			rows = append(rows, []string{l.Op, l.DType, l.Peer, fmt.Sprintf("%d of %d", len(lost), len(group)), strings.Join(cases, ", ")})
		}
	}
	return table("**"+lines[0].DeviceName+"**", []string{"op", "type", "peer", "lost", "those cases, with our speed-ups"}, rows)
}
