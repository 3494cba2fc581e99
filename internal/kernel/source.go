package kernel

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"io/fs"
	"os"
	"path"
	"regexp"
	"strings"
)

// Flags are the compiler's options for every image: machine code for Ampere
// and Hopper, and PTX for every other card.
var Flags = []string{
	"-fatbin", "-std=c++17", "-O3", "-I.", "--Werror=all-warnings",
	"-Xfatbin=-compress-all", "--compress-mode=size",
	"-gencode=arch=compute_75,code=compute_75",
	"-gencode=arch=compute_80,code=sm_80",
	"-gencode=arch=compute_90a,code=sm_90a",
}

// Source is the path of a .cu file from the module's root, with slashes.
type Source string

// Sources lists the module's kernel sources.
func Sources(root string) ([]Source, error) {
	var list []Source
	err := fs.WalkDir(os.DirFS(root), ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && (name == "build" || name == ".git"):
			return fs.SkipDir
		case path.Ext(name) == ".cu":
			list = append(list, Source(name))
		}
		return nil
	})
	return list, err
}

// Image is the path of the compiled s.
func (s Source) Image() string { return s.stem() + ".fatbin" }

// GoFile is the path of the file that embeds the image.
func (s Source) GoFile() string { return s.stem() + "_image.go" }

func (s Source) stem() string { return strings.TrimSuffix(string(s), ".cu") }

// GoText returns what GoFile must hold for the present source.
func (s Source) GoText(root string) ([]byte, error) {
	digest := sha256.New()
	_, _ = fmt.Fprintln(digest, Flags)
	seen := map[string]bool{}
	for queue := []string{string(s)}; len(queue) > 0; queue = queue[1:] {
		if seen[queue[0]] {
			continue
		}
		seen[queue[0]] = true
		text, err := readText(root, queue[0])
		if err != nil {
			return nil, err
		}
		digest.Write(text)
		for _, match := range include.FindAllSubmatch(text, -1) {
			queue = append(queue, string(match[1]))
		}
	}
	return fmt.Appendf(nil, goTemplate, path.Base(s.stem()), digest.Sum(nil), path.Base(path.Dir(string(s)))), nil
}

// Fresh tells whether the image was compiled from the present source.
func (s Source) Fresh(root string) (bool, error) {
	want, err := s.GoText(root)
	if err != nil {
		return false, err
	}
	got, _ := readText(root, s.GoFile()) // A missing file differs too.
	_, err = fs.Stat(os.DirFS(root), s.Image())
	return err == nil && bytes.Equal(got, want), nil
}

// readText reads a file, undoing the line endings of a Windows checkout.
func readText(root, name string) ([]byte, error) {
	text, err := fs.ReadFile(os.DirFS(root), name)
	return bytes.ReplaceAll(text, []byte("\r\n"), []byte("\n")), err
}

var include = regexp.MustCompile(`(?m)^#include "(.+)"`)

const goTemplate = `// Code generated from %[1]s.cu by go generate ./internal/kernel. DO NOT EDIT.
// Source digest: %[2]x

//go:build !cpuonly

package %[3]s

import _ "embed"

//go:embed %[1]s.fatbin
var %[1]sImage []byte

func init() { %[1]sKernels.Image = %[1]sImage }
`
