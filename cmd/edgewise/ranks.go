package main

import (
	"encoding/json"
	"fmt"
	"io"
	"os"
	"runtime"

	"github.com/edgewise-go/edgewise/cmd/edgewise/internal/cli"
	"github.com/edgewise-go/edgewise/dist"
	"github.com/edgewise-go/edgewise/handle"
	"github.com/edgewise-go/edgewise/internal/core"
	"github.com/edgewise-go/edgewise/internal/driver/cuda"
	"github.com/edgewise-go/edgewise/internal/job"
	"github.com/edgewise-go/edgewise/train"
)

// onEachRank runs body in the launcher's job, if there is one. Rank 0 prints for all,
// and the others print only an error that is theirs alone.
func onEachRank(c *cli.Call, body func(g *dist.Group) error) error {
	rank, size := 0, 1
	err := dist.Run(func(g *dist.Group) error {
		if rank, size = g.Rank(), g.Size(); rank > 0 {
			c.Stdout, c.Stderr = io.Discard, io.Discard
		}
		return body(g)
	})
	switch shared := job.IsShared(err); {
	case shared && rank > 0: // To fail now might have rank 0 killed before it has said why.
		return nil
	case err != nil && !shared && size > 1:
		return fmt.Errorf("rank %d: %w", rank, err)
	}
	return err
}

// inspect is [train.Inspect] of rank 0's folder, without the epochs.
func inspect(g *dist.Group, dir string) (saved train.Summary, err error) {
	encoded, err := (*job.Group)(g).Lead("reading the checkpoint's settings", func() ([]byte, error) {
		saved, err := train.Inspect(dir)
		if err != nil {
			return nil, err
		}
		saved.Epochs = nil
		return json.Marshal(saved)
	})
	if err == nil {
		err = json.Unmarshal(encoded, &saved)
	}
	return saved, err
}

// openRankDevice gives each rank of a machine its own GPU, or its share of the cores.
func openRankDevice(c *cli.Call, g *dist.Group, options handle.Options) (*handle.Handle, error) {
	group := (*job.Group)(g)
	own, launcher := job.Cores()
	local := group.World().LocalSize
	if own*local < launcher {
		c.Logf("note: the launcher has pinned this rank to %d of %d processors; mpirun --bind-to none lets it use more", own, launcher)
	}
	if group.Alone() {
		return openDevice(c, options)
	}
	if options.Device != handle.CPU {
		// A launcher may show each rank only its own GPU. Connecting finds any that is shared.
		gpus, _ := cuda.Devices() // Opening the handle says why there are none.
		options.GPU = g.LocalRank() % max(len(gpus), 1)
	}
	h, err := handle.New(options)
	if err != nil {
		return nil, err
	}
	if err := connect(group, h); err != nil {
		_ = h.Close() // The cause is reported instead.
		return nil, err
	}
	if h.Backend() == handle.CPU && own*local > launcher && launcher > 0 && os.Getenv("GOMAXPROCS") == "" {
		runtime.GOMAXPROCS(min(runtime.GOMAXPROCS(0), max(launcher/local, 1)))
	}
	c.Logf("device: %v (%s) on each of %d ranks", h.Backend(), h.Info().Name, g.Size())
	return h, nil
}

// connect finds a fault in the ranks' devices before they spend time on reading data.
func connect(g *job.Group, h *handle.Handle) error {
	switch rank, first, other, err := g.Differ("comparing devices", h.Backend().String()); {
	case err != nil:
		return err
	case rank > 0:
		return g.Shared(fmt.Errorf("rank 0 runs on %s, and rank %d on %s: give all the same -device; -device cuda says why a GPU is not taken", first, rank, other))
	case h.Backend() == handle.CPU:
		return nil
	}
	_, err := g.Connect((*core.Stream)(h).Config().GPU)
	return err
}
