//go:build !cpuonly

package cli

import (
	"io"
	"time"

	"github.com/schollz/progressbar/v3"
)

const hasBar = true

func newBar(w io.Writer, total int) bar {
	return progressbar.NewOptions(total,
		progressbar.OptionSetWriter(w),
		progressbar.OptionSetWidth(20),
		progressbar.OptionShowCount(),
		progressbar.OptionThrottle(50*time.Millisecond))
}
