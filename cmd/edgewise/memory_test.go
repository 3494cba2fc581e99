package main

import (
	"errors"
	"os"
	"strings"
	"testing"

	"github.com/edgewise-go/edgewise/gputest"
	"github.com/edgewise-go/edgewise/internal/format/npy"
	"github.com/edgewise-go/edgewise/train"
)

func TestParseBytes(t *testing.T) {
	for text, want := range map[string]int64{
		"6GiB": 6 << 30, "6g": 6 << 30, "6Gi": 6 << 30, "1.5 MiB": 3 << 19, "500MB": 500e6, "2kB": 2000, "9B": 9, "1TB": 1e12,
		"6": 0, "0GiB": 0, "-1GiB": 0, "1.2.3G": 0, "GiB": 0, "99999999TiB": 0, "": 0,
	} {
		if got, err := parseBytes(text); got != want || (err == nil) != (want > 0) {
			t.Errorf("%q gives %d and %v, want %d", text, got, err, want)
		}
	}
}

func TestSampledRunOnMappedFeatures(t *testing.T) {
	inFolder(t)
	file := must(os.Create("bare/features.npy"))
	if err := errors.Join(npy.Write(file, []float32{5, 0, 0, 3, 0, 4}, 3, 2), file.Close()); err != nil {
		t.Fatal(err)
	}
	gputest.Run(t, func(c *gputest.Case) {
		device, parts, whole := " -data bare -device "+c.H.Backend().String(), c.TempDir(), c.TempDir()
		const settings = " -model sage -fanout 2,all,-1 -dropout 0"
		succeed(c, "train -epochs 5 -place host -memory 8MiB -out "+parts+settings+device)
		succeed(c, "train -epochs 20 -resume -out "+parts+device)
		succeed(c, "train -epochs 20 -out "+whole+settings+device)
		if s := must(train.Inspect(parts)).Settings; s.Layers != 3 || s.Batch != defaultBatch || content(parts, "checkpoint.safetensors") != content(whole, "checkpoint.safetensors") {
			c.Errorf("the checkpoints differ, or the settings are %+v", s)
		}
		got := succeed(c, "predict -place host -memory 8MiB -checkpoint "+parts+device)
		if !strings.Contains(got, "\n0,0,") || !strings.Contains(got, "\n1,1,") || got != succeed(c, "predict -checkpoint "+parts+device) {
			c.Errorf("it predicts %q", got)
		}
		wantFailure(c, "predict -memory 1KiB -checkpoint "+parts+device, "out of memory")
	})
}
