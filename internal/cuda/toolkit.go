package cuda

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"unsafe"

	"github.com/edgewise-go/edgewise/internal/dl"
	"github.com/edgewise-go/edgewise/internal/errs"
)

// OnlyPTX tells whether the driver has been told to pass over all machine code.
func OnlyPTX() bool { return os.Getenv("CUDA_FORCE_PTX_JIT") == "1" }

// OpenToolkit loads a library of the CUDA toolkit, such as "cublas", in the
// first of the given major versions that is installed. It looks on the system's
// library path, then under $CUDA_HOME, $CUDA_PATH and /usr/local/cuda.
func OpenToolkit(base string, majors ...int) (*dl.Library, error) {
	if OnlyPTX() {
		return nil, errors.New("CUDA_FORCE_PTX_JIT is set, and it has machine code, not PTX, for most cards")
	}
	return dl.Open(toolkitNames(runtime.GOOS, base, majors)...)
}

func toolkitNames(system, base string, majors []int) (names []string) {
	format, folders := "lib%s.so.%d", []string{"lib64", "lib"}
	roots := []string{os.Getenv("CUDA_HOME"), os.Getenv("CUDA_PATH")}
	if system == "windows" {
		format, folders = "%s64_%d.dll", []string{"bin/x64", "bin"}
	} else {
		roots = append(roots, "/usr/local/cuda")
	}
	for _, major := range majors {
		file := fmt.Sprintf(format, base, major)
		names = append(names, file)
		for _, root := range roots {
			if root == "" {
				continue
			}
			for _, folder := range folders {
				names = append(names, filepath.Join(root, folder, file))
			}
		}
	}
	return names
}

// ToolkitVersion asks a library of the toolkit for its version, such as 13.1.0, through
// the function of the form that they all have, such as cublasGetProperty.
func ToolkitVersion(getProperty dl.Func) (string, error) {
	var version [3]int32 // major, minor and patch
	for i := range version {
		if status := getProperty.Call(uintptr(i), uintptr(unsafe.Pointer(&version[i]))); status != 0 {
			return "", errs.Device("asking for the version gives status %d", status)
		}
	}
	return fmt.Sprintf("%d.%d.%d", version[0], version[1], version[2]), nil
}
