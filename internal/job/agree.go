package job

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/fnv"
	"io/fs"
	"slices"

	"github.com/edgewise-go/edgewise/internal/errs"
)

// shared marks an error that every rank returns.
type shared struct{ error }

func (s shared) Unwrap() error { return s.error }

// Shared marks err, which may be nil, as one that every rank returns.
func (g *Group) Shared(err error) error {
	if err == nil || g.Alone() {
		return err
	}
	return shared{err}
}

// IsShared tells whether every rank has err, so that one can report it for all.
func IsShared(err error) bool { return errors.As(err, new(shared)) }

// Meet waits for all ranks, and fails on all unless they name the same step. Each
// exchange starts with it, so ranks that are out of step get an error, and not each
// other's bytes.
func (g *Group) Meet(step string) error {
	rank, first, other, err := g.differ(step)
	if rank > 0 {
		return g.Shared(errs.Argument("rank 0 is at %s, and rank %d at %s", first, rank, other))
	}
	return err
}

// Differ returns the first rank whose text is not that of rank 0, with both texts, or
// 0 if there is none.
func (g *Group) Differ(step, text string) (rank int, first, other string, err error) {
	if err := g.Meet(step); err != nil {
		return 0, "", "", err
	}
	return g.differ(text)
}

func (g *Group) differ(text string) (rank int, first, other string, err error) {
	if g.Alone() {
		return 0, "", "", nil
	}
	hash := fnv.New64a()
	hash.Write([]byte(text))
	all := make([]byte, hash.Size()*g.world.Size)
	own := hash.Sum(nil)
	if err := g.world.AllGather(all, own); err != nil || bytes.Equal(all[:len(all)-len(own)], all[len(own):]) {
		return 0, "", "", err
	}
	texts, err := g.gather(text)
	if err != nil {
		return 0, "", "", err
	}
	rank = slices.IndexFunc(texts, func(t string) bool { return t != texts[0] })
	return rank, texts[0], texts[rank], nil
}

// Gather returns the text of each rank.
func (g *Group) Gather(step, text string) ([]string, error) {
	if g.Alone() {
		return []string{text}, nil
	}
	if err := g.Meet(step); err != nil {
		return nil, err
	}
	return g.gather(text)
}

func (g *Group) gather(text string) ([]string, error) {
	lengths := make([]byte, 8*g.world.Size)
	if err := g.world.AllGather(lengths, binary.LittleEndian.AppendUint64(nil, uint64(len(text)))); err != nil {
		return nil, err
	}
	length := func(rank int) int { return int(binary.LittleEndian.Uint64(lengths[8*rank:])) }
	longest := 0
	for rank := range g.world.Size {
		longest = max(longest, length(rank))
	}
	own, all := make([]byte, longest), make([]byte, longest*g.world.Size)
	copy(own, text)
	texts, err := make([]string, g.world.Size), g.world.AllGather(all, own)
	for rank := range texts {
		texts[rank] = string(all[rank*longest:][:length(rank)])
	}
	return texts, err
}

// FirstError returns on all ranks the error of the first that has one. On the others it has
// the same text. It belongs to an exchange that has started with [Group.Meet].
func (g *Group) FirstError(own error) error {
	if g.Alone() {
		return own
	}
	text := ""
	if own != nil {
		text = own.Error()
	}
	texts, err := g.gather(text)
	switch rank := slices.IndexFunc(texts, func(t string) bool { return t != "" }); {
	case err != nil || rank < 0:
		return err
	case rank == g.world.Rank:
		return g.Shared(fmt.Errorf("rank %d: %w", rank, own))
	default:
		return g.Shared(fmt.Errorf("rank %d: %s", rank, texts[rank]))
	}
}

// Agree is [Group.Meet] and then [Group.FirstError].
func (g *Group) Agree(step string, own error) error {
	if err := g.Meet(step); err != nil {
		return err
	}
	return g.FirstError(own)
}

// Lead has rank 0 alone do work, and returns its outcome on all ranks. On the others an
// error has the same text, and wraps the same of the library's sentinels and of kinds.
func (g *Group) Lead(step string, work func() ([]byte, error), kinds ...error) (result []byte, failure error) {
	if g.World().Rank == 0 {
		result, failure = work()
	}
	if g.Alone() {
		return result, failure
	}
	kinds = append([]error{errs.ErrShape, errs.ErrArgument, errs.ErrDevice, errs.ErrOutOfMemory, errs.ErrClosed, fs.ErrNotExist}, kinds...)
	// The head has the length of the result, whether it is an error's text, and its kinds.
	head := make([]byte, 9+len(kinds))
	failed, is := &head[8], head[9:]
	if failure != nil {
		result, *failed = []byte(failure.Error()), 1
		for i, kind := range kinds {
			if errors.Is(failure, kind) {
				is[i] = 1
			}
		}
	}
	binary.LittleEndian.PutUint64(head, uint64(len(result)))
	err := g.Meet(step)
	if err == nil {
		err = g.world.Broadcast(head, 0)
	}
	if err != nil {
		return nil, err
	}
	if g.world.Rank > 0 {
		result = make([]byte, binary.LittleEndian.Uint64(head))
	}
	if err := g.world.Broadcast(result, 0); err != nil || *failed == 0 {
		return result, err
	}
	if failure == nil {
		copied := remote{text: string(result)}
		for i, kind := range kinds {
			if is[i] == 1 {
				copied.kinds = append(copied.kinds, kind)
			}
		}
		failure = &copied
	}
	return nil, g.Shared(failure)
}

// remote stands for an error of another rank.
type remote struct {
	text  string
	kinds []error
}

func (r *remote) Error() string   { return r.text }
func (r *remote) Unwrap() []error { return r.kinds }
