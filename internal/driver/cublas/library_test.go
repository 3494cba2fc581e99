package cublas_test

import (
	"testing"

	"github.com/edgewise-go/edgewise/internal/driver/cublas"
	"github.com/edgewise-go/edgewise/internal/driver/cuda"
)

func TestBlackwellNeedsARecentCuBLAS(t *testing.T) {
	for version, want := range map[string]bool{"12.4.5": false, "12.8.3": true, "12.10.0": true, "13.0.2": true} {
		l := cublas.Library{Version: version}
		if !l.Suits(cuda.Properties{Major: 9}) || l.Suits(cuda.Properties{Major: 12}) != want {
			t.Errorf("%s should suit Hopper, and Blackwell: %v", version, want)
		}
	}
}
