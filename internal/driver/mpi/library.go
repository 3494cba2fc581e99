// Package mpi binds Open MPI 4 and 5, which is loaded at run time and need not be
// installed. It moves only bytes, so the order of a sum is never MPI's choice.
package mpi

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"unsafe"

	"github.com/edgewise-go/edgewise/internal/driver/dl"
	"github.com/edgewise-go/edgewise/internal/errs"
)

// symbol is the name of a function, or of an object whose address is one of Open
// MPI's handles.
type symbol string

const (
	libraryVersion symbol = "MPI_Get_library_version"
	errorString    symbol = "MPI_Error_string"
	initThread     symbol = "MPI_Init_thread"
	finalize       symbol = "MPI_Finalize"
	setErrhandler  symbol = "MPI_Comm_set_errhandler"
	commRank       symbol = "MPI_Comm_rank"
	commSize       symbol = "MPI_Comm_size"
	splitType      symbol = "MPI_Comm_split_type"
	bcast          symbol = "MPI_Bcast"
	ibcast         symbol = "MPI_Ibcast"
	iallgather     symbol = "MPI_Iallgather"
	ialltoall      symbol = "MPI_Ialltoall"
	isend          symbol = "MPI_Isend"
	irecv          symbol = "MPI_Irecv"
	test           symbol = "MPI_Test"

	commWorld    symbol = "ompi_mpi_comm_world"
	typeByte     symbol = "ompi_mpi_byte"
	infoNull     symbol = "ompi_mpi_info_null"
	errorsReturn symbol = "ompi_mpi_errors_return"
)

// addresses is filled by Load.
var addresses map[symbol]dl.Func

const file = "libmpi.so.40"

// Load loads the library, once, and returns its name and version.
var Load = sync.OnceValues(func() (string, error) {
	defer keepSignalHandlers()()
	library, err := dl.Open(places()...)
	if err == nil {
		addresses, err = dl.Find(library,
			libraryVersion, errorString, initThread, finalize, setErrhandler, commRank, commSize, splitType,
			bcast, ibcast, iallgather, ialltoall, isend, irecv, test, commWorld, typeByte, infoNull, errorsReturn)
	}
	if err != nil {
		return "", errs.Device("no Open MPI 4 or 5 (%v): install Debian's openmpi-bin or conda-forge's openmpi, or add the folder of %s to LD_LIBRARY_PATH", err, file)
	}
	var version text
	err = libraryVersion.call(uintptr(unsafe.Pointer(&version.bytes)), uintptr(unsafe.Pointer(&version.length)))
	name, _, _ := strings.Cut(version.String(), ",")
	return name, err
})

// places lists the library of the launcher before the system's, as it must match.
func places() (paths []string) {
	add := func(folder, within string) {
		path := filepath.Join(folder, within, file)
		if _, err := os.Stat(path); err == nil && folder != "" {
			paths = append(paths, path)
		}
	}
	// One that is not found is empty.
	parent, _ := os.Readlink(fmt.Sprintf("/proc/%d/exe", os.Getppid()))
	onPath, _ := exec.LookPath("mpirun")
	add(os.Getenv("OMPI_LIBDIR_LOC"), ".")
	add(parent, "../../lib")
	paths = append(paths, file)
	add(onPath, "../../lib")
	return paths
}

// text has room for any string that Open MPI writes.
type text struct {
	bytes  [1024]byte
	length int32
}

func (t *text) String() string { return strings.TrimRight(string(t.bytes[:t.length]), "\x00") }

func (s symbol) handle() uintptr { return uintptr(addresses[s]) }

//go:uintptrescapes
func (s symbol) call(args ...uintptr) error {
	status := addresses[s].Call(args...)
	if status == 0 {
		return nil
	}
	var reason text
	addresses[errorString].Call(uintptr(status), uintptr(unsafe.Pointer(&reason.bytes)), uintptr(unsafe.Pointer(&reason.length)))
	return errs.Device("%s: %v", s, &reason)
}
