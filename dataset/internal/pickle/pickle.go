// Package pickle decodes, as data, the pickles that the Planetoid sets and the splits of
// OGB's links are published in. It runs nothing: a class is only a name, and an object is only a
// record of what it would have been made from.
package pickle

import (
	"bytes"
	"encoding/binary"
	"math"
	"slices"
	"strings"

	gopickle "github.com/nlpodyssey/gopickle/pickle"
	"github.com/nlpodyssey/gopickle/types"

	"github.com/edgewise-go/edgewise/hostcsr"
	"github.com/edgewise-go/edgewise/internal/errs"
	"github.com/edgewise-go/edgewise/internal/format/coo"
	"github.com/edgewise-go/edgewise/internal/format/fileio"
)

type class string

const (
	arrayClass       class = "numpy.core.multiarray._reconstruct"
	dtypeClass       class = "numpy.dtype"
	csrClass         class = "scipy.sparse.csr.csr_matrix"
	defaultDictClass class = "collections.defaultdict"

	// Python 3 writes bytes as a call that encodes their text in Latin-1, or makes none.
	encodeClass class = "_codecs.encode"
	bytesClass  class = "__builtin__.bytes"
)

var allowed = []class{arrayClass, dtypeClass, csrClass, defaultDictClass, encodeClass, bytesClass, "numpy.ndarray", "__builtin__.list"}

func findClass(module, name string) (any, error) {
	c := class(strings.Replace(module, "numpy._core", "numpy.core", 1) + "." + name) // NumPy 2 has moved it.
	if !slices.Contains(allowed, c) {
		return nil, errs.Argument("the class %s is not allowed: only arrays, CSR matrices and lists are", fileio.Quote(string(c)))
	}
	return c, nil
}

type object struct {
	class class
	args  []any
	state any
}

func (c class) Call(args ...any) (any, error) {
	if c == defaultDictClass {
		return types.NewDict(), nil
	}
	return &object{class: c, args: args}, nil
}

func (c class) PyNew(args ...any) (any, error) { return c.Call(args...) }

func (o *object) PySetState(state any) error {
	o.state = state
	return nil
}

func decode(data []byte, memoryLimit int64) (v any, err error) {
	if _, err := guard(data, memoryLimit); err != nil {
		return nil, err
	}
	u := gopickle.NewUnpickler(bytes.NewReader(data))
	u.FindClass = findClass
	defer func() {
		// It panics on a key without a value, which shows only in its stack.
		if cause := recover(); cause != nil {
			err = errs.Argument("the pickle is malformed: %v", cause)
		}
	}()
	if v, err = u.Load(); err != nil {
		return nil, errs.Argument("the pickle is malformed: %.60q", err.Error())
	}
	return v, nil
}

// instance returns v if it is of class c, and else an object with nothing in it.
func instance(v any, c class) *object {
	if o, ok := v.(*object); ok && o.class == c {
		return o
	}
	return &object{}
}

// items returns those of a tuple, and nil for anything else.
func items(v any) []any {
	if t, ok := v.(*types.Tuple); ok {
		return *t
	}
	return nil
}

// index returns v if it is an integer from 0.
func index(v any) (int32, bool) {
	n, ok := v.(int)
	return int32(n), ok && n >= 0
}

// shape returns the sizes in a tuple of one or two. A vector counts as one column.
func shape(v any) (rows, cols int, ok bool) {
	sizes := [2]int32{1, 1}
	given := items(v)
	ok = len(given) == 1 || len(given) == 2
	for k := 0; ok && k < len(given); k++ {
		sizes[k], ok = index(given[k])
	}
	return int(sizes[0]), int(sizes[1]), ok
}

// Array is a row-major matrix with at least one column.
type Array struct {
	Cols   int
	Values []float64
}

// DecodeArray decodes a NumPy array of one or two dimensions.
func DecodeArray(data []byte, memoryLimit int64) (Array, error) {
	v, err := decode(data, memoryLimit)
	if err != nil {
		return Array{}, err
	}
	return array(v)
}

var elementTypes = map[string]struct {
	size  int
	value func([]byte) float64
}{
	"<i4": {4, func(b []byte) float64 { return float64(int32(binary.LittleEndian.Uint32(b))) }},
	"<i8": {8, func(b []byte) float64 { return float64(int64(binary.LittleEndian.Uint64(b))) }},
	"<f4": {4, func(b []byte) float64 { return float64(math.Float32frombits(binary.LittleEndian.Uint32(b))) }},
	"<f8": {8, func(b []byte) float64 { return math.Float64frombits(binary.LittleEndian.Uint64(b)) }},
}

func array(v any) (Array, error) {
	// The state is a version, the shape, the dtype, whether it is by columns, and the bytes.
	state := items(instance(v, arrayClass).state)
	if len(state) != 5 {
		return Array{}, errs.Argument("the pickle lacks a NumPy array")
	}
	rows, cols, ok := shape(state[1])
	name := typeName(instance(state[2], dtypeClass))
	element, known := elementTypes[name]
	raw := content(state[4])
	switch {
	case !ok || cols == 0:
		return Array{}, errs.Argument("an array is not a vector or a matrix")
	case !known:
		return Array{}, errs.Argument("an array has the dtype %s, want <i4, <i8, <f4 or <f8", fileio.Quote(name))
	case len(raw)%element.size != 0 || int64(len(raw)/element.size) != int64(rows)*int64(cols):
		return Array{}, errs.Argument("a %dx%d array of %s has %d bytes", rows, cols, name, len(raw))
	}
	a, byColumns := Array{cols, make([]float64, rows*cols)}, state[3] == true
	for k := range a.Values {
		place := k
		if byColumns {
			place = k%cols*rows + k/cols
		}
		a.Values[k] = element.value(raw[place*element.size:])
	}
	return a, nil
}

// content returns the bytes of Python 2 or 3, and nil for anything else.
func content(v any) (raw []byte) {
	if text, ok := v.(string); ok {
		return []byte(text)
	}
	if args := instance(v, encodeClass).args; len(args) == 2 && args[1] == "latin1" {
		text, _ := args[0].(string)
		raw = make([]byte, 0, len(text))
		for _, r := range text {
			raw = append(raw, byte(r))
		}
	}
	return raw
}

func typeName(dtype *object) string {
	state := items(dtype.state)
	if len(dtype.args) == 0 || len(state) < 2 {
		return ""
	}
	order, _ := state[1].(string)
	name, _ := dtype.args[0].(string)
	return order + name
}

// DecodeCSR decodes a csr_matrix of SciPy.
func DecodeCSR(data []byte, memoryLimit int64) (*hostcsr.Matrix[float32], error) {
	v, err := decode(data, memoryLimit)
	if err != nil {
		return nil, err
	}
	fields, ok := instance(v, csrClass).state.(*types.Dict)
	if !ok {
		return nil, errs.Argument("the pickle lacks a csr_matrix")
	}
	sizes, _ := fields.Get("_shape")
	rows, cols, ok := shape(sizes)
	if !ok {
		return nil, errs.Argument("the csr_matrix has no shape")
	}
	var arrays [3][]float64
	for k, name := range []string{"indptr", "indices", "data"} {
		field, _ := fields.Get(name)
		a, err := array(field)
		if err != nil {
			return nil, errs.In(name, err)
		}
		arrays[k] = a.Values
	}
	return hostcsr.New(rows, cols, convert[int64](arrays[0]), convert[int64](arrays[1]), convert[float32](arrays[2]))
}

func convert[N int64 | float32](values []float64) []N {
	converted := make([]N, len(values))
	for k, v := range values {
		converted[k] = N(v)
	}
	return converted
}

// Lists is a dictionary from integers to lists of integers, none of them negative,
// with a pair (Key[k], Item[k]) for each item of each list.
type Lists struct {
	Keys      int
	Key, Item []int32
}

// DecodeLists decodes a dict or a defaultdict.
func DecodeLists(data []byte, memoryLimit int64) (Lists, error) {
	v, err := decode(data, memoryLimit)
	if err != nil {
		return Lists{}, err
	}
	dict, ok := v.(*types.Dict)
	if !ok {
		return Lists{}, errs.Argument("the pickle lacks a dictionary")
	}
	l := Lists{Keys: dict.Len()}
	for _, entry := range *dict {
		key, isIndex := index(entry.Key)
		list, isList := entry.Value.(*types.List)
		if !isIndex || !isList {
			return Lists{}, errs.Argument("the dictionary is not from numbers of nodes to lists")
		}
		// Keys that share one list can stand for far more than the file holds.
		if len(l.Item)+list.Len() > min(len(data), coo.MaxCount) {
			return Lists{}, errs.Argument("the lists have more items than the pickle has bytes")
		}
		for _, v := range *list {
			item, ok := index(v)
			if !ok {
				return Lists{}, errs.Argument("the list of %d holds other things than numbers of nodes", key)
			}
			l.Key, l.Item = append(l.Key, key), append(l.Item, item)
		}
	}
	return l, nil
}
