// Package nccl binds the collectives of NCCL, which is loaded at run time and need
// not be installed.
package nccl

import (
	"fmt"
	"sync"
	"unsafe"

	"github.com/edgewise-go/edgewise/internal/driver/cuda"
	"github.com/edgewise-go/edgewise/internal/driver/dl"
	"github.com/edgewise-go/edgewise/internal/errs"
)

// function is the name of a function of NCCL.
type function string

const (
	getVersion  function = "ncclGetVersion"
	getUniqueID function = "ncclGetUniqueId"
	initRank    function = "ncclCommInitRank"
	allReduce   function = "ncclAllReduce"
	broadcast   function = "ncclBroadcast"
	allGather   function = "ncclAllGather"
	send        function = "ncclSend"
	receive     function = "ncclRecv"
	groupStart  function = "ncclGroupStart"
	groupEnd    function = "ncclGroupEnd"
	abort       function = "ncclCommAbort"
)

// addresses is filled by Load.
var addresses map[function]dl.Func

const file = "libnccl.so.2"

// Load loads the library, once, and returns its version.
var Load = sync.OnceValues(func() (string, error) {
	library, err := cuda.OpenToolkit("nccl", 2)
	if err == nil {
		addresses, err = dl.Find(library, getVersion, getUniqueID, initRank, allReduce, broadcast, allGather, send, receive, groupStart, groupEnd, abort)
	}
	if err != nil {
		return "", errs.Device("no NCCL (%v): install NVIDIA's libnccl2, conda-forge's nccl or pip's nvidia-nccl-cu12 or -cu13, or add the folder of %s to LD_LIBRARY_PATH", err, file)
	}
	var version int32
	if err := getVersion.call(uintptr(unsafe.Pointer(&version))); err != nil {
		return "", err
	}
	if version < 20900 { // Earlier ones count in thousands, and cannot be captured.
		return "", errs.Device("%s is older than NCCL 2.9", library.Name)
	}
	return fmt.Sprintf("%d.%d.%d", version/10000, version/100%100, version%100), nil
})

//go:uintptrescapes
func (f function) call(args ...uintptr) error {
	if status := addresses[f].Call(args...); status != 0 {
		return errs.Device("%s: NCCL status %d (NCCL_DEBUG=WARN prints the cause)", f, status)
	}
	return nil
}
