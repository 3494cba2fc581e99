package kernel

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"io/fs"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/edgewise-go/edgewise/internal/driver/ptx"
	"github.com/edgewise-go/edgewise/internal/kernel/shared"
)

// The compiler's options: Flags for every run, and MachineFlags for that which
// makes the machine code for Ampere and Hopper.
var (
	Flags        = []string{"-std=c++17", "-O3", "-I.", "--Werror=all-warnings"}
	MachineFlags = []string{
		"-fatbin", "-Xfatbin=-compress-all", "--compress-mode=size",
		"-gencode=arch=compute_80,code=sm_80", "-gencode=arch=compute_90a,code=sm_90a",
	}
)

// Source is the path of a .cu file from the module's root, with slashes.
type Source string

// Sources lists the library's kernel sources. Those of examples and tests stand for a user's,
// and have their own go:generate lines.
func Sources(root string) ([]Source, error) {
	names, err := shared.Find(root, ".cu")
	var list []Source
	for _, name := range names {
		if !strings.HasPrefix(name, "examples/") && !strings.Contains(name, "/testdata/") {
			list = append(list, Source(name))
		}
	}
	return list, err
}

// Fatbin is the path of the machine code of s.
func (s Source) Fatbin() string { return s.stem() + ".fatbin" }

// PTX is the path of the packed PTX of s.
func (s Source) PTX() string { return s.stem() + ".ptx.zst" }

// GoFile is the path of the file that embeds the image.
func (s Source) GoFile() string { return s.stem() + "_image.go" }

func (s Source) stem() string { return strings.TrimSuffix(string(s), ".cu") }

// files returns s and the headers that it includes, with their joined text.
func (s Source) files(root string) (names []string, joined []byte, err error) {
	names = []string{string(s)}
	for i := 0; i < len(names); i++ {
		text, err := readText(root, names[i])
		if err != nil {
			return nil, nil, err
		}
		joined = append(joined, text...)
		for _, match := range include.FindAllSubmatch(text, -1) {
			if header := string(match[1]); !slices.Contains(names, header) {
				names = append(names, header)
			}
		}
	}
	return names, joined, nil
}

// Text returns the text of s and of the headers that it includes.
func (s Source) Text(root string) ([]byte, error) {
	_, text, err := s.files(root)
	return text, err
}

const holeHeader = "internal/kernel/jit/hole.cuh"

// IsTemplate tells whether s has a place for a formula, and so has no machine code.
func (s Source) IsTemplate(root string) bool {
	names, _, _ := s.files(root) // What reads the source next reports a failure.
	return slices.Contains(names, holeHeader)
}

// Targets lists the compute capabilities, times ten, for which s needs PTX: that of
// Turing, and that of Ampere too if it uses the tensor cores or is a template. A template
// that uses wgmma has that of Hopper as well, where others have machine code.
func (s Source) Targets(root string) ([]int, error) {
	names, _, err := s.files(root)
	switch template := slices.Contains(names, holeHeader); {
	case template && slices.ContainsFunc(names, func(name string) bool { return path.Base(name) == "wgmma.cuh" }):
		return []int{75, 80, 90}, err
	case template || slices.Contains(names, "internal/kernel/ampere.cuh"):
		return []int{75, 80}, err
	}
	return []int{75}, err
}

// Architecture returns the compiler's name for the PTX of a target.
func Architecture(target int) string {
	if target == 90 {
		return "compute_90a"
	}
	return fmt.Sprint("compute_", target)
}

// GoText returns what GoFile must hold for the present source.
func (s Source) GoText(root string) ([]byte, error) {
	text, err := s.Text(root)
	if err != nil {
		return nil, err
	}
	digest := sha256.Sum256(fmt.Append(text, Flags, MachineFlags, ptx.Version))
	format := goHead + goImage
	if s.IsTemplate(root) {
		format = goHead + goTemplate
	}
	return fmt.Appendf(nil, format, path.Base(s.stem()), digest, path.Base(path.Dir(string(s)))), nil
}

// Fresh tells whether the image was compiled from the present source.
func (s Source) Fresh(root string) (bool, error) {
	want, err := s.GoText(root)
	if err != nil {
		return false, err
	}
	got, _ := readText(root, s.GoFile()) // A missing file differs too.
	_, noFatbin := fs.Stat(os.DirFS(root), s.Fatbin())
	_, noPTX := fs.Stat(os.DirFS(root), s.PTX())
	return (noFatbin == nil || s.IsTemplate(root)) && noPTX == nil && bytes.Equal(got, want), nil
}

// readText reads a file, undoing the line endings of a Windows checkout.
func readText(root, name string) ([]byte, error) {
	text, err := fs.ReadFile(os.DirFS(root), name)
	return bytes.ReplaceAll(text, []byte("\r\n"), []byte("\n")), err
}

var include = regexp.MustCompile(`(?m)^#include "(.+)"`)

const goHead = `// Code generated from %[1]s.cu by go generate ./internal/kernel. DO NOT EDIT.
// Source digest: %[2]x

//go:build !cpuonly

package %[3]s

import _ "embed"
`

const goTemplate = `
//go:embed %[1]s.ptx.zst
var %[1]sPTX []byte

func init() { %[1]sKernels.PTX = %[1]sPTX }
`

const goImage = `
//go:embed %[1]s.fatbin
var %[1]sFatbin []byte

//go:embed %[1]s.ptx.zst
var %[1]sPTX []byte

func init() { %[1]sKernels.Fatbin, %[1]sKernels.PTX = %[1]sFatbin, %[1]sPTX }
`
