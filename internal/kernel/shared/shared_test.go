package shared_test

import (
	"os"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/edgewise-go/edgewise/internal/kernel/shared"
)

// load makes a module whose package op has the given declarations.
func load(t *testing.T, declarations string) *shared.Module {
	t.Helper()
	root := t.TempDir()
	err := os.CopyFS(root, fstest.MapFS{
		"internal/driver/cuda/cuda.go": {Data: []byte("package cuda\ntype Ptr uint64")},
		"internal/core/core.go":        {Data: []byte("package core\nfunc Launch[A any](name string, args A) {}")},
		"internal/num/num.go":          {Data: []byte("package num\ntype Type int32\nconst (Float32 Type = iota; Float64)")},
		"op/op.go": {Data: []byte(`package op
import (
	"github.com/edgewise-go/edgewise/internal/core"
	"github.com/edgewise-go/edgewise/internal/driver/cuda"
	"github.com/edgewise-go/edgewise/internal/num"
)
` + declarations)},
	})
	if err != nil {
		t.Fatal(err)
	}
	m, err := shared.Load(root)
	if err != nil {
		t.Fatal(err)
	}
	return m
}

func TestEachKindOfDeclaration(t *testing.T) {
	for declarations, want := range map[string]string{
		"const (threads = 4 * 64; mask uint32 = 7; half = 0.5)": `constexpr int kThreads = 256;
constexpr uint32_t kMask = 7;
constexpr double kHalf = 0.5;
`,
		"const (opAdd op = iota; Sub; open)\ntype op int32": `enum Op : int32_t {
  kAdd = 0,
  kSub = 1,
  kOpen = 2,
};
`,
		"type args struct { on bool; Rows [2]row; _ int32; n int }\ntype row struct { data cuda.Ptr; scale float32 }": `template <class S> struct go_args {
  GO_FIELD(on, 0, bool);
  GO_ARRAY(rows, 2, 32);
  GO_FIELD(rows[0].data, 8, void*);
  GO_FIELD(rows[0].scale, 16, float);
  GO_FIELD(n, 48, int64_t);
  static_assert(sizeof(S) == 56, "the size differs from Go's");
};
`,
		`var allTiles = []struct{ of []num.Type; name string; resident int }{{floats, "wide", 2 + 3}}
var floats = []num.Type{num.Float32, num.Float64}`: `#define ALL_TILES(X) \
  X(f32, wide, 5) \
  X(f64, wide, 5)
`,
	} {
		headers, err := load(t, "//cuda:shared\n"+declarations).Headers()
		if got := string(headers["op/op.go.cuh"]); err != nil || !strings.HasSuffix(got, "\n\n"+want) {
			t.Errorf("%s gives\n%s(%v), want\n%s", declarations, got, err, want)
		}
	}
}

func TestWhatCannotBeSharedIsRefused(t *testing.T) {
	for declarations, want := range map[string]string{
		"type args struct{ names []string }":                  "names: CUDA has nothing like []string",
		"type args[F any] struct{ alpha F }":                  "args is generic",
		"type op int32":                                       "op is not a struct",
		"var tiles = []struct{ a, b int }{{b: 1, a: 2}}":      "neither a constant nor a slice",
		"var tiles = []struct{ a int }{{size}}\nvar size = 1": "size is neither a constant nor a slice",
	} {
		if _, err := load(t, "//cuda:shared\n"+declarations).Headers(); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s gives %v, want %q", declarations, err, want)
		}
	}
}

func TestALaunchOfAnUnsharedStructIsFound(t *testing.T) {
	list := load(t, `//cuda:shared
type covered struct{ n int }
type bare struct{ n int }
func run() {
	core.Launch("first_"+"kernel", covered{})
	core.Launch("second_kernel", bare{})
	core.Launch("second_kernel", struct{ n int }{})
}`).Launchers()
	if len(list) != 1 || len(list[0].Unshared) != 2 || list[0].Unshared[0].Line != 12 ||
		!slices.Equal(list[0].NameParts, []string{"first_", "second_kernel", "second_kernel"}) {
		t.Errorf("found %+v", list)
	}
}
