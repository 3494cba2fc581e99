package tensorfile

import (
	"fmt"
	"hash/crc32"
	"maps"
	"slices"
	"strconv"

	"github.com/edgewise-go/edgewise/internal/errs"
	"github.com/edgewise-go/edgewise/internal/format/fileio"
)

// File is the content of a safetensors file.
type File struct {
	Tensors  map[string]Tensor
	Metadata map[string]string
}

// checksumKey is added to the metadata by Write, and checked and removed by Read.
// The format itself would not notice a changed element.
const checksumKey = "edgewise.crc32"

func (f File) checksum() string {
	sum := crc32.NewIEEE()
	for _, key := range sortedKeys(f.Metadata) {
		fmt.Fprintf(sum, "%s\x00%s\x00", key, f.Metadata[key])
	}
	for _, name := range sortedKeys(f.Tensors) {
		t := f.Tensors[name]
		fmt.Fprintf(sum, "%s\x00%v\x00%d\x00", name, dtypes[t.Type], t.Shape)
		sum.Write(t.data)
	}
	return fmt.Sprintf("%08x", sum.Sum32())
}

// Version returns the format version that the metadata has under key, counted
// from 1, or 0 if it has none. One past newest is an error.
func (f File) Version(key string, newest int) (int, error) {
	text, ok := f.Metadata[key]
	if !ok {
		return 0, nil
	}
	version, err := strconv.Atoi(text)
	switch {
	case err != nil || version < 1:
		return 0, errs.Argument("the format version is %s, want a whole number from 1", fileio.Quote(text))
	case version > newest:
		return 0, errs.Argument("the format version is %d, and this release reads up to %d: use a newer Edgewise", version, newest)
	}
	return version, nil
}

func sortedKeys[V any](m map[string]V) []string { return slices.Sorted(maps.Keys(m)) }
