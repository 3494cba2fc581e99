package sddmm

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/edgewise-go/edgewise/internal/num"
)

// nearColumns is how many columns a lane of the near reader loads at a time.
//
//cuda:shared
const nearColumns = 3

// variant is a compiled form of the kernel in sample.cuh.
type variant struct {
	types    []num.Type
	reader   string // of columns, as sddmm.cu names it
	longRows bool   // expects a batch to lie in one or two rows
	lanes    int    // in a group
	batch    int    // entries that a group takes in a round
	resident int    // threads that fit on an SM
}

var (
	floats      = []num.Type{num.Float32, num.Float64, num.Float16, num.BFloat16}
	onlyFloat32 = []num.Type{num.Float32}
	otherFloats = []num.Type{num.Float64, num.Float16, num.BFloat16}
)

// Those for long rows come first, since they are preferred where they apply.
//
//cuda:shared
var variants = []variant{
	{onlyFloat32, "packs", true, 8, 8, 640},
	{otherFloats, "packs", true, 8, 8, 512},
	{onlyFloat32, "near", true, 16, 8, 640},
	{otherFloats, "near", true, 16, 8, 512},

	{floats, "packs", false, 4, 4, 768},
	{floats, "packs", false, 8, 4, 768},
	{floats, "packs", false, 16, 4, 768},
	{floats, "near", false, 4, 4, 768},
	{floats, "near", false, 16, 4, 768},
	{floats, "strided", false, 8, 4, 768},
}

func variantOf(t num.Type, reader string, lanes int, longRows bool) variant {
	for _, v := range variants {
		if v.reader == reader && v.lanes == lanes && (longRows || !v.longRows) && slices.Contains(v.types, t) {
			return v
		}
	}
	panic(fmt.Sprintf("sddmm: no %s kernel of %d lanes for %v", reader, lanes, t))
}

func (v variant) kernel(t num.Type) string {
	return "sddmm_" + v.reader + "_" + strconv.Itoa(v.lanes) + "x" + strconv.Itoa(v.batch) + "_" + t.String()
}
