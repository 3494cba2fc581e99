package main

import (
	"image/color"
	"io"
	"math"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
	"gonum.org/v1/plot/vg/vgimg"

	"github.com/edgewise-go/edgewise/internal/fileio"
	"github.com/edgewise-go/edgewise/train"
)

const curvesFile = "curves.png"

// writeCurves draws the loss and the accuracies of the epochs, side by side.
func writeCurves(path string, epochs []train.Epoch) error {
	loss, accuracy := plot.New(), plot.New()
	loss.Title.Text, accuracy.Title.Text = "Loss", "Accuracy"
	loss.Legend.Top = true
	for _, curve := range []struct {
		panel *plot.Plot
		name  string
		color color.RGBA
		value func(train.Epoch) float64
	}{
		{loss, "training", color.RGBA{0x33, 0x33, 0x33, 0xff}, func(e train.Epoch) float64 { return e.Loss }},
		{accuracy, "validation", color.RGBA{0x00, 0x72, 0xb2, 0xff}, func(e train.Epoch) float64 { return e.ValAccuracy }},
		{accuracy, "test", color.RGBA{0xd5, 0x5e, 0x00, 0xff}, func(e train.Epoch) float64 { return e.TestAccuracy }},
	} {
		if math.IsNaN(curve.value(epochs[0])) { // The split is empty.
			continue
		}
		// More points than pixels would only take time.
		var points plotter.XYs
		for i := 0; i < len(epochs); i += 1 + len(epochs)/2000 {
			points = append(points, plotter.XY{X: float64(epochs[i].Number), Y: curve.value(epochs[i])})
		}
		line, err := plotter.NewLine(points)
		if err != nil {
			return err
		}
		line.Color = curve.color
		curve.panel.Add(line)
		curve.panel.Legend.Add(curve.name, line)
	}
	loss.Y.Min, loss.Y.Max = 0, max(loss.Y.Max, 0.01)
	accuracy.Y.Min, accuracy.Y.Max = 0, 1

	const pad = vg.Inch / 8
	image := vgimg.NewWith(vgimg.UseWH(10*vg.Inch, 4*vg.Inch), vgimg.UseDPI(120))
	panels := []*plot.Plot{loss, accuracy}
	tiles := draw.Tiles{Rows: 1, Cols: len(panels), PadTop: pad, PadBottom: pad, PadLeft: pad, PadRight: 2 * pad, PadX: 2 * pad}
	for _, p := range panels {
		p.X.Label.Text, p.X.Min, p.X.Max = "epoch", 0, float64(len(epochs))
	}
	for i, canvas := range plot.Align([][]*plot.Plot{panels}, tiles, draw.New(image))[0] {
		panels[i].Draw(canvas)
	}
	return fileio.WriteFile(path, func(w io.Writer) error {
		_, err := vgimg.PngCanvas{Canvas: image}.WriteTo(w)
		return err
	})
}
