package mtx

import (
	"bufio"
	"io"

	"github.com/edgewise-go/edgewise/internal/coo"
	"github.com/edgewise-go/edgewise/internal/fileio"
	"github.com/edgewise-go/edgewise/internal/memlimit"
)

// Dense is a row-major matrix.
type Dense struct {
	Rows, Cols int
	Values     []float32
}

// ReadDense is [Read] for a file that is an array, or that lists at least the given
// share of its positions. For any other it stops at the header and returns nil.
// A general array takes no memory for indices.
func ReadDense(text io.Reader, share float64, memoryLimit int64) (*Dense, error) {
	r := bufio.NewReader(text)
	h, line, err := readHeader(r)
	if err != nil {
		return nil, fileio.AtLine(line, err)
	}
	size := h.rows * h.cols
	if float64(h.entries()) < share*float64(size) {
		return nil, nil
	}
	indexed, entryBytes := !h.array || h.mirror != 0, 4.0
	if indexed {
		entryBytes += 8
	}
	bytes := min(4*float64(size)+entryBytes*float64(h.entries()), 1<<62)
	if err := memlimit.Check(int64(bytes), memoryLimit, "a dense %dx%d matrix", h.rows, h.cols); err != nil {
		return nil, fileio.AtLine(line, err)
	}
	parts, err := parser[float32]{header: h, hasValues: true}.readData(r, line)
	if err != nil {
		return nil, err
	}
	m := &Dense{Rows: int(h.rows), Cols: int(h.cols), Values: make([]float32, size)}
	switch {
	case !indexed:
		m.fillByColumns(parts)
	case h.array:
		m.add(placeArray(h, parts))
	default:
		m.add(parts)
	}
	return m, nil
}

func (m *Dense) fillByColumns(parts []coo.Triplets[float32, int32]) {
	i, j := 0, 0
	for _, part := range parts {
		for _, v := range part.Values {
			m.Values[i*m.Cols+j] = v
			if i++; i == m.Rows {
				i, j = 0, j+1
			}
		}
	}
}

func (m *Dense) add(parts []coo.Triplets[float32, int32]) {
	for _, part := range parts {
		for k, v := range part.Values {
			m.Values[int(part.Row[k])*m.Cols+int(part.Col[k])] += v
		}
	}
}
