package cuda

import (
	"errors"
	"testing"

	"github.com/edgewise-go/edgewise/internal/errs"
)

func TestWhatIsTooOldSaysSo(t *testing.T) {
	for want, err := range map[string]error{
		"the NVIDIA driver is too old: it has CUDA 12.2, and 12.4 is needed": Version(12020).check(),
		"Tesla V100 has compute capability 7.0, and 7.5 is needed":           Properties{Name: "Tesla V100", Major: 7}.check(),
	} {
		if !errors.Is(err, errs.ErrDevice) || err.Error() != want+": device error" {
			t.Errorf("got %v, want %s", err, want)
		}
	}
	if err := errors.Join(oldestDriver.check(), Properties{Major: 7, Minor: 5}.check(), Properties{Major: 12}.check()); err != nil {
		t.Error(err)
	}
}
