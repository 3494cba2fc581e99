//go:build cpuonly || !((linux || windows) && (amd64 || arm64))

package dl

import "errors"

var errUnsupported = errors.New("libraries load only on 64-bit Linux and Windows, and not with -tags cpuonly")

func open(string) (uintptr, error) { return 0, errUnsupported }

func lookup(uintptr, string) (uintptr, error) { return 0, errUnsupported }

// call and bind are unreachable, as open yields no library to take a Func from.
func call(uintptr, []uintptr) uintptr { panic(errUnsupported) }

func bind(any, uintptr) { panic(errUnsupported) }
