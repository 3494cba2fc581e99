package dataset

import (
	"cmp"
	"errors"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"

	"github.com/edgewise-go/edgewise/half"
	"github.com/edgewise-go/edgewise/internal/errs"
	"github.com/edgewise-go/edgewise/internal/format/fileio"
	"github.com/edgewise-go/edgewise/internal/format/npy"
	"github.com/edgewise-go/edgewise/internal/memlimit"
	"github.com/edgewise-go/edgewise/internal/num"
)

// Group is the ranks of a job, as a *dist.Group is. Naming that type would link the drivers into
// every program that reads a file.
type Group interface {
	Rank() int
	Size() int
}

func (o Options) shards() bool { return o.ShardOver != nil && o.ShardOver.Size() > 1 }

// Shard says which rows of a matrix of features a rank has. Those of the ranks follow each other.
type Shard struct {
	Group Group
	// First is the node of the rank's first row, and Nodes is the rows of all ranks together.
	First, Nodes int
}

// pieceName is that of a file with some of the rows of a matrix. It has the first of them and
// the number of all, so that a reader needs only the files of the rows that it wants.
var pieceName = regexp.MustCompile(`^(.+)\.from-(\d{1,10})-of-(\d{1,10})\.npy$`)

// wholeName returns the name that a file would have if it had all the rows.
func wholeName(path string) string { return pieceName.ReplaceAllString(path, "$1.npy") }

type piece struct {
	path         string
	first, total int
}

// piecesOf returns path and the other pieces beside it, in the order of their rows.
func piecesOf(path string) (pieces []piece, err error) {
	if !pieceName.MatchString(path) {
		m, err := mapMatrix(path)
		if err != nil {
			return nil, err
		}
		return []piece{{path, 0, m.Shape[0]}}, m.Close()
	}
	entries, err := os.ReadDir(filepath.Dir(path))
	if err != nil {
		return nil, fileio.Failure(err)
	}
	for _, entry := range entries {
		if parts := pieceName.FindStringSubmatch(entry.Name()); parts != nil && wholeName(entry.Name()) == wholeName(filepath.Base(path)) {
			first, _ := strconv.Atoi(parts[2]) // They are a few digits.
			total, _ := strconv.Atoi(parts[3])
			pieces = append(pieces, piece{filepath.Join(filepath.Dir(path), entry.Name()), first, total})
		}
	}
	if pieces == nil {
		return nil, fileio.Failure(&os.PathError{Op: "open", Path: path, Err: os.ErrNotExist})
	}
	slices.SortStableFunc(pieces, func(a, b piece) int { return cmp.Compare(a.first, b.first) })
	for k, p := range pieces[1:] {
		if before := pieces[k]; p.total != before.total || p.first == before.first {
			return nil, errs.Shape("%s and %s are not pieces of one matrix", before.path, p.path)
		}
	}
	return pieces, nil
}

func mapMatrix(path string) (*npy.Mapped, error) {
	m, err := npy.Map(path)
	if err == nil && (len(m.Shape) != 2 || m.Shape[1] == 0) {
		err = errors.Join(errs.Shape("%s has the shape %v", path, m.Shape), m.Close())
	}
	return m, errs.In("features in shards or pieces must be a matrix in a .npy that is not compressed", err)
}

// readPieces reads this rank's rows of features that are sharded, or all those of features in several
// files. It opens no piece that has none of them, but for one to tell the width.
func readPieces(path string, options Options) (x *Features, err error) {
	pieces, err := piecesOf(path)
	if err != nil {
		return nil, err
	}
	total := pieces[0].total
	lo, hi := 0, total
	if g := options.ShardOver; options.shards() {
		if g.Rank() < 0 || g.Rank() >= g.Size() {
			return nil, errs.Argument("ShardOver is rank %d of %d", g.Rank(), g.Size())
		}
		lo, hi = total*g.Rank()/g.Size(), total*(g.Rank()+1)/g.Size()
	}
	for len(pieces) > 1 && pieces[1].first <= lo {
		pieces = pieces[1:]
	}
	for next := lo; x == nil || next < hi; pieces = pieces[1:] {
		if next < hi && (len(pieces) == 0 || pieces[0].first > next) {
			return nil, errs.Shape("the rows from %d up to %d of %s are needed, and no piece has row %d", lo, hi, wholeName(path), next)
		}
		if x, next, err = readPiece(x, pieces, lo, next, hi, options); err != nil {
			return nil, err
		}
	}
	if options.shards() {
		x.Shard = &Shard{options.ShardOver, lo, total}
	}
	return x, nil
}

// readPiece gives x, which is for the rows from lo up to hi, those from next on that the first
// of the pieces has. If x is nil it makes it. It also returns the first row that is then missing.
func readPiece(x *Features, pieces []piece, lo, next, hi int, options Options) (_ *Features, _ int, err error) {
	p, limit := pieces[0], pieces[0].total
	if len(pieces) > 1 {
		limit = min(limit, pieces[1].first)
	}
	m, err := mapMatrix(p.path)
	if err != nil {
		return nil, 0, err
	}
	end, width := p.first+m.Shape[0], m.Shape[1]
	if x == nil && options.MapFeatures && end >= hi && end <= limit {
		if x = viewRows(m, lo-p.first, hi-p.first, options); x != nil {
			return x, hi, nil
		}
	}
	defer func() { err = cmp.Or(err, m.Close()) }()
	if x == nil {
		if x, err = newRows(hi-lo, width, options.keepsHalf(m), options.MemoryLimit); err != nil {
			return nil, 0, errs.In(p.path, err)
		}
	}
	switch _, cols := x.Dims(); {
	case end > limit:
		return nil, 0, errs.Shape("%s has the rows up to %d, and the matrix ends or the next piece starts at %d", p.path, end, limit)
	case cols != width || x.Half != nil && !options.keepsHalf(m):
		return nil, 0, errs.Shape("%s has another width or type than the piece before it", p.path)
	case min(end, hi) <= next:
		return x, next, nil
	}
	from, to, skipped := (next-lo)*width, (min(end, hi)-lo)*width, (next-p.first)*width
	if x.Half != nil {
		npy.Decode(x.Half.Values[from:to], m, skipped)
	} else {
		npy.Decode(x.Dense.Values[from:to], m, skipped)
	}
	return x, min(end, hi), nil
}

func newRows(rows, cols int, inHalf bool, memoryLimit int64) (*Features, error) {
	element := num.Float32
	if inHalf {
		element = num.Float16
	}
	switch err := memlimit.Check(int64(element.Size())*int64(rows)*int64(cols), memoryLimit, "%d rows of %d features", rows, cols); {
	case err != nil:
		return nil, err
	case inHalf:
		return &Features{Half: &Half{rows, cols, make([]half.Float16, rows*cols)}}, nil
	}
	return &Features{Dense: &Dense{rows, cols, make([]float32, rows*cols)}}, nil
}
