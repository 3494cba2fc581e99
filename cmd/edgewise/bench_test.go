package main

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/edgewise-go/edgewise/cmd/edgewise/internal/cli"
	"github.com/edgewise-go/edgewise/gputest"
)

// callBench runs "edgewise bench" on the CPU.
func callBench(t *testing.T, args ...string) (code int, stdout, stderr string) {
	var out, log strings.Builder
	code = cli.Main(t.Context(), commands, append([]string{"bench", "-device", "cpu"}, args...), &out, &log)
	return code, out.String(), log.String()
}

func tinyGraph(t *testing.T) string {
	path := filepath.Join(t.TempDir(), "tiny.mtx")
	if err := os.WriteFile(path, []byte("%%MatrixMarket matrix coordinate pattern general\n4 4 5\n1 1\n1 3\n3 2\n4 1\n4 2\n"), 0o644); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestBenchLines(t *testing.T) {
	for suite, want := range map[string][]string{
		"spmm":  {"transpose", "transposed", "sparse-product", "spmm", "spmm-width", "order"},
		"sddmm": {"sddmm", "sddmm-width"},
	} {
		code, stdout, stderr := callBench(t, suite, "-graph", tinyGraph(t), "-widths", "3,16", "-json")
		if code != 0 {
			t.Fatalf("%s exits with %d: %s", suite, code, stderr)
		}
		var ops []string
		for text := range strings.Lines(stdout) {
			var l struct {
				Op, Case, DType, Peer, Graph string
				MS                           *float64
				PeerMS                       *float64 `json:"peer_ms"`
			}
			if err := json.Unmarshal([]byte(text), &l); err != nil || l.Case == "" || (l.DType == "f32") == (l.Op == "sparse-product") || l.Peer == "" || l.Graph != "tiny" || l.MS == nil || l.PeerMS == nil {
				t.Errorf("%s prints %s (%v)", suite, text, err)
			}
			ops = append(ops, l.Op)
		}
		if ops = slices.Compact(ops); !slices.Equal(ops, want) {
			t.Errorf("%s prints the ops %v, want %v", suite, ops, want)
		}
	}
}

func TestBenchSpGEMM(t *testing.T) {
	code, stdout, stderr := callBench(t, "spgemm", "-graph", tinyGraph(t), "-json")
	if code != 0 || !strings.Contains(stdout, `"op":"spgemm","case":"tiny/square"`) || !strings.Contains(stdout, `"op":"spgemm-pooling","case":"tiny/pool"`) {
		t.Errorf("exits with %d, and prints %s%s", code, stdout, stderr)
	}
}

func TestBenchAttention(t *testing.T) {
	code, stdout, stderr := callBench(t, "attention", "-graph", tinyGraph(t), "-parts", "graph,gat,sequence,tiles", "-widths", "4", "-alone", "-json")
	if code != 0 {
		t.Fatalf("it exits with %d: %s", code, stderr)
	}
	counts := map[string]int{}
	for text := range strings.Lines(stdout) {
		var l struct{ Op string }
		if err := json.Unmarshal([]byte(text), &l); err != nil {
			t.Fatal(err)
		}
		counts[l.Op]++
	}
	if want := (map[string]int{
		"graph-attention": 1, "graph-attention-forward": 1, "gat": 1, "gat-forward": 1, "sequence-attention": 4, "sequence-attention-forward": 4,
		"tile-attention": 1, "tile-attention-forward": 1, "tile-attention-backward": 1,
	}); !maps.Equal(counts, want) {
		t.Errorf("it prints the ops %v, want %v", counts, want)
	}
}

func TestBenchDense(t *testing.T) {
	code, stdout, stderr := callBench(t, "dense", "-parts", "sums", "-alone", "-json")
	lines := strings.Count(stdout, "\n")
	if code != 0 || lines == 0 || strings.Count(stdout, `"op":"sum"`) != lines || strings.Count(stdout, `"floor_ms"`) != lines {
		t.Errorf("it exits with %d, and prints:\n%s%s", code, stdout, stderr)
	}
}

func TestBenchPattern(t *testing.T) {
	code, stdout, stderr := callBench(t, "pattern", "-parts", "1700", "-alone", "-json")
	if code != 0 || strings.Count(stdout, `"op":"new-graph"`) != 3 || !strings.Contains(stdout, `"1700/replayed"`) {
		t.Errorf("exit %d\n%s%s", code, stdout, stderr)
	}
}

func TestBenchMessage(t *testing.T) {
	code, stdout, stderr := callBench(t, "message", "-graph", tinyGraph(t), "-parts", "gatedgcn+edges,pna", "-widths", "8", "-alone", "-json")
	if code != 0 || strings.Count(stdout, `"op":"message"`) != 2 || !strings.Contains(stdout, `/pna/8"`) {
		t.Errorf("it exits with %d, and prints:\n%s%s", code, stdout, stderr)
	}
}

func TestBenchSample(t *testing.T) {
	gputest.Run(t, func(c *gputest.Case) {
		code, stdout, stderr := callBench(t, "sample", "-device", c.H.Backend().String(), "-graph", tinyGraph(t), "-parts", "bf16,host", "-json")
		var got []string
		for text := range strings.Lines(stdout) {
			var l struct {
				Op, Case, DType string
				MS              float64
				PeerMS          float64 `json:"peer_ms"`
			}
			c.Must(json.Unmarshal([]byte(text), &l))
			got = append(got, fmt.Sprintln(l.Op, l.Case, l.DType, l.MS > 0, l.PeerMS > 0))
		}
		want := []string{"sampled-epoch tiny/100/device bf16 true true\n", "loader tiny/100/device bf16 true false\n", "sampled-epoch tiny/1000/host f32 true false\n"}
		if code != 0 || !slices.Equal(got, want) {
			c.Errorf("it exits with %d, and prints:\n%s%s", code, stdout, stderr)
		}
	})
}

func TestBenchTable(t *testing.T) {
	code, stdout, stderr := callBench(t, "spmm", "-graph", tinyGraph(t), "-widths", "8", "-parts", "f32")
	if code != 0 || !strings.Contains(stdout, "tiny/8") || !strings.Contains(stdout, "geomean") {
		t.Errorf("it exits with %d, and prints:\n%s%s", code, stdout, stderr)
	}
}

func TestBenchRefuses(t *testing.T) {
	t.Setenv("EDGEWISE_DATA", t.TempDir())
	for _, c := range []struct {
		args, says string
		code       int
	}{
		{"", "missing", 2},
		{"spam", "sddmm, spgemm, spmm", 2},
		{"sddmm -parts plan", "f32, width, shape", 2},
		{"spmm -only cora", "arxiv+c", 2},
		{"spmm -only arxiv -graph a.mtx", "exclude", 2},
		{"blas -parts f32", "trmv, gemv", 2},
		{"blas -widths 8", "no widths", 2},
		{"spmm -alone", "only the suites pattern, dense, message, attention, train", 2},
		{"train -widths 8", "takes no widths", 2},
		{"train -only products", "cora, arxiv, reddit", 2},
		{"attention -only arxiv+c-shuffled", "arxiv+c, reddit", 2},
		{"attention -graph absent.mtx", "absent.mtx", 1},
		{"spmm -widths 0", "width", 2},
		{"spmm -widths 8,x", `"x"`, 2},
		{"spmm -graph absent.mtx", "absent.mtx", 1},
		{"spmm -only road-FLA", "road-FLA is left out", 1},
	} {
		if code, stdout, stderr := callBench(t, strings.Fields(c.args)...); code != c.code || stdout != "" || !strings.Contains(stderr, c.says) {
			t.Errorf("%q exits with %d, want %d, and prints:\n%s%s", c.args, code, c.code, stdout, stderr)
		}
	}
}
