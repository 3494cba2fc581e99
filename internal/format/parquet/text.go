package parquet

import (
	"encoding/binary"
	"fmt"
	"math"
	"math/big"
	"strconv"
	"time"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/format"

	"github.com/edgewise-go/edgewise/half"
	"github.com/edgewise-go/edgewise/internal/num"
)

const (
	daySeconds = 24 * 60 * 60
	clock      = "15:04:05.999999999"
	localTime  = time.DateOnly + "T" + clock
)

// textOf returns how to write the values of a type, and whether those are numbers.
func textOf(t parquet.Type, element format.SchemaElement) (text func(parquet.Value) string, numeric bool) {
	// The library's type stands in for the annotations of old writers, but it lacks float16.
	logical := element.LogicalType.Value
	if known := t.LogicalType(); logical == nil && known != nil {
		logical = known.Value
	}
	switch logical := logical.(type) {
	case *format.Float16Type:
		return func(v parquet.Value) string {
			return float(num.Widen(half.Float16FromBits(binary.LittleEndian.Uint16(v.ByteArray()))), 32)
		}, true
	case *format.DecimalType:
		return decimal(logical.Scale), true
	case *format.IntType:
		if !logical.IsSigned {
			return unsigned, true
		}
	case *format.DateType:
		return func(v parquet.Value) string { return time.Unix(integer(v)*daySeconds, 0).UTC().Format(time.DateOnly) }, false
	case *format.TimeType:
		return moment(logical.Unit, clock), false
	case *format.TimestampType:
		if logical.IsAdjustedToUTC {
			return moment(logical.Unit, time.RFC3339Nano), false
		}
		return moment(logical.Unit, localTime), false
	case *format.UUIDType:
		return func(v parquet.Value) string {
			b := v.ByteArray()
			return fmt.Sprintf("%x-%x-%x-%x-%x", b[:4], b[4:6], b[6:8], b[8:10], b[10:])
		}, false
	}
	return physical, t.Kind() != parquet.ByteArray && t.Kind() != parquet.FixedLenByteArray && t.Kind() != parquet.Int96
}

func physical(v parquet.Value) string {
	switch v.Kind() {
	case parquet.Boolean:
		return strconv.FormatBool(v.Boolean())
	case parquet.Int32, parquet.Int64:
		return strconv.FormatInt(integer(v), 10)
	case parquet.Float:
		return float(float64(v.Float()), 32)
	case parquet.Double:
		return float(v.Double(), 64)
	case parquet.Int96: // Spark's timestamp: nanoseconds, then the Julian day
		const epoch = 2440588
		words := v.Int96()
		return time.Unix((int64(words[2])-epoch)*daySeconds, int64(words[1])<<32|int64(words[0])).UTC().Format(localTime)
	default:
		return string(v.ByteArray())
	}
}

func integer(v parquet.Value) int64 {
	if v.Kind() == parquet.Int32 {
		return int64(v.Int32())
	}
	return v.Int64()
}

func unsigned(v parquet.Value) string {
	if v.Kind() == parquet.Int32 {
		return strconv.FormatUint(uint64(v.Uint32()), 10)
	}
	return strconv.FormatUint(v.Uint64(), 10)
}

// float writes a whole number in all its digits, since pandas turns ids into floats if one is missing.
func float(v float64, bits int) string {
	if v == math.Trunc(v) && math.Abs(v) <= 1<<53 {
		return strconv.FormatFloat(v, 'f', 0, 64)
	}
	return strconv.FormatFloat(v, 'g', -1, bits)
}

func decimal(scale int32) func(parquet.Value) string {
	if scale < 0 || scale > 1000 {
		panic(fmt.Sprintf("a decimal has %d places", scale)) // Open reports it as it does the library's.
	}
	unit := new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(scale)), nil)
	return func(v parquet.Value) string {
		n := new(big.Int)
		if v.Kind() == parquet.Int32 || v.Kind() == parquet.Int64 {
			n.SetInt64(integer(v))
		} else if b := v.ByteArray(); n.SetBytes(b).BitLen() == 8*len(b) { // Two's complement.
			n.Sub(n, new(big.Int).Lsh(big.NewInt(1), uint(8*len(b))))
		}
		return new(big.Rat).SetFrac(n, unit).FloatString(int(scale))
	}
}

func moment(unit format.TimeUnit, layout string) func(parquet.Value) string {
	tick := int64(unit.Value.Duration())
	perSecond := int64(time.Second) / tick
	return func(v parquet.Value) string {
		return time.Unix(integer(v)/perSecond, integer(v)%perSecond*tick).UTC().Format(layout)
	}
}
