package spmm

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/edgewise-go/edgewise/internal/driver/cuda"
	"github.com/edgewise-go/edgewise/internal/num"
)

//cuda:shared
const (
	nearColumns    = 3 // of a lane, in contiguous rows that are not aligned
	stridedColumns = 4 // and in rows of any strides
)

// variant is a compiled form of an operation of product.cuh. Its batch and threads
// are those that were fastest without spilling registers. Half precision has twice
// as many sums for a pack.
type variant struct {
	types    []num.Type
	family   string // the operation, as the source names it
	lanes    int    // in a group, or anyLanes
	batch    int    // entries that a group takes in a round
	resident int    // threads that fit on an SM
}

// anyLanes marks a kernel that reads the size of a group from its arguments.
const anyLanes = 0

var (
	floats        = []num.Type{num.Float32, num.Float64, num.Float16, num.BFloat16}
	halfPrecision = []num.Type{num.Float16, num.BFloat16}
	fullPrecision = []num.Type{num.Float32, num.Float64}
	onlyFloat32   = []num.Type{num.Float32}
	onlyFloat64   = []num.Type{num.Float64}
	notFloat32    = []num.Type{num.Float64, num.Float16, num.BFloat16}
	notFloat64    = []num.Type{num.Float32, num.Float16, num.BFloat16}
)

// The variants of plain.cu and sum.cu.
//
//cuda:shared
var (
	plainVariants = []variant{
		{fullPrecision, "plain_packs", 2, 4, 768},
		{halfPrecision, "plain_packs", 4, 4, 768},
		{fullPrecision, "plain_packs", 4, 8, 768},
		{halfPrecision, "plain_packs", 8, 8, 640},
		{fullPrecision, "plain_packs", 8, 8, 768},
		{halfPrecision, "plain_packs", 32, 8, 640},
		{fullPrecision, "plain_packs", 16, 16, 512},
		{halfPrecision, "plain_fours", 4, 8, 768},
		{halfPrecision, "plain_fours", 8, 8, 768},
		{halfPrecision, "plain_fours", 32, 16, 768},
		{floats, "plain_near", 4, 4, 768},
		{notFloat64, "plain_near", 8, 8, 768},
		{onlyFloat64, "plain_near", 8, 4, 768},
		{notFloat64, "plain_near", 16, 8, 768},
		{onlyFloat64, "plain_near", 16, 4, 768},
		{notFloat64, "plain_vector", 1, 4, 1024},
		{onlyFloat64, "plain_vector", 1, 4, 768},
	}
	sumVariants = []variant{
		{floats, "sum_packs", 4, 4, 768},
		{onlyFloat32, "sum_packs", 8, 8, 768},
		{notFloat32, "sum_packs", 8, 4, 768},
		{onlyFloat32, "sum_packs", 16, 8, 768},
		{notFloat32, "sum_packs", 16, 4, 768},
		{floats, "sum_strided", anyLanes, 4, 768},
		{notFloat64, "sum_vector", 1, 4, 1024},
		{onlyFloat64, "sum_vector", 1, 4, 768},
	}
)

var sources = []struct {
	module   *cuda.Module
	variants []variant
}{{&plainKernels, plainVariants}, {&sumKernels, sumVariants}, {&joinKernels, restVariants}}

func variantOf(t num.Type, family string, lanes int) (variant, *cuda.Module) {
	for _, source := range sources {
		for _, v := range source.variants {
			if (v.lanes == lanes || v.lanes == anyLanes) && v.family == family && slices.Contains(v.types, t) {
				return v, source.module
			}
		}
	}
	panic(fmt.Sprintf("spmm: no %s kernel of %d lanes for %v", family, lanes, t))
}

func (v variant) kernel(t num.Type) string {
	return "spmm_" + v.family + "_" + strconv.Itoa(v.lanes) + "_" + t.String()
}
