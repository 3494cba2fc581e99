package main

import (
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"image/color"
	"io"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
	"gonum.org/v1/plot/vg/vgimg"

	"github.com/edgewise-go/edgewise/internal/format/fileio"
	"github.com/edgewise-go/edgewise/internal/job"
	"github.com/edgewise-go/edgewise/internal/recipe"
	"github.com/edgewise-go/edgewise/train"
)

const curvesFile = "curves.png"

// checkCurves refuses, for all ranks, a run whose picture would replace a file of the user's.
func checkCurves(options train.Options) error {
	if options.Dir == "" {
		return nil
	}
	_, err := (*job.Group)(options.Group).Lead("looking for the picture", func() ([]byte, error) { return nil, checkPicture(options) })
	return err
}

func checkPicture(options train.Options) error {
	path := filepath.Join(options.Dir, curvesFile)
	if _, err := os.Stat(path); err != nil || options.Force {
		return nil //nolint:nilerr // Saving reports what is wrong with the folder.
	}
	old, _ := os.ReadFile(path) // What cannot be read is not ours.
	if start := len(old) - signatureBytes - len(imageEnd); start > 0 && bytes.Equal(old, signed(old[:start])) {
		return nil
	}
	// The pictures beside checkpoints of version 1 have no signature.
	if saved, err := train.Inspect(options.Dir); err == nil && len(saved.Epochs) > 0 {
		if own, err := drawCurves(saved.Metric, saved.Epochs); err == nil && bytes.Equal(old, own) {
			return nil
		}
	}
	return fmt.Errorf("%s is not a picture that train drew: move it, choose another folder, or replace it with -force", path)
}

// A picture is signed by a PNG chunk of text before its last one. That holds a digest of all
// before it, so a picture that the user has edited is theirs.
const (
	signatureStart = "tEXtedgewise\x00"
	signatureBytes = 4 + len(signatureStart) + 2*sha256.Size + 4
	imageEnd       = "\x00\x00\x00\x00IEND\xae\x42\x60\x82"
)

// signed completes a picture that lacks its end.
func signed(picture []byte) []byte {
	chunk := fmt.Appendf(nil, "%s%x", signatureStart, sha256.Sum256(picture))
	length, sum := binary.BigEndian.AppendUint32(nil, uint32(len(chunk)-4)), binary.BigEndian.AppendUint32(nil, crc32.ChecksumIEEE(chunk))
	return slices.Concat(picture, length, chunk, sum, []byte(imageEnd))
}

func writeCurves(path, metric string, epochs []train.Epoch) error {
	picture, err := drawCurves(metric, epochs)
	if err != nil {
		return err
	}
	return fileio.WriteFile(path, func(w io.Writer) error {
		_, err := w.Write(signed(bytes.TrimSuffix(picture, []byte(imageEnd))))
		return err
	})
}

// drawCurves returns a PNG of the loss and the scores of the epochs, side by side.
func drawCurves(metric string, epochs []train.Epoch) ([]byte, error) {
	loss, scores := plot.New(), plot.New()
	if loss.Title.Text, scores.Title.Text = "Loss", strings.ToUpper(metric); metric == recipe.Accuracy {
		scores.Title.Text = "Accuracy"
	}
	loss.Legend.Top = true
	for _, curve := range []struct {
		panel *plot.Plot
		name  string
		color color.RGBA
		value func(train.Epoch) float64
	}{
		{loss, "training", color.RGBA{0x33, 0x33, 0x33, 0xff}, func(e train.Epoch) float64 { return e.Loss }},
		{scores, "validation", color.RGBA{0x00, 0x72, 0xb2, 0xff}, func(e train.Epoch) float64 { return e.ValScore }},
		{scores, "test", color.RGBA{0xd5, 0x5e, 0x00, 0xff}, func(e train.Epoch) float64 { return e.TestScore }},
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
			return nil, err
		}
		line.Color = curve.color
		curve.panel.Add(line)
		curve.panel.Legend.Add(curve.name, line)
	}
	loss.Y.Min, loss.Y.Max = 0, max(loss.Y.Max, 0.01)
	if scores.Y.Min = 0; !recipe.IsError(metric) || scores.Y.Max <= 0 {
		scores.Y.Max = 1
	}

	const pad = vg.Inch / 8
	image := vgimg.NewWith(vgimg.UseWH(10*vg.Inch, 4*vg.Inch), vgimg.UseDPI(120))
	panels := []*plot.Plot{loss, scores}
	tiles := draw.Tiles{Rows: 1, Cols: len(panels), PadTop: pad, PadBottom: pad, PadLeft: pad, PadRight: 2 * pad, PadX: 2 * pad}
	for _, p := range panels {
		p.X.Label.Text, p.X.Min, p.X.Max = "epoch", 0, float64(len(epochs))
	}
	for i, canvas := range plot.Align([][]*plot.Plot{panels}, tiles, draw.New(image))[0] {
		panels[i].Draw(canvas)
	}
	var picture bytes.Buffer
	_, err := vgimg.PngCanvas{Canvas: image}.WriteTo(&picture)
	return picture.Bytes(), err
}
