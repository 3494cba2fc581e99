// Compile writes the headers that are generated from Go, and then builds the kernel
// images that are older than their sources.
//
//	compile [-all] [-headers] [-v] ROOT [PREFIX]
//
// It needs nvcc 12.9 on the PATH. With PREFIX it builds only the sources whose
// path from ROOT starts with that.
package main

import (
	"bytes"
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/edgewise-go/edgewise/internal/driver/ptx"
	"github.com/edgewise-go/edgewise/internal/kernel"
	"github.com/edgewise-go/edgewise/internal/kernel/shared"
)

var (
	all     = flag.Bool("all", false, "build the fresh images too")
	headers = flag.Bool("headers", false, "write the headers, and build nothing")
	verbose = flag.Bool("v", false, "print each kernel's registers and spills")
)

func main() {
	log.SetFlags(0)
	flag.Parse()
	if err := run(flag.Arg(0), flag.Arg(1)); err != nil {
		log.Fatal(err)
	}
}

func run(root, prefix string) error {
	if err := writeHeaders(root); err != nil || *headers {
		return err
	}
	// Another release would give other bytes for the same source.
	if version, _ := exec.Command("nvcc", "--version").Output(); !bytes.Contains(version, []byte("release 12.9,")) {
		return errors.New("nvcc 12.9 is not on the PATH: see docs/development.md")
	}
	sources, err := kernel.Sources(root)
	if err != nil {
		return err
	}
	var running errgroup.Group
	running.SetLimit(runtime.NumCPU())
	for _, source := range sources {
		if strings.HasPrefix(string(source), prefix) {
			running.Go(func() error { return compile(root, source) })
		}
	}
	return running.Wait()
}

func writeHeaders(root string) error {
	module, err := shared.Load(root)
	if err != nil {
		return err
	}
	stale, err := kernel.StaleHeaders(root, module)
	for name, text := range stale {
		if text == nil {
			err = errors.Join(err, os.Remove(filepath.Join(root, name)))
		} else {
			err = errors.Join(err, os.WriteFile(filepath.Join(root, name), text, 0o644))
		}
	}
	return err
}

func compile(root string, source kernel.Source) error {
	if fresh, err := source.Fresh(root); err != nil || fresh && !*all {
		return err
	}
	text, err := source.GoText(root)
	if err != nil {
		return err
	}
	work, err := os.MkdirTemp("", "kernel")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(work) }()
	args := slices.Concat(kernel.Flags, kernel.MachineFlags, []string{"--keep", "--keep-dir", work, "-o", source.Fatbin(), string(source)})
	if *verbose {
		args = append(args, "--resource-usage")
	}
	var output []byte
	if !source.IsTemplate(root) {
		if output, err = tool(root, "nvcc", args...); err != nil {
			return err
		}
	}
	packed, err := packPTX(root, work, source)
	if err != nil {
		return err
	}
	if err := os.WriteFile(filepath.Join(root, source.PTX()), packed, 0o644); err != nil {
		return err
	}
	log.Printf("%s\n%s", source, output)
	return os.WriteFile(filepath.Join(root, source.GoFile()), text, 0o644)
}

// packPTX uses the PTX that the machine code's run has left in work, and compiles the rest.
func packPTX(root, work string, source kernel.Source) ([]byte, error) {
	targets, err := source.Targets(root)
	if err != nil {
		return nil, err
	}
	modules := make([]ptx.Module, len(targets))
	for i, target := range targets {
		arch := kernel.Architecture(target)
		file := filepath.Join(work, strings.TrimSuffix(filepath.Base(string(source)), "cu")+arch+".ptx")
		if _, err := os.Stat(file); err != nil {
			if _, err := tool(root, "nvcc", slices.Concat(kernel.Flags, []string{"-ptx", "-arch=" + arch, "-o", file, string(source)})...); err != nil {
				return nil, err
			}
		}
		text, err := os.ReadFile(file)
		if err != nil {
			return nil, err
		}
		if modules[i], err = ptx.Arrange(string(text)); err != nil {
			return nil, err
		}
		if err := os.WriteFile(file, []byte(modules[i].Text()), 0o644); err != nil {
			return nil, err
		}
		// For a virtual architecture ptxas only checks the instructions, against the version too.
		if _, err := tool(work, "ptxas", "-arch="+arch, file); err != nil {
			return nil, err
		}
	}
	// Only the text must follow from the source, so a change of the compressor touches no image.
	stored, _ := os.ReadFile(filepath.Join(root, source.PTX()))
	if old, err := ptx.Unpack(stored); err == nil && slices.Equal(old, modules) {
		return stored, nil
	}
	return ptx.Pack(modules)
}

func tool(dir, name string, args ...string) ([]byte, error) {
	command := exec.Command(name, args...)
	command.Dir = dir
	output, err := command.CombinedOutput()
	if err != nil {
		return nil, fmt.Errorf("%s %s: %w\n%s", name, args[len(args)-1], err, output)
	}
	return output, nil
}
