package main

import (
	"errors"
	"flag"
	"strings"

	"github.com/docker/go-units"

	"github.com/edgewise-go/edgewise/sample"
)

// memoryFlags declares -memory and -place.
func memoryFlags(f *flag.FlagSet, limit *int64, place *sample.Place) {
	f.Func("memory", "the most `bytes` of the device to use, such as 6GiB or 500MB (default all)", func(text string) (err error) {
		*limit, err = parseBytes(text)
		return err
	})
	f.Func("place", "`where` the graph and the features stay while batches are drawn from them: auto, device or host (default auto: the device if they fit)", func(name string) error {
		var ok bool
		if *place, ok = map[string]sample.Place{"auto": sample.Auto, "device": sample.Device, "host": sample.Host}[name]; !ok {
			return errors.New("it must be auto, device or host")
		}
		return nil
	})
}

// parseBytes reads a size with its unit. G alone is GiB, as it is in a shell's tools.
func parseBytes(text string) (int64, error) {
	text = strings.TrimSuffix(strings.ToLower(text), "i")
	parse := units.RAMInBytes
	if strings.HasSuffix(text, "b") && !strings.HasSuffix(text, "ib") {
		parse = units.FromHumanSize
	}
	bytes, err := parse(text)
	if hasUnit := strings.ContainsAny(text, "bkmgt"); err != nil || !hasUnit || bytes < 1 || bytes >= 1<<62 {
		return 0, errors.New("it must be a size above 0 with a unit, such as 6GiB or 500MB")
	}
	return bytes, nil
}
