// Package memlimit says how much Go memory one request may take. Go cannot
// recover from running out, so large requests are checked before they are made.
package memlimit

import (
	"fmt"
	"runtime/debug"
	"sync"

	"github.com/KimMachineGun/automemlimit/memlimit"
	"github.com/docker/go-units"

	"github.com/edgewise-go/edgewise/internal/errs"
)

// assumedMemory stands in where the system does not say how much it has.
const assumedMemory = 8 << 30

// Machine returns the machine's or the container's memory, whichever is less.
var Machine = sync.OnceValue(func() int64 {
	memory, err := memlimit.FromSystem()
	if err != nil {
		memory = assumedMemory
	}
	if limit, err := memlimit.FromCgroup(); err == nil {
		memory = min(memory, limit)
	}
	return int64(memory)
})

// Default returns the limit in bytes for a user who has set none: half of the
// machine's or the container's memory, whichever is less, because the collector
// lets the heap grow to twice what is live. It is never more than the runtime's
// own limit, from GOMEMLIMIT or [debug.SetMemoryLimit].
func Default() int64 {
	return min(Machine()/2, debug.SetMemoryLimit(-1))
}

// Check refuses a request for more than limit bytes. A limit of 0 stands for
// [Default]. The format and its arguments name what the memory is for.
func Check(bytes, limit int64, format string, args ...any) error {
	if limit == 0 {
		limit = Default()
	}
	if bytes <= limit {
		return nil
	}
	return errs.OutOfMemory("%s needs %s, the memory limit is %s",
		fmt.Sprintf(format, args...), Format(bytes), Format(limit))
}

// Format writes a number of bytes for people, such as "1.5 GiB".
func Format(bytes int64) string {
	return units.CustomSize("%.4g %s", float64(bytes), 1024, []string{"B", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"})
}
