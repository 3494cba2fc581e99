package mpi

import (
	"cmp"
	"os"
	"slices"
	"time"

	"github.com/edgewise-go/edgewise/internal/errs"
)

// timeoutVariable names the time for which a rank may be silent.
const timeoutVariable = "EDGEWISE_RANK_TIMEOUT"

func silenceLimit() (time.Duration, error) {
	text := cmp.Or(os.Getenv(timeoutVariable), "1m")
	limit, err := time.ParseDuration(text)
	if err != nil || limit < time.Second {
		return 0, errs.Argument("%s is %.40q, and must be a time of a second or more, such as 90s or 10m", timeoutVariable, text)
	}
	return limit, nil
}

// heartbeat exchanges a byte with every rank, again and again, until all are leaving. That
// tells a rank which is busy, and may be waited for however long, from one that cannot be reached.
func (w *World) heartbeat(limit time.Duration) {
	defer close(w.left)
	const staying, leaving = 0, 1
	own, all := []byte{staying}, make([]byte, w.Size)
	dst, src := slices.Collect(slices.Chunk(all, 1)), slices.Repeat([][]byte{own}, w.Size)
	// The pause is the same on all ranks, whatever their limits.
	const pause, poll = 500 * time.Millisecond, 2 * time.Millisecond
	for slices.Contains(all, staying) {
		select {
		case <-w.leaving:
			own[0] = leaving
		case <-time.After(pause):
		}
		var silence time.Duration
		last := time.Now()
		err := w.exchange(dst, src, heartbeatTag, func(peer int) error {
			time.Sleep(poll)
			now := time.Now()
			silence, last = silence+min(now.Sub(last), pause), now // A job that was suspended goes on.
			if silence > limit {
				w.silence = errs.Device("rank %d has not answered for %v: its machine or the network has failed, or it needs a longer %s", peer, limit, timeoutVariable)
			}
			return w.silence
		})
		if err != nil {
			return
		}
	}
}

// Silence waits until the heartbeat ends, and returns an error if a rank's silence ended it.
func (w *World) Silence() error {
	<-w.left
	return w.silence
}
