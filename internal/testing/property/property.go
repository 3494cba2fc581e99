// Package property runs property tests so that every run draws the same cases.
package property

import (
	"flag"
	"sync"
	"testing"

	"pgregory.net/rapid"
)

// configure goes through rapid's flags, its only settings.
var configure = sync.OnceValue(func() error {
	if flag.Lookup("rapid.seed").Value.String() == "0" {
		if err := flag.Set("rapid.seed", "1"); err != nil {
			return err
		}
	}
	return flag.Set("rapid.nofailfile", "true")
})

// Check is [rapid.Check] with a fixed seed, and it writes no files. To draw
// other cases, pass -rapid.seed or set RAPID_SEED.
func Check(t *testing.T, property func(*rapid.T)) {
	t.Helper()
	if err := configure(); err != nil {
		t.Fatal(err)
	}
	rapid.Check(t, property)
}
