package mtx

import (
	"bufio"
	"fmt"
	"io"
	"math"
	"strconv"

	"github.com/edgewise-go/edgewise/internal/num"
)

const banner = "%%MatrixMarket matrix coordinate "

// Write writes a CSR matrix in the general coordinate format, as a pattern if
// values is nil. Each value has the digits that it needs to be read back exactly.
func Write[T num.Float](w io.Writer, cols int, rowPtr, colIdx []int32, values []T) error {
	field, bits := "real", 8*num.TypeOf[T]().Compute().Size()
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
				line = appendValue(append(line, ' '), num.Widen(values[e]), bits)
			}
			line = append(line, '\n')
			if _, err := out.Write(line); err != nil {
				return err
			}
		}
	}
	return out.Flush()
}

// appendValue writes +Inf as inf, because not every reader takes the plus sign.
func appendValue(line []byte, v float64, bits int) []byte {
	if math.IsInf(v, 1) {
		return append(line, "inf"...)
	}
	return strconv.AppendFloat(line, v, 'g', -1, bits)
}
