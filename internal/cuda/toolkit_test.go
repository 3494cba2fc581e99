package cuda

import (
	"path/filepath"
	"strings"
	"testing"
)

func TestToolkitNames(t *testing.T) {
	t.Setenv("CUDA_HOME", "")
	t.Setenv("CUDA_PATH", "kit")
	for _, e := range []struct {
		system string
		majors []int
		want   string
	}{
		{"linux", []int{12}, "libx.so.12 kit/lib64/libx.so.12 kit/lib/libx.so.12 /usr/local/cuda/lib64/libx.so.12 /usr/local/cuda/lib/libx.so.12"},
		{"windows", []int{13, 12}, "x64_13.dll kit/bin/x64/x64_13.dll kit/bin/x64_13.dll x64_12.dll kit/bin/x64/x64_12.dll kit/bin/x64_12.dll"},
	} {
		if got := filepath.ToSlash(strings.Join(toolkitNames(e.system, "x", e.majors), " ")); got != e.want {
			t.Errorf("on %s got %s, want %s", e.system, got, e.want)
		}
	}
}
