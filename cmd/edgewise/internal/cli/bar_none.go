//go:build cpuonly

package cli

import "io"

// The bar's library imports net, which links the C library wherever cgo is on.
const hasBar = false

func newBar(io.Writer, int) bar { return nil }
