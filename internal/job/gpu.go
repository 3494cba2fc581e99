package job

import (
	"encoding/binary"
	"fmt"
	"os"
	"slices"

	"github.com/edgewise-go/edgewise/internal/driver/cuda"
	"github.com/edgewise-go/edgewise/internal/driver/nccl"
	"github.com/edgewise-go/edgewise/internal/errs"
)

// Connect returns the communicator that joins gpu to one of each other rank. The
// first call for a GPU waits for them. The group has several ranks.
func (g *Group) Connect(gpu *cuda.Device) (*nccl.Communicator, error) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if c := g.communicators[gpu]; c != nil {
		return c, nil
	}
	const step = "connecting its GPU"
	// NCCL takes ranks with different host ids to be on different machines.
	places, err := g.Gather(step, fmt.Sprint(g.world.Machine, gpu.UUID, os.Getenv("NCCL_HOSTID")))
	if err != nil {
		return nil, err
	}
	for rank, place := range places {
		if first := slices.Index(places, place); first < rank {
			return nil, g.Shared(errs.Device("ranks %d and %d have the same GPU: start at most one rank for each GPU of a machine, or, to share one, give each rank its own NCCL_HOSTID", first, rank))
		}
	}
	if _, err := nccl.Load(); err != nil {
		return nil, err
	}
	encoded, err := g.Lead(step, func() ([]byte, error) {
		id, err := nccl.NewID()
		if err != nil {
			return nil, err
		}
		return binary.Append(nil, binary.NativeEndian, id)
	})
	var id nccl.ID
	if err == nil {
		_, err = binary.Decode(encoded, binary.NativeEndian, &id)
	}
	if err == nil {
		g.communicators[gpu], err = nccl.Connect(gpu, id, g.world.Rank, g.world.Size)
	}
	if err != nil {
		return nil, err
	}
	c := g.communicators[gpu]
	go func() {
		if err := g.world.Silence(); err != nil {
			c.Abort(err)
		}
	}()
	return c, nil
}
