package cuda

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"unsafe"

	"github.com/edgewise-go/edgewise/internal/driver/dl"
	"github.com/edgewise-go/edgewise/internal/errs"
)

// OnlyPTX tells whether the driver has been told to pass over all machine code.
func OnlyPTX() bool { return os.Getenv("CUDA_FORCE_PTX_JIT") == "1" }

// OpenToolkit loads one of NVIDIA's libraries, such as "cublas", from the first place
// that has it in one of the major versions. docs/troubleshooting.md lists the places.
func OpenToolkit(base string, majors ...int) (*dl.Library, error) {
	if OnlyPTX() {
		return nil, errors.New("CUDA_FORCE_PTX_JIT is set, and it has machine code, not PTX, for most cards")
	}
	return dl.Open(layoutOf(runtime.GOOS).find(base, majors)...)
}

// layout says where a system keeps NVIDIA's libraries.
type layout struct {
	file string // the format of a name, from the base and the major version
	// The roots are those of toolkits and of Python's environments, and the folders
	// are patterns under any of them.
	roots, folders []string
}

func layoutOf(system string) layout {
	toolkits := []string{os.Getenv("CUDA_HOME"), os.Getenv("CUDA_PATH")}
	active := []string{os.Getenv("VIRTUAL_ENV"), os.Getenv("CONDA_PREFIX")}
	if system == "windows" {
		l := layout{file: "%s64_%d.dll", folders: []string{"bin/x64", "bin", "Library/bin"}}
		python, _ := exec.LookPath("python")
		user := cmp.Or(os.Getenv("PYTHONUSERBASE"), under(os.Getenv("APPDATA"), "Python"))
		l.roots = slices.Concat(toolkits, active, []string{under(python, ".."), user})
		for _, packages := range []string{"Lib/site-packages", "Python3*/site-packages"} {
			l.folders = append(l.folders, packages+"/nvidia/*/bin", packages+"/nvidia/*/bin/x86_64", packages+"/torch/lib")
		}
		return l
	}
	python, _ := exec.LookPath("python3")
	user := cmp.Or(os.Getenv("PYTHONUSERBASE"), under(os.Getenv("HOME"), ".local"))
	return layout{
		file:    "lib%s.so.%d",
		roots:   slices.Concat(toolkits, []string{"/usr/local/cuda"}, active, []string{under(python, "../.."), user, "/usr/local", "/usr"}),
		folders: []string{"lib64", "lib", "lib*/python3*/*-packages/nvidia/*/lib"},
	}
}

// under joins two paths, unless the first is missing.
func under(root, path string) string {
	if root == "" {
		return ""
	}
	return filepath.Join(root, path)
}

// find returns the names for the system's loader to look for, and then the files that exist.
func (l layout) find(base string, majors []int) []string {
	var files []string
	for _, major := range majors {
		files = append(files, fmt.Sprintf(l.file, base, major))
	}
	names := slices.Clone(files)
	for _, root := range l.roots {
		if root == "" {
			continue
		}
		for _, file := range files {
			for _, folder := range l.folders {
				found, _ := fs.Glob(os.DirFS(root), folder+"/"+file) // It fails only for a malformed pattern.
				for _, path := range found {
					names = append(names, filepath.Join(root, path))
				}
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
