package cli

import (
	"encoding/json"
	"math"
)

// Float is a number whose JSON is a string where JSON has no number for it: "NaN",
// "Infinity" or "-Infinity", which most languages parse as floats.
type Float float64

// MarshalJSON implements [json.Marshaler].
func (f Float) MarshalJSON() ([]byte, error) {
	switch v := float64(f); {
	case math.IsNaN(v):
		return json.Marshal("NaN")
	case math.IsInf(v, 1):
		return json.Marshal("Infinity")
	case math.IsInf(v, -1):
		return json.Marshal("-Infinity")
	default:
		return json.Marshal(v)
	}
}

// PrintJSON prints v as one line.
func (c *Call) PrintJSON(v any) error { return json.NewEncoder(c.Stdout).Encode(v) }
