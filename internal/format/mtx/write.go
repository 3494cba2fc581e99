package mtx

import (
	"bufio"
	"fmt"
	"io"
	"strconv"

	"github.com/edgewise-go/edgewise/internal/format/fileio"
	"github.com/edgewise-go/edgewise/internal/num"
)

const banner = "%%MatrixMarket matrix coordinate "

// Write writes a CSR matrix in the general coordinate format, as a pattern if
// values is nil. Each value has the digits that it needs to be read back exactly.
func Write[T num.Float](w io.Writer, cols int, rowPtr, colIdx []int32, values []T) error {
	field := "real"
	if values == nil {
		field = "pattern"
	}
	rows := len(rowPtr) - 1
	out := bufio.NewWriterSize(w, 1<<16)
	if _, err := fmt.Fprintf(out, "%s%s general\n%d %d %d\n", banner, field, rows, cols, len(colIdx)); err != nil {
		return err
	}
	var line []byte
	for i := range rows {
		for e := rowPtr[i]; e < rowPtr[i+1]; e++ {
			line = strconv.AppendInt(line[:0], int64(i)+1, 10)
			line = strconv.AppendInt(append(line, ' '), int64(colIdx[e])+1, 10)
			if values != nil {
				line = fileio.AppendNumber(append(line, ' '), values[e])
			}
			line = append(line, '\n')
			if _, err := out.Write(line); err != nil {
				return err
			}
		}
	}
	return out.Flush()
}

// WriteArray writes row-major values in the general array format.
func WriteArray[T num.Float](w io.Writer, rows, cols int, values []T) error {
	out := bufio.NewWriterSize(w, 1<<16)
	if _, err := fmt.Fprintf(out, "%%%%MatrixMarket matrix array real general\n%d %d\n", rows, cols); err != nil {
		return err
	}
	for k := range values {
		line := fileio.AppendNumber(out.AvailableBuffer(), values[k%rows*cols+k/rows])
		if _, err := out.Write(append(line, '\n')); err != nil {
			return err
		}
	}
	return out.Flush()
}
